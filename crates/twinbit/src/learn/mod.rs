//! Learning from a user's data: where rows come from, and where models and codes go.

mod files;
mod paired;
mod source;
mod train;

pub use self::files::{ModelOutput, check_report_path, encode_file, load_model, save_report};
pub use self::source::Source;
pub use self::train::{Gain, Trained, Trainer};
