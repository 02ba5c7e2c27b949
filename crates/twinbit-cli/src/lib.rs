//! The `twinbit` command, as a library so that the Python package can install it too.

mod args;
mod commands;
mod learning;
mod output;
mod progress;
mod searching;
mod serve;
mod thumbnails;

use std::ffi::OsString;
use std::io::{ErrorKind, Write};

use clap::Parser;

use crate::args::{Args, Command};
pub use crate::progress::StderrProgress;

const BUG: &str = "twinbit hit a bug; please report it with the output under RUST_BACKTRACE=1";

/// Why a command failed.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Twinbit(#[from] twinbit::Error),
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Serve(String),
    #[error("the collection has damage that cannot be rebuilt")]
    Damaged,
    #[error("cannot write the results: {0}")]
    Output(#[from] std::io::Error),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl Failure {
    fn usage(cause: impl ToString) -> Self {
        Self::Usage(cause.to_string())
    }
}

/// Keeps panics off stderr unless a backtrace is wanted. Those of decoders are caught and become
/// skipped files, and any other is reported as a bug.
pub fn silence_panics() {
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|wanted| wanted == "0") {
        std::panic::set_hook(Box::new(|_| {}));
    }
}

/// Runs the command line, whose first word is the program's name, and returns the exit status.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    let args = Args::parse_from(words);
    silence_panics();
    let run_and_flush = || run(&args).and_then(|()| Ok(std::io::stdout().flush()?));
    let (status, message) = match std::panic::catch_unwind(run_and_flush) {
        Ok(Ok(())) => return 0,
        // The reader, such as `head`, has all that it wants.
        Ok(Err(Failure::Output(error))) if error.kind() == ErrorKind::BrokenPipe => return 0,
        Ok(Err(Failure::Usage(cause))) => (2, cause),
        Ok(Err(failure)) => (1, failure.to_string()),
        Err(_) => (1, BUG.into()),
    };
    output::tell(format_args!("error: {message}"));
    status
}

fn run(Args { command, global }: &Args) -> Result<(), Failure> {
    if let Some(threads) = global.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    match command {
        Command::Index(args) => commands::index::run(args, global),
        Command::Search(args) => commands::search::run(args, global),
        Command::Serve(args) => commands::serve::run(args, global),
        Command::Labels(args) => commands::labels::run(args, global),
        Command::Train(args) => commands::train::run(args, global),
        Command::Encode(args) => commands::encode::run(args, global),
        Command::Eval(args) => commands::eval::run(args, global),
        Command::Drop(args) => commands::drop::run(args, global),
        Command::Dups(args) => commands::dups::run(args, global),
        Command::Info(args) => commands::info::run(args, global),
        Command::Check(args) => commands::check::run(args, global),
        Command::Export(args) => commands::export::run(args, global),
    }
}
