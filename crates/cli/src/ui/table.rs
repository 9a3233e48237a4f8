//! Aligned text. Everything here ends in a line break.

use std::fmt;

use unicode_width::UnicodeWidthStr;

/// Rows under a header. A column whose cells all start like numbers is aligned to the right.
#[derive(Debug)]
pub(crate) struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    pub(crate) fn new(header: impl IntoIterator<Item = impl ToString>) -> Self {
        let mut table = Self { rows: Vec::new() };
        table.row(header);
        table
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.rows.push(
            cells
                .into_iter()
                .map(|cell| cell.to_string().replace(['\n', '\t'], " "))
                .collect(),
        );
    }

    fn column(&self, index: usize) -> impl Iterator<Item = &String> {
        self.rows.iter().filter_map(move |row| row.get(index))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_number = |cell: &String| {
            cell.is_empty() || cell.starts_with(|c: char| c.is_ascii_digit() || "+-±<>".contains(c))
        };
        let columns: Vec<_> = (0..self.rows.iter().map(Vec::len).max().unwrap_or(0))
            .map(|index| {
                (
                    self.column(index)
                        .map(|cell| cell.width())
                        .max()
                        .unwrap_or(0),
                    self.column(index).skip(1).all(is_number),
                )
            })
            .collect();
        for row in &self.rows {
            let cells = row.iter().zip(&columns).map(|(cell, &(width, numeric))| {
                let padding = " ".repeat(width - cell.width());
                if numeric {
                    format!("{padding}{cell}")
                } else {
                    format!("{cell}{padding}")
                }
            });
            writeln!(f, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}

/// Names with their values, one to a line.
pub(crate) fn facts(pairs: impl IntoIterator<Item = (impl ToString, impl ToString)>) -> String {
    let pairs: Vec<_> = pairs
        .into_iter()
        .map(|(name, value)| (name.to_string(), value.to_string()))
        .collect();
    let width = pairs
        .iter()
        .map(|(name, _)| name.width())
        .max()
        .unwrap_or(0);
    pairs
        .iter()
        .map(|(name, value)| format!("{name}{}  {value}\n", " ".repeat(width - name.width())))
        .collect()
}

/// A value that may be absent, as a cell.
pub(crate) fn or_dash<T>(value: Option<T>, format: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| "-".to_owned(), format)
}
