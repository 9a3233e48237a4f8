//! A dump's lines, put together as rows and cut into cells.

use std::collections::VecDeque;
use std::ops::Range;

use gridloom_core::Position;
use gridloom_core::records::{Error, MAX_LINE_BYTES, Malformed};
use gridloom_core::text::{decode, excerpt};

use super::Rows;
use super::columns::{Columns, Shape};
use super::layout::Layout;
use super::rejoin::{Failure, MOST_SURPLUS, rejoin};
use super::row::{Row, bare};
use super::values::is_blank;
use crate::error::{COLUMNS_GIVEN, EXPECTED_ALIGNED_ROW};
use crate::formats::times::Clock;
use crate::input::Bytes;
use crate::{Log, WarningKind};

const MOST_TITLES: usize = 8;
/// So much is read ahead, to learn how times are spelt and to check the columns that were given.
const SAMPLE_BYTES: usize = 1 << 20;

/// A line in the dump's layout, or the lines of one row.
#[derive(Default)]
struct Line {
    number: u64,
    /// It has been [marked](Layout::mark).
    text: String,
    /// The spans between its separators.
    cells: Vec<Range<usize>>,
}

/// The lines that are not blank, in the dump's layout, with lookahead.
struct Upcoming<'a> {
    lines: gridloom_lines::Lines<Bytes<'a>>,
    sample: VecDeque<(u64, Vec<u8>)>,
    layout: Layout,
    /// The next line, once it has been looked at.
    next: Option<Line>,
}

impl Upcoming<'_> {
    fn read_line(&mut self) -> Result<Option<(u64, Vec<u8>)>, Error> {
        while self.lines.advance()? {
            let (number, line) = (self.lines.current().number, self.lines.current().bytes());
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
            if line.iter().any(|b| *b > b' ' && !b"|,;\"".contains(b)) {
                return Ok(Some((number, unquote(line))));
            }
        }
        Ok(None)
    }

    fn read_sample(&mut self) -> Result<(), Error> {
        let mut bytes = 0;
        while bytes < SAMPLE_BYTES
            && let Some(line) = self.read_line()?
        {
            bytes += line.1.len();
            self.sample.push_back(line);
        }
        Ok(())
    }

    fn sampled(&self) -> impl Iterator<Item = String> {
        (self.sample.iter()).map(|(_, line)| self.layout.mark(line).into_owned())
    }

    fn peek(&mut self) -> Result<Option<&Line>, Error> {
        if self.next.is_none() {
            let line = match self.sample.pop_front() {
                None => self.read_line()?,
                line => line,
            };
            self.next = line.map(|(number, line)| {
                let text = self.layout.mark(&line).into_owned();
                let cells = pieces(&text, self.layout.separator());
                Line {
                    number,
                    text,
                    cells,
                }
            });
        }
        Ok(self.next.as_ref())
    }

    fn take(&mut self) -> Line {
        self.next.take().unwrap_or_default()
    }

    /// Passes the titles and the header, and settles the layout and the columns.
    fn find_columns(&mut self, given: &[String], log: &Log) -> Result<Columns, Error> {
        let mut titles = 0;
        loop {
            let (number, line) = self.sample.front().cloned().unwrap_or((1, Vec::new()));
            let (line, invalid) = (decode(&line), |cause| Error::invalid(number, cause));
            if let Some((layout, names)) = Layout::of_header(&line)
                && Columns::is_header(names.iter().map(String::as_str))
            {
                self.sample.pop_front();
                self.layout = layout;
                if matches!(self.layout, Layout::Aligned(_)) {
                    let dashes = self.sample.pop_front();
                    let dashes = dashes.and_then(|(_, line)| Layout::of_dashes(&decode(&line)));
                    let cause = "expected a row of dashes under the names of sacct's columns";
                    self.layout = dashes.ok_or_else(|| invalid(cause.to_owned()))?;
                }
                let names = names.iter().map(String::as_str);
                return Columns::new(names, &self.layout).map_err(invalid);
            }
            self.layout = Layout::of_row(&line, given.len());
            let separator = self.layout.separator();
            let count = |line: String| line.split(separator).count();
            let found = self.sampled().next().map_or(given.len(), count);
            if !given.is_empty() && (found >= given.len() || found > 2) {
                let ends_empty = |line: String| line.trim_end_matches(' ').ends_with(separator);
                let is_closed =
                    found > given.len() && self.sampled().next().is_some_and(ends_empty);
                let (wanted, found) = (given.len(), found - usize::from(is_closed));
                // A name with a bar in it makes one row too long, and a wrong list makes them all.
                let is_long = |line| count(line) > wanted + usize::from(is_closed);
                if found < wanted || self.sample.len() > 1 && self.sampled().all(is_long) {
                    let cause = format!("{wanted} {COLUMNS_GIVEN} {found}");
                    return Err(invalid(cause));
                }
                let names = given.iter().map(String::as_str);
                return Columns::new(names.chain(is_closed.then_some("")), &self.layout)
                    .map_err(invalid);
            }
            if line.is_empty() || titles == MOST_TITLES {
                return Err(invalid(match given.len() {
                    0 => "expected sacct's header; if there is none, give the columns".to_owned(),
                    count => format!("no row has the {count} columns that were given"),
                }));
            }
            if !line.starts_with('#') {
                log.warn(WarningKind::Title, number);
                titles += 1;
            }
            self.sample.pop_front();
            if self.sample.is_empty() {
                self.read_sample()?;
            }
        }
    }
}

