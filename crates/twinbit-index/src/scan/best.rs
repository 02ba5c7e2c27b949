//! The best k entries seen so far.

use super::{Job, Query};

/// A code's rank and position in one integer.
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
pub(super) struct Best<'a> {
    job: &'a Job<'a>,
    entries: Vec<Entry>,
    /// The highest rank that can still get in.
    worst_rank: u32,
    /// The highest cost that can still get in.
    pub cost_limit: Option<u16>,
}

impl<'a> Best<'a> {
    pub fn new(job: &'a Job, query: &impl Query, worst_rank: u32) -> Self {
        let entries = Vec::with_capacity(2 * job.k.min(1024));
        Self { job, entries, worst_rank, cost_limit: query.cost_limit(worst_rank) }
    }

    #[inline(always)]
    pub fn offer(&mut self, rank: u32, position: usize, query: &impl Query) {
        if rank <= self.worst_rank {
            self.entries.push(Entry(u64::from(rank) << 32 | position as u64));
            if self.entries.len() == 2 * self.job.k {
                self.tighten(query);
            }
        }
    }

    #[inline(never)]
    fn tighten(&mut self, query: &impl Query) {
        let kth = keep_best(&mut self.entries, self.job).rank();
        // Where ids rise with the position, a later code loses every tie.
        let worst = kth.checked_sub(self.job.unordered_ids.is_none().into());
        self.worst_rank = worst.unwrap_or(0);
        self.cost_limit = worst.and_then(|rank| query.cost_limit(rank));
    }

    pub fn into_entries(self) -> Vec<Entry> {
        self.entries
    }
}

/// Cuts `entries` to the best k, and returns the worst of those.
fn keep_best(entries: &mut Vec<Entry>, job: &Job) -> Entry {
    let kth = match job.unordered_ids {
        None => *entries.select_nth_unstable(job.k - 1).1,
        Some(ids) => *entries.select_nth_unstable_by(job.k - 1, by_rank_and_id(ids)).1,
    };
    entries.truncate(job.k);
    kth
}

/// The best k of `entries`, in order.
pub(super) fn sorted(mut entries: Vec<Entry>, job: &Job) -> Vec<Entry> {
    if entries.len() > job.k {
        keep_best(&mut entries, job);
    }
    match job.unordered_ids {
        None => entries.sort_unstable(),
        Some(ids) => entries.sort_unstable_by(by_rank_and_id(ids)),
    }
    entries
}

fn by_rank_and_id(ids: &[u64]) -> impl Fn(&Entry, &Entry) -> std::cmp::Ordering {
    |a, b| a.rank().cmp(&b.rank()).then_with(|| ids[a.position()].cmp(&ids[b.position()]))
}
