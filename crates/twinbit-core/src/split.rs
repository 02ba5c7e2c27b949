//! Random splits that keep related rows together.

use std::collections::BTreeMap;

/// Deals `rows` at random into parts of about `sizes` rows, each in rising order. Rows with the
/// same number in `groups` land in the same part. Rows beyond the sizes' sum are left out.
pub fn deal<const PARTS: usize>(
    rows: &[usize],
    groups: Option<&[u32]>,
    sizes: [usize; PARTS],
    rng: &mut fastrand::Rng,
) -> [Vec<usize>; PARTS] {
    let mut order = rows.to_vec();
    rng.shuffle(&mut order);
    if let Some(groups) = groups {
        let mut places = BTreeMap::new();
        order.sort_by_cached_key(|&row| *places.entry(groups[row]).or_insert_with(|| rng.u64(..)));
    }
    let mut units = order.chunk_by(|&a, &b| groups.is_some_and(|groups| groups[a] == groups[b]));
    sizes.map(|size| {
        let mut part = Vec::new();
        while part.len() < size
            && let Some(unit) = units.next()
        {
            part.extend(unit);
        }
        part.sort_unstable();
        part
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_disjoint_and_groups_stay_whole() {
        let rows: Vec<usize> = (0..100).collect();
        let groups: Vec<u32> = (0..100).map(|row| row % 20).collect();
        let [a, b] = deal(&rows, Some(&groups), [30, usize::MAX], &mut fastrand::Rng::with_seed(1));
        assert_eq!((a.len(), b.len()), (30, 70));
        assert!(a.iter().all(|&x| b.iter().all(|&y| groups[x] != groups[y])));
    }
}
