//! Reads the actors of a master-worker deployment.

use std::path::PathBuf;

use gridloom_core::{Diagnostic, Diagnostics};
use gridloom_syntax::Spanned;

use super::reader::{property, version};
use crate::xml::{Document, Element, Reader};

/// A SimGrid deployment file for a master-worker application.
///
/// An actor whose function has `master` in its name is a master. Its arguments are the number of
/// tasks, their work and their data, then the names of its workers, or their number, or nothing.
/// In iSPD's form, the work and the data are each a maximum and then a minimum.
#[derive(Debug, Clone)]
pub struct Deployment {
    pub(super) actors: Vec<Actor>,
    /// Holds the text and its path, for the errors that show only beside the platform.
    pub(super) source: Diagnostics,
}

#[derive(Debug, Clone)]
pub(super) struct Actor {
    pub(super) host: Spanned<String>,
    pub(super) function: Spanned<String>,
    pub(super) arguments: Vec<Spanned<String>>,
    pub(super) policy: Option<String>,
    pub(super) timed: bool,
}

impl Actor {
    /// Whether it is of the kind that [`print`](super::print) writes.
    pub(super) fn is_as_written(&self) -> bool {
        !self.timed
            && (self.function.0 == "master"
                || (self.function.0 == "worker" && self.arguments.is_empty()))
    }
}

impl Deployment {
    /// Reads a deployment file of any version.
    ///
    /// # Errors
    /// If it is not well-formed XML, or has other elements and no actor.
    pub fn parse(text: &str) -> Result<Self, Diagnostics> {
        let mut reader = Reader::new(text)?;
        let refuse = |error| Diagnostics::new(text, [error]);
        let xml = Document::parse(text).map_err(|error| refuse(error.into()))?;
        version(xml.root()).map_err(refuse)?;
        let actors = read_actors(&mut reader, xml.root());
        // A model without a master is written with an empty deployment.
        if actors.is_empty() && xml.root().children().next().is_some() && !reader.draft.has_errors()
        {
            return Err(refuse(
                Diagnostic::error("expected a deployment, found no `actor` or `process`")
                    .with_span(xml.root().span()),
            ));
        }
        reader.finish()?;
        Ok(Self {
            actors,
            source: Diagnostics::new(text, []),
        })
    }

    /// Names its file, for messages.
    #[must_use]
    pub fn with_path(mut self, path: impl Into<PathBuf>) -> Self {
        self.source = self.source.with_path(path);
        self
    }
}

pub(super) fn read_actors(reader: &mut Reader<'_>, root: Element<'_>) -> Vec<Actor> {
    let mut read = |element: Element<'_>| {
        let mut owned = |element, name| {
            reader
                .required(element, name)
                .map(|Spanned(text, span)| Spanned(text.to_owned(), span))
        };
        let arguments = element
            .children_named("argument")
            .filter_map(|argument| owned(argument, "value"))
            .collect();
        let time = |name| element.get(name).and_then(|text| text.parse::<f64>().ok());
        Some(Actor {
            host: owned(element, "host")?,
            function: owned(element, "function")?,
            arguments,
            policy: property(element, "policy").map(str::to_owned),
            timed: ["start_time", "kill_time"]
                .into_iter()
                .any(|name| time(name) > Some(0.0)),
        })
    };
    root.children()
        .filter(|child| child.is("actor") || child.is("process"))
        .filter_map(&mut read)
        .collect()
}
