//! How the cells of a line of text are set apart.

use std::borrow::Cow;
use std::ops::Range;

use gridloom_core::text::decode;

/// Stands between the cells of a line whose own layout is not bars.
const MARK: char = '\x1f';

/// How one of Slurm's tools, such as `sacct` or `sacctmgr`, has set the cells of a table apart.
///
/// ```
/// use gridloom_trace::SlurmLayout;
///
/// let layout = SlurmLayout::of_dashes("------ ---").unwrap();
/// let row = layout.mark(b"normal  10");
/// assert!(row.split(layout.separator()).map(str::trim).eq(["normal", "10"]));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// `--parsable2` or `--parsable`.
    Bars,
    /// `--delimiter`, or a spreadsheet, which also quotes the cells that hold the delimiter.
    Delimited(String),
    /// sacct's default. These are the bytes under each run of dashes, once those have been seen.
    Aligned(Vec<Range<usize>>),
}

/// The first run of characters that `is_value` does not accept.
fn first_gap(line: &str, is_value: impl Fn(char) -> bool) -> &str {
    let rest = line.trim_start().trim_start_matches(&is_value);
    &rest[..rest.find(is_value).unwrap_or(rest.len())]
}

impl Layout {
    fn with_delimiter(delimiter: &str) -> Self {
        match delimiter.trim_matches(' ') {
            "|" => Self::Bars,
            "" => Self::Aligned(Vec::new()),
            delimiter => Self::Delimited(delimiter.to_owned()),
        }
    }

    /// The layout and the names, if `line` could be a row of column names.
    pub fn of_header(line: &str) -> Option<(Self, Vec<String>)> {
        let gap = first_gap(line, |c| c.is_alphanumeric() || "\"%_".contains(c));
        let layout = match Self::with_delimiter(gap) {
            // The first name has a space or other punctuation in it.
            _ if line.contains('|') && !gap.contains('|') => Self::Bars,
            _ if gap.is_empty() => return None,
            Self::Aligned(_) if line.contains([',', ';', '\t']) => Self::of_row(line, 2),
            layout => layout,
        };
        let names = match &layout {
            Self::Aligned(_) => line.split_whitespace().map(str::to_owned).collect(),
            _ => {
                let marked = layout.mark(line.as_bytes());
                marked.split(layout.separator()).map(Into::into).collect()
            }
        };
        Some((layout, names))
    }

    /// The layout that gives `line` enough cells for a dump that has no header.
    pub(super) fn of_row(line: &str, columns: usize) -> Self {
        let gap = first_gap(line, |c| c.is_alphanumeric() || "\"_.:+-[]% ".contains(c));
        let mut delimiters = [gap, "|", "\t", ";", ","].into_iter();
        let fits = |gap: &&str| !gap.is_empty() && line.matches(gap).count() + 1 >= columns.max(2);
        delimiters
            .find(fits)
            .map_or(Self::Bars, Self::with_delimiter)
    }

    /// The layout of the lines under a header, if `line` is its row of dashes.
    pub fn of_dashes(line: &str) -> Option<Self> {
        let (mut start, mut spans) = (0, Vec::new());
        for run in line.split(' ') {
            spans.extend((!run.is_empty()).then_some(start..start + run.len()));
            start += run.len() + 1;
        }
        let is_dashes = line.contains("--") && line.chars().all(|c| matches!(c, '-' | ' '));
        is_dashes.then_some(Self::Aligned(spans))
    }

    /// What stands between the cells of a [marked](Self::mark) line.
    pub fn separator(&self) -> char {
        match self {
            Self::Bars => '|',
            _ => MARK,
        }
    }

    /// The line with one [`separator`](Self::separator) between its cells. A line that does not
    /// fit an aligned layout is one cell.
    pub fn mark<'a>(&self, line: &'a [u8]) -> Cow<'a, str> {
        match self {
            Self::Bars => decode(line),
            Self::Delimited(delimiter) => mark_delimited(&decode(line), delimiter).into(),
            Self::Aligned(spans) => {
                mark_aligned(line, spans).map_or_else(|| decode(line), Into::into)
            }
        }
    }

    /// Gives back their delimiters to the cells of a marked row that had some in their text.
    pub(super) fn unmark(&self, row: &mut String) {
        if let Self::Delimited(delimiter) = self {
            *row = row.replace(MARK, delimiter.get(..1).unwrap_or(" "));
        }
    }
}

/// sacct pads by bytes, and may cut a name in the middle of a character. It never cuts a number or
/// an elapsed time, so a long one pushes the rest of its row to the right.
fn mark_aligned(line: &[u8], spans: &[Range<usize>]) -> Option<String> {
    let (mut shift, mut cells) = (0, Vec::with_capacity(spans.len()));
    for span in spans {
        let rest = line.get(span.start + shift..).unwrap_or_default();
        let number = rest
            .iter()
            .take_while(|b| matches!(b, b'0'..=b'9' | b'-' | b':'));
        let length = span.len().max(number.count());
        if rest.get(length).is_some_and(|&byte| byte != b' ') {
            return None;
        }
        shift += length - span.len();
        cells.push(decode(rest.get(..length).unwrap_or(rest)));
    }
    (!cells.is_empty()).then(|| cells.join(MARK.encode_utf8(&mut [0])))
}

fn mark_delimited(mut rest: &str, delimiter: &str) -> String {
    let mut marked = String::with_capacity(rest.len());
    loop {
        let length = match quoted_length(rest, delimiter) {
            Some(length) => {
                marked += &rest[1..length - 1].replace("\"\"", "\"");
                length
            }
            None => {
                let length = bare_length(rest, delimiter);
                marked += &rest[..length];
                length
            }
        };
        let Some(next) = rest[length..].strip_prefix(delimiter) else {
            return marked;
        };
        marked.push(MARK);
        rest = next;
    }
}

/// The length of the first cell, if a spreadsheet has quoted it.
fn quoted_length(text: &str, delimiter: &str) -> Option<usize> {
    let mut rest = text;
    while let Some(inner) = rest.strip_prefix('"') {
        rest = inner.split_once('"')?.1;
    }
    let is_whole = rest.is_empty() || rest.starts_with(delimiter);
    Some(text.len() - rest.len()).filter(|&length| length > 0 && is_whole)
}

/// The length of the first cell. Slurm does not quote the commas of its own lists, `n[1,3]` and
/// `cpu=4,mem=8G`. A resource that comes a second time begins the next list.
fn bare_length(text: &str, delimiter: &str) -> usize {
    /// Bounds the search for a list's end, which a hostile line could otherwise repeat for every cell.
    const MOST_ITEMS: usize = 64;
    let mut items = text.split(delimiter);
    let mut item = items.next().unwrap_or_default();
    let (mut length, mut resources) = (item.len(), Vec::new());
    let mut in_brackets = false;
    while delimiter == "," && resources.len() < MOST_ITEMS {
        let Some(next) = items.next() else { break };
        if let Some(at) = item.rfind(['[', ']']) {
            in_brackets = item[at..].starts_with('[');
        }
        resources.extend(resource_name(item));
        let is_new = |name| !resources.is_empty() && !resources.contains(&name);
        let is_number = next.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        if !(in_brackets && is_number || resource_name(next).is_some_and(is_new)) {
            break;
        }
        (item, length) = (next, length + 1 + next.len());
    }
    length
}

fn resource_name(item: &str) -> Option<&str> {
    let (name, count) = item.split_once('=')?;
    (!name.contains(' ') && count.starts_with(|c: char| c.is_ascii_digit())).then_some(name)
}
