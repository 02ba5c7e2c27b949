//! The `twinbit` command.

mod args;
mod commands;
mod learning;
mod output;
mod progress;
mod thumbnails;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;

use crate::args::{Args, Command};

/// Why a command failed.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Twinbit(#[from] twinbit::Error),
    #[error("{0}")]
    Usage(String),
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

fn main() -> ExitCode {
    let args = Args::parse();
    // Decoders' panics are caught and become skipped files; any other is reported below.
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|wanted| wanted == "0") {
        std::panic::set_hook(Box::new(|_| {}));
    }
    let (status, message) = match std::panic::catch_unwind(|| run(&args)) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        // The reader, such as `head`, has all that it wants.
        Ok(Err(Failure::Output(error))) if error.kind() == ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        Ok(Err(Failure::Usage(cause))) => (2, cause),
        Ok(Err(failure)) => (1, failure.to_string()),
        Err(_) => {
            (1, "twinbit hit a bug; please report it with the output under RUST_BACKTRACE=1".into())
        }
    };
    output::tell(format_args!("error: {message}"));
    ExitCode::from(status)
}

fn run(Args { command, global }: &Args) -> Result<(), Failure> {
    if let Some(threads) = global.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    match command {
        Command::Index(args) => commands::index::run(args, global),
        Command::Search(args) => commands::search::run(args, global),
        Command::Train(args) => commands::train::run(args, global),
        Command::Encode(args) => commands::encode::run(args, global),
        Command::Eval(args) => commands::eval::run(args, global),
        Command::Drop(args) => commands::drop::run(args, global),
        Command::Info(args) => commands::info::run(args, global),
    }
}
