use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::json;
use twinbit::ExportOptions;

use crate::Failure;
use crate::args::Global;
use crate::output::{inert, print_json, tell};
use crate::progress::StderrProgress;

#[derive(clap::Args)]
pub struct Args {
    /// The folder [default: the nearest collection from here up]
    dir: Option<PathBuf>,
    /// A new or empty folder for the files
    #[arg(short, long, value_name = "FOLDER", default_value = "twinbit-export")]
    output: PathBuf,
    /// Export a code set that `train` made
    #[arg(long, value_name = "NAME")]
    using: Option<String>,
}

pub fn run(args: &Args, global: &Global) -> Result<(), Failure> {
    let collection = global.collection(args.dir.as_deref(), None)?;
    let options = ExportOptions { using: args.using.clone() };
    let exported = collection.export(&args.output, &options, &StderrProgress::default())?;
    if global.json {
        return Ok(print_json(json!({
            "folder": exported.folder.to_string_lossy(),
            "bits": exported.bits,
            "images": exported.images,
            "texts": exported.texts,
            "given_ids": exported.given_ids,
            "files": exported.files,
        }))?);
    }
    tell(format_args!(
        "Exported {}-bit codes. Images: {}. Texts: {}.",
        exported.bits, exported.images, exported.texts
    ));
    for file in &exported.files {
        writeln!(io::stdout(), "{}", inert(&exported.folder.join(file).to_string_lossy()))?;
    }
    Ok(())
}
