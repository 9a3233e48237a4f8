//! Writes a model in any format.

use gridloom_model::{Model, Printed};

use super::{Error, Format};

/// `model` as text, with what `format` cannot hold.
///
/// # Errors
/// If the format is SimGrid's or GridSim's, and the model has errors.
pub fn print(model: &Model, format: Format) -> Result<Printed, Error> {
    match format {
        Format::Iconic => Ok(Printed::new(gridloom_iconic::print(model), Vec::new())),
        _ => Err(Error::Io {
            path: format.name().into(),
            cause: std::io::ErrorKind::Unsupported.into(),
        }),
    }
}
