//! Whether a method finds right answers that share few words with the query.

use std::collections::HashSet;

use twinbit_core::{Labels, Rows};
use twinbit_index::{Codes, Index, Search};

const DEPTH: usize = 50;
const BINS: usize = 10;

/// The mean number of correct hits among a query's nearest, in bins by the cosine between the sets
/// of words of the hit's row and the query's. Both sides come with their rows' numbers.
pub(crate) fn histogram(
    texts: &[String],
    labels: &Labels,
    (asking, queries): (&Codes, &[usize]),
    (signs, rows): (Rows, &[usize]),
) -> Result<Vec<f64>, twinbit_hash::Error> {
    let mut index = Index::new(asking.bits())?;
    index.add(&Codes::from_signs(signs)?)?;
    let words = |&row: &usize| {
        twinbit_words::split(&texts[row]).map(str::to_lowercase).collect::<HashSet<_>>()
    };
    let searched: Vec<_> = rows.iter().map(words).collect();
    let mut bins = vec![0.0; BINS];
    for (hits, query) in index.nearest(asking, &Search::top(DEPTH))?.into_iter().zip(queries) {
        let (own, relevant) = (words(query), labels.sets_sharing(labels.of(*query)));
        for hit in
            hits.iter().map(|hit| hit.id as usize).filter(|&hit| relevant[labels.set_of(rows[hit])])
        {
            let cosine = own.intersection(&searched[hit]).count() as f64
                / ((own.len() * searched[hit].len()).max(1) as f64).sqrt();
            bins[((cosine * BINS as f64) as usize).min(BINS - 1)] += 1.0 / queries.len() as f64;
        }
    }
    Ok(bins)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_correct_hits_count_each_in_its_bin() {
        let texts = ["sea, sky", "Sky sea", "sky, sand", "beach", "sea, sky"].map(String::from);
        let labels = Labels::from_rows([["a"], ["a"], ["a"], ["a"], ["b"]]);
        let query = Codes::new(vec![0], 1).unwrap();
        let bins = histogram(
            &texts,
            &labels,
            (&query, &[0]),
            (Rows::new(&[1.0; 4], 1).unwrap(), &[1, 2, 3, 4]),
        )
        .unwrap();
        assert_eq!(bins, [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]);
    }
}