/// Undoes the quoting of a whole line by a spreadsheet that took it for one cell.
fn unquote(line: &[u8]) -> Vec<u8> {
    if let [b'"', inner @ .., b'"'] = line
        && let inner = decode(inner)
        && !inner.replace("\"\"", "").contains('"')
    {
        return inner.replace("\"\"", "\"").into_bytes();
    }
    line.to_vec()
}

/// The spans between the separators.
fn pieces(text: &str, separator: char) -> Vec<Range<usize>> {
    let (mut start, mut spans) = (0, Vec::with_capacity(32));
    for piece in text.as_bytes().split(|&byte| byte == separator as u8) {
        spans.push(start..start + piece.len());
        start += piece.len() + 1;
    }
    spans
}

/// The rows of a dump in text.
pub(super) struct Lines<'a> {
    upcoming: Upcoming<'a>,
    columns: Columns,
    clock: Clock,
    row: Line,
    log: Log,
}

impl<'a> Lines<'a> {
    /// Reads the header, or makes do with `given` columns.
    pub(super) fn new(
        bytes: Bytes<'a>,
        given: &[String],
        clock: Clock,
        log: &Log,
    ) -> Result<Self, Error> {
        let mut upcoming = Upcoming {
            lines: gridloom_lines::Lines::new(bytes),
            sample: VecDeque::new(),
            layout: Layout::Bars,
            next: None,
        };
        upcoming.read_sample()?;
        let columns = upcoming.find_columns(given, log)?;
        let sample: Vec<_> = upcoming.sampled().collect();
        let separator = upcoming.layout.separator();
        let whole_rows =
            (sample.iter()).filter(|row| row.split(separator).count() == columns.all.len());
        let cells = whole_rows.flat_map(|row| row.split(separator).map(bare).zip(&columns.all));
        let times = cells.filter(|(cell, column)| column.shape == Shape::Time && !is_blank(cell));
        let times = times.map(|(cell, _)| cell).filter(|&cell| cell != "0");
        Ok(Self {
            clock: clock.with_examples("the dump's times", times),
            upcoming,
            columns,
            row: Line::default(),
            log: log.clone(),
        })
    }

    fn is_aligned(&self) -> bool {
        matches!(self.upcoming.layout, Layout::Aligned(_))
    }

