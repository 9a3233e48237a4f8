//! The tables, charts and pages of a site: one replay, and the plan for a director.
//!
//! ```
//! use gridloom_cluster::{NodeType, Site};
//! use gridloom_core::Job;
//! use gridloom_experiment::site::{Question, Scenario, Workload};
//!
//! let job = |id| Job::new(id, 150.0 * id as f64).with_run_time(590.0).with_processors(8);
//! let site = Site::new("lab").with_node_type(NodeType::new("cpu", 2, 8));
//! let question = Question::new().with_sla("mean:1m".parse()?).with_price("cpu", 9000.0);
//! let plan = question.answer(&Scenario::new(Workload::new((0..50).map(job)), site))?;
//! assert!(gridloom_report::site::plan_page(&plan).render().contains("Buy 2 cpu nodes for 18,000."));
//! # Ok::<(), gridloom_experiment::site::Error>(())
//! ```

mod plan;
mod replay;
mod schedule;

pub use plan::{options, plan_page, waits_by_option};
pub use replay::{breakdowns, causes, causes_by_partition, energy, page};
pub use schedule::{Schedule, gantt};
