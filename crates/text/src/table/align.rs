//! Rows of text, lined up for a terminal.

use unicode_width::UnicodeWidthStr;

/// A header and its rows in columns, with a line break after each. A column whose cells all start
/// like numbers is aligned to the right.
///
/// ```
/// use gridloom_text::table::align;
///
/// let text = align(["policy", "wait"], [["easy", "5 s"], ["fcfs", "120 s"]]);
/// assert_eq!(text, "policy   wait\neasy      5 s\nfcfs    120 s\n");
/// ```
pub fn align(
    header: impl IntoIterator<Item = impl AsRef<str>>,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
) -> String {
    let rows: Vec<_> = [cells(header)]
        .into_iter()
        .chain(rows.into_iter().map(cells))
        .collect();
    let measure = |index: usize| {
        let width = rows
            .iter()
            .filter_map(|row| row.get(index))
            .map(|cell| cell.width())
            .max();
        let mut body = rows[1..].iter().filter_map(|row| row.get(index));
        (width.unwrap_or(0), body.all(|cell| is_number(cell)))
    };
    let count = rows.iter().map(Vec::len).max().unwrap_or(0);
    let columns: Vec<_> = (0..count).map(measure).collect();
    let pad = |(cell, &(width, numeric)): (&String, &(usize, bool))| {
        let padding = " ".repeat(width - cell.width());
        match numeric {
            true => padding + cell,
            false => format!("{cell}{padding}"),
        }
    };
    let mut text = String::new();
    for row in &rows {
        let padded: Vec<_> = row.iter().zip(&columns).map(pad).collect();
        text += padded.join("  ").trim_end();
        text.push('\n');
    }
    text
}

fn cells(row: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    row.into_iter()
        .map(|cell| cell.as_ref().replace(['\n', '\t'], " "))
        .collect()
}

fn is_number(cell: &str) -> bool {
    cell.is_empty() || cell.starts_with(|c: char| c.is_ascii_digit() || "+-±<>".contains(c))
}
