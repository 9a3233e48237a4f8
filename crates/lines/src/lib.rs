#![doc = include_str!("../README.md")]

mod edges;
mod lines;
mod printer;
mod reader;
mod record;
mod row;
mod writer;

pub use gridloom_core::records::{Error, Extras, Header, Malformed};
pub use gridloom_core::{Job, Label};
pub use lines::{Line, Lines};
pub use printer::RowPrinter;
pub use reader::Reader;
pub use record::{CommonFields, Field, Format, Layout, Record, UNKNOWN_ID, status_of};
pub use row::Row;
pub use writer::Writer;
