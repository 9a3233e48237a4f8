//! Policies by name.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use gridloom_core::suggest;
use gridloom_core::text::fold_name;
use gridloom_policy::dispatch;

use super::{Dispatched, List, Planned, Policy};
use crate::Error;
use crate::plan::{Cpop, Heft, Peft, Planner};

type Build = fn() -> Box<dyn Policy + Send>;

const BUILT_IN: [(&str, Build); 4] = [
    ("heft", || Box::new(Planned::new(Heft))),
    ("cpop", || Box::new(Planned::new(Cpop))),
    ("peft", || Box::new(Planned::new(Peft))),
    ("list", || Box::new(List::new())),
];

/// A named way to make a fresh policy for each run. Two are equal if their names are.
#[derive(Clone)]
pub struct Factory {
    name: Arc<str>,
    build: Arc<dyn Fn() -> Box<dyn Policy + Send> + Send + Sync>,
}

impl Factory {
    /// Policies made by `build`, which results will call `name`.
    pub fn new<P: Policy + Send + 'static>(
        name: &str,
        build: impl Fn() -> P + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            build: Arc::new(move || Box::new(build())),
        }
    }

    /// Policies that follow the plans of `planner`.
    pub fn of_planner(name: &str, planner: impl Planner + Send + Sync + 'static) -> Self {
        let policy = Planned::new(planner);
        Self::new(name, move || policy.clone())
    }

    /// The built-in policy called `name`, whatever its case, `-` and `_`.
    ///
    /// # Errors
    /// If there is none.
    pub fn named(name: &str) -> Result<Self, Error> {
        if let Some(&(name, build)) = BUILT_IN.iter().find(|(known, _)| *known == fold_name(name)) {
            return Ok(Self {
                name: name.into(),
                build: Arc::new(build),
            });
        }
        dispatch::Factory::named(name).map(Self::from).map_err(|_| {
            Error::Setting(match suggest(name, Self::names()) {
                Some(known) => format!("unknown policy `{name}`; did you mean `{known}`?"),
                None => format!(
                    "unknown policy `{name}`; expected one of {}",
                    Self::names().collect::<Vec<_>>().join(", ")
                ),
            })
        })
    }

    /// The names of the built-in policies: the planners, `list`, and then the dispatch policies.
    pub fn names() -> impl Iterator<Item = &'static str> {
        BUILT_IN
            .into_iter()
            .map(|(name, _)| name)
            .chain(dispatch::Factory::names())
    }

    /// What results call the policy.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A policy that has seen no event.
    pub fn build(&self) -> Box<dyn Policy + Send> {
        (self.build)()
    }
}

impl From<dispatch::Factory> for Factory {
    fn from(factory: dispatch::Factory) -> Self {
        let name = factory.name().to_owned();
        Self::new(&name, move || Dispatched::new(factory.clone()))
    }
}

impl FromStr for Factory {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::named(name)
    }
}

impl PartialEq for Factory {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Factory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Factory").field(&self.name).finish()
    }
}
