//! What probes are grouped by.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use gridloom_core::{Label, suggest};

use super::ProbeLog;
use crate::Error;

const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
/// Keeps the keys of years before 0 positive.
const YEAR_OFFSET: i64 = 10_000;

/// A column, or an aspect of the submit time in the log's time zone.
///
/// It parses from `week`, `date`, `weekday`, `hour`, `period` and `working-hours`; any other
/// text, and any text after `column:`, names a column.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Factor {
    /// A context column. Case, spaces and punctuation in its name are ignored.
    Column(String),
    /// The ISO week, such as `2024-W05`.
    Week,
    /// The day, such as `2024-01-31`.
    Date,
    /// `Mon` to `Sun`.
    Weekday,
    /// `0` to `23`.
    Hour,
    /// The four-hour period, `00-04` to `20-24`.
    Period,
    /// `working` from 8:00 to 18:00 on Monday to Friday, else `non-working`.
    WorkingHours,
}

const OF_TIME: [Factor; 6] = [
    Factor::Week,
    Factor::Date,
    Factor::Weekday,
    Factor::Hour,
    Factor::Period,
    Factor::WorkingHours,
];

/// A name as it is compared.
pub(super) fn fold(name: &str) -> String {
    name.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

impl Factor {
    /// The column called `name`.
    pub fn column(name: impl Into<String>) -> Self {
        Self::Column(name.into())
    }

    pub(crate) fn recurs_weekly(&self) -> bool {
        matches!(
            self,
            Self::Weekday | Self::Hour | Self::Period | Self::WorkingHours
        )
    }
}

impl From<&str> for Factor {
    fn from(text: &str) -> Self {
        if let Some(name) = text.strip_prefix("column:") {
            return Self::column(name);
        }
        let mut known = OF_TIME.into_iter();
        known
            .find(|factor| fold(&factor.to_string()) == fold(text))
            .unwrap_or_else(|| Self::column(text.trim()))
    }
}

impl FromStr for Factor {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(text.into())
    }
}

impl fmt::Display for Factor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Column(name) => name,
            Self::Week => "week",
            Self::Date => "date",
            Self::Weekday => "weekday",
            Self::Hour => "hour",
            Self::Period => "period",
            Self::WorkingHours => "working-hours",
        })
    }
}

/// A factor bound to a log. Its values sort in their natural order.
pub(super) struct Key<'a> {
    log: &'a ProbeLog,
    factor: &'a Factor,
    column: Option<usize>,
}

impl<'a> Key<'a> {
    pub(super) fn of(log: &'a ProbeLog, factor: &'a Factor) -> Result<Self, Error> {
        let name = factor.to_string();
        let is_column = matches!(factor, Factor::Column(_));
        if !is_column && log.submitted.iter().any(Option::is_some) {
            return Ok(Self {
                log,
                factor,
                column: None,
            });
        }
        let named = |same: &dyn Fn(&String) -> bool| -> Vec<usize> {
            (0..log.names.len())
                .filter(|&column| same(&log.names[column]))
                .collect()
        };
        let mut columns = named(&|column| *column == name);
        if columns.is_empty() {
            columns = named(&|column| fold(column) == fold(&name));
        }
        Err(Error::Selection(match columns[..] {
            [column] => {
                return Ok(Self {
                    log,
                    factor,
                    column: Some(column),
                });
            }
            [] if is_column => {
                let times = OF_TIME.map(|factor| factor.to_string());
                let known = || log.names.iter().chain(&times).map(String::as_str);
                let mut holding = known().filter(|known| fold(known).contains(&fold(&name)));
                match suggest(&name, known()).or(holding.next()) {
                    Some(near) => format!("there is no column `{name}`; did you mean `{near}`?"),
                    None => format!(
                        "there is no column `{name}`; choose from {}",
                        known().take(50).collect::<Vec<_>>().join(", ")
                    ),
                }
            }
            [] => format!("`{name}` needs submit times, and the log has none"),
            _ => format!("two columns are called `{name}`"),
        }))
    }

    pub(super) fn value(&self, row: usize) -> Option<Label> {
        if let Some(column) = self.column {
            return Some(self.log.context(row)[column].clone());
        }
        let time = self.log.zone.local_time(self.log.submitted[row]?)?;
        let year = |year: i16| (i64::from(year) + YEAR_OFFSET) as u64;
        Some(Label::from(match self.factor {
            Factor::Week => year(time.iso_year) * 100 + u64::from(time.iso_week),
            Factor::Date => {
                year(time.year) * 10_000 + u64::from(time.month) * 100 + u64::from(time.day)
            }
            Factor::Weekday => u64::from(time.weekday - 1),
            Factor::Hour => u64::from(time.hour),
            Factor::Period => u64::from(time.hour / 4 * 4),
            _ => u64::from(time.weekday > 5 || !(8..18).contains(&time.hour)),
        }))
    }

    pub(super) fn name(&self, value: &Label) -> String {
        let Some(key) = value.as_number().filter(|_| self.column.is_none()) else {
            return Some(value.to_string())
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| "(none)".to_owned());
        };
        let year = |year: u64| year as i64 - YEAR_OFFSET;
        match self.factor {
            Factor::Week => format!("{}-W{:02}", year(key / 100), key % 100),
            Factor::Date => format!(
                "{}-{:02}-{:02}",
                year(key / 10_000),
                key / 100 % 100,
                key % 100
            ),
            Factor::Weekday => WEEKDAYS[key as usize].to_owned(),
            Factor::Period => format!("{key:02}-{:02}", key + 4),
            Factor::WorkingHours => ["working", "non-working"][key as usize].to_owned(),
            _ => key.to_string(),
        }
    }
}
