//! Messages that point at a place in a source text.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A place in a text. Both count from 1, and the column counts characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Position {
    /// The line.
    pub line: u64,
    /// The column.
    pub column: u64,
}

impl Position {
    /// The place at `line` and `column`.
    pub fn new(line: u64, column: u64) -> Self {
        Self { line, column }
    }

    /// The place of byte `offset` in `text`. Takes time in proportion to the offset.
    pub fn at(text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let start = before.rfind('\n').map_or(0, |at| at + 1);
        let line = before.bytes().filter(|&byte| byte == b'\n').count();
        Self::new(line as u64 + 1, before[start..].chars().count() as u64 + 1)
    }

    /// The place just after `text`, if that starts here.
    ///
    /// ```
    /// # use gridloom_core::Position;
    /// assert_eq!(Position::new(3, 5).after("né"), Position::new(3, 7));
    /// assert_eq!(Position::new(3, 5).after("a\nb"), Position::new(4, 2));
    /// ```
    #[must_use]
    pub fn after(self, text: &str) -> Self {
        match Self::at(text, text.len()) {
            Self { line: 1, column } => Self::new(self.line, self.column + column - 1),
            Self { line, column } => Self::new(self.line + line - 1, column),
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}

/// Whether a diagnostic stops the work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Severity {
    /// The input cannot be used.
    Error,
    /// The input is usable, but may not mean what its author thinks.
    Warning,
}

/// One error or warning about a source text.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the work.
    pub severity: Severity,
    /// What is wrong: what was found, and what was expected.
    pub message: String,
    /// The bytes concerned, in the decoded text.
    pub span: Option<Range<usize>>,
    /// How to put it right.
    pub help: Option<String>,
}

impl Diagnostic {
    /// An error with no place yet.
    pub fn error(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            span: None,
            help: None,
        }
    }

    /// A warning with no place yet.
    pub fn warning(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(message)
        }
    }

    /// Points at these bytes of the text.
    #[must_use]
    pub fn with_span(mut self, span: Range<usize>) -> Self {
        self.span = Some(span);
        self
    }

    /// Says how to put it right.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Offers the closest of `known` as help, if `found` looks like a misspelling of it.
    #[must_use]
    pub fn with_suggestion<'a>(
        self,
        found: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        match suggest(found, known) {
            Some(closest) => self.with_help(format!("did you mean `{closest}`?")),
            None => self,
        }
    }

    /// Whether this is an error.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl From<crate::xml::Error> for Diagnostic {
    fn from(error: crate::xml::Error) -> Self {
        Self {
            help: error.help.map(str::to_owned),
            ..Self::error(error.message).with_span(error.span)
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, " ({help})"))
    }
}

/// Everything there is to say about one source text, with that text.
///
/// It is the error of every parser that reports all its faults at once, and it carries their
/// warnings too. It prints one line for each.
///
/// ```
/// use gridloom_core::{Diagnostic, Diagnostics};
///
/// let typo = Diagnostic::error("unknown keyword `HOTS`")
///     .with_span(2..6)
///     .with_suggestion("HOTS", ["HOST", "LINK"]);
/// assert_eq!(
///     Diagnostics::new("#\nHOTS a", [typo]).with_path("a.iconic").to_string(),
///     "a.iconic: line 2, column 1: unknown keyword `HOTS` (did you mean `HOST`?)"
/// );
/// ```
#[derive(Clone, PartialEq, Eq, Default)]
pub struct Diagnostics {
    path: Option<PathBuf>,
    text: Arc<str>,
    items: Vec<Diagnostic>,
}

impl Diagnostics {
    /// The diagnostics `items`, whose spans lie in `text`.
    pub fn new(text: impl Into<Arc<str>>, items: impl IntoIterator<Item = Diagnostic>) -> Self {
        Self {
            path: None,
            text: text.into(),
            items: items.into_iter().collect(),
        }
    }

    /// Names the file that the text came from.
    #[must_use]
    pub fn with_path(mut self, path: impl Into<PathBuf>) -> Self {
        self.path = Some(path.into());
        self
    }

    /// Adds one more.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.items.push(diagnostic);
    }

    /// The file that the text came from.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The source text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The errors and warnings, in the order they were added.
    pub fn iter(&self) -> std::slice::Iter<'_, Diagnostic> {
        self.items.iter()
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether there is nothing to say.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Whether any of them is an error.
    pub fn has_errors(&self) -> bool {
        self.iter().any(Diagnostic::is_error)
    }

    /// Where `diagnostic` starts in the text.
    pub fn position(&self, diagnostic: &Diagnostic) -> Option<Position> {
        diagnostic
            .span
            .as_ref()
            .map(|span| Position::at(&self.text, span.start))
    }
}

impl<'a> IntoIterator for &'a Diagnostics {
    type Item = &'a Diagnostic;
    type IntoIter = std::slice::Iter<'a, Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, item) in self.iter().enumerate() {
            if index > 0 {
                writeln!(f)?;
            }
            if let Some(path) = &self.path {
                write!(f, "{}: ", path.display())?;
            }
            if let Some(position) = self.position(item) {
                write!(f, "{position}: ")?;
            }
            if !item.is_error() {
                f.write_str("warning: ")?;
            }
            item.fmt(f)?;
        }
        Ok(())
    }
}

/// Leaves out the source text, which may be megabytes long.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Diagnostics")
            .field(&format_args!("{self}"))
            .finish()
    }
}

impl std::error::Error for Diagnostics {}

/// The one of `known` that `found` most plausibly misspells. Letter case is ignored.
pub fn suggest<'a>(found: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and nobody mistypes a name this long.
    const LONGEST: usize = 64;
    if found.len() > LONGEST {
        return None;
    }
    let found = found.to_lowercase();
    let allowed = (found.chars().count() / 3).max(1);
    known
        .into_iter()
        .filter(|name| name.len().abs_diff(found.len()) <= allowed)
        .map(|name| (strsim::osa_distance(&found, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, name)| name)
}
