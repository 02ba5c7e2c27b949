//! Whether items are rows or columns. Files do not say, so the shapes have to.

use super::fault::Origin;
use super::grid::Shape;
use crate::Error;

/// A matrix that has a row or a column for each item.
pub type Member<'a> = (&'a Origin, Shape);

/// The numbers of items on which all `members` agree, the likelier first.
pub fn item_counts(members: &[Member]) -> Vec<usize> {
    let first = members[0].1;
    let mut counts = vec![first.rows, first.columns];
    counts.retain(|&count| {
        members.iter().all(|(_, shape)| shape.rows == count || shape.columns == count)
            && !is_shared_width(members, count)
    });
    counts.sort_by_key(|&count| members.iter().filter(|(_, shape)| shape.rows != count).count());
    counts
}

/// Embeddings of 1000 x 768 and 999 x 768 agree on 768, but they lack a row and are not transposed.
/// The signs are that no matrix has `count` rows, and that all have more or nearly equally many.
fn is_shared_width(members: &[Member], count: usize) -> bool {
    let rows = || members.iter().map(|(_, shape)| shape.rows);
    let (fewest, most) = (rows().min().unwrap_or(0), rows().max().unwrap_or(0));
    let nearly_equal = most - fewest <= most / 20;
    fewest != most && rows().all(|rows| rows != count) && (count < fewest || nearly_equal)
}

/// The error for `members` that agree on no number of items.
pub fn mismatch(members: &[Member]) -> Error {
    let first = members[0];
    let fitting = |count| move |(_, shape): &&Member| shape.rows == count || shape.columns == count;
    let stranger =
        members.iter().find(|x| !fitting(first.1.rows)(x) && !fitting(first.1.columns)(x));
    let other = stranger.or_else(|| members.iter().find(|(_, shape)| shape.rows != first.1.rows));
    unpaired(first, *other.unwrap_or(&first))
}

/// The error for two matrices of different lengths.
pub fn unpaired((first, expected): Member, (origin, shape): Member) -> Error {
    origin.error(format!(
        "it has {} rows ({shape}), but {first} has {} ({expected}), so row {} has no partner",
        shape.rows,
        expected.rows,
        shape.rows.min(expected.rows) + 1
    ))
}

/// Whether a matrix has to be transposed to have rows of `width`, if it can have them at all.
pub fn transposed_for_width(shape: Shape, width: usize) -> Option<bool> {
    (shape.columns == width || shape.rows == width).then_some(shape.columns != width)
}
