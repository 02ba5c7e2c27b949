//! Tells edited copies from merely similar items.
//!
//! Similar vectors cannot decide that: different photos of one scene are often nearer than a photo
//! and its shrunk copy. So a [`Shortlist`] only proposes pairs. Their [`Sketch`]es are laid over
//! each other, and if they fit, their [`Portrait`]s must agree in fine detail.

mod align;
mod colour;
mod detail;
mod groups;
mod plane;
mod portrait;
mod shortlist;
mod texts;

pub use align::Overlay;
pub use groups::connected;
pub use portrait::{Portrait, Sketch};
pub use shortlist::Shortlist;
pub use texts::text_groups;
