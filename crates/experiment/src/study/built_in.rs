//! What the sweeps of the two built-in simulators have in common.

use super::{Input, Measures, Sweep};

/// The setters of a sweep's `name` and `intensities`.
macro_rules! sweep_setters {
    () => {
        /// Sets [`name`](Self::name).
        #[must_use]
        pub fn with_name(mut self, name: impl Into<String>) -> Self {
            self.name = Some(name.into());
            self
        }

        /// Adds intensities.
        #[must_use]
        pub fn with_intensities(mut self, intensities: impl IntoIterator<Item = f64>) -> Self {
            self.intensities.extend(intensities);
            self
        }
    };
}
pub(super) use sweep_setters;

pub(super) fn check_intensities(intensities: &[f64]) -> Result<(), String> {
    match intensities
        .iter()
        .find(|factor| !(factor.is_finite() && **factor > 0.0))
    {
        Some(factor) => Err(format!("an intensity must be above 0, found {factor}")),
        None => Ok(()),
    }
}

/// The factor is there even if it has one level, so that adding another keeps the stored runs.
pub(super) fn with_intensities(sweep: Sweep, intensities: &[f64]) -> Sweep {
    sweep.with_factor(
        "intensity",
        if intensities.is_empty() {
            &[1.0]
        } else {
            intensities
        },
    )
}

/// Settings as a study file writes them. Those at their default are left out, so that a setting
/// added by a later release does not change the hash of a stored run.
#[derive(Debug, Default)]
pub(super) struct Settings(pub(super) Vec<(&'static str, String)>);

impl Settings {
    pub(super) fn with(mut self, name: &'static str, value: Option<impl ToString>) -> Self {
        self.0.extend(value.map(|value| (name, value.to_string())));
        self
    }

    pub(super) fn with_changed<T: Default + PartialEq + ToString>(
        self,
        name: &'static str,
        value: T,
    ) -> Self {
        self.with(name, (value != T::default()).then_some(value))
    }

    /// Makes every run of `sweep` depend on them.
    pub(super) fn bind(&self, sweep: Sweep) -> Sweep {
        self.input("settings")
            .into_iter()
            .fold(sweep, Sweep::with_input)
    }

    pub(super) fn input(&self, name: &str) -> Option<Input> {
        let lines: String = self
            .0
            .iter()
            .map(|(name, value)| format!("{name}={value:?}\n"))
            .collect();
        (!lines.is_empty()).then(|| Input::new(name, lines))
    }
}

/// Metrics by name, each with the way to take it from a `T`.
pub(super) struct Gauges<T: 'static>(pub(super) &'static [Gauge<T>]);

type Gauge<T> = (&'static str, fn(&T) -> Option<f64>);

impl<T> Gauges<T> {
    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> + use<T> {
        self.0.iter().map(|(name, _)| *name)
    }

    /// Adds them all to `measures`, for one class or for the whole.
    pub(super) fn read(&self, source: &T, class: Option<&str>, measures: Measures) -> Measures {
        self.0.iter().fold(measures, |all, (name, gauge)| {
            all.with_measure(class.map(str::to_owned), (*name).to_owned(), gauge(source))
        })
    }
}
