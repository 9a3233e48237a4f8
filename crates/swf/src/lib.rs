#![doc = include_str!("../README.md")]

mod reader;
mod record;
mod writer;

pub use gridloom_core::Label;
pub use gridloom_core::records::{Error, Extras, Header, Malformed};
pub use reader::Reader;
pub use record::{FIELDS, Record};
pub use writer::Writer;
