//! `tiny_model FOLDER` writes a SigLIP model with random weights, with which
//! `benchmarks/collection.py` indexes many files in seconds.

fn main() -> Result<(), &'static str> {
    let folder = std::env::args_os().nth(1).ok_or("usage: tiny_model FOLDER")?;
    twinbit_testkit::tiny_model::write(folder.as_ref(), 1);
    Ok(())
}
