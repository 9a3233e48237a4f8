//! A table on a page.

use gridloom_text::units::format_count;

use super::element;
use crate::markup::{escaped, put};
use crate::text;

const MOST_ROWS: usize = 500;
const MOST_CELL_BYTES: usize = 400;
/// A table that needs no more pixels than this fits any screen as it is.
const ALWAYS_FITS: u32 = 200;
/// A word or a figure of more pixels than this may be broken anywhere.
const LONGEST_UNBROKEN: f64 = 130.0;
/// The size of a narrow table's text, with an allowance for bold type and other fonts.
const NARROW_FONT: f64 = 12.0 * 1.1;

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

    /// Whether each column is aligned as figures.
    fn columns(&self) -> Vec<bool> {
        let lengths = self.rows.iter().map(|(cells, _)| cells.len());
        let count = lengths.fold(self.header.len(), usize::max);
        (0..count)
            .map(|column| column > 0 && self.holds_figures(column))
            .collect()
    }

    /// The pixels that its columns need side by side, unless any screen has them.
    pub(super) fn least_width(&self) -> Option<u32> {
        let width = |(column, figures): (usize, bool)| {
            let cells = self.rows().filter_map(|cells| cells.get(column));
            let name = self
                .header
                .get(column)
                .map_or(0.0, |name| unbroken(name, false));
            let cells = cells.map(|cell| unbroken(cell, figures).min(LONGEST_UNBROKEN));
            cells.fold(name, f64::max) + 10.0
        };
        let total: f64 = self.columns().into_iter().enumerate().map(width).sum();
        Some((total as u32).next_multiple_of(20)).filter(|&width| width > ALWAYS_FITS)
    }

    pub(super) fn write(&self, html: &mut String) {
        let (columns, least_width) = (self.columns(), self.least_width());
        let write_cells = |html: &mut String, tag: &str, cells: &[String]| {
            for (column, &figures) in columns.iter().enumerate() {
                let cell = cells.get(column).map_or("", String::as_str);
                let class = match (
                    figures,
                    unbroken(cell, figures) > LONGEST_UNBROKEN && tag == "td",
                ) {
                    (true, true) => " class=\"n long\"",
                    (true, false) => " class=\"n\"",
                    (false, true) => " class=\"long\"",
                    (false, false) => "",
                };
                put!(*html, "<{tag}{class}");
                if let Some(name) = self.header.get(column)
                    && least_width.is_some()
                    && tag == "td"
                {
                    put!(*html, " data-label=\"{}\"", escaped(name));
                }
                put!(*html, ">{}</{tag}>", escaped(cell));
            }
        };
        html.push_str("<div class=\"table\">");
        element(html, "h3", "caption", &self.title);
        match least_width {
            Some(width) => put!(*html, "<table class=\"fits{width}\">\n"),
            None => html.push_str("<table>\n"),
        }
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

/// The width of the widest part of `cell` that stays on one line.
fn unbroken(cell: &str, is_figure: bool) -> f64 {
    let parts = cell.split(|c| c == ' ' && !is_figure);
    parts
        .map(|part| text::width(part, NARROW_FONT))
        .fold(0.0, f64::max)
}

fn clipped(mut cell: String) -> String {
    if cell.len() > MOST_CELL_BYTES {
        cell.truncate(cell.floor_char_boundary(MOST_CELL_BYTES));
        cell.push('…');
    }
    cell
}
