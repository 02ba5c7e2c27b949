//! How many of the best codes have to be rescored for the best `k` items.

/// Rescoring stops once the best `k` all lie in the first such part of what has been rescored.
/// Among a million items this finds as many true hits as the longest list does, from a fifth of the vectors.
const SETTLED_PART: usize = 4;
/// For ten hits.
const SHORTEST: usize = 200;

#[derive(Clone, Copy)]
pub(crate) struct Shortlist {
    k: usize,
    /// The most that are rescored.
    pub longest: usize,
}

fn for_hits(k: usize, for_ten: usize) -> usize {
    for_ten.saturating_add(k.saturating_sub(10).saturating_mul(10))
}

impl Shortlist {
    /// More items put more near misses around the true hits, so it grows with `count`.
    pub fn new(k: usize, count: usize) -> Self {
        Self { k, longest: for_hits(k, SHORTEST.max(2 * count.isqrt())) }
    }

    /// The length that is needed in view of `scores`, the exact ones so far in the codes' order.
    pub fn needed(self, scores: &[f32]) -> usize {
        let mut ranks = Vec::from_iter(0..scores.len());
        ranks.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        let deepest = ranks.iter().take(self.k).max().map_or(0, |rank| rank + 1);
        (SETTLED_PART * deepest).clamp(for_hits(self.k, SHORTEST), self.longest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_hit_lengthens_the_list_up_to_its_limit() {
        let mut scores: Vec<f32> = (0..800).map(|rank| -rank as f32).collect();
        let shortlist = Shortlist::new(10, 1_000_000);
        assert_eq!((shortlist.needed(&[]), shortlist.needed(&scores)), (200, 200));
        for (late, needed) in [(149, 600), (700, 2000)] {
            scores[late] = 1.0;
            assert_eq!(shortlist.needed(&scores), needed);
        }
    }
}
