//! A model that is being read, with the places of its values.

use std::collections::HashSet;
use std::ops::Range;

use gridloom_core::{Diagnostic, Diagnostics, Severity};

use crate::references::match_case;
use gridloom_model::limits::{MAX_PROBLEMS, MAX_TEXT_BYTES};
use gridloom_model::{Field, Model, Parsed, Platform, Problem, Spans, Subject};

/// A model that a parser is putting together.
#[derive(Debug, Default)]
pub struct Draft<'t> {
    /// What has been read so far.
    pub model: Model,
    text: &'t str,
    spans: Spans,
    diagnostics: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
    unread: HashSet<String>,
    losses: Vec<String>,
}

impl<'t> Draft<'t> {
    /// An empty model, about to be read from `text`.
    ///
    /// # Errors
    /// If the text is longer than [`MAX_TEXT_BYTES`].
    pub fn new(text: &'t str) -> Result<Self, Diagnostics> {
        if text.len() as u64 > MAX_TEXT_BYTES {
            let message = format!("the text is longer than the limit of {MAX_TEXT_BYTES} bytes");
            return Err(Diagnostics::new("", [Diagnostic::error(message)]));
        }
        Ok(Self {
            text,
            ..Self::default()
        })
    }

    /// Notes the bytes that a value was read from. A later note replaces an earlier one.
    pub fn mark(&mut self, subject: Subject, field: Field, span: Range<usize>) {
        self.spans.mark(subject, field, span);
    }

    /// Adds an error or a warning about the text. Past [`MAX_PROBLEMS`], they are only counted.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        let count = if diagnostic.is_error() {
            &mut self.errors
        } else {
            &mut self.warnings
        };
        *count += 1;
        if *count <= MAX_PROBLEMS {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Notes something that the text says and the model cannot hold, for [`Parsed::losses`].
    pub fn lose(&mut self, loss: &str) {
        if self.losses.len() < MAX_PROBLEMS && !self.losses.iter().any(|known| known == loss) {
            self.losses.push(loss.to_owned());
        }
    }

    /// Warns of something that is left out of the model, and notes it as lost.
    pub fn leave_out(&mut self, warning: Diagnostic) {
        self.lose(&warning.message);
        self.report(warning);
    }

    /// Notes that the icon `name` could not be read, so that references to it go unreported.
    pub fn skip(&mut self, name: impl Into<String>) {
        self.unread.insert(name.into());
    }

    /// Whether an error has been reported.
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether there are so many errors that reading on is pointless.
    pub fn has_too_many_errors(&self) -> bool {
        self.errors > MAX_PROBLEMS
    }

    /// The model, unless an error was reported.
    ///
    /// # Errors
    /// The reported errors, and those of the part of the model that could be read.
    pub fn finish(mut self) -> Result<Parsed, Diagnostics> {
        if let Some((subject, field, found, meant)) = match_case(&mut self.model) {
            let message = format!(
                "`{found}` is taken to mean `{meant}`, and so on for other names that differ only in case"
            );
            let mut problem = Problem::error(&self.model, subject, field, message);
            problem.severity = Severity::Warning;
            self.spans
                .locate(&[problem])
                .into_iter()
                .for_each(|warning| self.report(warning));
        }
        if self.has_errors() && !self.has_too_many_errors() {
            let problems = Platform::check_partial(&self.model, &self.unread);
            self.diagnostics.extend(self.spans.locate(&problems));
        }
        self.diagnostics
            .sort_by_key(|item| item.span.as_ref().map_or(usize::MAX, |span| span.start));
        for (count, severity, noun) in [
            (self.errors, Severity::Error, "errors"),
            (self.warnings, Severity::Warning, "warnings"),
        ] {
            if count > MAX_PROBLEMS {
                let mut rest =
                    Diagnostic::error(format!("only the first {MAX_PROBLEMS} {noun} are listed"));
                rest.severity = severity;
                self.diagnostics.push(rest);
            }
        }
        let diagnostics = Diagnostics::new(self.text, self.diagnostics);
        if self.errors > 0 {
            return Err(diagnostics);
        }
        let mut parsed = Parsed::new(self.model, diagnostics, self.spans);
        parsed.losses = self.losses;
        Ok(parsed)
    }
}
