//! From a file to the best timeout: a probe CSV, or the waits recorded in any trace.
//!
//! A [`Loader`] gives the probes, and a [`Scenario`] goes on to analyse them.
//!
//! ```
//! use gridloom_experiment::latency::Scenario;
//!
//! let swf = "; Version: 2.2\n\
//!     1  0  40 60 1 -1 -1 1 90 -1 1 7 1 -1 1 -1 -1 -1\n\
//!     2 10 900 60 1 -1 -1 1 90 -1 1 8 1 -1 1 -1 -1 -1\n";
//! assert_eq!(Scenario::new().run_on(swf.as_bytes())?.timeout_s, Some(40.0));
//! # Ok::<(), gridloom_experiment::latency::Error>(())
//! ```

mod error;
mod loader;
mod scenario;
mod waits;

pub use error::{Error, ErrorKind};
pub use loader::{Loaded, Loader};
pub use scenario::Scenario;
