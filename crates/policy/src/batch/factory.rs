//! A policy as a plain value.

use std::str::FromStr;
use std::sync::Arc;

use gridloom_core::units::{format_exact_duration, parse_duration};

use super::{Builtin, Easy, Error, FairShare, Policy};

crate::factory! {
    /// A named way to make a fresh policy for each run. Two are equal if their names are.
    ///
    /// It parses from a [`Builtin`] name, or from `fair-share:HALF_LIFE`.
    ///
    /// ```
    /// use gridloom_policy::batch::{Easy, Factory, by_key};
    ///
    /// let own = Factory::new("narrowest", || Easy::with_order(by_key(|job| job.width.into())));
    /// assert_ne!(own, "easy".parse()?);
    /// # Ok::<(), gridloom_policy::batch::Error>(())
    /// ```
    Policy
}

impl From<Builtin> for Factory {
    fn from(policy: Builtin) -> Self {
        Self {
            name: policy.name().into(),
            description: Some(policy.description()),
            build: Arc::new(move || policy.build()),
        }
    }
}

impl Default for Factory {
    fn default() -> Self {
        Builtin::default().into()
    }
}

impl FromStr for Factory {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split_once(':') {
            Some((name, half_life)) if name.parse::<Builtin>()? == Builtin::FairShare => {
                let seconds = parse_duration(half_life)
                    .ok()
                    .filter(|&seconds| seconds >= 1e-3);
                let seconds = seconds.ok_or_else(|| {
                    Error::Setting(format!(
                        "expected a half-life such as 7d, found `{half_life}`"
                    ))
                })?;
                let name = format!("{}:{}", Builtin::FairShare, format_exact_duration(seconds));
                Ok(Self::new(&name, move || {
                    Easy::with_order(FairShare::new().with_half_life(seconds))
                }))
            }
            _ => text.parse::<Builtin>().map(Self::from),
        }
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Factory {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.name)
    }
}
