#![doc = include_str!("../README.md")]

mod audit;
mod convert;
mod detect;
mod error;
mod format;
mod formats;
mod header;
mod input;
mod log;
mod options;
mod pieces;
mod reader;
mod record;
mod sink;
mod stream;
mod summary;
pub mod transform;
mod writer;

pub use audit::Census;
pub use convert::{Conversion, Converter};
pub use error::{Error, ErrorKind, Remedy, SACCT_COMMAND};
pub use format::{BatsimVersion, Format};
#[cfg(feature = "sacct")]
pub use formats::sacct::layout::Layout as SlurmLayout;
pub use gridloom_core::records::{Extras, Header as Comments, Malformed};
pub use gridloom_core::{Job, Label, Status};
pub use gridloom_wms::Kind as WmsKind;
pub use header::Header;
pub use input::Input;
pub use log::{Log, Warning, WarningKind};
pub use options::ReadOptions;
pub use reader::{Jobs, Reader, Records};
pub use record::Record;
pub use summary::{Bin, Summary, Usage};
pub use transform::{TraceExt, Transform};
pub use writer::{Writer, Written};
