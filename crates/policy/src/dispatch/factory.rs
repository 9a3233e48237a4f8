//! Policies by name.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use gridloom_core::{suggest, text::fold_name};

use super::{
    DynamicFpltf, LeastWork, Mapping, MinimumCompletionTime, NetworkAware, OwnerShare, Policy,
    Random, RoundRobin, StaticFpltf, Workqueue, Wqr,
};

/// A name, its other spellings in folded form, and the constructor.
type BuiltIn = (
    &'static str,
    &'static [&'static str],
    fn() -> Box<dyn Policy>,
);

const BUILT_IN: &[BuiltIn] = &[
    ("round-robin", &["rr"], || Box::new(RoundRobin::new())),
    ("workqueue", &["wq"], || Box::new(Workqueue::new())),
    ("workqueue-per-core", &[], || {
        Box::new(Workqueue::new().with_task_per_core(true))
    }),
    ("dynamic-fpltf", &["fpltf", "dynfpltf"], || {
        Box::new(DynamicFpltf::new())
    }),
    ("wqr", &[], || Box::new(Wqr::new())),
    ("osep", &[], || Box::new(OwnerShare::osep())),
    ("m-osep", &[], || Box::new(OwnerShare::m_osep())),
    ("hosep", &[], || Box::new(OwnerShare::hosep())),
    ("random", &[], || Box::new(Random::new())),
    ("least-work", &[], || Box::new(LeastWork::new())),
    ("static-fpltf", &[], || Box::new(StaticFpltf::new())),
    ("mct", &["minimumcompletiontime"], || {
        Box::new(MinimumCompletionTime::new())
    }),
    ("min-min", &[], || Box::new(Mapping::min_min())),
    ("max-min", &[], || Box::new(Mapping::max_min())),
    ("sufferage", &[], || Box::new(Mapping::sufferage())),
    ("network-aware", &[], || Box::new(NetworkAware::new())),
];

/// A named way to make a policy. Every master of every run needs a fresh one.
///
/// ```
/// use gridloom_policy::dispatch::{Factory, Workqueue};
///
/// assert_eq!("RoundRobin".parse::<Factory>()?.name(), "round-robin");
/// let own = Factory::new("mine", || Workqueue::new().with_task_per_core(true));
/// let policy = own.build();
/// # Ok::<(), gridloom_policy::dispatch::UnknownPolicy>(())
/// ```
#[derive(Clone)]
pub struct Factory {
    name: Arc<str>,
    build: Arc<dyn Fn() -> Box<dyn Policy> + Send + Sync>,
}

impl Factory {
    /// Policies made by `build`, which results will call `name`.
    pub fn new<P: Policy + 'static>(
        name: &str,
        build: impl Fn() -> P + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            build: Arc::new(move || Box::new(build())),
        }
    }

    /// The built-in policy called `name`, whatever its case, `-` and `_`.
    ///
    /// # Errors
    /// If there is none.
    pub fn named(name: &str) -> Result<Self, UnknownPolicy> {
        let key = fold_name(name);
        BUILT_IN
            .iter()
            .find(|(known, aliases, _)| fold_name(known) == key || aliases.contains(&&*key))
            .map(|&(name, _, build)| Self {
                name: name.into(),
                build: Arc::new(build),
            })
            .ok_or_else(|| UnknownPolicy {
                name: name.to_owned(),
            })
    }

    /// The names of the built-in policies.
    pub fn names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|&(name, ..)| name)
    }

    /// What results call the policy.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A policy that has seen no event.
    pub fn build(&self) -> Box<dyn Policy> {
        (self.build)()
    }
}

impl FromStr for Factory {
    type Err = UnknownPolicy;

    fn from_str(name: &str) -> Result<Self, UnknownPolicy> {
        Self::named(name)
    }
}

impl fmt::Debug for Factory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Factory").field(&self.name).finish()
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
