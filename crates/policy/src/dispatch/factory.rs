//! Policies by name.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use gridloom_core::{suggest, text::fold_name};

use super::{
    DynamicFpltf, LeastWork, Mapping, MinimumCompletionTime, NetworkAware, OwnerShare, Policy,
    Random, RoundRobin, StaticFpltf, Workqueue, Wqr,
};

struct BuiltIn {
    name: &'static str,
    /// Its other spellings, in folded form.
    aliases: &'static [&'static str],
    description: &'static str,
    build: fn() -> Box<dyn Policy>,
}

const BUILT_IN: &[BuiltIn] = &[
    BuiltIn {
        name: "round-robin",
        aliases: &["rr"],
        description: "Sends each task at once to the next slave in turn.",
        build: || Box::new(RoundRobin::new()),
    },
    BuiltIn {
        name: "workqueue",
        aliases: &["wq"],
        description: "Gives each free slave the oldest waiting task.",
        build: || Box::new(Workqueue::new()),
    },
    BuiltIn {
        name: "workqueue-per-core",
        aliases: &[],
        description: "Gives each free core the oldest waiting task.",
        build: || Box::new(Workqueue::new().with_task_per_core(true)),
    },
    BuiltIn {
        name: "dynamic-fpltf",
        aliases: &["fpltf", "dynfpltf"],
        description: "Sends each task to the least backlog, and recalls those seen waiting.",
        build: || Box::new(DynamicFpltf::new()),
    },
    BuiltIn {
        name: "wqr",
        aliases: &[],
        description: "Workqueue, with replicas of running tasks on idle slaves.",
        build: || Box::new(Wqr::new()),
    },
    BuiltIn {
        name: "osep",
        aliases: &[],
        description: "Gives each user as many machines as they own, by preemption.",
        build: || Box::new(OwnerShare::osep()),
    },
    BuiltIn {
        name: "m-osep",
        aliases: &[],
        description: "Gives each user as much power as they own, by preemption.",
        build: || Box::new(OwnerShare::m_osep()),
    },
    BuiltIn {
        name: "hosep",
        aliases: &[],
        description: "Evens out each user's ratio of used to owned power, by preemption.",
        build: || Box::new(OwnerShare::hosep()),
    },
    BuiltIn {
        name: "random",
        aliases: &[],
        description: "Sends each task at once to any slave.",
        build: || Box::new(Random::new()),
    },
    BuiltIn {
        name: "least-work",
        aliases: &[],
        description: "Sends each task at once to the slave with the least work outstanding.",
        build: || Box::new(LeastWork::new()),
    },
    BuiltIn {
        name: "static-fpltf",
        aliases: &[],
        description: "Sends the largest arrival first to the slave that should end it first.",
        build: || Box::new(StaticFpltf::new()),
    },
    BuiltIn {
        name: "mct",
        aliases: &["minimumcompletiontime"],
        description: "Sends each task at once to the slave that should end it first.",
        build: || Box::new(MinimumCompletionTime::new()),
    },
    BuiltIn {
        name: "min-min",
        aliases: &[],
        description: "Holds tasks, and maps first the one that can end earliest.",
        build: || Box::new(Mapping::min_min()),
    },
    BuiltIn {
        name: "max-min",
        aliases: &[],
        description: "Holds tasks, and maps first the one whose earliest end is latest.",
        build: || Box::new(Mapping::max_min()),
    },
    BuiltIn {
        name: "sufferage",
        aliases: &[],
        description: "Holds tasks, and maps first the one that would lose most elsewhere.",
        build: || Box::new(Mapping::sufferage()),
    },
    BuiltIn {
        name: "network-aware",
        aliases: &[],
        description: "Sends short tasks first, just in time, counting transfers and link queues.",
        build: || Box::new(NetworkAware::new()),
    },
];

crate::factory! {
    /// A named way to make a policy. Every master of every run needs a fresh one. Two are
    /// equal if their names are.
    ///
    /// ```
    /// use gridloom_policy::dispatch::{Factory, Workqueue};
    ///
    /// assert_eq!("RoundRobin".parse::<Factory>()?.name(), "round-robin");
    /// let own = Factory::new("mine", || Workqueue::new().with_task_per_core(true));
    /// let policy = own.build();
    /// # Ok::<(), gridloom_policy::dispatch::UnknownPolicy>(())
    /// ```
    Policy
}

impl Factory {
    /// The built-in policy called `name`, whatever its case, `-` and `_`.
    ///
    /// # Errors
    /// If there is none.
    pub fn named(name: &str) -> Result<Self, UnknownPolicy> {
        let key = fold_name(name);
        BUILT_IN
            .iter()
            .find(|known| fold_name(known.name) == key || known.aliases.contains(&&*key))
            .map(|known| Self {
                name: known.name.into(),
                description: Some(known.description),
                build: Arc::new(known.build),
            })
            .ok_or_else(|| UnknownPolicy {
                name: name.to_owned(),
            })
    }

    /// The names of the built-in policies.
    pub fn names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|known| known.name)
    }
}

impl FromStr for Factory {
    type Err = UnknownPolicy;

    fn from_str(name: &str) -> Result<Self, UnknownPolicy> {
        Self::named(name)
    }
}

/// A name that no built-in policy has.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnknownPolicy {
    name: String,
}

impl fmt::Display for UnknownPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown policy `{}`; ", self.name)?;
        match suggest(&self.name, Factory::names()) {
            Some(name) => write!(f, "did you mean `{name}`?"),
            None => write!(
                f,
                "expected one of {}",
                Factory::names().collect::<Vec<_>>().join(", ")
            ),
        }
    }
}

impl std::error::Error for UnknownPolicy {}
