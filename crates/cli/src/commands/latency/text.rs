//! A timeout analysis, for people.

use gridloom::core::table::align;
use gridloom::latency::analysis::{Findings, Table};

use crate::ui::{facts, paragraphs};

pub(super) fn describe(findings: &Findings) -> String {
    let mut parts = vec![findings.recommendation.clone()];
    parts.extend(findings.tables().iter().map(table));
    paragraphs(&parts)
}

fn table(shown: &Table) -> String {
    let figures = match shown.header.is_empty() {
        true => facts(shown.rows.iter().map(|row| (&row[0], &row[1]))),
        false => format!("{}\n{}", shown.title, align(&shown.header, &shown.rows)),
    };
    figures + &shown.notes.join("\n")
}
