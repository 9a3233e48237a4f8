//! Numbers with either decimal mark, and with grouped thousands.

use super::Error;

/// The character between the whole part of a number and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl DecimalMark {
    /// The value of `cell` if it is written with this mark.
    pub(super) fn read(self, cell: &str) -> Option<f64> {
        let (mark, grouping) = match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
        };
        let (sign, digits) = match cell.strip_prefix(['-', '\u{2212}']) {
            Some(digits) => (-1.0, digits),
            None => (1.0, cell.strip_prefix('+').unwrap_or(cell)),
        };
        if !digits.starts_with(|c: char| c.is_ascii_digit() || c == mark) {
            return None;
        }
        let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
        let groups: Vec<_> = whole
            .split([grouping, ' ', '\u{a0}', '\u{202f}', '\'', '’'])
            .collect();
        if let [first, others @ ..] = &groups[..]
            && !others.is_empty()
            && !((1..=3).contains(&first.len())
                && !first.starts_with('0')
                && others.iter().all(|group| group.len() == 3))
        {
            return None;
        }
        let point = if whole.len() < digits.len() { "." } else { "" };
        let size: f64 = format!("{}{point}{fraction}", groups.concat())
            .parse()
            .ok()?;
        Some(sign * size)
    }

    /// The mark that `cells` use, if some can be read only one way and none only the other.
    pub(super) fn evident_in<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut marks = cells
            .filter(|cell| cell.contains(['.', ',']))
            .filter_map(
                |cell| match (Self::Point.read(cell), Self::Comma.read(cell)) {
                    (Some(_), None) => Some(Self::Point),
                    (None, Some(_)) => Some(Self::Comma),
                    _ => None,
                },
            );
        let first = marks.next()?;
        marks.all(|mark| mark == first).then_some(first)
    }
}

pub(super) fn is_number(cell: &str) -> bool {
    DecimalMark::Point
        .read(cell)
        .or_else(|| DecimalMark::Comma.read(cell))
        .is_some()
}

pub(super) fn is_missing(cell: &str) -> bool {
    ["", "-", "na", "n/a", "#n/a", "null", "none"]
        .iter()
        .any(|word| cell.eq_ignore_ascii_case(word))
}

/// What is known of how the numbers of a column are written.
#[derive(Debug, Clone, Copy)]
pub(super) struct Notation {
    pub(super) mark: Option<DecimalMark>,
    /// Semicolons are what spreadsheets save where a point groups thousands.
    pub(super) doubt_points: bool,
}

impl Notation {
    pub(super) fn read(self, cell: &str) -> Result<f64, Error> {
        let trusted = self
            .mark
            .map_or(!self.doubt_points, |mark| mark == DecimalMark::Point);
        let value = match cell.parse::<f64>() {
            Ok(value) if trusted || !cell.contains('.') => value,
            _ => match (
                DecimalMark::Point.read(cell),
                DecimalMark::Comma.read(cell),
                self.mark,
            ) {
                (Some(point), Some(comma), None) if point != comma => {
                    let message = format!(
                        "`{cell}` is ambiguous: it may be {point} or {comma}; save the file with decimal points, commas between columns and no thousands separators"
                    );
                    return Err(Error {
                        ambiguous: true,
                        ..Error::new(message)
                    });
                }
                (_, Some(value), Some(DecimalMark::Comma))
                | (Some(value), ..)
                | (_, Some(value), _) => value,
                (None, None, _) => {
                    return Err(Error::new(format!("expected a number, found `{cell}`")));
                }
            },
        };
        if value.is_finite() {
            Ok(value)
        } else {
            Err(Error::new(format!(
                "expected a finite number, found `{cell}`"
            )))
        }
    }
}
