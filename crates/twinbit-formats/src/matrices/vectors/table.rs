//! Tells the columns of a table, or the variables of an archive, apart by their names.

use super::facts::{self, FactColumn};
use super::shard::Vectors;
use crate::Error;
use crate::columns;
use crate::matrices::fault::Origin;
use crate::matrices::file::{MatrixFile, Role};

/// Earlier names win.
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

pub struct Table {
    file: MatrixFile,
    /// The columns or variables with several numbers a row.
    matrices: Vec<String>,
}

impl Table {
    pub fn new(mut file: MatrixFile) -> Self {
        Self { matrices: file.matrix_names(), file }
    }

    /// Between `embedding_1` and `embedding_2`, the user has to choose.
    fn matrix_named(&self, known: &[&str]) -> Option<String> {
        let ranked = columns::ranked(&self.matrices, known);
        let mut names = ranked.into_iter().map(|column| &self.matrices[column]);
        names.find(|name| !name.contains(char::is_numeric)).cloned()
    }

    pub fn images(
        &mut self,
        variable: Option<&str>,
        notes: &mut Vec<String>,
    ) -> Result<Vectors, Error> {
        let name = variable.map(str::to_owned).or_else(|| self.matrix_named(IMAGE_VECTORS));
        let only = self.matrices.first().filter(|_| self.matrices.len() == 1).cloned();
        let loaded =
            self.file.row_sequence(name.or(only).as_deref(), Role::View("image"), notes)?;
        let (shape, rows) = loaded.content;
        Ok(Vectors { origin: loaded.origin, shape, rows })
    }

    pub fn texts(
        &mut self,
        images: &Vectors,
        notes: &mut Vec<String>,
    ) -> Result<Option<Vectors>, Error> {
        let name = self.matrix_named(TEXT_VECTORS);
        let name = name.filter(|name| Some(name) != images.origin.variable.as_ref());
        name.map(|name| self.images(Some(&name), notes)).transpose()
    }

    pub fn facts(&mut self, count: usize) -> Result<Vec<FactColumn>, Error> {
        facts::open(&mut self.file, count)
    }

    /// The columns or variables that are none of those `read`.
    pub fn ignored(&mut self, read: &[&Origin]) -> Vec<String> {
        let read: Vec<&String> = read.iter().flat_map(|origin| &origin.variable).collect();
        let is_read = |name: &String| read.iter().any(|read| read.eq_ignore_ascii_case(name));
        let names = self.matrices.iter().cloned().chain(self.file.cell_names());
        names.filter(|name| !is_read(name) && !columns::is_index(name)).collect()
    }
}
