//! What the images of imported rows are called.

use std::path::{Path, PathBuf};

use twinbit_formats::matrices::RowFacts;

use crate::item::{Name, path_to_name};

pub(super) struct Names<'a> {
    root: &'a Path,
    import: &'a str,
    /// The paths that lead to the folder from each one above it.
    ways_down: Vec<PathBuf>,
}

impl<'a> Names<'a> {
    pub fn new(root: &'a Path, import: &'a str) -> Self {
        let ways_down = root.ancestors().skip(1).flat_map(|above| root.strip_prefix(above));
        Self { root, import, ways_down: ways_down.map(Into::into).collect() }
    }

    /// The name of row `number`.
    pub fn of(&self, facts: &RowFacts, number: usize) -> Name {
        match (&facts.path, &facts.id) {
            (Some(path), _) => path_to_name(self.in_folder(Path::new(path))),
            (None, Some(id)) => id.as_bytes().into(),
            (None, None) => format!("{}#{number}", self.import).into(),
        }
    }

    /// A path into the folder gets the name that the folder's own file would have.
    fn in_folder<'p>(&self, path: &'p Path) -> &'p Path {
        let path = path.strip_prefix(self.root).or(path.strip_prefix(".")).unwrap_or(path);
        let exists = |path: &Path| self.root.join(path).exists();
        let mut from_above = self.ways_down.iter().flat_map(|way| path.strip_prefix(way));
        from_above.find(|rest| exists(rest) && !exists(path)).unwrap_or(path)
    }
}
