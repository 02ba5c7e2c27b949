//! Groups of identical files, of edited copies and of near-identical texts. Nothing is changed.

mod images;

use twinbit_core::Progress;

use crate::store::Store;
use crate::{Collection, Error, Item, Result, View};

/// What the members of a group have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DuplicateKind {
    /// Files with the same bytes.
    Identical,
    /// One picture, scaled, cropped, mirrored, recompressed, toned or watermarked. Identical files
    /// of any member are members too.
    Copy,
    /// Texts that differ in case, punctuation or a typo.
    Text,
}

impl DuplicateKind {
    /// `identical`, `copy` or `text`.
    pub fn name(self) -> &'static str {
        ["identical", "copy", "text"][self as usize]
    }
}

/// Two or more items that duplicate each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DuplicateGroup {
    /// How they do.
    pub kind: DuplicateKind,
    /// Best first: by pixels, then in colour, then by bytes, then by the shorter path. The paths of another
    /// collection are absolute.
    pub members: Vec<Item>,
}

/// What [`Collection::duplicates`] compares.
#[derive(Clone, Copy, Default)]
pub struct DuplicateOptions<'a> {
    /// Reports only what this collection shares with that one.
    pub against: Option<&'a Collection>,
}

/// What [`Collection::duplicates`] found.
#[derive(Clone, Debug, Default)]
pub struct Duplicates {
    /// Identical files, then copies, then texts.
    pub groups: Vec<DuplicateGroup>,
    /// The images that could not be compared, for want of a readable file or of a stored vector.
    pub unchecked: usize,
}

impl Collection {
    /// Finds the duplicates among the items as they are stored; see [`refresh`](Self::refresh).
    /// It reads every image file.
    pub fn duplicates(
        &self,
        options: &DuplicateOptions,
        progress: &dyn Progress,
    ) -> Result<Duplicates> {
        let collections: Vec<&Self> = [self].into_iter().chain(options.against).collect();
        let stores: Vec<Store> =
            collections.iter().map(|one| one.open_store()).collect::<Result<_>>()?;
        if let ([own, other], Some(against)) = (&stores[..], options.against) {
            let [settings, others] = [own.settings()?, other.settings()?];
            let differ = settings.fingerprint.zip(others.fingerprint).is_some_and(|(a, b)| a != b)
                || own.widths()?.zip(other.widths()?).is_some_and(|(a, b)| a != b);
            if differ {
                return Err(Error::Incomparable(against.root.clone()));
            }
        }
        let roots: Vec<_> = collections.iter().map(|one| one.root()).collect();
        let mut found = images::find(&roots, &stores, progress)?;
        found.groups.extend(text_groups(&stores)?);
        Ok(found)
    }
}

fn text_groups(stores: &[Store]) -> Result<Vec<DuplicateGroup>> {
    let (mut texts, mut sides) = (Vec::new(), Vec::new());
    for (side, store) in stores.iter().enumerate() {
        let names = store.shown_names(View::Text)?;
        texts.extend(names.iter().map(|(_, name)| String::from_utf8_lossy(name).into_owned()));
        sides.resize(texts.len(), side);
    }
    let groups = twinbit_copies::text_groups(&texts.iter().map(String::as_str).collect::<Vec<_>>());
    let group = |members: Vec<usize>| DuplicateGroup {
        kind: DuplicateKind::Text,
        members: members.into_iter().map(|at| Item::Text(texts[at].clone())).collect(),
    };
    let spans = |members: &Vec<usize>| spans(stores.len(), members.iter().map(|&at| sides[at]));
    Ok(groups.into_iter().filter(spans).map(group).collect())
}

/// Whether `members` come from each of so many collections.
fn spans(collections: usize, members: impl Iterator<Item = usize> + Clone) -> bool {
    (0..collections).all(|side| members.clone().any(|member| member == side))
}
