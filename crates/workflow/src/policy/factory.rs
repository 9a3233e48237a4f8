//! Policies by name.

use std::str::FromStr;
use std::sync::Arc;

use gridloom_core::suggest;
use gridloom_core::text::fold_name;
use gridloom_policy::dispatch;

use super::{Dispatched, List, Planned, Policy};
use crate::Error;
use crate::plan::{Cpop, Heft, Peft, Planner};

type Build = fn() -> Box<dyn Policy + Send>;

const BUILT_IN: [(&str, &str, Build); 4] = [
    (
        "heft",
        "Plans the tasks by upward rank, each where it should end first.",
        || Box::new(Planned::new(Heft)),
    ),
    (
        "cpop",
        "Plans the critical path on one host, and each other task where it should end first.",
        || Box::new(Planned::new(Cpop)),
    ),
    (
        "peft",
        "Plans each task where its end, with an optimistic cost of what follows, is earliest.",
        || Box::new(Planned::new(Peft)),
    ),
    (
        "list",
        "Gives the most urgent ready task to the idle host that would end it first.",
        || Box::new(List::new()),
    ),
];

gridloom_policy::factory! {
    /// A named way to make a fresh policy for each run. Two are equal if their names are.
    Policy + Send
}

impl Factory {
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
        if let Some(&(name, description, build)) = BUILT_IN
            .iter()
            .find(|(known, ..)| *known == fold_name(name))
        {
            return Ok(Self {
                name: name.into(),
                description: Some(description),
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
            .map(|(name, ..)| name)
            .chain(dispatch::Factory::names())
    }
}

impl From<dispatch::Factory> for Factory {
    fn from(factory: dispatch::Factory) -> Self {
        Self {
            description: factory.description(),
            ..Self::new(&factory.to_string(), move || {
                Dispatched::new(factory.clone())
            })
        }
    }
}

impl FromStr for Factory {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::named(name)
    }
}
