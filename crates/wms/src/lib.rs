#![doc = include_str!("../README.md")]

mod feed;
mod plain;
mod reader;
mod record;
mod task;
mod writer;

pub use gridloom_core::Label;
pub use gridloom_core::records::{Error, Extras, Malformed};
pub use reader::{MAX_DEPTH, Reader};
pub use record::{FIELDS, Header, Kind, Record};
pub use writer::Writer;
