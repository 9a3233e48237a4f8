//! For parsers: ties a model to the text that it came from, so that its problems point there.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use gridloom_core::{Diagnostic, Diagnostics, Severity};

use crate::limits::{MAX_PROBLEMS, MAX_TEXT_BYTES};
use crate::platform::check_partial;
use crate::{Field, Model, Platform, Problem, Subject};

/// Where each value of a model stands in its text.
#[derive(Debug, Clone, Default)]
struct Spans(Vec<(Subject, Field, u32, u32)>);

impl Spans {
    /// Each problem at its value, or else at the name of its subject.
    fn locate(&self, problems: &[Problem]) -> Vec<Diagnostic> {
        if problems.is_empty() {
            return Vec::new();
        }
        let subjects: HashSet<Subject> = problems.iter().map(|problem| problem.subject).collect();
        let spans: HashMap<_, _> = (self.0.iter())
            .filter(|(subject, ..)| subjects.contains(subject))
            .map(|&(subject, field, start, end)| ((subject, field), start as usize..end as usize))
            .collect();
        let locate = |problem: &Problem| {
            let mut diagnostic = Diagnostic::error(&problem.message);
            diagnostic.severity = problem.severity;
            diagnostic.help = problem.help.clone();
            diagnostic.span = [problem.field, Field::Name]
                .iter()
                .find_map(|&field| spans.get(&(problem.subject, field)).cloned());
            diagnostic
        };
        problems.iter().map(locate).collect()
    }
}

fn in_text_order(diagnostics: &mut [Diagnostic]) {
    diagnostics.sort_by_key(|diagnostic| {
        diagnostic
            .span
            .as_ref()
            .map_or(usize::MAX, |span| span.start)
    });
}

/// A model whose text was understood. It has not been checked, and may be incomplete.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Parsed {
    /// The model.
    pub model: Model,
    /// What the parser has to say, with the text.
    pub warnings: Diagnostics,
    spans: Spans,
}

impl Parsed {
    /// Checks the model. Returns its platform, and every warning about the text or the model.
    ///
    /// # Errors
    /// Everything that is wrong with the model, each at its place in the text.
    pub fn check(&self) -> Result<(Platform, Diagnostics), Diagnostics> {
        match Platform::new(&self.model) {
            Ok(platform) => {
                let warnings = self.locate(platform.warnings());
                Ok((platform, warnings))
            }
            Err(error) => Err(self.locate(&error.problems)),
        }
    }

    /// The parser's warnings and these problems of the model, each at its place in the text.
    pub fn locate(&self, problems: &[Problem]) -> Diagnostics {
        let mut all = self.warnings.clone();
        let mut located = self.spans.locate(problems);
        in_text_order(&mut located);
        located
            .into_iter()
            .for_each(|diagnostic| all.push(diagnostic));
        all
    }
}

/// A model that a parser is putting together.
#[derive(Debug)]
pub struct Draft<'t> {
    /// What has been read so far.
    pub model: Model,
    text: &'t str,
    spans: Spans,
    diagnostics: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
    unread: HashSet<String>,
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
            model: Model::new(),
            text,
            spans: Spans::default(),
            diagnostics: Vec::new(),
            errors: 0,
            warnings: 0,
            unread: HashSet::new(),
        })
    }

    /// Notes the bytes that a value was read from. A later note replaces an earlier one.
    pub fn mark(&mut self, subject: Subject, field: Field, span: Range<usize>) {
        self.spans
            .0
            .push((subject, field, span.start as u32, span.end as u32));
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

    /// Notes that the icon `name` could not be read, so that references to it go unreported.
    pub fn skip(&mut self, name: impl Into<String>) {
        self.unread.insert(name.into());
    }

    /// Whether an error has been reported.
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether there are so many errors that reading on is pointless.
    pub fn is_hopeless(&self) -> bool {
        self.errors > MAX_PROBLEMS
    }

    /// The model, unless an error was reported.
    ///
    /// # Errors
    /// The reported errors, and those of the part of the model that could be read.
    pub fn finish(mut self) -> Result<Parsed, Diagnostics> {
        if self.has_errors() && !self.is_hopeless() {
            let problems = check_partial(&self.model, &self.unread);
            self.diagnostics.extend(self.spans.locate(&problems));
        }
        in_text_order(&mut self.diagnostics);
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
        Ok(Parsed {
            model: self.model,
            warnings: diagnostics,
            spans: self.spans,
        })
    }
}
