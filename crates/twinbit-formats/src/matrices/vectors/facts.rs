//! The columns that name and describe the rows of vectors.

use super::RowFacts;
use crate::Error;
use crate::columns::{self, CAPTIONS, IDS, PATHS, SAMPLE_ROWS, holds_images};
use crate::labels::split_labels;
use crate::matrices::fault::{Fault, Origin};
use crate::matrices::file::{Loaded, MatrixFile};
use crate::matrices::sequence::CellSequence;

#[derive(Clone, Copy, PartialEq)]
pub enum Fact {
    Id,
    Path,
    Caption,
    Labels,
}

impl Fact {
    /// `cell` holds no value for a null, and several for a list.
    fn enter(self, cell: Vec<String>, row: &mut RowFacts) {
        let mut values = cell.into_iter().filter(|value| !value.trim().is_empty());
        match self {
            Self::Id => row.id = values.next(),
            Self::Path => row.path = values.next(),
            Self::Caption => row.caption = values.next().map(|caption| caption.trim().into()),
            Self::Labels => values.for_each(|value| row.labels.extend(split_labels(&value))),
        }
    }
}

pub struct FactColumn {
    pub origin: Origin,
    pub fact: Fact,
    pub count: usize,
    cells: CellSequence,
}

impl FactColumn {
    /// Enters the next cells into `rows`.
    pub fn fill(&mut self, rows: &mut [RowFacts]) -> Result<(), Error> {
        let cells = (self.cells)(rows.len()).map_err(|fault| self.origin.error(fault))?;
        if cells.len() != rows.len() {
            return Err(self.origin.error(Fault::cut_short()));
        }
        rows.iter_mut().zip(cells).for_each(|(row, cell)| self.fact.enter(cell, row));
        Ok(())
    }
}

/// Opens the columns of `file` that say something about its `count` rows.
pub fn open(file: &mut MatrixFile, count: usize) -> Result<Vec<FactColumn>, Error> {
    let names = file.cell_names();
    let mut open = |fact, column: usize| {
        let cells = file.cell_sequence(&names[column], count)?;
        Ok(cells.map(|Loaded { origin, content: (count, cells) }| FactColumn {
            origin,
            fact,
            count,
            cells,
        }))
    };
    let mut facts = Vec::new();
    let paths = [PATHS, &["url"]].concat();
    for (fact, known) in [(Fact::Id, IDS), (Fact::Path, &paths), (Fact::Caption, CAPTIONS)] {
        let mut columns = columns::ranked(&names, known).into_iter();
        facts.extend(columns.find_map(|column| open(fact, column).transpose()).transpose()?);
    }

    if !facts.iter().any(|column| column.fact == Fact::Path) {
        let texts = columns::texts(&names);
        let names_images = |&column: &usize| {
            let Ok(Some(mut opened)) = open(Fact::Path, column) else { return false };
            let sample = (opened.cells)(SAMPLE_ROWS.min(opened.count));
            opened.count == count && sample.is_ok_and(|rows| holds_images(&rows.concat()))
        };
        if let Some(column) = (0..names.len()).filter(|x| !texts.contains(x)).find(names_images) {
            facts.extend(open(Fact::Path, column)?);
        }
    }

    let labels = columns::exact_labels(&names).into_iter().map(|column| open(Fact::Labels, column));
    let mut labels: Vec<_> = labels.filter_map(Result::transpose).collect::<Result<_, Error>>()?;
    // An archive may list the names of its `classes` beside the `labels` of its rows.
    if labels.iter().any(|column| column.count == count) {
        labels.retain(|column| column.count == count);
    }
    facts.extend(labels);
    Ok(facts)
}
