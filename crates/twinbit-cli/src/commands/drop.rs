use std::path::PathBuf;

use crate::Failure;
use crate::args::Global;

#[derive(clap::Args)]
pub struct Args {
    /// The code set, as `info` lists it
    name: String,
    /// The folder [default: the nearest collection from here up]
    #[arg(long = "in", value_name = "DIR")]
    dir: Option<PathBuf>,
}

pub fn run(args: &Args, global: &Global) -> Result<(), Failure> {
    Ok(global.collection(args.dir.as_deref(), None)?.drop_code_set(&args.name)?)
}
