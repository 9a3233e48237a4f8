//! When nodes are closed to jobs.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::Error;

/// A point in time. In a site file it is a date, or a plain number of seconds on the trace's clock.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Moment {
    /// Seconds since 1970 began, in UTC.
    Unix(f64),
    /// Seconds on the clock of the trace that is replayed.
    Trace(f64),
}

impl Moment {
    /// The moment on the clock of a trace whose second 0 is the Unix time `start_time`.
    pub fn on_trace(self, start_time: f64) -> f64 {
        match self {
            Self::Unix(time) => time - start_time,
            Self::Trace(time) => time,
        }
    }
}

/// Why nodes are closed, which decides what happens to the jobs on them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "toml", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum ClosureKind {
    /// They fail without warning. Their jobs are stopped, and requeued if they allow it.
    Outage,
    /// They take no new job, without warning. Their jobs run on.
    Drain,
    /// They are set aside ahead of time, as for maintenance. No job starts whose time limit
    /// reaches into the reservation, unless it asks for the reservation by name.
    Reservation,
    /// They have not arrived yet, or have left. This is a drain during which they do not count
    /// as part of the machine.
    Absent,
}

/// An entry of the calendar: some nodes, closed for some time.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "toml", serde(deny_unknown_fields))]
#[non_exhaustive]
pub struct Closure {
    /// Why they are closed.
    pub kind: ClosureKind,
    /// The name by which jobs ask for a reservation; for other kinds, a remark.
    pub name: Option<String>,
    /// When they close, unless they have always been closed.
    pub start: Option<Moment>,
    /// When they open again, unless they never do.
    pub end: Option<Moment>,
    /// The nodes. If this is empty, it is the whole site.
    #[cfg_attr(feature = "toml", serde(default))]
    pub nodes: Vec<Nodes>,
    /// The evidence for it, if it was inferred from a log.
    pub inferred: Option<String>,
}

impl Closure {
    /// A closure of the whole site.
    pub fn new(kind: ClosureKind, start: Option<Moment>, end: Option<Moment>) -> Self {
        Self {
            kind,
            name: None,
            start,
            end,
            nodes: Vec::new(),
            inferred: None,
        }
    }

    /// Adds to [`nodes`](Self::nodes).
    #[must_use]
    pub fn with_nodes(mut self, nodes: Nodes) -> Self {
        self.nodes.push(nodes);
        self
    }
}

/// Some or all of the nodes of one type. As text it is `gpu`, `gpu[3]` or `gpu[1-4]`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Nodes {
    /// The name of the type.
    pub node_type: String,
    /// Their places among the nodes of the type, from 1, unless all are meant.
    pub numbers: Option<RangeInclusive<u32>>,
}

impl Nodes {
    /// All the nodes of a type.
    pub fn all(node_type: impl Into<String>) -> Self {
        Self {
            node_type: node_type.into(),
            numbers: None,
        }
    }

    /// The nodes of a type that have these numbers, counted from 1.
    pub fn new(node_type: impl Into<String>, numbers: RangeInclusive<u32>) -> Self {
        Self {
            node_type: node_type.into(),
            numbers: Some(numbers),
        }
    }
}

impl fmt::Display for Nodes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.node_type)?;
        match self.numbers.clone().map(RangeInclusive::into_inner) {
            None => Ok(()),
            Some((first, last)) if first == last => write!(f, "[{first}]"),
            Some((first, last)) => write!(f, "[{first}-{last}]"),
        }
    }
}

impl FromStr for Nodes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let Some((node_type, rest)) = text.split_once('[') else {
            return Ok(Self::all(text.trim()));
        };
        let numbers = rest.trim().strip_suffix(']').and_then(|range| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
        });
        let fault = || format!("expected nodes such as `gpu` or `gpu[1-4]`, found `{text}`");
        Ok(Self::new(
            node_type.trim(),
            numbers.ok_or_else(|| Error::Setting(fault()))?,
        ))
    }
}
