//! `.imsx`, the XML that iSPD saves its models in.

mod fit;
mod load;
mod reader;
mod writer;

pub use reader::parse;
pub use writer::print;

/// The name that iSPD gives to the `index`th set of a machine load.
fn default_application(index: usize) -> String {
    format!("application{index}")
}
