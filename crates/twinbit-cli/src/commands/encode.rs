use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::json;
use twinbit::formats::matrices::MatrixRef;
use twinbit::learn::{encode_file, load_model};

use crate::Failure;
use crate::args::Global;
use crate::output::print_json;
use crate::progress::StderrProgress;

#[derive(clap::Args)]
pub struct Args {
    /// A model that `train -o` saved
    model: PathBuf,
    /// The rows, as FILE[:VAR] in .mat, .npy, .npz, CSV or Parquet
    rows: OsString,
    /// The rows' view, by name or by number from 0
    #[arg(long, value_name = "V")]
    view: Option<String>,
    /// Where the codes go: uint8, packed as numpy.packbits packs them
    #[arg(short, long, value_name = "CODES.npy")]
    output: PathBuf,
}

pub fn run(args: &Args, global: &Global) -> Result<(), Failure> {
    let (file, rows) = (load_model(&args.model)?, MatrixRef::parse(&args.rows));
    let count =
        encode_file(&file, args.view.as_deref(), &rows, &args.output, &StderrProgress::default())?;
    let bits = file.model.bits();
    if global.json {
        return Ok(print_json(json!({"rows": count, "bits": bits}))?);
    }
    Ok(writeln!(io::stdout(), "Encoded {count} rows to {bits} bits each.")?)
}
