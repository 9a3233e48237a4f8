//! Charts and a page for grid runs: one, or several policies side by side.
//!
//! A [`Timeline`] watches each run, in bounded memory. The rest comes from the run's summary.
//!
//! ```
//! use gridloom_core::Task;
//! use gridloom_grid::Simulator;
//! use gridloom_model::{Cluster, Model, Platform};
//! use gridloom_report::grid::{self, Run, Timeline};
//!
//! let rack = Cluster::new("rack", 4, 100.0, 1000.0, 0.001).with_head("workqueue");
//! let model = Model::new().with_cluster(rack);
//! let platform = Platform::new(&model)?;
//!
//! let mut timeline = Timeline::new(&platform);
//! let tasks = (0..20).map(|id| Task::new(id, 0.0, 500.0, 8.0));
//! let summary = Simulator::new(&platform).run(tasks, &mut timeline)?;
//!
//! let runs = [Run::new("workqueue", &summary, &timeline)];
//! assert!(grid::gantt(&runs[0]).as_str().contains("rack#1"));
//! let html = grid::page("One rack", &model, &platform, &runs).render();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod charts;
mod gantt;
mod page;
#[cfg(feature = "grid-results")]
mod results;
mod timeline;
mod topology;

use gridloom_grid::Summary;

pub use charts::{tasks_over_time, turnaround, turnaround_parts, use_over_time, work_per_host};
pub use gantt::gantt;
pub use page::page;
#[cfg(feature = "grid-results")]
pub use results::results_page;
pub use timeline::Timeline;
pub use topology::topology;

/// One finished run. Runs that are shown together must share their platform.
#[derive(Debug, Clone, Copy)]
pub struct Run<'a> {
    name: &'a str,
    summary: &'a Summary,
    timeline: &'a Timeline,
}

impl<'a> Run<'a> {
    /// The run that charts call `name`, usually after its policy.
    pub fn new(name: &'a str, summary: &'a Summary, timeline: &'a Timeline) -> Self {
        Self {
            name,
            summary,
            timeline,
        }
    }

    fn mean_turnaround(&self) -> Option<f64> {
        Some(self.summary.turnaround_s.as_ref()?.mean)
    }
}
