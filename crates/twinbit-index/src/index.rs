//! The index and what it holds.

use std::ops::Range;

use crate::blocks::Blocks;
use crate::ids::Ids;
use crate::{Codes, Error};

/// Codes with ids, searched exactly. Equal results are ordered by id.
#[derive(Clone)]
pub struct Index {
    pub(crate) bits: usize,
    pub(crate) blocks: Blocks,
    pub(crate) ids: Ids,
}

impl Index {
    /// An empty index for codes of `bits` bits.
    pub fn new(bits: usize) -> Result<Self, Error> {
        let code_bytes = Codes::new(Vec::new(), bits)?.code_bytes();
        Ok(Self { bits, blocks: Blocks::new(code_bytes), ids: Ids::default() })
    }

    /// The length of a code in bits.
    pub fn bits(&self) -> usize {
        self.bits
    }

    /// The number of codes.
    pub fn len(&self) -> usize {
        self.blocks.len
    }

    /// Whether there are no codes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The highest id that was ever added.
    pub fn last_id(&self) -> Option<u64> {
        self.ids.highest
    }

    /// Adds codes under the ids that follow the highest one so far, starting from 0, and returns
    /// those. Ids that equal their positions take no memory.
    pub fn add(&mut self, codes: &Codes<impl AsRef<[u8]>>) -> Result<Range<u64>, Error> {
        self.check_addition(codes)?;
        let ids = self.ids.count_on(self.len(), codes.len())?;
        self.blocks.extend(codes.bytes());
        Ok(ids)
    }

    /// Adds codes under `ids`, in any order. If an id is taken, nothing is added.
    pub fn add_with_ids(
        &mut self,
        codes: &Codes<impl AsRef<[u8]>>,
        ids: &[u64],
    ) -> Result<(), Error> {
        self.check_addition(codes)?;
        if ids.len() != codes.len() {
            return Err(Error::IdCount { codes: codes.len(), ids: ids.len() });
        }
        self.ids.extend(self.len(), ids)?;
        self.blocks.extend(codes.bytes());
        Ok(())
    }

    /// Removes the codes whose ids `keep` rejects, in one pass, and returns how many there were.
    /// The others keep their ids.
    pub fn retain(&mut self, mut keep: impl FnMut(u64) -> bool) -> Result<usize, Error> {
        self.verify()?;
        let mut runs: Vec<Range<usize>> = Vec::new();
        for position in (0..self.len()).filter(|&position| keep(self.ids.at(position))) {
            match runs.last_mut() {
                Some(run) if run.end == position => run.end += 1,
                _ => runs.push(position..position + 1),
            }
        }
        let removed = self.len() - runs.iter().map(Range::len).sum::<usize>();
        if removed > 0 {
            self.ids.keep(&runs);
            self.blocks.keep(&runs);
        }
        Ok(removed)
    }

    /// Whether there is a code with this id.
    pub fn contains(&self, id: u64) -> Result<bool, Error> {
        self.ids.listed.verify()?;
        Ok(self.ids.position(id, self.len()).is_some())
    }

    /// All ids, in the order in which they were added.
    pub fn ids(&self) -> Result<Vec<u64>, Error> {
        self.ids.listed.verify()?;
        Ok((0..self.len()).map(|position| self.ids.at(position)).collect())
    }

    /// The codes of `ids`.
    pub fn codes(&self, ids: &[u64]) -> Result<Codes, Error> {
        self.ids.listed.verify()?;
        let mut bytes = Vec::with_capacity(ids.len() * self.blocks.code_bytes);
        for &id in ids {
            let position = self.ids.position(id, self.len()).ok_or(Error::UnknownId(id))?;
            bytes.extend(self.blocks.code(position)?);
        }
        Codes::new(bytes, self.bits)
    }

    /// Checks whatever has not been read yet of an [opened](Self::open) index.
    pub fn verify(&self) -> Result<(), Error> {
        self.blocks.planes.verify()?;
        self.ids.listed.verify()
    }

    fn check_addition(&self, codes: &Codes<impl AsRef<[u8]>>) -> Result<(), Error> {
        self.check_width("codes", codes.bits())?;
        u32::try_from(self.len() + codes.len()).map_err(|_| Error::Full)?;
        self.verify()
    }

    pub(crate) fn check_width(&self, what: &'static str, found: usize) -> Result<(), Error> {
        if found == self.bits {
            return Ok(());
        }
        Err(Error::Width { what, expected: self.bits, found })
    }
}
