//! For how long jobs arrive, and which of them count.

use std::fmt;
use std::str::FromStr;

use gridloom_core::text::fold_name;
use gridloom_core::units::{HOUR, format_exact_duration, parse_duration};

use super::{Error, serialise_as_text};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Steady,
    Window(f64),
    Daily(f64),
}

/// The question that a class workload answers. Times are in seconds.
///
/// | Text | Meaning |
/// |---|---|
/// | `steady[:LENGTH[:WARM_UP]]` | [`steady`](Self::steady) |
/// | `10h` or `window:10h` | [`window`](Self::window) |
/// | `daily[:PEAK[:LENGTH[:WARM_UP]]]` | [`daily`](Self::daily); the peak is 10 h unless given |
///
/// ```
/// use gridloom_experiment::batch::Horizon;
///
/// assert_eq!("daily:8h".parse::<Horizon>()?, Horizon::daily(8.0 * 3600.0));
/// assert_eq!(Horizon::steady().with_length(7200.0).to_string(), "steady:2h");
/// # Ok::<(), gridloom_experiment::batch::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Horizon {
    pub(super) kind: Kind,
    pub(super) length: Option<f64>,
    pub(super) warm_up: Option<f64>,
}

impl Horizon {
    fn of(kind: Kind) -> Self {
        Self {
            kind,
            length: None,
            warm_up: None,
        }
    }

    /// Jobs arrive at their rates around the clock, and a warm-up is left out.
    pub fn steady() -> Self {
        Self::of(Kind::Steady)
    }

    /// The pool starts empty, takes jobs for `length`, and drains. Every job's whole wait counts.
    pub fn window(length: f64) -> Self {
        Self::of(Kind::Window(length))
    }

    /// Jobs arrive for `peak` seconds each day, and unfinished work carries over to the next.
    /// A warm-up is left out.
    pub fn daily(peak: f64) -> Self {
        Self::of(Kind::Daily(peak))
    }

    /// Sets for how long one run is measured. By default that is 500 times the longest mean run
    /// time, shortened to no less than 100 times if it would hold over a million jobs, and
    /// lengthened to hold at least 20,000.
    #[must_use]
    pub fn with_length(self, length: f64) -> Self {
        match self.kind {
            Kind::Window(_) => Self::window(length),
            _ => Self {
                length: Some(length),
                ..self
            },
        }
    }

    /// Sets the warm-up. By default it is a tenth of the length, and at least 20 times the longest
    /// mean run time. A window has none.
    #[must_use]
    pub fn with_warm_up(self, warm_up: f64) -> Self {
        Self {
            warm_up: Some(warm_up).filter(|_| self.is_long_run()),
            ..self
        }
    }

    /// Whether it asks about the long run, which an overloaded pool does not have.
    pub fn is_long_run(&self) -> bool {
        !matches!(self.kind, Kind::Window(_))
    }

    /// The horizon in words, such as `a 10h window from empty`.
    pub fn describe(&self) -> String {
        match self.kind {
            Kind::Steady => "steady state".to_owned(),
            Kind::Window(length) => {
                format!("a {} window from empty", format_exact_duration(length))
            }
            Kind::Daily(peak) => format!(
                "daily {} peaks with carry-over",
                format_exact_duration(peak)
            ),
        }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        let length = match self.kind {
            Kind::Daily(peak) if !(1.0..=24.0 * HOUR).contains(&peak) => {
                return Err(Error::Setting("a daily peak lasts from 1s to 24h".into()));
            }
            Kind::Window(length) => length,
            _ => self.length.unwrap_or(1.0),
        };
        if length > 0.0 && length <= 1e14 && (0.0..=1e14).contains(&self.warm_up.unwrap_or(0.0)) {
            return Ok(());
        }
        Err(Error::Setting(
            "a horizon's length must be above 0, and it and the warm-up at most 1e14 s".into(),
        ))
    }
}

impl FromStr for Horizon {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let fault = || {
            Error::Setting(format!(
                "expected `steady`, `daily` or a window such as `10h`, found `{text}`"
            ))
        };
        let (name, rest) = text.split_once(':').unwrap_or((text, ""));
        let mut parts = rest.split(':');
        let mut duration = || {
            let part = parts.next().filter(|part| !part.trim().is_empty());
            part.map(parse_duration).transpose().map_err(|_| fault())
        };
        let mut horizon = match fold_name(name).as_str() {
            "steady" | "steadystate" => Self::steady(),
            "daily" => Self::daily(duration()?.unwrap_or(10.0 * HOUR)),
            "window" => Self::window(duration()?.ok_or_else(fault)?),
            _ => Self::window(parse_duration(text).map_err(|_| fault())?),
        };
        if horizon.is_long_run() {
            (horizon.length, horizon.warm_up) = (duration()?, duration()?);
        }
        if parts.any(|part| !part.is_empty()) {
            return Err(fault());
        }
        horizon.validate().map(|()| horizon)
    }
}

impl fmt::Display for Horizon {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.kind {
            Kind::Steady => "steady".to_owned(),
            Kind::Window(length) => format_exact_duration(length),
            Kind::Daily(peak) => format!("daily:{}", format_exact_duration(peak)),
        };
        let [length, warm_up] = [self.length, self.warm_up]
            .map(|time| time.map(format_exact_duration).unwrap_or_default());
        f.pad(format!("{name}:{length}:{warm_up}").trim_end_matches(':'))
    }
}

serialise_as_text!(Horizon);
