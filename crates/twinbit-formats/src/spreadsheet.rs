//! `.xlsx` files. Each sheet becomes tab-separated text, so one reader serves CSV and Excel.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};

use calamine::{Data, DataRef, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use crate::limits::MAX_TABLE_BYTES;
use crate::matrices::{Fault, contain};

/// Excel's own limits.
const MAX_ROWS: u32 = 1 << 20;
const MAX_COLUMNS: u32 = 1 << 14;

/// The name and the text of each visible sheet that is not empty.
pub fn read(file: File) -> Result<Vec<(String, String)>, Fault> {
    let mut file = BufReader::new(file);
    check_archive(&mut file)?;
    file.rewind()?;
    contain(|| {
        let mut book = Xlsx::new(file).map_err(Fault::damaged)?;
        let mut sheets = Vec::new();
        let mut budget = MAX_TABLE_BYTES as usize;
        for sheet in book.sheets_metadata().to_vec() {
            if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
                let text = sheet_text(&mut book, &sheet.name, budget)?;
                budget = budget.saturating_sub(text.len());
                sheets.extend((!text.is_empty()).then_some((sheet.name, text)));
            }
        }
        Ok(sheets)
    })
}

/// Refuses other archives, and one that unpacks to more than the limit or than it declares.
fn check_archive(file: impl Read + Seek) -> Result<(), Fault> {
    let mut zip = ZipArchive::new(file).map_err(Fault::damaged)?;
    if zip.index_for_name("xl/workbook.xml").is_none() {
        let cause = "it is a ZIP archive but no .xlsx workbook; save the table as .xlsx or CSV";
        return Err(Fault::Unusable(cause.into()));
    }
    if zip.decompressed_size().is_some_and(|size| size > MAX_TABLE_BYTES.into()) {
        return Err(Fault::TableTooLarge);
    }
    for index in 0..zip.len() {
        let member = zip.by_index(index).map_err(Fault::damaged)?;
        let declared = member.size();
        if io::copy(&mut member.take(declared.saturating_add(1)), &mut io::sink())? > declared {
            return Err(Fault::damaged("a part is longer than it declares"));
        }
    }
    Ok(())
}

/// Cells are streamed, because a whole range takes memory for every empty cell within it.
fn sheet_text(
    book: &mut Xlsx<impl Read + Seek>,
    name: &str,
    budget: usize,
) -> Result<String, Fault> {
    let mut cells = book.worksheet_cells_reader(name).map_err(Fault::damaged)?;
    let (mut filled, mut bytes) = (Vec::new(), 0);
    while let Some(cell) = cells.next_cell().map_err(Fault::damaged)? {
        let (row, column) = cell.get_position();
        // Many cells can share one long string, which is copied only once all of them fit.
        let value = match cell.get_value() {
            DataRef::SharedString(shared) => Cow::Borrowed(*shared),
            value => Data::from(value.clone()).to_string().into(),
        };
        bytes += value.len();
        if row >= MAX_ROWS || column >= MAX_COLUMNS {
            return Err(Fault::damaged("a cell lies outside the sheet"));
        } else if bytes > budget {
            return Err(Fault::TableTooLarge);
        }
        filled.extend((!value.trim().is_empty()).then_some((row, column, value)));
    }
    filled.sort_by_key(|&(row, column, _)| (row, column));

    let margin = filled.iter().map(|&(_, column, _)| column).min().unwrap_or(0);
    let rows = || filled.chunk_by(|a, b| a.0 == b.0);
    let separators: usize = rows().map(|row| (row[row.len() - 1].1 - margin) as usize).sum();
    if bytes + separators > budget {
        return Err(Fault::TableTooLarge);
    }
    let (mut text, mut line) = (String::new(), 0);
    for row in rows() {
        // Empty rows stay, so that messages give the sheet's own row numbers.
        text.extend((line..row[0].0).map(|_| '\n'));
        line = row[0].0;
        let mut position = margin;
        for (_, column, value) in row {
            text.extend((position..*column).map(|_| '\t'));
            position = *column;
            match value.contains(['"', '\t', '\r', '\n']) {
                true => text.extend(["\"", &value.replace('"', "\"\""), "\""]),
                false => text.push_str(value),
            }
        }
    }
    Ok(text)
}
