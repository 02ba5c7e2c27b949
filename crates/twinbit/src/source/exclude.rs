//! Exclude patterns, which work as in `.gitignore` but ignore case.

use bstr::ByteSlice;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::Result;

pub(crate) struct Exclusions(GlobSet);

impl Exclusions {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            let pattern = pattern.trim_end_matches('/');
            let anchored = match pattern.strip_prefix("./").or(pattern.strip_prefix('/')) {
                Some(rest) => rest.to_owned(),
                None if pattern.contains('/') => pattern.to_owned(),
                None => format!("**/{pattern}"),
            };
            // A folder takes its contents with it.
            for glob in [format!("{anchored}/**"), anchored] {
                set.add(
                    GlobBuilder::new(&glob)
                        .literal_separator(true)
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
        ];
        for (pattern, name, covered) in cases {
            let exclusions = Exclusions::new(&[pattern.into()]).unwrap();
            assert_eq!(exclusions.covers(name.as_bytes()), covered, "{pattern} on {name}");
        }
    }
}
