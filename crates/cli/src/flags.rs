//! The flags and values that several commands share, so that one idea has one spelling.

mod files;
mod model;
mod pool;
mod site;
mod trace;
pub(crate) mod values;

pub(crate) use files::{Files, display_name, is_standard_stream};
pub(crate) use model::ImportArgs;
pub(crate) use pool::{RulesArgs, ScenarioArgs};
use site::SiteArgs;
pub(crate) use site::{SITE, open_site};
pub(crate) use trace::{IntensityArgs, JobArgs, TraceArgs};

/// Builder calls for the flags that were given.
pub(crate) trait Given: Sized {
    /// Calls `set` with each of `values`: an `Option` of one, or those of a repeated flag.
    fn given<T>(
        self,
        values: impl IntoIterator<Item = T>,
        set: impl FnMut(Self, T) -> Self,
    ) -> Self {
        values.into_iter().fold(self, set)
    }
}

impl<Builder> Given for Builder {}
