//! A policy as a plain value.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use gridloom_core::units::parse_duration;
use gridloom_policy::batch::{Builtin, Easy, FairShare, Policy};

use super::{Error, exact_duration, serialise_as_text};

/// A named way to make a fresh policy for each run. Two are equal if their names are.
///
/// It parses from a [`Builtin`] name, or from `fair-share:HALF_LIFE`.
///
/// ```
/// use gridloom_experiment::batch::Scheduler;
/// use gridloom_policy::batch::{Easy, by_key};
///
/// let own = Scheduler::new("narrowest", || Easy::with_order(by_key(|job| job.width.into())));
/// assert_ne!(own, "easy".parse()?);
/// # Ok::<(), gridloom_experiment::batch::Error>(())
/// ```
#[derive(Clone)]
pub struct Scheduler {
    name: Arc<str>,
    make: Arc<dyn Fn() -> Box<dyn Policy> + Send + Sync>,
}

impl Scheduler {
    /// Your own policy, under the name that results will carry.
    pub fn new<P: Policy + 'static>(
        name: &str,
        make: impl Fn() -> P + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            make: Arc::new(move || Box::new(make())),
        }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The policy, ready for one run.
    pub fn build(&self) -> Box<dyn Policy> {
        (self.make)()
    }
}

impl From<Builtin> for Scheduler {
    fn from(policy: Builtin) -> Self {
        Self {
            name: policy.name().into(),
            make: Arc::new(move || policy.build()),
        }
    }
}

impl Default for Scheduler {
    fn default() -> Self {
        Builtin::default().into()
    }
}

impl FromStr for Scheduler {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = |name: &str| {
            name.parse::<Builtin>()
                .map_err(|error| Error::Invalid(error.to_string()))
        };
        match text.split_once(':') {
            Some((name, half_life)) if parse(name)? == Builtin::FairShare => {
                let seconds = parse_duration(half_life)
                    .ok()
                    .filter(|&seconds| seconds >= 1e-3);
                let seconds = seconds.ok_or_else(|| {
                    Error::Invalid(format!(
                        "expected a half-life such as 7d, found `{half_life}`"
                    ))
                })?;
                let name = format!("{}:{}", Builtin::FairShare, exact_duration(seconds));
                Ok(Self::new(&name, move || {
                    Easy::with_order(FairShare::new().with_half_life(seconds))
                }))
            }
            _ => parse(text).map(Self::from),
        }
    }
}

impl PartialEq for Scheduler {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Scheduler {}

impl fmt::Display for Scheduler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

impl fmt::Debug for Scheduler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scheduler").field(&self.name).finish()
    }
}

serialise_as_text!(Scheduler);
