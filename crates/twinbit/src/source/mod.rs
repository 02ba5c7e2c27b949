//! The user's side: what is in the folder, and what its tables and text files say. Nothing here
//! writes, or knows of the database's contents.

mod annotations;
mod exclude;
mod locate;
mod walk;

pub(crate) use self::annotations::{Annotations, Owner, Sources};
pub(crate) use self::exclude::{Exclusions, patterns_as_typed};
pub(crate) use self::locate::files_of;
pub(crate) use self::walk::{Listing, SourceFile};
