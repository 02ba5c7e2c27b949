//! Rankings with ties. Short codes give many equal scores, and the order within a tie alone can
//! move mAP by 0.1, so measures here are expectations over all orders.

/// Items with one score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tie {
    /// How many there are.
    pub items: u32,
    /// How many of them the query is looking for.
    pub relevant: u32,
}

/// An integer that falls as the score rises. Integers sort faster than floats.
#[inline]
pub fn rank_of(score: f32) -> u32 {
    // Adding zero turns −0 into +0, so that the two tie.
    flip_order((score + 0.0).to_bits())
}

/// Undoes [`rank_of`].
#[inline]
pub fn score_of(rank: u32) -> f32 {
    f32::from_bits(flip_order(rank))
}

/// Negative floats already order downwards by their bits; this reverses the positive ones.
#[inline]
fn flip_order(bits: u32) -> u32 {
    if bits >> 31 == 0 { bits ^ (u32::MAX >> 1) } else { bits }
}

/// Sorts scored items from the highest score down, and joins those with equal scores.
pub fn rank(scored: impl Iterator<Item = (f32, Tie)>) -> Vec<Tie> {
    let mut scored: Vec<(u32, Tie)> = scored.map(|(score, tie)| (rank_of(score), tie)).collect();
    scored.sort_unstable_by_key(|&(key, _)| key);
    let join = |equal: &[(u32, Tie)]| Tie {
        items: equal.iter().map(|(_, tie)| tie.items).sum(),
        relevant: equal.iter().map(|(_, tie)| tie.relevant).sum(),
    };
    scored.chunk_by(|a, b| a.0 == b.0).map(join).collect()
}

/// The expected average precision over the whole ranking, or 0 if nothing is relevant.
///
/// A tie of n items, r of them relevant, that follows N items, R of them relevant, adds
/// Σₜ (r / n) (R + 1 + (t − 1) (r − 1) / (n − 1)) / (N + t) for t from 1 to n.
pub fn average_precision(ranking: &[Tie]) -> f64 {
    let (mut before, mut found, mut sum) = (0, 0.0, 0.0);
    for tie in ranking {
        if tie.relevant > 0 {
            let (n, r) = (f64::from(tie.items), f64::from(tie.relevant));
            let slope = (r - 1.0) / (n - 1.0).max(1.0);
            let intercept = found + 1.0 - slope * (f64::from(before) + 1.0);
            sum += r / n * (intercept * reciprocal_sum(before, before + tie.items) + slope * n);
            found += r;
        }
        before += tie.items;
    }
    sum / f64::max(found, 1.0)
}

/// Σ 1/t for t from `after` + 1 to `last`.
fn reciprocal_sum(after: u32, last: u32) -> f64 {
    /// From here on the asymptotic series is exact to ten digits.
    const TERMS: u32 = 100;
    let harmonic = |n: f64| n.ln() + 0.5 / n - 1.0 / (12.0 * n * n);
    let switch = if last - after <= 8 { last } else { TERMS.clamp(after, last) };
    let head: f64 = (after + 1..=switch).map(|t| f64::from(t).recip()).sum();
    if switch == last { head } else { head + harmonic(last.into()) - harmonic(switch.into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closed_form_is_the_mean_over_shuffles() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut items: Vec<(i8, bool)> =
            (0..400).map(|i| (rng.i8(-3..=i as i8 / 50 + 3), rng.f32() < 0.2)).collect();
        items.extend([(9, false), (8, true)]);
        let tie = |relevant| Tie { items: 1, relevant: u32::from(relevant) };
        let expected = average_precision(&rank(items.iter().map(|&(s, r)| (f32::from(s), tie(r)))));
        let shuffled = (0..3000).map(|_| {
            rng.shuffle(&mut items);
            items.sort_by_key(|&(score, _)| -score);
            let ranks: Vec<usize> = (1..=items.len()).filter(|&rank| items[rank - 1].1).collect();
            (1..).zip(&ranks).map(|(found, &rank)| f64::from(found) / rank as f64).sum::<f64>()
                / ranks.len() as f64
        });
        assert!((shuffled.sum::<f64>() / 3000.0 - expected).abs() < 1e-3);
    }

    #[test]
    fn long_sums_match_the_plain_ones() {
        for (after, last) in [(0, 1), (0, 5000), (95, 110), (300, 309), (300, 90_000)] {
            let plain: f64 = (after + 1..=last).map(|t| 1.0 / f64::from(t)).sum();
            assert!((reciprocal_sum(after, last) - plain).abs() < 1e-9);
        }
    }
}
