//! Tells a trace's format from its first lines.

use std::io::{Cursor, Read};

use gridloom_core::records::MAX_COMMENT_BYTES;
use gridloom_core::text::excerpt;
use gridloom_core::text::number::parse_real;
use gridloom_core::text::{Decoder, decode};

use crate::error::{COLUMN_MISSING, NO_SACCT_HEADER};
use crate::formats::csv;
#[cfg(feature = "sacct")]
use crate::formats::sacct;
use crate::input::Bytes;
use crate::{Error, ErrorKind, Format, ReadOptions};

/// The lines, comments aside, among which a record or a row of column names must come.
const LINES_TRIED: usize = 9;

/// Files that people mistake for a trace, by their first bytes.
const FOREIGN: &[(&[u8], &str)] = &[
    (
        b"PK\x03\x04",
        "a zip archive or a spreadsheet; unpack it, or save it as CSV",
    ),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"),
    (
        b"BZh",
        "compressed with bzip2; unpack it first, as only gzip is read",
    ),
    (
        b"\xfd7zXZ",
        "compressed with xz; unpack it first, as only gzip is read",
    ),
    (
        b"\x28\xb5\x2f\xfd",
        "compressed with zstd; unpack it first, as only gzip is read",
    ),
    (b"\x1f\x8b", "gzipped twice; unpack it once"),
    (b"%PDF", "a PDF document, not a trace"),
    (b"SQLite format", "an SQLite database, not a trace"),
    (
        b"version https://git-lfs",
        "a Git LFS pointer, not the trace that it stands for",
    ),
];

/// What else there is to go by.
#[derive(Clone, Copy)]
struct Hints<'a> {
    extension: Option<Format>,
    options: &'a ReadOptions,
}

/// The format of `bytes`, and `bytes` again from their start.
pub(crate) fn detect<'a>(
    mut bytes: Bytes<'a>,
    extension: Option<Format>,
    options: &ReadOptions,
) -> Result<(Format, Bytes<'a>), Error> {
    let hints = Hints { extension, options };
    let (mut start, mut wanted) = (Vec::new(), 1 << 13);
    loop {
        let missing = (wanted - start.len()) as u64;
        bytes.by_ref().take(missing).read_to_end(&mut start)?;
        let is_all = start.len() < wanted || wanted > MAX_COMMENT_BYTES / 2;
        if let Some(verdict) = judge(&start, is_all, hints) {
            let format = verdict.map_err(ErrorKind::Unrecognised)?;
            return Ok((format, Box::new(Cursor::new(start).chain(bytes))));
        }
        wanted *= 2;
    }
}

/// The format, or why there is none; or nothing, if more of the file is needed.
fn judge(start: &[u8], is_all: bool, hints: Hints<'_>) -> Option<Result<Format, String>> {
    if let Some((_, what)) = FOREIGN.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Some(Err(format!("the file is {what}")));
    }
    if start.get(257..262) == Some(b"ustar") {
        return Some(Err("the file is a tar archive; unpack it first".into()));
    }
    let mut text = Vec::new();
    // The cut may fall inside a character. The reader reports real faults of encoding.
    let _ = Decoder::new(start).read_to_end(&mut text);
    if text.iter().take(512).any(|&byte| byte == 0) {
        return Some(Err("the file holds binary data, not a trace".into()));
    }
    match text.trim_ascii_start().first() {
        Some(b'<') => return Some(Ok(Format::Wms)),
        #[cfg(feature = "sacct")]
        Some(b'{') if sacct::knows_json(&text).or(is_all.then_some(false))? => {
            return Some(Ok(Format::Sacct));
        }
        Some(b'{') => return Some(Ok(Format::Batsim)),
        _ => {}
    }
    let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
    if !is_all {
        text.truncate(text.iter().rposition(is_break)?);
    }

    let (mut mark, mut tried) = (None, Vec::new());
    for line in text.split(is_break).map(<[u8]>::trim_ascii) {
        match line {
            [] => {}
            [first @ (b';' | b'#'), ..] | [b'"', first @ (b';' | b'#'), ..] => {
                mark.get_or_insert(*first);
            }
            _ if tried.len() == LINES_TRIED => break,
            _ => {
                let line = decode(line);
                if let Some(format) = recognise(&line, mark, hints) {
                    return Some(Ok(format));
                }
                tried.push(line);
            }
        }
    }
    if !is_all && tried.len() < LINES_TRIED {
        return None;
    }
    let tried: Vec<&str> = tried.iter().map(|line| &**line).collect();
    Some(match (mark, hints.extension, tried.is_empty()) {
        (Some(_), Some(format @ (Format::Swf | Format::Gwf)), true) => Ok(format),
        (Some(b';'), _, true) => Ok(Format::Swf),
        (Some(_), _, true) => Ok(Format::Gwf),
        (None, _, true) => Err("the file is empty".into()),
        _ => Err(explain(&tried, hints)),
    })
}

