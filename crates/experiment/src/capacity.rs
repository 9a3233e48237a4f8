//! How many nodes keep a service level, after Lu et al., "A case study on grid performance
//! modeling" (2006).
//!
//! A [`Planner`] runs a batch [`Scenario`](crate::batch::Scenario) on pools of many sizes, with the
//! same random numbers for all, and finds the smallest that meets an [`Sla`].
//!
//! ```
//! use gridloom_experiment::batch::{ClassLoad, Horizon, Scenario};
//! use gridloom_experiment::capacity::Planner;
//! use gridloom_workload::classes::{Class, ClassTable};
//!
//! // Three one-hour jobs an hour wait 31 minutes on four nodes, and 7 on five.
//! let table = ClassTable::new([Class::new("serial", 3.0, 1.0, 1.0)])?;
//! let horizon = Horizon::steady().with_length(2000.0 * 3600.0);
//! let mut planner = Planner::new(&Scenario::new(ClassLoad::new(table, horizon)))?;
//! let answer = planner.search(&"mean:10m".parse()?)?;
//! assert_eq!((answer.pool.nodes, answer.plausible_nodes), (5, Some((5, 5))));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod planner;
mod runner;
mod sample;
mod sla;
mod what_if;

pub use answer::{Answer, Estimate, Evaluation, Status, Waits};
pub use planner::Planner;
pub use sla::{Metric, Scope, Sla};
pub use what_if::{ClassCurve, WhatIfs};

pub use crate::batch::Error;
