//! Study files.

mod document;
mod element;
mod parse;
mod parse_results;
mod print;
mod print_results;
mod writer;

pub(super) use parse::parse;
pub(super) use parse_results::parse_results;
pub(super) use print::print;

const FORMAT_VERSION: u64 = 1;
