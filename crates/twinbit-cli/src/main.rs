//! The `twinbit` command.

mod args;
mod commands;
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
    #[error("cannot write the results: {0}")]
    Output(#[from] std::io::Error),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

fn main() -> ExitCode {
    let args = Args::parse();
    // Decoders' panics are caught and become skipped files; any other is reported below.
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|wanted| wanted == "0") {
        std::panic::set_hook(Box::new(|_| {}));
    }
    let message = match std::panic::catch_unwind(|| run(&args)) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        // The reader, such as `head`, has all that it wants.
        Ok(Err(Failure::Output(error))) if error.kind() == ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        Ok(Err(failure)) => failure.to_string(),
        Err(_) => {
            "twinbit hit a bug; please report it with the output under RUST_BACKTRACE=1".into()
        }
    };
    output::tell(format_args!("error: {message}"));
    ExitCode::FAILURE
}

fn run(Args { command, global }: &Args) -> Result<(), Failure> {
    if let Some(threads) = global.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    match command {
        Command::Index(args) => commands::index::run(args, global),
        Command::Search(args) => commands::search::run(args, global),
        Command::Info(args) => commands::info::run(args, global),
    }
}
