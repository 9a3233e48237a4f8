#![doc = include_str!("../README.md")]

mod centres;
mod connections;
mod keywords;
mod parser;
mod printer;

pub use gridloom_model::Language;
pub use parser::parse;
pub use printer::{print, print_in};

/// What the paper puts before an icon's name to make a centre's.
const PREFIX: &str = "cs_";
