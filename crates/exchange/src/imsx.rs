//! `.imsx`, the XML that iSPD saves its models in.

mod load;
mod reader;

pub use reader::parse;

/// The name that iSPD gives to the `index`th set of a machine load.
fn default_application(index: usize) -> String {
    format!("application{index}")
}
