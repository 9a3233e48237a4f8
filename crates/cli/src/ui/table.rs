//! Aligned text. Everything here ends in a line break.

use std::fmt;

use gridloom::core::Label;
use gridloom::core::table::align;

/// Rows under a header.
#[derive(Debug)]
pub(crate) struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub(crate) fn new(header: impl IntoIterator<Item = impl ToString>) -> Self {
        Self {
            header: strings(header),
            rows: Vec::new(),
        }
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.rows.push(strings(cells));
    }
}

/// A report's table, with its headings in lower case like those of other output.
impl From<&gridloom::report::Table> for Table {
    fn from(table: &gridloom::report::Table) -> Self {
        let lower = |name: &String| {
            let (first, rest) = name.split_at(name.ceil_char_boundary(1));
            let is_acronym = rest.starts_with(char::is_uppercase);
            if is_acronym {
                name.clone()
            } else {
                first.to_lowercase() + rest
            }
        };
        Self {
            header: table.header().iter().map(lower).collect(),
            rows: table.rows().map(strings).collect(),
        }
    }
}

fn strings(cells: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    cells.into_iter().map(|cell| cell.to_string()).collect()
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&align(&self.header, &self.rows))
    }
}

pub(crate) fn class_name(class: &Option<Label>, if_none: &str) -> String {
    class.as_ref().map_or(if_none.to_owned(), Label::to_string)
}

/// Names with their values, one to a line.
pub(crate) fn facts(pairs: impl IntoIterator<Item = (impl ToString, impl ToString)>) -> String {
    let pairs: Vec<_> = pairs
        .into_iter()
        .map(|(name, value)| (name.to_string(), value.to_string()))
        .collect();
    let width = pairs
        .iter()
        .map(|(name, _)| name.chars().count())
        .max()
        .unwrap_or(0);
    pairs
        .iter()
        .map(|(name, value)| format!("{name:width$}  {value}\n"))
        .collect()
}

/// [`facts`], without the names that have no value.
pub(crate) fn known_facts<'a>(
    pairs: impl IntoIterator<Item = (&'a str, Option<String>)>,
) -> String {
    facts(
        pairs
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?))),
    )
}

/// These parts with an empty line between them.
pub(crate) fn paragraphs(parts: &[String]) -> String {
    let parts: Vec<_> = parts.iter().map(|part| part.trim_end()).collect();
    parts.join("\n\n") + "\n"
}
