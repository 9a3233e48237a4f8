#![doc = include_str!("../README.md")]

mod reader;
mod record;
mod writer;

pub use gridloom_core::records::{Error, Extras, Header, Malformed};
pub use gridloom_core::{Job, Label};
pub use reader::Reader;
pub use record::{FIELDS, Record};
pub use writer::Writer;
