#![doc = include_str!("../README.md")]

mod icons;
mod keywords;
mod load;
mod parser;
mod printer;

pub use gridloom_model::Language;
pub use parser::parse;
pub use printer::{print, print_in};

/// The newest version of the extensions that this release reads, and the one that it prints.
pub const VERSION: u64 = 1;
