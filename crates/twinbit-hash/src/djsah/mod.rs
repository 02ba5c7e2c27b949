//! Discrete Joint Semantic Alignment Hashing (DJSAH), which learns codes from labels.
//!
//! Training has three steps, which can also be taken one by one:
//!
//! 1. [`Djsah::plan`] fixes the kernel features and the weights, from a bounded sample.
//! 2. [`Sums::add`] streams rows into sums. Sums can be saved, and those of shards merged.
//! 3. [`Sums::solve`] iterates on the sums alone, at a cost that does not depend on the rows.
//!
//! ```
//! use twinbit_core::{Labels, Matrix, Silent};
//! use twinbit_hash::{Hasher, Training, djsah::Djsah};
//!
//! let rows = Matrix::from_fn(60, 3, |row, column| if row % 3 == column { 1.0 } else { 0.0 });
//! let labels = Labels::from_rows((0..60).map(|row| [["cat", "dog", "owl"][row % 3]]));
//! let training = Training { views: &[&rows], labels: Some(&labels), groups: None };
//! let model = Djsah { bits: 16, ..Djsah::default() }.fit(training, &Silent)?;
//! let codes = model.encode(0, rows.rows())?;
//! assert!(codes.code(0) == codes.code(3) && codes.code(0) != codes.code(1));
//! # Ok::<(), twinbit_hash::Error>(())
//! ```

mod balance;
mod codes;
mod kernel;
mod model;
mod plan;
mod settings;
mod solver;
mod sums;
mod trial;
mod tuning;
#[cfg(test)]
mod twin;

pub use self::kernel::Scaling;
pub use self::model::DjsahModel;
pub(crate) use self::settings::SETTINGS;
pub use self::settings::{CodeStep, Djsah};
pub use self::sums::Sums;

/// The method's name.
pub const METHOD: &str = "djsah";
