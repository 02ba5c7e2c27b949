//! Learning from a user's data: where rows come from, and where models and codes go.

mod files;
mod paired;
mod source;
mod table;
mod teach;
mod train;

pub use self::files::{
    ModelOutput, check_report_path, encode_file, load_model, save_index, save_report,
};
pub(crate) use self::paired::ExtraTexts;
pub use self::source::Source;
pub(crate) use self::source::{digest_of, stored_dataset};
pub use self::teach::{LabelGain, TAUGHT_SET, TaughtLabel};
pub use self::train::{Gain, Trained, Trainer, note_on_unlabelled};
