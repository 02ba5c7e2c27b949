//! A set of ids that a search can be limited to.

/// Ids in a form that is quick to ask: a bitmap where they are dense, and a sorted list otherwise.
#[derive(Clone, Debug)]
pub struct IdSet(Form);

#[derive(Clone, Debug)]
enum Form {
    Bitmap(Vec<u64>),
    Sorted(Vec<u64>),
}

/// A bitmap may take this many words more than the list would.
const SPARE_WORDS: u64 = 1 << 14;

impl IdSet {
    /// The set of `ids`, which may come in any order and repeat.
    pub fn new(ids: &[u64]) -> Self {
        let words = ids.iter().max().map_or(0, |highest| highest / 64 + 1);
        if words > 2 * ids.len() as u64 + SPARE_WORDS {
            let mut sorted = ids.to_vec();
            sorted.sort_unstable();
            return Self(Form::Sorted(sorted));
        }
        let mut bitmap = vec![0; words as usize];
        ids.iter().for_each(|id| bitmap[(id / 64) as usize] |= 1 << (id % 64));
        Self(Form::Bitmap(bitmap))
    }

    /// Whether `id` is in the set.
    #[inline]
    pub fn contains(&self, id: u64) -> bool {
        match &self.0 {
            Form::Bitmap(words) => {
                words.get((id / 64) as usize).is_some_and(|word| word >> (id % 64) & 1 == 1)
            }
            Form::Sorted(ids) => ids.binary_search(&id).is_ok(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_hold_just_their_ids() {
        for ids in [&[][..], &[64, 0, 63, 0, 700], &[u64::MAX, 5, 1 << 40]] {
            let set = IdSet::new(ids);
            for id in (0..800).chain([1 << 40, u64::MAX]) {
                assert_eq!(set.contains(id), ids.contains(&id));
            }
        }
    }
}
