//! A dump's lines, put together as rows and cut into cells.

use std::ops::Range;

use gridloom_core::Position;
use gridloom_core::records::{Error, MAX_LINE_BYTES, Malformed};
use gridloom_core::text::decode;
use gridloom_core::text::excerpt;
use gridloom_lines::Lines;

use super::clock::Clock;
use super::columns::{Columns, Role, Shape};
use super::rejoin::{Failure, MOST_SURPLUS, rejoin};
use super::values::Parsed;
use crate::input::Bytes;
use crate::{Log, WarningKind};

const MOST_TITLES: usize = 8;

/// The lines that are not blank, with one of lookahead.
struct Upcoming<'a> {
    lines: Lines<Bytes<'a>>,
    text: String,
    /// The number of the line in `text`, if it has not been taken.
    number: Option<u64>,
}

impl Upcoming<'_> {
    fn peek(&mut self) -> Result<Option<(u64, &str)>, Error> {
        while self.number.is_none() && self.lines.advance()? {
            let line = self.lines.current();
            let text = decode(line.bytes());
            let text = text.trim_start_matches('\u{feff}');
            if text.contains(|c| c > ' ' && c != '|') {
                self.text = unquote(text);
                self.number = Some(line.number);
            }
        }
        Ok(self.number.map(|number| (number, self.text.as_str())))
    }

    fn pass(&mut self) {
        self.number = None;
    }
}

/// Undoes the quoting of a whole line by a spreadsheet that took it for one cell.
fn unquote(line: &str) -> String {
    let inner = line
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    match inner {
        Some(inner) if !inner.replace("\"\"", "").contains('"') => inner.replace("\"\"", "\""),
        _ => line.to_owned(),
    }
}

pub(super) struct Rows<'a> {
    upcoming: Upcoming<'a>,
    columns: Columns,
    clock: Clock,
    text: String,
    cells: Vec<Range<usize>>,
    log: Log,
}

fn count_cells(line: &str) -> usize {
    line.bytes().filter(|&byte| byte == b'|').count() + 1
}

/// The spans between the bars.
fn pieces(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    text.as_bytes()
        .split(|&byte| byte == b'|')
        .map(move |piece| {
            let span = start..start + piece.len();
            start = span.end + 1;
            span
        })
}

impl<'a> Rows<'a> {
    /// Reads the header, or makes do with `given` columns.
    pub(super) fn new(
        bytes: Bytes<'a>,
        given: &[String],
        clock: Clock,
        log: &Log,
    ) -> Result<Self, Error> {
        let mut upcoming = Upcoming {
            lines: Lines::new(bytes),
            text: String::new(),
            number: None,
        };
        let mut titles = 0;
        let (number, columns) = loop {
            let (number, line) = upcoming.peek()?.unwrap_or((1, ""));
            if Columns::is_header(line) {
                let columns = Columns::new(line.split('|'));
                upcoming.pass();
                break (number, columns);
            }
            if !given.is_empty() && (line.is_empty() || count_cells(line) >= given.len()) {
                let is_closed = line.trim_end().ends_with('|') && count_cells(line) > given.len();
                let names = given.iter().map(String::as_str);
                break (number, Columns::new(names.chain(is_closed.then_some(""))));
            }
            if line.is_empty() || titles == MOST_TITLES {
                let cause = match given.len() {
                    0 => "expected sacct's header; if there is none, give the columns".to_owned(),
                    count => format!("no row has the {count} columns that were given"),
                };
                return Err(Error::invalid(number, cause));
            }
            if !given.is_empty() && count_cells(line) > 2 {
                let (wanted, found) = (given.len(), count_cells(line));
                // The row may go on after a line break, but a wrong list is likelier.
                let cause = format!("{wanted} columns were given, but the first row has {found}");
                return Err(Error::invalid(number, cause));
            }
            if !line.starts_with('#') {
                log.warn(WarningKind::Title, number);
                titles += 1;
            }
            upcoming.pass();
        };
        Ok(Self {
            upcoming,
            columns: columns.map_err(|cause| Error::invalid(number, cause))?,
            clock,
            text: String::new(),
            cells: Vec::new(),
            log: log.clone(),
        })
    }

    pub(super) fn columns(&self) -> &Columns {
        &self.columns
    }

