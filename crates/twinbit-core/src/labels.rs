//! The labels of many rows. Few label sets occur, so each is stored once.

use std::collections::{BTreeSet, HashMap};

/// Any number of labels for each row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Labels {
    names: Vec<String>,
    sets: Vec<Vec<usize>>,
    rows: Vec<u32>,
}

impl Labels {
    /// From the names of each row's labels. A row may have none.
    pub fn from_rows<Name: AsRef<str>>(
        rows: impl IntoIterator<Item: IntoIterator<Item = Name>>,
    ) -> Self {
        let mut numbers: HashMap<BTreeSet<String>, u32> = HashMap::new();
        let number_of = |row: BTreeSet<String>| {
            let next = numbers.len() as u32;
            *numbers.entry(row).or_insert(next)
        };
        let owned = rows
            .into_iter()
            .map(|row| row.into_iter().map(|name| name.as_ref().to_owned()).collect());
        let rows = owned.map(number_of).collect();
        let names: Vec<String> =
            numbers.keys().flatten().collect::<BTreeSet<_>>().into_iter().cloned().collect();
        let mut sets = vec![Vec::new(); numbers.len()];
        for (set, number) in numbers {
            sets[number as usize] =
                set.iter().filter_map(|name| names.binary_search(name).ok()).collect();
        }
        Self { names, sets, rows }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The classes' names, in alphabetical order. A class is a position in this list.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The different sets of classes, each in rising order.
    pub fn sets(&self) -> &[Vec<usize>] {
        &self.sets
    }

    /// The position of a row's classes in [`Labels::sets`].
    pub fn set_of(&self, row: usize) -> usize {
        self.rows[row] as usize
    }

    /// A row's classes.
    pub fn of(&self, row: usize) -> &[usize] {
        &self.sets[self.set_of(row)]
    }

    /// The names of `classes`.
    pub fn named(&self, classes: &[usize]) -> Vec<String> {
        classes.iter().map(|&class| self.names[class].clone()).collect()
    }

    /// The rows that have at least one label.
    pub fn labelled_rows(&self) -> Vec<usize> {
        (0..self.len()).filter(|&row| !self.of(row).is_empty()).collect()
    }

    /// The labels of the rows at `indices`. Classes and sets keep their numbers.
    pub fn select(&self, indices: &[usize]) -> Self {
        let rows = indices.iter().map(|&row| self.rows[row]).collect();
        Self { names: self.names.clone(), sets: self.sets.clone(), rows }
    }

    /// For each of [`Labels::sets`], whether it shares a class with `classes`.
    pub fn sets_sharing(&self, classes: &[usize]) -> Vec<bool> {
        let mut wanted = vec![false; self.names.len()];
        classes.iter().for_each(|&class| wanted[class] = true);
        self.sets.iter().map(|set| set.iter().any(|&class| wanted[class])).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_sets_are_stored_once_in_any_order() {
        let labels = Labels::from_rows([vec!["b", "a"], vec![], vec!["a", "b", "a"], vec!["c"]]);
        assert_eq!(labels.names(), ["a", "b", "c"]);
        assert_eq!(labels.sets(), [vec![0, 1], vec![], vec![2]]);
        assert_eq!(labels.labelled_rows(), [0, 2, 3]);
        assert_eq!(labels.select(&[3]).of(0), [2]);
        assert_eq!(labels.sets_sharing(&[1]), [true, false, false]);
    }
}
