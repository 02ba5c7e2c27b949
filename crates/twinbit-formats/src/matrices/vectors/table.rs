//! Tells the columns of a Parquet file, or the variables of an archive, apart by their names.

use super::RowFacts;
use super::shard::{FactColumn, Vectors};
use crate::Error;
use crate::matrices::file::{MatrixFile, Role};
use crate::pairs::{is_label_name, split_labels};

/// In lower case, without punctuation or a plural s. Earlier names win.
const IMAGE_VECTORS: &[&str] = &[
    "imgemb",
    "imageemb",
    "imageembedding",
    "imagevector",
    "image",
    "embedding",
    "emb",
    "vector",
    "feature",
];
const TEXT_VECTORS: &[&str] = &["textemb", "textembedding", "textvector", "text"];
const IDS: &[&str] = &["id", "imageid", "key", "uid"];
const PATHS: &[&str] = &["path", "imagepath", "filepath", "filename", "file", "url"];
const CAPTIONS: &[&str] = &["caption", "text"];

#[derive(Clone, Copy)]
pub enum Fact {
    Id,
    Path,
    Caption,
    Labels,
}

impl Fact {
    /// `cell` holds no value for a null, and several for a list.
    pub fn enter(self, cell: Vec<String>, row: &mut RowFacts) {
        let mut values = cell.into_iter().filter(|value| !value.trim().is_empty());
        match self {
            Self::Id => row.id = values.next(),
            Self::Path => row.path = values.next(),
            Self::Caption => row.caption = values.next().map(|caption| caption.trim().into()),
            Self::Labels => values.for_each(|value| row.labels.extend(split_labels(&value))),
        }
    }
}

pub struct Table {
    file: MatrixFile,
    /// The columns or variables with several numbers a row.
    matrices: Vec<String>,
    /// Those with texts or whole numbers.
    cells: Vec<String>,
}

fn first_named(names: &[String], known: &[&str]) -> Option<String> {
    let simplify = |name: &str| name.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    let find =
        |known: &&str| names.iter().find(|name| simplify(name).trim_end_matches('s') == *known);
    known.iter().find_map(find).cloned()
}

impl Table {
    pub fn new(mut file: MatrixFile) -> Self {
        let (matrices, cells) = file.matrices_and_cells();
        Self { file, matrices, cells }
    }

    pub fn images(&mut self, variable: Option<&str>) -> Result<Vectors, Error> {
        let name =
            variable.map(str::to_owned).or_else(|| first_named(&self.matrices, IMAGE_VECTORS));
        let only = self.matrices.first().filter(|_| self.matrices.len() == 1).cloned();
        let loaded = self.file.row_sequence(name.or(only).as_deref(), Role::View("image"))?;
        let (shape, rows) = loaded.content;
        Ok(Vectors { origin: loaded.origin, shape, rows })
    }

    pub fn texts(&mut self, images: &Vectors) -> Result<Option<Vectors>, Error> {
        let name = first_named(&self.matrices, TEXT_VECTORS)
            .filter(|name| Some(name) != images.origin.variable.as_ref());
        name.map(|name| self.images(Some(&name))).transpose()
    }

    pub fn facts(&mut self) -> Result<Vec<FactColumn>, Error> {
        let names = [
            (Fact::Id, first_named(&self.cells, IDS)),
            (Fact::Path, first_named(&self.cells, PATHS)),
            (Fact::Caption, first_named(&self.cells, CAPTIONS)),
            (Fact::Labels, self.cells.iter().find(|name| is_label_name(name)).cloned()),
        ];
        let open = |(fact, name): (Fact, Option<String>)| {
            let loaded = self.file.cell_sequence(&name?);
            Some(loaded.map(|loaded| {
                let (count, cells) = loaded.content;
                FactColumn { origin: loaded.origin, fact, count, cells }
            }))
        };
        names.into_iter().filter_map(open).collect()
    }
}