    pub(super) fn next(&mut self) -> Result<Option<Row<'_>>, Error> {
        let line = loop {
            let Some((number, line)) = self.upcoming.peek()? else {
                return Ok(None);
            };
            // Dumps that were joined end to end repeat the header, or bring another.
            if Columns::is_header(line) {
                let columns = Columns::new(line.split('|'));
                self.columns = columns.map_err(|cause| Error::invalid(number, cause))?;
            } else if !line.starts_with('#') || line.contains('|') {
                break number;
            }
            self.upcoming.pass();
        };
        std::mem::swap(&mut self.text, &mut self.upcoming.text);
        self.upcoming.pass();
        let is_broken = self.join_lines(line)?;
        self.cut(line, is_broken)?;
        Ok(Some(Row {
            line,
            text: &self.text,
            cells: &self.cells,
            columns: &self.columns,
            clock: &self.clock,
        }))
    }

    /// Adds the lines that continue the row's text, and says whether there were any.
    fn join_lines(&mut self, first: u64) -> Result<bool, Error> {
        let columns = &self.columns.all;
        let ends_in_text = columns.last().is_some_and(|last| last.shape == Shape::Free);
        let (mut last, mut cells) = (first, count_cells(&self.text));
        let mut judged_at = 0;
        while let Some((number, line)) = self.upcoming.peek()? {
            // A line that could open a row is never swallowed, so that a cut row loses no other.
            let leading = || line.split('|').zip(columns);
            let is_typed = |shape| !matches!(shape, Shape::Free | Shape::Word);
            let opens_row = count_cells(line) >= columns.len()
                || line.contains('|')
                    && leading().all(|(cell, column)| column.shape.fits(cell, &self.clock))
                    && leading().any(|(cell, column)| is_typed(column.shape) && !cell.is_empty());
            if opens_row || Columns::is_header(line) {
                break;
            }
            // Bars in its text can give a broken row enough cells, but not ones that fit.
            if cells >= columns.len() && !ends_in_text && cells > judged_at {
                judged_at = cells;
                let pieces: Vec<_> = pieces(&self.text).collect();
                let reading = rejoin(&self.text, &pieces, columns, &self.clock);
                let is_hopeless = cells > columns.len() + MOST_SURPLUS;
                if is_hopeless || !matches!(reading, Err(Failure::Impossible)) {
                    break;
                }
            }
            let breaks = (number - last) as usize;
            if self.text.len() + breaks + line.len() > MAX_LINE_BYTES {
                let limit = MAX_LINE_BYTES >> 20;
                let cause = format!("the row is longer than the limit of {limit} MiB");
                return Err(Error::invalid(first, cause));
            }
            self.text.extend(std::iter::repeat_n('\n', breaks));
            self.text.push_str(line);
            cells += count_cells(line) - 1;
            last = number;
            self.upcoming.pass();
        }
        Ok(last > first)
    }

    fn cut(&mut self, line: u64, is_broken: bool) -> Result<(), Malformed> {
        self.cells.clear();
        self.cells.extend(pieces(&self.text));
        let (columns, found) = (&self.columns.all, self.cells.len());
        if found == columns.len() && !is_broken {
            return Ok(());
        }
        let (place, wanted) = (Position::new(line, 1), columns.len());
        self.cells = match rejoin(&self.text, &self.cells, columns, &self.clock) {
            Ok(cells) => cells,
            Err(Failure::Ambiguous(index)) => {
                let found = format!(
                    "{found}; the row is ambiguous, as the extra `|` may lie in either of two \
                     text columns (dump at most one of them)"
                );
                let mut fault = Malformed::new(place, format!("{wanted} columns"), found);
                fault.field = Some(columns[index].name.to_string());
                return Err(fault);
            }
            Err(Failure::Impossible) => {
                let found = match is_broken {
                    true => format!("a line break outside any text: `{}`", excerpt(&self.text)),
                    false => format!("{found}: `{}`", excerpt(&self.text)),
                };
                return Err(Malformed::new(place, format!("{wanted} columns"), found));
            }
        };
        self.log.warn(WarningKind::Rejoined, line);
        Ok(())
    }
}

/// A job or a step.
pub(super) struct Row<'a> {
    pub(super) line: u64,
    text: &'a str,
    cells: &'a [Range<usize>],
    pub(super) columns: &'a Columns,
    pub(super) clock: &'a Clock,
}

impl<'a> Row<'a> {
    pub(super) fn cell(&self, index: usize) -> &'a str {
        let cell = self.text[self.cells[index].clone()].trim();
        let quoted = cell
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'));
        quoted.filter(|inner| !inner.contains('"')).unwrap_or(cell)
    }

    /// A column's text, which is empty if the dump lacks the column.
    pub(super) fn text(&self, role: Role) -> &'a str {
        self.columns
            .index(role)
            .map_or("", |index| self.cell(index))
    }

    pub(super) fn id_role(&self) -> Role {
        self.columns
            .index(Role::Id)
            .map_or(Role::RawId, |_| Role::Id)
    }

    pub(super) fn id(&self) -> &'a str {
        self.text(self.id_role())
    }

    /// A column's value, which is `None` if the dump lacks the column.
    pub(super) fn parse<T>(
        &self,
        role: Role,
        parse: impl FnOnce(&'a str) -> Parsed<T>,
    ) -> Result<Option<T>, Malformed> {
        let Some(index) = self.columns.index(role) else {
            return Ok(None);
        };
        parse(self.cell(index)).map_err(|expected| {
            let within = Position::at(self.text, self.cells[index].start);
            let place = Position::new(self.line + within.line - 1, within.column);
            let name = self.columns.all[index].name.to_string();
            Malformed::in_field(place, &name, expected, self.cell(index))
        })
    }
}
