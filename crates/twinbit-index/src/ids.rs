//! The id of the code at each position.

use std::collections::HashMap;
use std::sync::OnceLock;

use crate::Error;
use crate::buffer::Buffer;

#[derive(Clone, Default)]
pub(crate) struct Ids {
    /// Empty while each code's id is its position.
    pub listed: Buffer<u64>,
    /// Whether some id is lower than the one before it.
    pub unordered: bool,
    /// The highest id that was ever added.
    pub highest: Option<u64>,
    /// Where each of the unordered ids is. Only lookups and additions need it.
    positions: OnceLock<HashMap<u64, u32>>,
}

impl Ids {
    pub fn new(listed: Buffer<u64>, unordered: bool, highest: Option<u64>) -> Self {
        Self { listed, unordered, highest, positions: OnceLock::new() }
    }

    #[inline]
    pub fn at(&self, position: usize) -> u64 {
        self.listed.get(position).copied().unwrap_or(position as u64)
    }

    /// Where `id` is among `len` codes.
    pub fn position(&self, id: u64, len: usize) -> Option<usize> {
        if self.listed.is_empty() {
            (id < len as u64).then_some(id as usize)
        } else if self.unordered {
            let all = || self.listed.iter().copied().zip(0..).collect();
            self.positions.get_or_init(all).get(&id).map(|&position| position as usize)
        } else {
            self.listed.binary_search(&id).ok()
        }
    }

    /// Appends `count` ids that follow the highest, to those of `len` codes.
    pub fn count_on(&mut self, len: usize, count: usize) -> Result<std::ops::Range<u64>, Error> {
        let first = self.highest.map_or(Some(0), |id| id.checked_add(1));
        let new = first.and_then(|first| Some(first..first.checked_add(count as u64)?));
        let new = new.ok_or(Error::NoIdsLeft)?;
        self.append(len, new.clone());
        Ok(new)
    }

    /// Appends `new` to the ids of `len` codes, unless one of them is taken.
    pub fn extend(&mut self, len: usize, new: &[u64]) -> Result<(), Error> {
        let rises = new.is_sorted_by(|a, b| a < b);
        if !rises {
            let mut sorted = new.to_vec();
            sorted.sort_unstable();
            if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
                return Err(Error::RepeatedId(pair[0]));
            }
        }
        let mut doubtful = new.iter().filter(|&&id| Some(id) <= self.highest);
        if let Some(&id) = doubtful.find(|&&id| self.position(id, len).is_some()) {
            return Err(Error::RepeatedId(id));
        }
        let last = len.checked_sub(1).map(|position| self.at(position));
        self.unordered |= !rises || new.first().is_some_and(|&first| Some(first) < last);
        self.append(len, new.iter().copied());
        Ok(())
    }

    fn append(&mut self, len: usize, new: impl Iterator<Item = u64> + Clone) {
        self.highest = self.highest.max(new.clone().max());
        if let Some(positions) = self.positions.get_mut() {
            positions.extend(new.clone().zip(len as u32..));
        }
        if !self.listed.is_empty() || new.clone().zip(len as u64..).any(|(id, at)| id != at) {
            let implicit = self.listed.len()..len;
            let listed = self.listed.make_room(implicit.len() + new.size_hint().0);
            listed.extend(implicit.map(|position| position as u64).chain(new));
        }
    }

    /// Keeps the ids at the positions in `runs`.
    pub fn keep(&mut self, runs: &[std::ops::Range<usize>]) {
        let kept: Vec<u64> = runs.iter().cloned().flatten().map(|at| self.at(at)).collect();
        let unordered = !kept.is_sorted();
        *self = Self::new(Buffer::Owned(kept), unordered, self.highest);
    }
}
