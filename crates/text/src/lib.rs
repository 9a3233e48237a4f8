#![doc = include_str!("../README.md")]

#[cfg(feature = "dates")]
pub mod dates;
mod encoding;
mod escape;
pub mod files;
mod names;
pub mod number;
#[cfg(feature = "output")]
pub mod output;
#[cfg(feature = "table")]
pub mod table;
pub mod units;
pub mod xml;

pub use encoding::{Decoder, decode, read_to_string};
pub use escape::{escape_markup, excerpt, quote_for_shell};
pub use names::fold_name;
