//! `.npz` files: a ZIP archive with a `.npy` file for each variable.

use std::fs::File;
use std::io::{self, BufReader};

use zip::ZipArchive;

use super::header::{Content, Header};
use crate::matrices::fault::Fault;
use crate::matrices::file::Archive;
use crate::matrices::grid::{Array, Shape};

/// An open `.npz` file.
pub struct Npz(ZipArchive<BufReader<File>>);

impl Npz {
    /// Reads the archive's directory.
    pub fn open(file: File) -> Result<Self, Fault> {
        let zip = ZipArchive::new(BufReader::new(file)).map_err(Fault::damaged)?;
        if ["format.npy", "shape.npy", "data.npy"].iter().all(|x| zip.index_for_name(x).is_some()) {
            let cause = "it is a SciPy sparse matrix; save it with scipy.io.savemat instead";
            return Err(Fault::Unusable(cause.into()));
        }
        Ok(Self(zip))
    }
}

impl Archive for Npz {
    fn names(&self) -> Vec<String> {
        let members = self.0.file_names().filter_map(|member| member.strip_suffix(".npy"));
        members.map(str::to_owned).collect()
    }

    fn numeric_shape(&mut self, name: &str) -> Option<Shape> {
        let header = Header::read(&mut self.0.by_name(&format!("{name}.npy")).ok()?).ok()?;
        matches!(header.content, Content::Numbers(_)).then_some(header.shape)
    }

    fn load(&mut self, name: &str) -> Result<Array, Fault> {
        let mut member = self.0.by_name(&format!("{name}.npy")).map_err(Fault::damaged)?;
        let header = Header::read(&mut member)?;
        header.check_size(member.size())?;
        let array = header.load(&mut member)?;
        // The checksum is compared at the member's end.
        io::copy(&mut member, &mut io::sink())?;
        Ok(array)
    }
}
