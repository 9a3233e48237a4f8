//! Faults of a source text, each under its line with a caret.

use std::io::{self, IsTerminal};

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use gridloom::core::{Diagnostic, Diagnostics};

use super::{printable, to_stderr};

const MOST_DIAGNOSTICS: usize = 50;

pub(super) fn show_diagnostics(diagnostics: &Diagnostics) {
    // Errors come first, so that many warnings cannot push them out of view.
    let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|item| item.is_error());
    for item in errors.into_iter().chain(warnings).take(MOST_DIAGNOSTICS) {
        to_stderr(&render(diagnostics, item));
    }
    if diagnostics.len() > MOST_DIAGNOSTICS {
        to_stderr(&format!(
            "and {} more",
            diagnostics.len() - MOST_DIAGNOSTICS
        ));
    }
}

fn render(diagnostics: &Diagnostics, item: &Diagnostic) -> String {
    let text = diagnostics.text();
    let path = diagnostics.path().map(|path| path.display().to_string());
    let level = if item.is_error() {
        Level::ERROR
    } else {
        Level::WARNING
    };
    let mut group = annotate_snippets::Group::with_title(level.primary_title(&item.message));
    if let (Some(span), Some(position)) = (&item.span, diagnostics.position(item)) {
        // Only the first line of the span is shown, so the cost does not grow with the file.
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = text[start..].find('\n').map_or(text.len(), |at| start + at);
        let end = text.floor_char_boundary(span.end.clamp(start, line_end));
        group = group.element(
            Snippet::source(&text[line_start..line_end])
                .line_start(position.line as usize)
                .path(path.as_deref())
                .annotation(AnnotationKind::Primary.span(start - line_start..end - line_start)),
        );
    } else if let Some(path) = &path {
        group = group.element(Origin::path(path));
    }
    for help in item
        .help
        .as_deref()
        .into_iter()
        .chain(super::hint::for_model(item))
    {
        group = group.element(Level::HELP.message(printable(help)));
    }
    let coloured = io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    if coloured {
        Renderer::styled()
    } else {
        Renderer::plain()
    }
    .render(&[group])
}
