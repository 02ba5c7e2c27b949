//! The `twinbit` program.

fn main() -> std::process::ExitCode {
    twinbit_cli::main(std::env::args_os()).into()
}