/// Asks each reader whether `line` is its header or its first record.
fn recognise(line: &str, mark: Option<u8>, hints: Hints<'_>) -> Option<Format> {
    // Column names above an SWF or GWF file are only its title.
    let is_archive =
        mark == Some(b';') || matches!(hints.extension, Some(Format::Swf | Format::Gwf));
    let separators: &[char] = if is_archive {
        &[',']
    } else {
        &[',', ';', '\t']
    };
    let table = csv::knows(line, separators);
    if csv::has_given_name(line, hints.options) {
        return Some(Format::Csv);
    }
    #[cfg(feature = "sacct")]
    if sacct::knows(line, hints.options) && (table.is_none() || line.contains('|')) {
        return Some(Format::Sacct);
    }
    table.or_else(|| archive_format(line, mark, hints.extension))
}

/// SWF or GWF, if the line is a record of either.
fn archive_format(line: &str, mark: Option<u8>, extension: Option<Format>) -> Option<Format> {
    let fields: Vec<_> = match line.matches('\t').count() {
        17 | 27 | 28 => line.split('\t').map(str::trim).collect(),
        _ => line.split_ascii_whitespace().take(64).collect(),
    };
    let is_number = |field: &&&str| parse_real(field.as_bytes()).is_some();
    let numbers = fields.iter().take(11).filter(is_number).count();
    let named = extension.filter(|format| matches!(format, Format::Swf | Format::Gwf));
    let expected = named.is_some() || mark == Some(b';');
    let is_record = numbers >= if expected { 3 } else { 5 } && (expected || fields.len() >= 11);
    let commas = fields
        .iter()
        .take(11)
        .filter(|f| f.ends_with([',', ';']))
        .count();
    if !is_record || commas >= 3 || line.contains('|') && fields.len() < 11 {
        return None;
    }
    let is_structure = |word: &str| ["unitary", "bot"].contains(&&*word.to_lowercase());
    Some(match (fields.len(), mark) {
        _ if fields.get(18).is_some_and(|word| is_structure(word)) => Format::Gwf,
        (18, _) | (_, Some(b';')) => Format::Swf,
        (29, _) => Format::Gwf,
        (28, _) | (_, Some(_)) => named.unwrap_or(Format::Gwf),
        _ => named.unwrap_or(Format::Swf),
    })
}

/// Why these lines are no trace.
fn explain(lines: &[&str], hints: Hints<'_>) -> String {
    let first = excerpt(lines[0]);
    let any = |test: &dyn Fn(&str) -> bool| lines.iter().any(|line| test(line));
    if any(&|line| line.matches('|').count() >= 2) {
        return match cfg!(feature = "sacct") {
            true => NO_SACCT_HEADER.into(),
            false => "sacct's output needs the `sacct` feature of gridloom-trace".into(),
        };
    }
    if any(&|line| line.starts_with(['<', '{'])) {
        return format!("the XML or JSON has text before its start: `{first}`");
    }
    let wanted = hints.extension.map_or("a trace".into(), |f| f.to_string());
    for (separator, name) in [(',', "comma"), (';', "semicolon"), ('\t', "tab")] {
        let widest = lines.iter().map(|line| line.split(separator).count()).max();
        let Some(columns) = widest.filter(|&columns| columns >= 3) else {
            continue;
        };
        let row = lines
            .iter()
            .find(|line| line.split(separator).count() == columns);
        let cells = row.into_iter().flat_map(|row| row.split(separator));
        let cells: Vec<_> = cells.map(|cell| cell.trim().trim_matches('"')).collect();
        return format!(
            "the file is a {name}-separated table of {columns} columns ({}), not {wanted} as \
             Gridloom writes it, and {COLUMN_MISSING} submit or run_time",
            csv::listed(&cells)
        );
    }
    format!("the file is not a trace in SWF, GWF, WMS, sacct, Batsim or CSV; it begins `{first}`")
}
