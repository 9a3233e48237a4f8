//! Reading and writing XML, from `gridloom-text`.

pub use gridloom_text::xml::*;

use crate::Diagnostic;

impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        Self {
            help: error.help.map(str::to_owned),
            ..Self::error(error.message).with_span(error.span)
        }
    }
}

/// The offset of the root element, if there is one.
///
/// # Errors
/// If the text passes one of the limits.
pub fn check_limits(
    text: &str,
    max_depth: usize,
    max_attributes: usize,
) -> Result<Option<usize>, Diagnostic> {
    Ok(find_root(text, max_depth, max_attributes)?)
}
