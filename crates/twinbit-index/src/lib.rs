//! Exact top-k and radius search over packed binary codes, by Hamming distance or by one weight per bit.
//!
//! ```
//! use twinbit_index::{Codes, Index, Search};
//!
//! let mut index = Index::new(8)?;
//! index.add(&Codes::new(vec![0b1111_0000, 0b0000_1111, 0b1110_0000], 8)?)?;
//! let nearest = index.nearest(&Codes::new(vec![0b1110_0000], 8)?, &Search::top(2))?;
//! let found: Vec<_> = nearest[0].iter().map(|hit| (hit.id, hit.distance)).collect();
//! assert_eq!(found, [(2, 0), (0, 1)]);
//! # Ok::<(), twinbit_index::Error>(())
//! ```

mod blocks;
mod buffer;
mod codes;
mod error;
mod file;
mod id_set;
mod ids;
mod index;
mod scan;
mod search;

pub use codes::{Codes, MAX_BITS};
pub use error::Error;
pub use id_set::IdSet;
pub use index::Index;
pub use scan::Kernel;
pub use search::{Neighbor, Scored, Search};
