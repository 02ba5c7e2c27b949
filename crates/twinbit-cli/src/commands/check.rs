use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::json;
use twinbit::Checked;

use crate::Failure;
use crate::args::Global;
use crate::output::{inert, print_json};
use crate::progress::StderrProgress;

#[derive(clap::Args)]
pub struct Args {
    /// The folder [default: the nearest collection from here up]
    dir: Option<PathBuf>,
}

pub fn run(args: &Args, global: &Global) -> Result<(), Failure> {
    let collection = global.collection(args.dir.as_deref(), None)?;
    let Checked { repaired, damaged } = collection.check(&StderrProgress::default())?;
    let mut out = io::stdout();
    if global.json {
        print_json(json!({"ok": damaged.is_empty(), "repaired": repaired, "damaged": damaged}))?;
    } else {
        repaired.iter().try_for_each(|what| writeln!(out, "Rebuilt {}.", inert(what)))?;
        damaged.iter().try_for_each(|what| writeln!(out, "Damaged: {}.", inert(what)))?;
        if damaged.is_empty() {
            writeln!(out, "The collection is sound.")?;
        }
    }
    if damaged.is_empty() { Ok(()) } else { Err(Failure::Damaged) }
}
