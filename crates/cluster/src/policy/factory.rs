//! A policy as a plain value.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use gridloom_batch::policy as batch;
use gridloom_core::suggest;

use super::{Policy, Pooled, Slurm};
use crate::{Error, Site};

const SLURM: &str = "slurm";

/// A named way to make a fresh policy for each run. Two are equal if their names are.
///
/// It parses from `slurm`, which is the default, or from the name of any batch policy.
#[derive(Clone)]
pub struct Factory {
    name: Arc<str>,
    build: Arc<dyn Fn() -> Box<dyn Policy> + Send + Sync>,
}

impl Factory {
    /// Your own policy, under the name that results will carry.
    pub fn new<P: Policy + 'static>(
        name: &str,
        build: impl Fn() -> P + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            build: Arc::new(move || Box::new(build())),
        }
    }

    /// The policy that `site` names, or else `slurm`.
    ///
    /// # Errors
    /// If it names an unknown one.
    pub fn for_site(site: &Site) -> Result<Self, Error> {
        site.scheduler.policy.as_deref().unwrap_or(SLURM).parse()
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The policy, ready for one run.
    pub fn build(&self) -> Box<dyn Policy> {
        (self.build)()
    }
}

impl Default for Factory {
    fn default() -> Self {
        Self::new(SLURM, Slurm::new)
    }
}

impl From<batch::Factory> for Factory {
    fn from(factory: batch::Factory) -> Self {
        Self::new(&factory.to_string(), move || Pooled::new(factory.clone()))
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

impl PartialEq for Factory {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Factory {}

impl fmt::Display for Factory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

impl fmt::Debug for Factory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Factory").field(&self.name).finish()
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Factory {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.name)
    }
}
