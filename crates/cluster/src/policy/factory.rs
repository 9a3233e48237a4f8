//! A policy as a plain value.

use std::str::FromStr;

use gridloom_batch::policy as batch;
use gridloom_core::suggest;

use super::{Policy, Pooled, Slurm};
use crate::{Error, Site};

const SLURM: &str = "slurm";

gridloom_policy::factory! {
    /// A named way to make a fresh policy for each run. Two are equal if their names are.
    ///
    /// It parses from `slurm`, which is the default, or from the name of any batch policy.
    Policy
}

impl Factory {
    /// The policy that `site` names, or else `slurm`.
    ///
    /// # Errors
    /// If it names an unknown one.
    pub fn for_site(site: &Site) -> Result<Self, Error> {
        site.scheduler.policy.as_deref().unwrap_or(SLURM).parse()
    }
}

impl Default for Factory {
    fn default() -> Self {
        Self {
            description: Some("Schedules as Slurm does, with the site's priorities and backfill."),
            ..Self::new(SLURM, Slurm::new)
        }
    }
}

impl From<batch::Factory> for Factory {
    fn from(factory: batch::Factory) -> Self {
        Self {
            description: factory.description(),
            ..Self::new(&factory.to_string(), move || Pooled::new(factory.clone()))
        }
    }
}

impl FromStr for Factory {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.trim().eq_ignore_ascii_case(SLURM) {
            return Ok(Self::default());
        }
        text.parse::<batch::Factory>()
            .map(Self::from)
            .map_err(|error| match suggest(text, [SLURM]) {
                Some(_) => {
                    Error::Setting(format!("unknown policy `{text}`; did you mean `{SLURM}`?"))
                }
                None => error.into(),
            })
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Factory {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.name)
    }
}
