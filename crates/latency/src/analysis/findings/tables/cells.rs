//! Figures as text. An absent one is a dash.

use gridloom_core::units::{
    format_count, format_fixed_percent, format_number, format_seconds, or_dash,
};

pub(super) fn number(value: impl Into<Option<f64>>) -> String {
    or_dash(value.into(), |value| format_number(value, 3))
}

pub(super) fn seconds(value: impl Into<Option<f64>>) -> String {
    or_dash(value.into(), |value| format_seconds(value, 3))
}

pub(super) fn percent(value: impl Into<Option<f64>>) -> String {
    or_dash(value.into(), |value| format_fixed_percent(value, 1))
}

/// Below this, a p-value has lost its digits or is rounded to 0.
const LEAST_P: f64 = 1e-300;

pub(super) fn p_value(value: impl Into<Option<f64>>) -> String {
    or_dash(value.into(), |p| match p {
        ..LEAST_P => format!("<{LEAST_P:e}"),
        LEAST_P..1e-3 => format!("{p:.1e}"),
        _ => format_number(p, 2),
    })
}

/// A p-value within a sentence: `p = 0.03`, or `p < 1e-300`.
pub(super) fn p_clause(value: impl Into<Option<f64>>) -> String {
    match value.into() {
        Some(..LEAST_P) => format!("p < {LEAST_P:e}"),
        value => format!("p = {}", p_value(value)),
    }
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

#[cfg(test)]
mod tests {
    use super::{p_clause, p_value};

    #[test]
    fn a_p_value_that_is_only_a_bound_has_no_equals_sign() {
        assert_eq!(
            [0.0, 2e-5, 0.031].map(p_clause),
            ["p < 1e-300", "p = 2.0e-5", "p = 0.031"]
        );
        assert_eq!(p_value(0.0), "<1e-300");
    }
}
