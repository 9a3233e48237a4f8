//! Finds the separator and the header in the first rows of a table.

use super::number::{is_missing, is_number};
use super::records::Records;
use crate::decode;

/// In order of preference. The last stands for a table of one column.
const SEPARATORS: [u8; 6] = [b'\t', b';', b',', b'|', b' ', ONE_COLUMN];
const ONE_COLUMN: u8 = 0x1f;
/// The rows that are enough to tell the separator.
const ROWS_TO_JUDGE: usize = 200;

#[derive(Debug)]
pub(super) struct Layout {
    pub(super) separator: u8,
    /// The index of the header among the records.
    pub(super) header: Option<usize>,
    pub(super) names: Vec<String>,
    /// The first rows below the header.
    pub(super) sample: Vec<Vec<String>>,
}

/// A column name as it is compared: `Latency (s)` is `latency_s`.
pub fn fold(name: &str) -> String {
    name.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

fn rows(start: &[u8], separator: u8, most: usize) -> Vec<Vec<String>> {
    let mut records = Records::new(start, separator);
    let mut rows = Vec::new();
    // A fault here is reported when the reader reaches it.
    while rows.len() < most && records.advance().unwrap_or(false) {
        rows.push(
            records
                .record
                .iter()
                .map(|cell| decode(cell).trim().to_owned())
                .collect(),
        );
    }
    rows
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !is_missing(cell)).count()
}

fn matches(row: &[String], expected: &[String]) -> usize {
    row.iter()
        .filter(|cell| expected.contains(&fold(cell)))
        .count()
}

/// The row above the data that has most of the expected names, or else most cells.
fn find_header(rows: &[Vec<String>], expected: &[String]) -> Option<usize> {
    let has_number = |row: &[String]| row.iter().any(|cell| is_number(cell));
    let widest = rows.iter().map(|row| filled(row)).max()?;
    // A line such as `Exported,2024` above a wider table is not data yet.
    let is_data = |row: &Vec<String>| has_number(row) && filled(row) >= widest.min(3);
    let leading = || {
        rows.iter()
            .enumerate()
            .take_while(|(_, row)| !is_data(row))
            .filter(|(_, row)| !has_number(row) && filled(row) > 0)
    };
    let merit = |(_, row): &(usize, &Vec<String>)| (matches(row, expected), filled(row));
    let best = leading().map(|row| merit(&row)).max()?;
    let mut candidates = leading()
        .filter(|row| merit(row) == best)
        .map(|(index, _)| index);
    // In a single column, a title differs from the header only by standing above it.
    if widest == 1 && rows.iter().any(is_data) {
        candidates.last()
    } else {
        candidates.next()
    }
}

/// Whether `separator` gives a header of several names, how many of those were expected, and
/// how many rows fit under it.
fn merit(start: &[u8], separator: u8, expected: &[String]) -> Option<(usize, usize)> {
    let rows = rows(start, separator, ROWS_TO_JUDGE);
    let header = find_header(&rows, expected)?;
    let (names, data) = (&rows[header], &rows[header + 1..]);
    let fitting = data
        .iter()
        .filter(|row| {
            row.len() > 1 && row.len().abs_diff(names.len()) <= usize::from(separator != b' ')
        })
        .count();
    (filled(names) > 1 && (fitting > 0 || data.is_empty()))
        .then(|| (matches(names, expected), fitting))
}

/// The separator that ends every line of a single column, if one does.
fn trailing_separator(start: &[u8]) -> u8 {
    let lines = rows(start, ONE_COLUMN, ROWS_TO_JUDGE);
    let ends_all = |separator: &u8| {
        lines
            .iter()
            .flatten()
            .all(|line| line.ends_with(char::from(*separator)))
    };
    [b',', b';']
        .into_iter()
        .find(ends_all)
        .unwrap_or(ONE_COLUMN)
}

impl Layout {
    /// `start` is whole lines from the start of the table.
    pub(super) fn of(start: &[u8], expected: &[&str]) -> Self {
        let expected: Vec<_> = expected.iter().map(|name| fold(name)).collect();
        let separator = SEPARATORS
            .into_iter()
            .rev()
            .filter_map(|separator| Some((merit(start, separator, &expected)?, separator)))
            .max_by_key(|&(merit, _)| merit)
            .map_or_else(|| trailing_separator(start), |(_, separator)| separator);
        let mut sample = rows(start, separator, usize::MAX);
        let header = find_header(&sample, &expected);
        let names = header
            .and_then(|index| sample.drain(..=index).next_back())
            .unwrap_or_else(|| vec![String::new()]);
        Self {
            separator,
            header,
            names,
            sample,
        }
    }
}
