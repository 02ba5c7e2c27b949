//! What the cells of a column of labels mean: names, class numbers or the rows of a 0/1 matrix.

use unicode_normalization::UnicodeNormalization;

use crate::printed_list::{self, ELLIPSIS};
use crate::text::number;

/// A label as it is stored and compared. macOS codes the accents in folder names otherwise than
/// keyboards do.
pub fn normalize_label(label: &str) -> String {
    label.trim().to_lowercase().nfc().collect()
}

/// Reads `a, b`, `a; b`, `a|b` and printed lists.
pub fn split_labels(cell: &str) -> Vec<String> {
    let items = printed_list::values(cell).unwrap_or_else(|| {
        vec![cell.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(cell).into()]
    });
    let labels = items.iter().flat_map(|item| item.split([',', ';', '|', '\n']));
    labels
        .map(|label| normalize_label(without_zero_fraction(label.trim().trim_matches(['"', '\'']))))
        .filter(|label| !label.is_empty())
        .collect()
}

/// One missing value makes pandas save all class numbers as floats.
fn without_zero_fraction(label: &str) -> &str {
    let whole = label.strip_suffix(".0").or(label.strip_suffix('.'));
    whole.filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(label)
}

/// Whether a value of a label matrix says that its row has the class, if it can be such a value.
pub fn flag(value: f32) -> Option<bool> {
    [1.0, 0.0, -1.0].contains(&value).then_some(value == 1.0)
}

/// The form of a column of labels, which only all its rows together can show.
#[derive(Clone, Copy, Default)]
pub struct LabelForm {
    /// That of the first row with any value.
    width: usize,
    is_ragged: bool,
    has_names: bool,
    has_more_than_flags: bool,
    has_zero: bool,
    has_one: bool,
}

impl LabelForm {
    /// The form of rows of numbers.
    pub fn of_numbers<'a>(rows: impl IntoIterator<Item = &'a [f32]>) -> Self {
        let mut form = Self::default();
        rows.into_iter().for_each(|row| form.see_values(row.iter().copied().map(Some)));
        form
    }

    /// Takes one more row of split labels into account. The error is the cause.
    pub fn see(&mut self, row: &[String]) -> Result<(), &'static str> {
        // NumPy keeps three values on either side.
        if row.len() == 7 && row[3] == ELLIPSIS {
            return Err("a list of labels was cut short with `...`; save it with tolist()");
        }
        self.see_values(row.iter().map(|label| number(label)));
        Ok(())
    }

    fn see_values(&mut self, row: impl ExactSizeIterator<Item = Option<f32>>) {
        if self.width == 0 {
            self.width = row.len();
        }
        self.is_ragged |= ![0, self.width].contains(&row.len());
        for value in row {
            self.has_names |= value.is_none();
            self.has_more_than_flags |= value.and_then(flag).is_none();
            self.has_zero |= value == Some(0.0);
            self.has_one |= value == Some(1.0);
        }
    }

    /// Whether further rows can no longer change the form.
    pub fn is_settled(&self) -> bool {
        self.has_names
    }

    /// The number of columns, if the rows are those of a 0/1 matrix.
    pub fn matrix_columns(&self) -> Option<usize> {
        (self.width > 1 && !self.is_ragged && !self.has_more_than_flags).then_some(self.width)
    }

    /// Beside 1 alone, -1 is the other class. Among other numbers it marks a row without a label.
    pub fn is_minus_one_a_class(&self) -> bool {
        self.has_one && !self.has_zero && !self.has_more_than_flags
    }

    /// Turns one of the rows into its classes. A matrix's columns are named from 1.
    pub fn resolve(&self, row: &mut Vec<String>) {
        if self.matrix_columns().is_some() {
            let set =
                (1_usize..).zip(&*row).filter(|(_, x)| number(x).and_then(flag) == Some(true));
            *row = set.map(|(column, _)| column.to_string()).collect();
        } else if !self.has_names && !self.is_minus_one_a_class() {
            row.retain(|label| label != "-1");
        }
    }
}
