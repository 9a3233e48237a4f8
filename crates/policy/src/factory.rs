//! What the factories of batch and dispatch policies have in common.

/// Defines `Factory` for the `Policy` that is in scope. The two factories are released as structs
/// with constructors of their own, which aliases of one generic type would not be.
macro_rules! factory {
    ($(#[$documentation:meta])*) => {
        $(#[$documentation])*
        #[derive(Clone)]
        pub struct Factory {
            name: std::sync::Arc<str>,
            description: Option<&'static str>,
            build: std::sync::Arc<dyn Fn() -> Box<dyn Policy> + Send + Sync>,
        }

        impl Factory {
            /// Policies made by `build`, which results will call `name`.
            pub fn new<P: Policy + 'static>(
                name: &str,
                build: impl Fn() -> P + Send + Sync + 'static,
            ) -> Self {
                Self {
                    name: name.into(),
                    description: None,
                    build: std::sync::Arc::new(move || Box::new(build())),
                }
            }

            /// What results call the policy.
            pub fn name(&self) -> &str {
                &self.name
            }

            /// What a built-in policy does, in one sentence.
            pub fn description(&self) -> Option<&'static str> {
                self.description
            }

            /// A policy that has seen no event.
            pub fn build(&self) -> Box<dyn Policy> {
                (self.build)()
            }
        }

        impl PartialEq for Factory {
            fn eq(&self, other: &Self) -> bool {
                self.name == other.name
            }
        }

        impl Eq for Factory {}

        impl std::fmt::Display for Factory {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.name)
            }
        }

        impl std::fmt::Debug for Factory {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple("Factory").field(&self.name).finish()
            }
        }
    };
}

pub(crate) use factory;
