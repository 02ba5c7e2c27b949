//! Exclude patterns, which work as in `.gitignore` but ignore case.

use std::path::Path;

use bstr::ByteSlice;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::item::path_to_name;
use crate::{Error, Result};

pub(crate) struct Exclusions(GlobSet);

/// `patterns`, and for each that is a path into `root` as typed in a shell, such as
/// `~/photos/private`, the same path from its top.
pub(crate) fn patterns_as_typed(patterns: &[String], root: &Path) -> Vec<String> {
    let from_top = |pattern: &String| {
        let path = std::path::absolute(pattern)
            .ok()
            .filter(|_| pattern.contains(std::path::is_separator))?;
        let (folder, real) = path
            .ancestors()
            .skip(1)
            .find_map(|folder| Some((folder, dunce::canonicalize(folder).ok()?)))?;
        let real = real.join(path.strip_prefix(folder).ok()?);
        let name = path_to_name(real.strip_prefix(root).ok()?);
        Some(format!("/{}", name.to_str_lossy())).filter(|anchored| anchored[1..] != *pattern)
    };
    patterns.iter().cloned().chain(patterns.iter().filter_map(from_top)).collect()
}

impl Exclusions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn new(patterns: &[String]) -> Result<Self> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            let pattern = pattern.replace(std::path::MAIN_SEPARATOR, "/");
            let pattern = pattern.trim_end_matches('/');
            if pattern.trim_matches(['.', '/', ' ']).is_empty() {
                return Err(Error::EmptyPattern);
            }
            let anchored = match pattern.strip_prefix("./").or(pattern.strip_prefix('/')) {
                Some(rest) => rest.to_owned(),
                None if pattern.contains('/') => pattern.to_owned(),
                None => format!("**/{pattern}"),
            };
            // A folder may really be called `[2019] trip`.
            let literal = anchored.replace('[', "\\[").replace('{', "\\{").replace('}', "\\}");
            // A folder takes its contents with it.
            for glob in [format!("{anchored}/**"), anchored, format!("{literal}/**"), literal] {
                set.add(
                    GlobBuilder::new(&glob)
                        .literal_separator(true)
                        .backslash_escape(true)
                        .case_insensitive(true)
                        .build()?,
                );
            }
        }
        Ok(Self(set.build()?))
    }

    pub fn covers(&self, name: &[u8]) -> bool {
        !self.0.is_empty() && self.0.is_match(name.to_path_lossy())
    }

    /// Whether it is covered, or is among the hidden and system files that are never indexed.
    pub fn leaves_out(&self, name: &[u8]) -> bool {
        self.covers(name) || name.split(|&byte| byte == b'/').any(super::walk::is_ignored)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_names_anywhere_and_paths_from_the_top() {
        let cases = [
            ("*.gif", "a/b/C.GIF", true),
            ("private", "a/private/x.jpg", true),
            ("private/", "private/x.jpg", true),
            ("private", "privateer/x.jpg", false),
            ("./private", "a/private/x.jpg", false),
            ("a/*.jpg", "a/x.jpg", true),
            ("a/*.jpg", "a/b/x.jpg", false),
            ("a/*", "a/b/x.jpg", true),
            ("[2019] trip", "[2019] trip/x.jpg", true),
        ];
        for (pattern, name, covered) in cases {
            let exclusions = Exclusions::new(&[pattern.into()]).unwrap();
            assert_eq!(exclusions.covers(name.as_bytes()), covered, "{pattern} on {name}");
        }
    }
}
