//! What the user sees: results on standard output, and everything else on standard error.

mod diagnostics;
mod failure;
mod hint;
mod progress;
mod table;
mod verdict;

use std::fmt::Display;
use std::io::{self, Write};

use gridloom::core::Diagnostics;
use serde::Serialize;

pub(crate) use failure::{report_failure, usage_error};
pub(crate) use progress::Progress;
pub(crate) use table::{Table, class_name, facts, known_facts, paragraphs};
pub(crate) use verdict::verdict;

#[derive(Debug)]
pub(crate) struct Ui {
    json: bool,
    quiet: bool,
    /// A file goes to standard output, so the result must not.
    yielded: bool,
}

impl Ui {
    pub(crate) fn new(json: bool, quiet: bool) -> Self {
        Self {
            json,
            quiet,
            yielded: false,
        }
    }

    /// The same, for a command that writes a file to standard output.
    pub(crate) fn yielding_stdout(&self, yielded: bool) -> Self {
        Self { yielded, ..*self }
    }

    pub(crate) fn wants_json(&self) -> bool {
        self.json
    }

    /// Prints a command's result: `object` under `--json`, and otherwise what `text` returns.
    pub(crate) fn result(
        &self,
        object: &impl Serialize,
        text: impl FnOnce() -> String,
    ) -> anyhow::Result<()> {
        if self.yielded {
            Ok(())
        } else if self.json {
            self.print(&serde_json::to_string_pretty(object)?)
        } else {
            self.print(&printable(&text()))
        }
    }

    /// Prints `text` as it is, ending in one line break.
    pub(crate) fn print(&self, text: &str) -> anyhow::Result<()> {
        Ok(writeln!(
            io::stdout().lock(),
            "{}",
            text.trim_end_matches('\n')
        )?)
    }

    pub(crate) fn warn(&self, messages: impl IntoIterator<Item = impl Display>) {
        self.aside("warning", messages);
    }

    pub(crate) fn note(&self, messages: impl IntoIterator<Item = impl Display>) {
        self.aside("note", messages);
    }

    /// Shows warnings about a source text, each under its line with a caret.
    pub(crate) fn diagnostics(&self, diagnostics: &Diagnostics) {
        if !self.quiet {
            diagnostics::show_diagnostics(diagnostics);
        }
    }

    /// A bar, or a counter if `total` is unknown. It shows only on a terminal, and on long runs.
    pub(crate) fn progress(&self, unit: &'static str, total: Option<u64>) -> Progress {
        Progress::new(unit, total, !self.quiet)
    }

    fn aside(&self, kind: &str, messages: impl IntoIterator<Item = impl Display>) {
        for message in messages.into_iter().filter(|_| !self.quiet) {
            to_stderr(&printable(&format!("{kind}: {message}")));
        }
    }
}

/// Unlike `eprintln!`, does not panic when standard error is closed.
fn to_stderr(message: &str) {
    let _ = writeln!(io::stderr().lock(), "{message}");
}

/// Names flags for settings, and keeps the control characters in a user's file from driving the
/// terminal.
fn printable(text: &str) -> String {
    with_flags(text).replace(
        |c: char| c.is_control() && !matches!(c, '\n' | '\t'),
        "\u{fffd}",
    )
}

/// `text` with each "the setting `name`" of a library's message spelt as the flag `--name`.
pub(crate) fn with_flags(text: &str) -> String {
    let mut parts = text.split("the setting `");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, rest| text + "--" + &rest.replacen('`', "", 1))
}
