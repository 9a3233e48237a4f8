//! What the factories of all kinds of policy have in common.

/// Defines `Factory`, a named way to make a fresh policy for each run, for a simulator's own trait.
///
/// Give the documentation of the type, and then the trait, followed by `+ Send` if the policies
/// must move between threads. The type is your crate's own, so you can add constructors and
/// conversions to it, which an alias of one generic type would not allow.
///
/// ```
/// pub trait Router {
///     fn route(&mut self, packet: u32) -> u32;
/// }
///
/// gridloom_policy::factory! {
///     /// A named way to make a router.
///     Router
/// }
///
/// struct Parity;
///
/// impl Router for Parity {
///     fn route(&mut self, packet: u32) -> u32 {
///         packet % 2
///     }
/// }
///
/// let parity = Factory::new("parity", || Parity);
/// assert_eq!((parity.name(), parity.build().route(7)), ("parity", 1));
/// ```
#[macro_export]
macro_rules! factory {
    ($(#[$documentation:meta])* $policy:ident $(+ $marker:ident)?) => {
        $(#[$documentation])*
        #[derive(Clone)]
        pub struct Factory {
            name: std::sync::Arc<str>,
            description: Option<&'static str>,
            build: std::sync::Arc<dyn Fn() -> Box<dyn $policy $(+ $marker)?> + Send + Sync>,
        }

        impl Factory {
            /// Policies made by `build`, which results will call `name`.
            pub fn new<P: $policy $(+ $marker)? + 'static>(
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
            pub fn build(&self) -> Box<dyn $policy $(+ $marker)?> {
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
