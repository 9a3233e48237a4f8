#![doc = include_str!("../README.md")]

mod icon;
pub mod limits;
mod load;
mod model;
mod outage;
pub mod platform;
mod problem;
mod route;
mod source;

pub use icon::{Cluster, DEFAULT_OWNER, Duplex, Ends, Host, Internet, Link, Master, Point};
pub use load::{Arrivals, Load, MachineLoad, Receivers, Tasks, TraceFormat, TraceLoad};
pub use model::Model;
pub use outage::{Outage, Schedule, Window};
pub use platform::Platform;
pub use problem::{Error, Field, Problem, Subject};
pub use route::{Hop, Route};
pub use source::{Language, Parsed, Printed, Spans};
