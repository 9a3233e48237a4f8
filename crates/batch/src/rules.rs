//! How a job's record becomes a hold on nodes.

use std::fmt;
use std::str::FromStr;

use gridloom_core::Job;
use gridloom_core::text::fold_name;

use crate::{Error, Simulator};

/// Which of a job's two processor counts is its width. The other stands in where it is missing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Width {
    /// What the job was given.
    #[default]
    Allocated,
    /// What it asked for.
    Requested,
}

/// What happens to a job that outlasts its requested time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Overrun {
    /// It is killed there.
    #[default]
    Kill,
    /// It runs to its end.
    Extend,
}

macro_rules! two_names {
    ($kind:ident: $first:ident $first_name:literal, $second:ident $second_name:literal) => {
        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self {
                    Self::$first => $first_name,
                    Self::$second => $second_name,
                })
            }
        }

        impl FromStr for $kind {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                match fold_name(text).as_str() {
                    $first_name => Ok(Self::$first),
                    $second_name => Ok(Self::$second),
                    _ => Err(Error::Setting(format!(
                        "expected `{}` or `{}`, found `{text}`",
                        $first_name, $second_name
                    ))),
                }
            }
        }
    };
}

two_names!(Width: Allocated "allocated", Requested "requested");
two_names!(Overrun: Kill "kill", Extend "extend");

/// The rules of a pool, whatever its size and policy.
///
/// ```
/// use gridloom_batch::{Job, Rules};
///
/// let rules = Rules::new().with_cores_per_node(8);
/// assert_eq!(rules.width_of(&Job::new(1, 0.0).with_processors(9)), Some(2));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Rules {
    /// Which processor count is a job's width.
    pub width: Width,
    /// What happens at a job's time limit.
    pub overrun: Overrun,
    /// If set, the pool counts nodes of this many processors, and each job takes whole nodes.
    pub cores_per_node: Option<u32>,
    /// The time from a job being given its nodes to its start. It counts as waiting.
    pub allocation_delay_s: f64,
    /// The time from a job's end to its nodes being free.
    pub release_delay_s: f64,
}

impl Rules {
    /// Allocated widths, jobs killed at their limit, and no delays.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`width`](Self::width).
    #[must_use]
    pub fn with_width(self, width: Width) -> Self {
        Self { width, ..self }
    }

    /// Sets [`overrun`](Self::overrun).
    #[must_use]
    pub fn with_overrun(self, overrun: Overrun) -> Self {
        Self { overrun, ..self }
    }

    /// Sets [`cores_per_node`](Self::cores_per_node).
    #[must_use]
    pub fn with_cores_per_node(self, cores: u32) -> Self {
        Self {
            cores_per_node: Some(cores),
            ..self
        }
    }

    /// Sets [`allocation_delay_s`](Self::allocation_delay_s).
    #[must_use]
    pub fn with_allocation_delay(self, seconds: f64) -> Self {
        Self {
            allocation_delay_s: seconds,
            ..self
        }
    }

    /// Sets [`release_delay_s`](Self::release_delay_s).
    #[must_use]
    pub fn with_release_delay(self, seconds: f64) -> Self {
        Self {
            release_delay_s: seconds,
            ..self
        }
    }

    /// Checks the settings, as every run does.
    ///
    /// # Errors
    /// If a delay is negative or beyond [`Simulator::MAX_TIME`], or a node has no cores.
    pub fn validate(&self) -> Result<(), Error> {
        if self.cores_per_node == Some(0) {
            return Err(Error::Setting("a node needs at least 1 core".into()));
        }
        for (name, delay) in [
            ("allocation", self.allocation_delay_s),
            ("release", self.release_delay_s),
        ] {
            if !(0.0..=Simulator::MAX_TIME).contains(&delay) {
                return Err(Error::Setting(format!(
                    "the {name} delay must be from 0 to 1e15 s, found {delay:e}"
                )));
            }
        }
        Ok(())
    }

    /// The job's width in the pool's unit; `None` if the job does not say.
    ///
    /// With [`cores_per_node`](Self::cores_per_node) it is at least the job's own count of nodes.
    #[inline]
    pub fn width_of(&self, job: &Job) -> Option<u32> {
        let (first, second) = match self.width {
            Width::Allocated => (job.processors, job.requested_processors),
            Width::Requested => (job.requested_processors, job.processors),
        };
        let processors = first
            .filter(|&count| count > 0)
            .or(second.filter(|&count| count > 0));
        match self.cores_per_node {
            Some(cores) => {
                let by_cores = processors.map(|count| count.div_ceil(cores.max(1)));
                by_cores.max(job.nodes.filter(|&count| count > 0))
            }
            None => processors,
        }
    }

    /// How long the job holds its nodes, delays included; `None` if it has no run time.
    #[inline]
    pub fn hold_of(&self, job: &Job) -> Option<f64> {
        Some(self.hold(self.run_time(known_run_time(job)?, time_limit(job.requested_time))))
    }

    #[inline]
    pub(crate) fn run_time(&self, wanted: f64, limit: Option<f64>) -> f64 {
        match limit {
            Some(limit) if limit < wanted && self.overrun == Overrun::Kill => limit,
            _ => wanted,
        }
    }

    /// Run times and estimates both go through this sum, so rounding never reverses their order.
    #[inline]
    pub(crate) fn hold(&self, run_time: f64) -> f64 {
        self.allocation_delay_s + run_time + self.release_delay_s
    }
}

#[inline]
pub(crate) fn known_run_time(job: &Job) -> Option<f64> {
    job.run_time.filter(|&time| time >= 0.0)
}

/// Schedulers write 0 or a huge value for "no limit".
#[inline]
pub(crate) fn time_limit(requested_time: Option<f64>) -> Option<f64> {
    requested_time.filter(|&time| time > 0.0 && time <= Simulator::MAX_TIME)
}
