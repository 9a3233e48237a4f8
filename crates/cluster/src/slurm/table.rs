//! What `sacctmgr` prints: between bars, in aligned columns, or as a spreadsheet saved it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use gridloom_core::text::{excerpt, fold_name};
use gridloom_trace::SlurmLayout as Layout;

use super::files::File;
use super::syntax::{MAX_KEYS, Record};
use super::value::Setting;
use crate::Error;

/// The header is sought among so many lines.
const MOST_TITLES: usize = 8;
/// The columns that may hold a separator.
const FREE_TEXT: [&str; 4] = ["reason", "descr", "description", "comment"];
/// The other columns whose values an import can do without.
const NOT_NEEDED: [&str; 5] = [
    "cluster",
    "clusternodes",
    "qos",
    "associations",
    "unusedwall",
];

/// The places of a row's cells.
type Row = Vec<Range<usize>>;

/// The rows of `cluster`, under a header that has the `required` columns.
pub(super) fn read(file: &File, required: &[&str], cluster: &str) -> Result<Vec<Record>, Error> {
    let Some((first, _)) = filled_lines(file).next() else {
        return Ok(Vec::new());
    };
    let Some((header_line, layout)) = find_header(file, required) else {
        let start = file
            .text
            .split('\n')
            .take(first)
            .map(|line| line.len() + 1)
            .sum();
        let message = format!(
            "expected a header with `{}` among its columns, as `sacctmgr -P` prints it",
            required.join("` and `")
        );
        return Err(file.error(start..start, message));
    };
    let (file, mut rows) = with_bars(file, header_line, &layout);
    let header = rows.remove(0);
    let cell = |place: &Range<usize>| &file.text[place.clone()];
    let names: Vec<String> = header.iter().map(|name| fold_name(cell(name))).collect();
    rows.retain(|row| !row.iter().map(cell).eq(header.iter().map(cell)));

    let free_text = names.iter().position(|name| FREE_TEXT.contains(&&**name));
    for row in &mut rows {
        if let Some(column) = free_text.filter(|_| row.len() > header.len()) {
            row.drain(column + 1..=column + row.len() - header.len());
        }
        if row.len() != header.len() {
            let message = format!("expected {} columns, found {}", header.len(), row.len());
            return Err(file.error(row[0].clone(), message));
        }
    }
    for (column, name) in names.iter().enumerate() {
        // Spaces before an account show its place in the tree, unless they only align it.
        if matches!(layout, Layout::Aligned(_))
            && rows.iter().all(|row| !is_padded(cell(&row[column])))
        {
            for place in rows.iter_mut().map(|row| &mut row[column]) {
                place.start = place.end - cell(place).trim_start().len();
            }
        }
        let is_needed = !(FREE_TEXT.contains(&&**name)
            || NOT_NEEDED.contains(&&**name)
            || (name == "user" && !required.contains(&"User")));
        let mut places = rows.iter().map(|row| &row[column]);
        if let Some(cut) = places.find(|place| cell(place).ends_with('+'))
            && is_needed
            && layout != Layout::Bars
        {
            let (name, value) = (cell(&header[column]).trim(), cell(cut).trim());
            let message = format!(
                "{}: sacctmgr cut `{}` short to fit its column; export the table with `sacctmgr -P`",
                excerpt(name),
                excerpt(value)
            );
            return Err(file.error(cut.clone(), message));
        }
    }

    let record = |row: Row| {
        Record::of(header.iter().zip(row).map(|(key, value)| Setting {
            file: file.clone(),
            key: key.clone(),
            value,
        }))
    };
    of_cluster(rows.into_iter().map(record).collect(), cluster).ok_or_else(|| {
        let message = format!("the rows are of several clusters, and none is `{cluster}`");
        file.error(header[0].clone(), message)
    })
}

fn is_padded(cell: &str) -> bool {
    cell.ends_with(' ') && !cell.trim().is_empty()
}

/// The lines that are neither comments nor only separators or dashes, each with its index.
fn filled_lines(file: &File) -> impl Iterator<Item = (usize, &str)> {
    let is_filled = |line: &str| {
        !line.starts_with('#')
            && line.contains(|c: char| !c.is_whitespace() && !"|,;\"-".contains(c))
    };
    file.text
        .split('\n')
        .enumerate()
        .filter(move |(_, line)| is_filled(line))
}

fn cells(line: &str, layout: &Layout) -> Vec<String> {
    let marked = layout.mark(line.as_bytes());
    marked
        .split(layout.separator())
        .take(2 * MAX_KEYS)
        .map(String::from)
        .collect()
}

/// The index of the header's line, and the layout that it shows.
fn find_header(file: &File, required: &[&str]) -> Option<(usize, Layout)> {
    filled_lines(file)
        .take(MOST_TITLES)
        .find_map(|(index, line)| {
            let dashes = file
                .text
                .split('\n')
                .nth(index + 1)
                .and_then(Layout::of_dashes);
            let layout = dashes.or_else(|| Layout::of_header(line).map(|(layout, _)| layout));
            let layout = match layout.unwrap_or(Layout::Bars) {
                Layout::Bars if line.contains("\"|\"") => Layout::Delimited("|".into()),
                layout => layout,
            };
            let names: Vec<String> = cells(line, &layout)
                .iter()
                .map(|cell| fold_name(cell))
                .collect();
            let has_all = required.iter().all(|name| names.contains(&fold_name(name)));
            has_all.then_some((index, layout))
        })
}

/// A copy of the table with bars between its cells and each row on its own line, so that a cell is
/// a place in it that an error can show; and the rows, from the header on.
fn with_bars(file: &File, header_line: usize, layout: &Layout) -> (File, Vec<Row>) {
    let (mut text, mut rows, mut at_line) = (String::new(), Vec::new(), 0);
    for (index, line) in filled_lines(file).skip_while(|(index, _)| *index < header_line) {
        text += &"\n".repeat(index - std::mem::replace(&mut at_line, index));
        let mut row = Row::new();
        for cell in cells(line, layout) {
            text += if row.is_empty() { "" } else { "|" };
            row.push(text.len()..text.len() + cell.len());
            text += &cell;
        }
        rows.push(row);
    }
    let (path, text) = (Arc::clone(&file.path), text.into());
    (File { path, text }, rows)
}

/// Drops the rows of other clusters. `None` if there are several, and `own` is not among them.
fn of_cluster(mut records: Vec<Record>, own: &str) -> Option<Vec<Record>> {
    let cluster_of = |record: &Record| Some(record.get("Cluster")?.text().to_ascii_lowercase());
    let clusters: BTreeSet<String> = records.iter().filter_map(cluster_of).collect();
    if clusters.len() > 1 {
        let own = clusters.get(&own.to_ascii_lowercase())?;
        records.retain(|record| cluster_of(record).as_ref() == Some(own));
    }
    Some(records)
}
