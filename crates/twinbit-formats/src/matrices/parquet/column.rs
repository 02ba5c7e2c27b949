//! One column of a Parquet file, plain or with a list in each row.

use std::sync::Arc;

use half::f16;
use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{
    BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArray, FixedLenByteArrayType,
    FloatType, Int32Type, Int64Type,
};
use parquet::file::reader::FileReader;
use parquet::schema::types::ColumnDescPtr;

use super::pages::CheckedPages;
use crate::limits::{MAX_TABLE_BYTES, MAX_VALUES};
use crate::matrices::fault::{Fault, contain};
use crate::matrices::sequence::{CellSequence, print_numbers};

/// So many rows are decoded at a time.
const BATCH_ROWS: usize = 1024;

/// The values of a column without its nulls.
pub struct Cells<T> {
    pub values: Vec<T>,
    /// Where each row starts in `values`, and where the last one ends.
    bounds: Vec<usize>,
}

impl<T> Cells<T> {
    /// The values of each row.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[T]> {
        self.bounds.windows(2).map(|span| &self.values[span[0]..span[1]])
    }
}

/// Gives the next so many rows of a column, or all that are left.
pub type Batches<T> = Box<dyn FnMut(usize) -> Result<Cells<T>, Fault>>;

/// A column of an open file.
pub struct Column<'a> {
    pub file: &'a Arc<dyn FileReader>,
    pub index: usize,
    pub description: ColumnDescPtr,
}