    /// Passes comments and further headers, and takes the first line of a row, if one comes.
    fn find_row(&mut self) -> Result<bool, Error> {
        let (separator, is_aligned) = (self.upcoming.layout.separator(), self.is_aligned());
        while self.upcoming.peek()?.is_some() {
            self.row = self.upcoming.take();
            let line = &self.row.text;
            // Dumps that were joined end to end repeat the header, or bring another.
            if Columns::is_header(line.split(separator)) {
                let columns = Columns::new(line.split(separator), &self.upcoming.layout);
                self.columns = columns.map_err(|cause| Error::invalid(self.row.number, cause))?;
                continue;
            }
            let is_comment = line.starts_with('#') && !line.contains(separator);
            if !(is_comment || is_aligned && line.starts_with("--")) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Adds the lines that continue the row's text, and says whether there were any.
    fn join_lines(&mut self) -> Result<bool, Error> {
        let (columns, separator) = (&self.columns.all, self.upcoming.layout.separator());
        let ends_in_text = columns.last().is_some_and(|last| last.shape == Shape::Free);
        let (first, row) = (self.row.number, &mut self.row);
        let (mut last, mut cells) = (first, row.cells.len());
        let mut judged_at = 0;
        while let Some(next) = self.upcoming.peek()? {
            let (number, line) = (next.number, &next.text);
            // A line that could open a row is never swallowed, so that a cut row loses no other.
            let leading = || line.split(separator).zip(columns);
            let is_typed = |shape| !matches!(shape, Shape::Free | Shape::Word);
            let opens_row = next.cells.len() >= columns.len()
                || line.contains(separator)
                    && leading().all(|(cell, column)| column.shape.fits(cell, &self.clock))
                    && leading().any(|(cell, column)| is_typed(column.shape) && !cell.is_empty());
            if opens_row || Columns::is_header(line.split(separator)) {
                break;
            }
            // Bars in its text can give a broken row enough cells, but not ones that fit.
            if cells >= columns.len() && !ends_in_text && cells > judged_at {
                judged_at = cells;
                let reading = rejoin(
                    &row.text,
                    &pieces(&row.text, separator),
                    columns,
                    &self.clock,
                );
                let is_hopeless = cells > columns.len() + MOST_SURPLUS;
                if is_hopeless || !matches!(reading, Err(Failure::Impossible)) {
                    break;
                }
            }
            let breaks = (number - last) as usize;
            if row.text.len() + breaks + line.len() > MAX_LINE_BYTES {
                let limit = MAX_LINE_BYTES >> 20;
                let cause = format!("the row is longer than the limit of {limit} MiB");
                return Err(Error::invalid(first, cause));
            }
            row.text.extend(std::iter::repeat_n('\n', breaks));
            row.text.push_str(line);
            cells += next.cells.len() - 1;
            last = number;
            self.upcoming.take();
        }
        Ok(last > first)
    }

    /// Gives the row one cell for each column.
    fn cut(&mut self, is_broken: bool) -> Result<(), Malformed> {
        let (layout, line) = (&self.upcoming.layout, self.row.number);
        if is_broken {
            self.row.cells = pieces(&self.row.text, layout.separator());
        }
        let (columns, found) = (&self.columns.all, self.row.cells.len());
        if found == columns.len() && !is_broken {
            return Ok(());
        }
        let (place, wanted) = (Position::new(line, 1), format!("{} columns", columns.len()));
        layout.unmark(&mut self.row.text);
        let row = format!("`{}`", excerpt(&self.row.text));
        if self.is_aligned() {
            return Err(Malformed::new(place, EXPECTED_ALIGNED_ROW, row));
        }
        self.row.cells = match rejoin(&self.row.text, &self.row.cells, columns, &self.clock) {
            Ok(cells) => cells,
            Err(Failure::Ambiguous(index)) => {
                let found = format!(
                    "{found}; the row is ambiguous, as the extra separator may lie in either of \
                     two text columns (dump at most one of them)"
                );
                let mut fault = Malformed::new(place, wanted, found);
                fault.field = Some(columns[index].name.to_string());
                return Err(fault);
            }
            Err(Failure::Impossible) => {
                let found = match is_broken {
                    true => format!("a line break outside any text: {row}"),
                    false => format!("{found}: {row}"),
                };
                return Err(Malformed::new(place, wanted, found));
            }
        };
        self.log.warn(WarningKind::Rejoined, line);
        Ok(())
    }
}

impl Rows for Lines<'_> {
    fn columns(&self) -> &Columns {
        &self.columns
    }

    fn next(&mut self) -> Result<Option<Row<'_>>, Error> {
        if !self.find_row()? {
            return Ok(None);
        }
        let is_broken = !self.is_aligned() && self.join_lines()?;
        self.cut(is_broken)?;
        Ok(Some(Row {
            line: self.row.number,
            text: &self.row.text,
            cells: &self.row.cells,
            is_aligned: self.is_aligned(),
            columns: &self.columns,
            clock: &self.clock,
            log: &self.log,
        }))
    }
}
