//! Service levels.

use std::fmt;
use std::str::FromStr;

use gridloom_core::text::fold_name;
use gridloom_core::units::{format_duration, format_exact_duration, parse_duration};

use super::Error;
use crate::batch::serialise_as_text;

/// The figure of the waits that a limit applies to.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Metric {
    /// The mean.
    Mean,
    /// This percentile, above 0 and below 100.
    Percentile(f64),
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mean => f.pad("mean"),
            Self::Percentile(percent) => f.pad(&format!("p{percent}")),
        }
    }
}

/// Whose waits must keep a limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Scope {
    /// Each class on its own.
    #[default]
    EveryClass,
    /// All jobs together.
    Overall,
}

/// A limit on waits. As text: `mean:10m` or `p95:10m`, with `:overall` after it for that scope.
///
/// ```
/// use gridloom_experiment::capacity::{Scope, Sla};
///
/// assert_eq!("p99.9:1h:overall".parse::<Sla>()?, Sla::percentile(99.9, 3600.0).with_scope(Scope::Overall));
/// # Ok::<(), gridloom_experiment::capacity::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Sla {
    /// What is limited.
    pub metric: Metric,
    /// The most that it may be, in seconds.
    pub limit: f64,
    /// For whom.
    pub scope: Scope,
}

impl Sla {
    /// Every class waits at most `limit` seconds on average.
    pub fn mean(limit: f64) -> Self {
        Self {
            metric: Metric::Mean,
            limit,
            scope: Scope::default(),
        }
    }

    /// In every class, `percent` of the jobs wait at most `limit` seconds.
    pub fn percentile(percent: f64, limit: f64) -> Self {
        Self {
            metric: Metric::Percentile(percent),
            ..Self::mean(limit)
        }
    }

    /// Sets [`scope`](Self::scope).
    #[must_use]
    pub fn with_scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// The limit in words, such as `a mean wait of at most 10 min`.
    pub fn describe(&self) -> String {
        format!(
            "a {} wait of at most {}",
            self.metric,
            format_duration(self.limit)
        )
    }

    pub(crate) fn is_kept_by(&self, wait: f64) -> bool {
        // A mean of equal waits can exceed them by rounding.
        wait <= self.limit * (1.0 + 1e-9)
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        match self.metric {
            Metric::Percentile(percent) if !(percent > 0.0 && percent < 100.0) => {
                Err(Error::Setting(format!(
                    "a percentile lies between 0 and 100, found {percent}"
                )))
            }
            _ if !(self.limit >= 0.0 && self.limit.is_finite()) => Err(Error::Setting(format!(
                "a limit on waits is a time of 0 or more, found {}",
                self.limit
            ))),
            _ => Ok(()),
        }
    }
}

/// The percentile that results give beside the mean.
pub(super) fn percentile_for(sla: Option<&Sla>) -> f64 {
    match sla.map(|sla| sla.metric) {
        Some(Metric::Percentile(percent)) => percent,
        _ => 95.0,
    }
}

impl FromStr for Sla {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let fault = || {
            Error::Setting(format!(
                "expected a limit such as `mean:10m`, `p95:10m` or `mean:10m:overall`, found `{text}`"
            ))
        };
        let mut parts = text.splitn(3, ':');
        let metric = match parts
            .next()
            .unwrap_or_default()
            .trim()
            .to_ascii_lowercase()
            .as_str()
        {
            "mean" => Metric::Mean,
            "median" => Metric::Percentile(50.0),
            other => Metric::Percentile(
                other
                    .strip_prefix('p')
                    .and_then(|percent| percent.parse().ok())
                    .ok_or_else(fault)?,
            ),
        };
        let limit = parts
            .next()
            .and_then(|limit| parse_duration(limit).ok())
            .ok_or_else(fault)?;
        let scope = match parts.next().map(fold_name).as_deref() {
            None | Some("everyclass") => Scope::EveryClass,
            Some("overall") => Scope::Overall,
            Some(_) => return Err(fault()),
        };
        let sla = Self {
            metric,
            limit,
            scope,
        };
        sla.validate().map(|()| sla)
    }
}

impl fmt::Display for Sla {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scope = if self.scope == Scope::Overall {
            ":overall"
        } else {
            ""
        };
        f.pad(&format!(
            "{}:{}{scope}",
            self.metric,
            format_exact_duration(self.limit)
        ))
    }
}

serialise_as_text!(Sla);
