//! What every study file has, whatever it simulates: a `<study>` with a version, and results.

mod document;
mod element;
mod parse_results;
mod print_results;

pub use document::{read, start};
pub use element::{COUNT, Element};
pub(crate) use parse_results::parse_results;
pub use print_results::print_results;

const FORMAT_VERSION: u64 = 1;
/// The longest study file, with its results.
pub const MAX_BYTES: u64 = 256 << 20;
