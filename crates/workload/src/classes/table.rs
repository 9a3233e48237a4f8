//! The class table as plain, checked data.

use std::collections::HashSet;

use gridloom_core::units::{HOUR, format_number, format_percent};
use gridloom_core::{Label, Law, PoolUnit};

/// A class, a table or a setting that describes no workload.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value of one class is out of range.
    #[error("class `{class}`: {message}")]
    #[non_exhaustive]
    Class {
        /// The class.
        class: Label,
        /// What was found, and what was expected.
        message: String,
    },
    /// The table as a whole, or a setting, cannot be used.
    #[error("{0}")]
    Setting(String),
}

/// The setting of a [`Finder`](super::Finder) that may get past an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Remedy {
    /// Other peak hours.
    Peak,
}

pub(super) const NO_PEAK_JOBS: &str = "no job was submitted within the peak hours";

impl Error {
    /// The setting that may get past it, if there is one.
    pub fn remedy(&self) -> Option<Remedy> {
        let is_peak = matches!(self, Self::Setting(cause) if cause.starts_with(NO_PEAK_JOBS));
        is_peak.then_some(Remedy::Peak)
    }
}

/// Jobs that are alike.
///
/// The rates fix the mean gap and the mean run time. The laws give only their shapes: each is
/// stretched to the mean that its rate asks for, so editing a rate always has its effect.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Class {
    /// The class's name, which also names its random streams.
    pub name: Label,
    /// Arrivals per hour at intensity 1. It may be 0.
    pub arrivals_per_hour: f64,
    /// One over the mean run time in hours.
    pub services_per_hour: f64,
    /// The mean width, in the table's [`PoolUnit`]. It may be fractional.
    pub width: f64,
    /// The factor on the arrival rate.
    pub intensity: f64,
    /// The shape of the gaps between arrivals. `None` is exponential.
    pub gap_law: Option<Law>,
    /// The shape of the run times. `None` is exponential.
    pub service_law: Option<Law>,
}

impl Class {
    /// The largest rate, per hour, and the largest width.
    pub const MAX_VALUE: f64 = 1e9;
    /// The smallest rate above 0, per hour.
    pub const MIN_RATE: f64 = 1e-9;

    /// Poisson arrivals and exponential run times, at intensity 1.
    pub fn new(
        name: impl Into<Label>,
        arrivals_per_hour: f64,
        services_per_hour: f64,
        width: f64,
    ) -> Self {
        Self {
            name: name.into(),
            arrivals_per_hour,
            services_per_hour,
            width,
            intensity: 1.0,
            gap_law: None,
            service_law: None,
        }
    }

    /// A class whose gaps and run times follow these laws, in seconds.
    pub fn from_laws(name: impl Into<Label>, gap: Law, service: Law, width: f64) -> Self {
        Self::new(name, HOUR / gap.mean(), HOUR / service.mean(), width)
            .with_gap_law(gap)
            .with_service_law(service)
    }

    /// Sets the factor on the arrival rate.
    #[must_use]
    pub fn with_intensity(mut self, intensity: f64) -> Self {
        self.intensity = intensity;
        self
    }

    /// Sets the shape of the gaps, and keeps their mean.
    #[must_use]
    pub fn with_gap_law(mut self, law: Law) -> Self {
        self.gap_law = Some(law);
        self
    }

    /// Sets the shape of the run times, and keeps their mean.
    #[must_use]
    pub fn with_service_law(mut self, law: Law) -> Self {
        self.service_law = Some(law);
        self
    }

    /// Arrivals per second, intensity included.
    pub fn arrival_rate(&self) -> f64 {
        self.arrivals_per_hour * self.intensity / HOUR
    }

    /// The mean run time in seconds.
    pub fn mean_run_time(&self) -> f64 {
        HOUR / self.services_per_hour
    }

    /// The mean number of its jobs that would be running on an endless pool.
    pub fn mean_running(&self) -> f64 {
        self.arrivals_per_hour * self.intensity / self.services_per_hour
    }

    /// The mean width that its jobs would hold on an endless pool, before any rounding.
    pub fn offered_load(&self) -> f64 {
        self.mean_running() * self.width
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        let fault = |message: String| {
            Err(Error::Class {
                class: self.name.clone(),
                message,
            })
        };
        if self
            .name
            .as_text()
            .is_some_and(|name| name.trim().is_empty())
        {
            return Err(Error::Setting("a class needs a name".into()));
        }
        if self
            .name
            .as_text()
            .is_some_and(|name| name.starts_with("# "))
        {
            return fault("in CSV, a name that starts with `# ` would be a comment".into());
        }
        for (what, law) in [("gap", &self.gap_law), ("service", &self.service_law)] {
            let Some(law) = law else { continue };
            if let Err(error) = law.validate() {
                return fault(error.to_string());
            }
            if !(1e-12..=1e15).contains(&law.mean()) {
                return fault(format!(
                    "the {what} law must have a mean between 1e-12 and 1e15, found {}",
                    law.mean()
                ));
            }
            // Beyond these, nearly every draw is 0 and the mean rests on values never seen.
            let degenerate = match *law {
                Law::LogNormal { sigma, .. } => sigma > 6.0,
                Law::Pareto { shape, .. } => shape < 1.05,
                Law::Weibull { shape, .. } => shape < 0.05,
                Law::Gamma { shape, .. } | Law::Poisson { mean: shape } => shape < 1e-4,
                _ => false,
            };
            if degenerate {
                return fault(format!("the {what} law {law} is too skewed to sample"));
            }
        }
        let scaled = self.arrivals_per_hour * self.intensity;
        for (what, value, may_be_zero) in [
            ("arrivals per hour", self.arrivals_per_hour, true),
            ("services per hour", self.services_per_hour, false),
            ("the width", self.width, false),
            ("the intensity", self.intensity, true),
            ("arrivals per hour times the intensity", scaled, true),
        ] {
            let in_range = (Self::MIN_RATE..=Self::MAX_VALUE).contains(&value);
            if !(in_range || (may_be_zero && value == 0.0)) {
                let zero = if may_be_zero { "0, or " } else { "" };
                return fault(format!(
                    "{what} must be {zero}between 1e-9 and 1e9, found {value:?}"
                ));
            }
        }
        Ok(())
    }
}

