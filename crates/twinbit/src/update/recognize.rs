//! Finds the item that a file with known content used to be.

use std::collections::{BTreeMap, HashMap};

use crate::item::Name;

/// Things with a name, by their content's digest.
pub(super) struct ByContent<T>(HashMap<u128, BTreeMap<Name, T>>);

impl<T> FromIterator<(u128, Name, T)> for ByContent<T> {
    fn from_iter<All: IntoIterator<Item = (u128, Name, T)>>(all: All) -> Self {
        let mut by_digest: HashMap<u128, BTreeMap<Name, T>> = HashMap::new();
        for (digest, name, thing) in all {
            by_digest.entry(digest).or_default().insert(backwards(&name), thing);
        }
        Self(by_digest)
    }
}

impl<T: Copy> ByContent<T> {
    /// Of those with this content, the one whose name ends most like `name`. Identical files thus
    /// keep their own captions when their folder is renamed.
    pub fn closest(&self, digest: u128, name: &[u8]) -> Option<(Name, T)> {
        let (equals, ending) = (self.0.get(&digest)?, backwards(name));
        let before = equals.range::<Name, _>(..&ending).next_back();
        let after = equals.range::<Name, _>(&ending..).next();
        let shared = |other: &Name| other.iter().zip(&ending).take_while(|(a, b)| a == b).count();
        let (other, &thing) = before.into_iter().chain(after).max_by_key(|(x, _)| shared(x))?;
        Some((backwards(other), thing))
    }

    /// Takes the [`closest`](Self::closest) out.
    pub fn take(&mut self, digest: u128, name: &[u8]) -> Option<(Name, T)> {
        let closest = self.closest(digest, name)?;
        self.0.get_mut(&digest)?.remove(&backwards(&closest.0));
        Some(closest)
    }
}

fn backwards(name: &[u8]) -> Name {
    name.iter().rev().copied().collect()
}
