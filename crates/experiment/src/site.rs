//! A log replayed on a site of unlike nodes, and the questions that an operator asks of it.
//!
//! | To | Use |
//! |---|---|
//! | replay a [`Workload`] on a site | [`Scenario`] |
//! | infer a site from a log | [`draft`] |
//! | change the site or its jobs | [`Variant`] and [`Change`] |
//! | find what to buy, and compare what-ifs | [`Question`], which gives a [`Plan`] |
//!
//! ```
//! use gridloom_cluster::{NodeType, Site};
//! use gridloom_core::Job;
//! use gridloom_experiment::site::{Question, Scenario, Workload};
//!
//! // A ten-minute job arrives every 150 s, so four must run at once.
//! let job = |id| Job::new(id, 150.0 * id as f64).with_run_time(590.0).with_processors(8);
//! let site = Site::new("lab").with_node_type(NodeType::new("cpu", 2, 8));
//! let scenario = Scenario::new(Workload::new((0..200).map(job)), site);
//! let question = Question::new().with_sla("mean:1m".parse()?).with_price("cpu", 9000.0);
//! let purchase = question.answer(&scenario)?.purchase.unwrap();
//! assert_eq!(purchase.best.map(|best| (best.add["cpu"], best.price)), Some((2, 18_000.0)));
//! # Ok::<(), gridloom_experiment::site::Error>(())
//! ```

mod change;
mod draft;
mod energy;
mod outcomes;
mod plan;
mod scenario;
mod workload;

pub use change::{Change, Variant};
pub use draft::draft;
pub use energy::{Consumption, Energy, Tariff};
pub use gridloom_cluster::policy::Factory;
pub use outcomes::OutcomeWriter;
pub use plan::{Candidate, Difference, Headroom, Plan, Purchase, Question, Standing, WhatIf};
pub use scenario::{Results, Scenario};
pub use workload::{Selection, Workload};

pub use crate::batch::Error;
