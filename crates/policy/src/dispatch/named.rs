//! A policy together with its name.

use std::any::type_name;
use std::fmt;

use super::{Factory, Policy};

/// A policy, with the name that errors call it by. A policy, a boxed one and a [`Factory`] each
/// convert into this.
#[non_exhaustive]
pub struct NamedPolicy {
    /// The factory's name, or else that of the policy's type.
    pub name: String,
    /// The policy.
    pub policy: Box<dyn Policy>,
}

impl<P: Policy + 'static> From<P> for NamedPolicy {
    fn from(policy: P) -> Self {
        let path = type_name::<P>().split('<').next().unwrap_or_default();
        Self {
            name: path.rsplit(':').next().unwrap_or(path).to_owned(),
            policy: Box::new(policy),
        }
    }
}

impl From<Box<dyn Policy>> for NamedPolicy {
    fn from(policy: Box<dyn Policy>) -> Self {
        let name = "unnamed".to_owned();
        Self { name, policy }
    }
}

impl From<Factory> for NamedPolicy {
    fn from(factory: Factory) -> Self {
        Self {
            name: factory.name().to_owned(),
            policy: factory.build(),
        }
    }
}

impl fmt::Debug for NamedPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NamedPolicy").field(&self.name).finish()
    }
}