impl Column<'_> {
    /// The name that a data frame shows. For a list, the file adds inner names.
    pub fn name(&self) -> String {
        self.description.path().parts().first().cloned().unwrap_or_default()
    }

    /// The fields of the structs that it is part of, without the levels that make up a list.
    pub fn fields(&self) -> Vec<&str> {
        const LIST_LEVELS: [&str; 6] = ["list", "element", "item", "array", "bag", "array_element"];
        let inner = self.description.path().parts().iter().skip(1).map(String::as_str);
        inner.filter(|part| !(self.is_list() && LIST_LEVELS.contains(part))).collect()
    }

    pub fn is_list(&self) -> bool {
        self.description.max_rep_level() > 0
    }

    pub fn is_text(&self) -> bool {
        self.description.physical_type() == Type::BYTE_ARRAY
    }

    /// Dates, times and decimals are stored as integers too, but are no features.
    pub fn is_numeric(&self) -> bool {
        match self.description.logical_type_ref() {
            Some(logical) => matches!(logical, LogicalType::Integer { .. } | LogicalType::Float16),
            None => {
                use Type::{BOOLEAN, DOUBLE, FLOAT, INT32, INT64};
                matches!(self.description.physical_type(), BOOLEAN | INT32 | INT64 | FLOAT | DOUBLE)
            }
        }
    }

    pub fn is_boolean(&self) -> bool {
        self.description.physical_type() == Type::BOOLEAN
    }

    pub fn is_integer(&self) -> bool {
        self.is_numeric() && matches!(self.description.physical_type(), Type::INT32 | Type::INT64)
    }

    /// The cells as text. NaN is how NumPy says that a value is missing.
    pub fn printed(&self) -> Result<CellSequence, Fault> {
        if self.is_text() || self.is_integer() {
            let mut batches = self.string_batches()?;
            return Ok(Box::new(move |rows| {
                Ok(batches(rows)?.rows().map(<[_]>::to_vec).collect())
            }));
        }
        let mut batches = self.number_batches()?;
        Ok(Box::new(move |rows| Ok(batches(rows)?.rows().map(print_numbers).collect())))
    }

    /// Takes the bytes of all its texts from `budget`.
    pub fn charge_texts(&self, budget: &mut usize) -> Result<(), Fault> {
        if self.is_text() {
            charge(&mut self.length_batches()?, usize::MAX, budget)
        } else {
            Ok(())
        }
    }

    /// Texts, or whole numbers with all their digits.
    fn string_batches(&self) -> Result<Batches<String>, Fault> {
        match (self.description.physical_type(), self.description.converted_type()) {
            (Type::INT32, ConvertedType::UINT_32) => {
                self.read::<Int32Type, _>(|x| x.cast_unsigned().to_string())
            }
            (Type::INT64, ConvertedType::UINT_64) => {
                self.read::<Int64Type, _>(|x| x.cast_unsigned().to_string())
            }
            (Type::INT32, _) => self.read::<Int32Type, _>(i32::to_string),
            (Type::INT64, _) => self.read::<Int64Type, _>(i64::to_string),
            _ => {
                let mut lengths = self.length_batches()?;
                let mut texts = self.read::<ByteArrayType, _>(|bytes| {
                    String::from_utf8_lossy(bytes.data()).into_owned()
                })?;
                Ok(Box::new(move |rows| {
                    charge(&mut lengths, rows, &mut (MAX_TABLE_BYTES as usize))?;
                    texts(rows)
                }))
            }
        }
    }

    /// The bytes of each text.
    fn length_batches(&self) -> Result<Batches<usize>, Fault> {
        self.read::<ByteArrayType, _>(|bytes| bytes.len())
    }

    pub fn numbers(&self) -> Result<Cells<f32>, Fault> {
        self.number_batches()?(usize::MAX)
    }

    pub fn number_batches(&self) -> Result<Batches<f32>, Fault> {
        let converted = self.description.converted_type();
        let half = |bytes: &FixedLenByteArray| {
            bytes.data().try_into().map_or(f32::NAN, |bytes| f16::from_le_bytes(bytes).to_f32())
        };
        match self.description.physical_type() {
            _ if self.is_text() => Err(Fault::NotNumeric("text")),
            _ if !self.is_numeric() => Err(Fault::NotNumeric("a column of dates or decimals")),
            Type::BOOLEAN => self.read::<BoolType, _>(|&value| f32::from(value)),
            Type::INT32 if converted == ConvertedType::UINT_32 => {
                self.read::<Int32Type, _>(|&value| value as u32 as f32)
            }
            Type::INT64 if converted == ConvertedType::UINT_64 => {
                self.read::<Int64Type, _>(|&value| value as u64 as f32)
            }
            Type::INT32 => self.read::<Int32Type, _>(|&value| value as f32),
            Type::INT64 => self.read::<Int64Type, _>(|&value| value as f32),
            Type::FLOAT => self.read::<FloatType, _>(|&value| value),
            Type::DOUBLE => self.read::<DoubleType, _>(|&value| value as f32),
            _ => self.read::<FixedLenByteArrayType, _>(half),
        }
    }

    fn read<Stored: DataType, T>(
        &self,
        convert: impl Fn(&Stored::T) -> T + 'static,
    ) -> Result<Batches<T>, Fault> {
        if self.description.max_rep_level() > 1 {
            return Err(Fault::Dimensions(self.description.max_rep_level() as usize + 1));
        }
        let present = self.description.max_def_level();
        let (file, index, description) = (self.file.clone(), self.index, self.description.clone());
        let mut groups = 0..file.num_row_groups();
        let mut current: Option<ColumnReaderImpl<Stored>> = None;
        let mut next = move |rows: usize| {
            let (mut values, mut bounds) = (Vec::new(), Vec::new());
            while bounds.len() < rows {
                let Some(reader) = &mut current else {
                    let Some(group) = groups.next() else { break };
                    let pages = file.get_row_group(group)?.get_column_page_reader(index)?;
                    let pages = Box::new(CheckedPages(pages));
                    current = Some(ColumnReaderImpl::new(description.clone(), pages));
                    continue;
                };
                let (mut definitions, mut repetitions, mut batch) = (vec![], vec![], vec![]);
                let (.., slots) = reader.read_records(
                    BATCH_ROWS.min(rows - bounds.len()),
                    Some(&mut definitions),
                    Some(&mut repetitions),
                    &mut batch,
                )?;
                if slots == 0 {
                    current = None;
                }
                if values.len() + bounds.len() > MAX_VALUES || values.try_reserve(slots).is_err() {
                    return Err(Fault::TooLarge);
                }
                // Plain columns have no repetition levels, and required ones no definition levels.
                let mut batch = batch.iter().map(&convert);
                for slot in 0..slots {
                    if repetitions.get(slot).is_none_or(|&level| level == 0) {
                        bounds.push(values.len());
                    }
                    if definitions.get(slot).is_none_or(|&level| level == present) {
                        values.extend(batch.next());
                    }
                }
            }
            bounds.push(values.len());
            Ok(Cells { values, bounds })
        };
        Ok(Box::new(move |rows| contain(|| next(rows))))
    }
}

/// Takes the bytes of the texts in the next `rows` from `budget`. None is copied, since a
/// dictionary can repeat a long one at no cost.
fn charge(lengths: &mut Batches<usize>, mut rows: usize, budget: &mut usize) -> Result<(), Fault> {
    const STEP_ROWS: usize = 64;
    loop {
        let step = lengths(rows.min(STEP_ROWS))?;
        let bytes = step.values.iter().map(|length| length + size_of::<String>()).sum();
        *budget = budget.checked_sub(bytes).ok_or(Fault::TableTooLarge)?;
        if step.rows().len() < STEP_ROWS {
            return Ok(());
        }
        rows -= STEP_ROWS;
    }
}
