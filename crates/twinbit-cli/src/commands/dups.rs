use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::{Value, json};
use twinbit::{Collection, DuplicateGroup, DuplicateKind, DuplicateOptions, Item};

use super::search::refresh;
use crate::Failure;
use crate::args::Global;
use crate::output::{inert, inert_bytes, print_json, tell, warn};
use crate::progress::StderrProgress;

#[derive(clap::Args)]
pub struct Args {
    /// An indexed folder [default: the nearest collection from here up]
    dir: Option<PathBuf>,
    /// Report only what DIR shares with this indexed folder
    #[arg(long, value_name = "FOLDER")]
    against: Option<PathBuf>,
    /// Where that folder's collection is kept
    #[arg(long, value_name = "PATH", requires = "against")]
    against_store: Option<PathBuf>,
    /// Do not look for new or changed files first
    #[arg(long)]
    no_update: bool,
}

pub fn run(args: &Args, global: &Global) -> Result<(), Failure> {
    let collection = global.collection(args.dir.as_deref(), None)?;
    let open = |folder| match &args.against_store {
        Some(store) => Collection::with_store(folder, store),
        None => Collection::new(folder),
    };
    let other = args.against.as_ref().map(open).transpose()?;
    let progress = StderrProgress::default();
    for collection in
        other.iter().chain([&collection]).filter(|one| !args.no_update && one.exists())
    {
        refresh(collection, &progress)?;
    }
    let found = collection.duplicates(&DuplicateOptions { against: other.as_ref() }, &progress)?;
    if found.unchecked > 0 {
        warn(format_args!(
            "{} images have no readable file or no stored vector, and were not compared",
            found.unchecked
        ));
    }
    if global.json {
        return Ok(found.groups.iter().try_for_each(|group| print_json(to_json(group)))?);
    }

    let (here, mut out) = (dunce::canonicalize(".").unwrap_or_default(), io::stdout().lock());
    for DuplicateGroup { kind, members } in &found.groups {
        writeln!(out, "{}:", ["Identical files", "Copies", "Texts"][*kind as usize])?;
        for member in members {
            let line = match member {
                Item::Text(text) => inert(text).into_bytes(),
                Item::Image(path) => {
                    let path = collection.root().join(path);
                    inert_bytes(
                        path.strip_prefix(&here).unwrap_or(&path).as_os_str().as_encoded_bytes(),
                    )
                }
            };
            out.write_all(&[b"  ", &line[..], b"\n"].concat())?;
        }
    }
    tell(match found.groups.len() {
        0 => "No duplicates.".into(),
        count => {
            format!("Groups: {count}. The best member of each comes first. Nothing was changed.")
        }
    });
    Ok(())
}

fn to_json(DuplicateGroup { kind, members }: &DuplicateGroup) -> Value {
    let bytes = |member: &Item| match member {
        Item::Image(path) => path.as_os_str().as_encoded_bytes().to_vec(),
        Item::Text(text) => text.clone().into_bytes(),
    };
    let names: Vec<Vec<u8>> = members.iter().map(bytes).collect();
    let key = if *kind == DuplicateKind::Text { "texts" } else { "paths" };
    let shown: Vec<_> = names.iter().map(|name| String::from_utf8_lossy(name)).collect();
    let mut object = json!({"kind": kind.name(), key: shown});
    if names.iter().any(|name| str::from_utf8(name).is_err()) {
        object["paths_bytes"] = names.into();
    }
    object
}
