//! A table on a page.

use gridloom_text::units::format_count;

use super::element;
use crate::markup::{escaped, put};

const MOST_ROWS: usize = 500;
const MOST_CELL_BYTES: usize = 400;

/// Rows of text under a header. Columns of figures align to the right by themselves.
///
/// A page shows the first 500 rows, and says how many more there are.
#[derive(Debug, Clone)]
pub struct Table {
    title: String,
    header: Vec<String>,
    /// Each row's cells, and whether it stands out.
    rows: Vec<(Vec<String>, bool)>,
    row_count: u64,
}

impl Table {
    /// A table with these column names and no rows yet.
    pub fn new<S: Into<String>>(header: impl IntoIterator<Item = S>) -> Self {
        let header = header
            .into_iter()
            .map(|name| clipped(name.into()))
            .collect();
        Self {
            title: String::new(),
            header,
            rows: Vec::new(),
            row_count: 0,
        }
    }

    /// Sets the title above the table.
    #[must_use]
    pub fn with_title(mut self, title: impl Into<String>) -> Self {
        self.title = title.into();
        self
    }

    /// Adds a row.
    #[must_use]
    pub fn with_row<S: Into<String>>(self, cells: impl IntoIterator<Item = S>) -> Self {
        self.with(cells, false)
    }

    /// Adds a row that stands out, such as the best policy's.
    #[must_use]
    pub fn with_highlighted_row<S: Into<String>>(self, cells: impl IntoIterator<Item = S>) -> Self {
        self.with(cells, true)
    }

    /// Adds several rows.
    #[must_use]
    pub fn with_rows<R>(self, rows: impl IntoIterator<Item = R>) -> Self
    where
        R: IntoIterator<Item: Into<String>>,
    {
        rows.into_iter().fold(self, Self::with_row)
    }

    /// The names of the columns.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// The cells of the rows that a page shows.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[String]> {
        self.rows.iter().map(|(cells, _)| cells.as_slice())
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    fn with<S: Into<String>>(
        mut self,
        cells: impl IntoIterator<Item = S>,
        highlighted: bool,
    ) -> Self {
        self.row_count += 1;
        if self.rows.len() < MOST_ROWS {
            self.rows.push((
                cells.into_iter().map(|cell| clipped(cell.into())).collect(),
                highlighted,
            ));
        }
        self
    }

    /// Whether most cells of a column, of those with a letter or digit, start with a digit.
    fn holds_figures(&self, column: usize) -> bool {
        let cells = self.rows.iter().filter_map(|(cells, _)| cells.get(column));
        let starts = cells.filter_map(|cell| cell.chars().find(|c| c.is_alphanumeric()));
        starts
            .map(|start| if start.is_ascii_digit() { 1 } else { -1 })
            .sum::<i32>()
            > 0
    }

    pub(super) fn write(&self, html: &mut String) {
        let columns = self
            .rows
            .iter()
            .map(|(cells, _)| cells.len())
            .fold(self.header.len(), usize::max);
        let class = |column| {
            if column > 0 && self.holds_figures(column) {
                " class=\"n\""
            } else {
                ""
            }
        };
        let classes: Vec<&str> = (0..columns).map(class).collect();
        let write_cells = |html: &mut String, tag: &str, cells: &[String]| {
            for (column, class) in classes.iter().enumerate() {
                let cell = cells.get(column).map_or("", String::as_str);
                put!(*html, "<{tag}{class}>{}</{tag}>", escaped(cell));
            }
        };
        html.push_str("<div class=\"table\">");
        element(html, "h3", "caption", &self.title);
        html.push_str("<table>\n");
        if self.header.iter().any(|name| !name.is_empty()) {
            html.push_str("<thead><tr>");
            write_cells(html, "th", &self.header);
            html.push_str("</tr></thead>\n");
        }
        html.push_str("<tbody>\n");
        for (cells, highlighted) in &self.rows {
            html.push_str(if *highlighted {
                "<tr class=\"highlight\">"
            } else {
                "<tr>"
            });
            write_cells(html, "td", cells);
            html.push_str("</tr>\n");
        }
        html.push_str("</tbody></table>");
        if self.rows.is_empty() {
            element(html, "p", "note", "No rows.");
        } else if self.row_count > MOST_ROWS as u64 {
            let count = format_count(self.row_count);
            element(
                html,
                "p",
                "note",
                &format!("Only the first {MOST_ROWS} of {count} rows are shown."),
            );
        }
        html.push_str("</div>\n");
    }
}

fn clipped(mut cell: String) -> String {
    if cell.len() > MOST_CELL_BYTES {
        cell.truncate(cell.floor_char_boundary(MOST_CELL_BYTES));
        cell.push('…');
    }
    cell
}
