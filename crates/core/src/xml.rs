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
