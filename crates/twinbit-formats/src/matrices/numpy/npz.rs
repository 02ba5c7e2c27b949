//! `.npz` files: a ZIP archive with a `.npy` file for each variable.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use super::header::{Content, Header};
use crate::matrices::element::to_feature;
use crate::matrices::fault::Fault;
use crate::matrices::file::Archive;
use crate::matrices::grid::{Array, Order, Shape};
use crate::matrices::sequence::{CellSequence, RowSequence};

/// An open `.npz` file.
pub struct Npz(ZipArchive<BufReader<File>>, PathBuf);

/// A variable with a file handle of its own, so that several can be read side by side.
struct Member {
    header: Header,
    reader: CrcReader<Box<dyn Read>>,
    checksum: u32,
    rows_left: usize,
}

impl Member {
    /// Counts `rows` as read, and compares the checksum after the last one.
    fn advance(&mut self, rows: usize) -> Result<(), Fault> {
        self.rows_left = self.rows_left.saturating_sub(rows);
        if self.rows_left == 0 {
            io::copy(&mut self.reader, &mut io::sink())?;
            if self.reader.crc().sum() != self.checksum {
                return Err(Fault::damaged("its checksum is wrong"));
            }
        }
        Ok(())
    }
}

impl Npz {
    /// Reads the archive's directory.
    pub fn open(path: &Path, file: File) -> Result<Self, Fault> {
        let zip = ZipArchive::new(BufReader::new(file)).map_err(Fault::damaged)?;
        if ["format.npy", "shape.npy", "data.npy"].iter().all(|x| zip.index_for_name(x).is_some()) {
            let cause = "it is a SciPy sparse matrix; save it with scipy.io.savemat instead";
            return Err(Fault::Unusable(cause.into()));
        }
        Ok(Self(zip, path.into()))
    }

    fn member(&mut self, name: &str) -> Result<Member, Fault> {
        let entry = self.0.by_name(&format!("{name}.npy")).map_err(Fault::damaged)?;
        let mut file = File::open(&self.1)?;
        file.seek(SeekFrom::Start(entry.data_start()))?;
        let stored = file.take(entry.compressed_size());
        // The archive has refused all methods but these two.
        let mut reader = CrcReader::<Box<dyn Read>>::new(match entry.compression() {
            CompressionMethod::Stored => Box::new(stored),
            _ => Box::new(DeflateDecoder::new(stored)),
        });
        let header = Header::read(&mut reader)?;
        header.check_size(entry.size())?;
        Ok(Member { rows_left: header.shape.rows, header, reader, checksum: entry.crc32() })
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

    fn row_sequence(&mut self, name: &str) -> Result<Option<(Shape, RowSequence)>, Fault> {
        let mut member = self.member(name)?;
        let Header { content: Content::Numbers(element), order: Order::RowMajor, shape } =
            member.header
        else {
            return Ok(None);
        };
        let next = move |rows: std::ops::Range<usize>| {
            let values =
                element.read(&mut member.reader, rows.len() * shape.columns, to_feature)?;
            member.advance(rows.len()).map(|()| values)
        };
        Ok((shape.columns > 1).then(|| (shape, Box::new(next) as _)))
    }

    fn cell_sequence(&mut self, name: &str) -> Result<Option<(usize, CellSequence)>, Fault> {
        let mut member = self.member(name)?;
        let (count, has_cells) = (member.header.shape.rows, member.header.has_cells());
        let next = move |rows| {
            let cells = member.header.read_cells(&mut member.reader, rows)?;
            member.advance(rows).map(|()| cells.into_iter().map(|cell| vec![cell]).collect())
        };
        Ok(has_cells.then(|| (count, Box::new(next) as _)))
    }
}
