//! Study files.

mod element;
mod parse;
mod print;

pub(super) use parse::parse;
pub(super) use print::print;

const FORMAT_VERSION: u64 = 1;