/// One or more valid classes with distinct names.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct ClassTable {
    unit: PoolUnit,
    classes: Vec<Class>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) log_load: Option<f64>,
}

impl ClassTable {
    /// The most classes in a table.
    pub const MAX_CLASSES: usize = 10_000;

    /// A table whose widths count nodes.
    ///
    /// # Errors
    /// If there is no class or too many, a name is repeated, or a value is out of range.
    pub fn new(classes: impl IntoIterator<Item = Class>) -> Result<Self, Error> {
        let classes: Vec<_> = classes.into_iter().take(Self::MAX_CLASSES + 1).collect();
        if classes.is_empty() {
            return Err(Error::Setting("the table has no classes".into()));
        }
        if classes.len() > Self::MAX_CLASSES {
            return Err(Self::too_many());
        }
        let mut names = HashSet::new();
        for class in &classes {
            class.validate()?;
            if !names.insert(&class.name) {
                return Err(Error::Class {
                    class: class.name.clone(),
                    message: "the name is used twice".into(),
                });
            }
        }
        Ok(Self {
            unit: PoolUnit::Nodes,
            classes,
            log_load: None,
        })
    }

    pub(super) fn too_many() -> Error {
        let limit = Self::MAX_CLASSES;
        Error::Setting(format!(
            "the table has more than the limit of {limit} classes"
        ))
    }

    /// Says what the widths count.
    #[must_use]
    pub fn with_unit(mut self, unit: PoolUnit) -> Self {
        self.unit = unit;
        self
    }

    /// Remembers the load of the log that the table was made from, if the table has under half of
    /// it. Whoever uses the table can then be told, by [`shortfall`](Self::shortfall).
    #[must_use]
    pub fn with_log_load(mut self, load: f64) -> Self {
        self.log_load =
            Some(load).filter(|load| load.is_finite() && self.offered_load() < load / 2.0);
        self
    }

    /// The load that [`with_log_load`](Self::with_log_load) has kept.
    pub fn log_load(&self) -> Option<f64> {
        self.log_load
    }

    /// A sentence for the user, if the table holds much less load than its log.
    pub fn shortfall(&self) -> Option<String> {
        let (load, log_load) = (self.offered_load(), self.log_load?);
        (load < log_load / 2.0).then(|| {
            format!(
                "the class table holds only {} of its log's load: {} {}, where the log has {} over \
                 all hours; a pool that suits the table is too small for the log",
                format_percent(100.0 * load / log_load, 2),
                format_number(load, 3),
                self.unit,
                format_number(log_load, 3)
            )
        })
    }

    /// What the widths count.
    pub fn unit(&self) -> PoolUnit {
        self.unit
    }

    /// The classes, in the order given.
    pub fn classes(&self) -> &[Class] {
        &self.classes
    }

    /// The mean width that all jobs would hold on an endless pool, before any rounding. A pool
    /// no larger than this has no steady state.
    pub fn offered_load(&self) -> f64 {
        self.classes.iter().map(Class::offered_load).sum()
    }

    /// Arrivals per second over all classes, intensities included.
    pub fn arrival_rate(&self) -> f64 {
        self.classes.iter().map(Class::arrival_rate).sum()
    }

    /// This table with every class's intensity multiplied by `factor`.
    ///
    /// # Errors
    /// If an intensity or a rate leaves its range.
    pub fn scaled(&self, factor: f64) -> Result<Self, Error> {
        self.scaled_where(factor, |_| true)
    }

    /// This table with the intensity of the class `name` multiplied by `factor`.
    ///
    /// # Errors
    /// If there is no such class, or its intensity or rate leaves its range.
    pub fn class_scaled(&self, name: impl Into<Label>, factor: f64) -> Result<Self, Error> {
        let name = name.into();
        if self.classes.iter().all(|class| class.name != name) {
            let known: Vec<_> = self
                .classes
                .iter()
                .take(20)
                .map(|class| class.name.to_string())
                .collect();
            return Err(Error::Setting(format!(
                "there is no class `{name}`; the table has {}",
                known.join(", ")
            )));
        }
        self.scaled_where(factor, |class| class.name == name)
    }

    fn scaled_where(&self, factor: f64, chosen: impl Fn(&Class) -> bool) -> Result<Self, Error> {
        let mut table = self.clone();
        for class in table.classes.iter_mut().filter(|class| chosen(class)) {
            class.intensity *= factor;
            class.validate()?;
        }
        Ok(table)
    }
}
