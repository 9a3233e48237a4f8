//! A model together with its text, so that its problems can point there.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use gridloom_core::{Diagnostic, Diagnostics};

use crate::{Field, Model, Platform, Problem, Subject};

/// Where each value of a model stands in its text.
#[derive(Debug, Clone, Default)]
pub struct Spans(Vec<(Subject, Field, u32, u32)>);

impl Spans {
    /// Notes the bytes that a value was read from. A later note replaces an earlier one.
    pub fn mark(&mut self, subject: Subject, field: Field, span: Range<usize>) {
        self.0
            .push((subject, field, span.start as u32, span.end as u32));
    }

    /// Each problem at its value, or else at the name of its subject, in the order of the text.
    pub fn locate(&self, problems: &[Problem]) -> Vec<Diagnostic> {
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
        let mut located: Vec<_> = problems.iter().map(locate).collect();
        located.sort_by_key(|item| item.span.as_ref().map_or(usize::MAX, |span| span.start));
        located
    }
}

/// A model whose text was understood. It has not been checked, and may be incomplete.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Parsed {
    /// The model.
    pub model: Model,
    /// What the parser has to say, with the text.
    pub warnings: Diagnostics,
    /// One sentence for each kind of thing that the text says and the model does not hold. Writing
    /// the model over its file would lose these.
    pub losses: Vec<String>,
    spans: Spans,
}

impl Parsed {
    /// What a reader made of a text: the model, its warnings, and where its values stand.
    pub fn new(model: Model, warnings: Diagnostics, spans: Spans) -> Self {
        Self {
            model,
            warnings,
            losses: Vec::new(),
            spans,
        }
    }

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
        for diagnostic in self.spans.locate(problems) {
            all.push(diagnostic);
        }
        all
    }
}

/// A model as text, with what the text's format could not hold.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Printed {
    /// The text.
    pub text: String,
    /// One sentence for each kind of thing that was dropped or changed, or that the format's own
    /// program lacks.
    pub losses: Vec<String>,
}

impl Printed {
    /// `text`, which lacks what `losses` say.
    pub fn new(text: String, losses: Vec<String>) -> Self {
        Self { text, losses }
    }
}

/// The keywords of an iconic or queueing text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum Language {
    /// As in iSPD's papers. Loads are percentages.
    #[default]
    English,
    /// As in iSPD itself. Loads are fractions.
    Portuguese,
}
