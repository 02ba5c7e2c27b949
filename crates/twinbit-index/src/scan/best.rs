//! The best k entries seen so far.

use super::Query;

/// A code's rank and position in one integer, so that ties fall to the lower position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry(u64);

impl Entry {
    pub fn rank(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn position(self) -> usize {
        self.0 as u32 as usize
    }
}

/// Gathers candidates unsorted and drops the worse ones now and then. Unlike a heap, this costs
/// constant time for each candidate at any k. Positions must be offered in rising order.
pub(super) struct Best {
    k: usize,
    entries: Vec<Entry>,
    /// No entry from this one up is among the best k.
    bar: Entry,
    /// The highest cost that can still get in.
    pub cost_limit: Option<u16>,
}

impl Best {
    pub fn new(k: usize) -> Self {
        let entries = Vec::with_capacity(2 * k);
        Self { k, entries, bar: Entry(u64::MAX), cost_limit: Some(u16::MAX) }
    }

    #[inline]
    pub fn offer(&mut self, rank: u32, position: usize, query: &impl Query) {
        let entry = Entry(u64::from(rank) << 32 | position as u64);
        if entry < self.bar {
            self.entries.push(entry);
            if self.entries.len() == 2 * self.k {
                self.keep_best_k();
                self.cost_limit = query.cost_limit(self.bar.rank());
            }
        }
    }

    pub fn into_sorted(mut self) -> Vec<Entry> {
        if self.entries.len() > self.k {
            self.keep_best_k();
        }
        self.entries.sort_unstable();
        self.entries
    }

    fn keep_best_k(&mut self) {
        self.bar = *self.entries.select_nth_unstable(self.k - 1).1;
        self.entries.truncate(self.k);
    }
}

/// The best `k` of two sorted lists.
pub(super) fn merge(mut left: Vec<Entry>, right: Vec<Entry>, k: usize) -> Vec<Entry> {
    left.extend(right);
    // The stable sort finds the two runs and merges them in linear time.
    left.sort();
    left.truncate(k);
    left
}
