//! Figures as text. An absent one is a dash.

use gridloom_core::units::{format_count, format_number};

fn cell(value: impl Into<Option<f64>>, format: impl FnOnce(f64) -> String) -> String {
    value.into().map_or_else(|| "-".to_owned(), format)
}

pub(super) fn number(value: impl Into<Option<f64>>) -> String {
    cell(value, |value| format_number(value, 3))
}

pub(super) fn seconds(value: impl Into<Option<f64>>) -> String {
    cell(value, |value| format!("{} s", number(value)))
}

pub(super) fn percent(value: impl Into<Option<f64>>) -> String {
    // Adding zero keeps a tiny negative value from printing as -0.0.
    cell(value, |value| {
        format!("{:.1}%", (value * 10.0).round() / 10.0 + 0.0)
    })
}

pub(super) fn p_value(value: impl Into<Option<f64>>) -> String {
    cell(value, |p| match p {
        ..1e-300 => "<1e-300".to_owned(),
        1e-300..1e-3 => format!("{p:.1e}"),
        _ => format_number(p, 2),
    })
}

pub(super) fn count(count: usize) -> String {
    format_count(count as u64)
}

/// The first few of `names`.
pub(super) fn list(names: &[String], most: usize) -> String {
    let shown = names[..names.len().min(most)].join(", ");
    if names.len() > most {
        format!("{shown} and {} more", count(names.len() - most))
    } else {
        shown
    }
}
