#![doc = include_str!("../README.md")]

#[cfg(feature = "analysis")]
pub mod analysis;
mod error;
pub mod fit;
mod joint;
mod law;
#[cfg(feature = "analysis")]
mod log;
mod numeric;
mod online;
pub mod strategy;
mod timeout;

pub use error::{Error, Remedy};
#[cfg(feature = "analysis")]
pub use gridloom_core::dates::{DateOrder, TimeZone};
#[cfg(feature = "analysis")]
pub use gridloom_core::{Label, table::DecimalMark};
pub use joint::JointOptimum;
pub use law::{Empirical, LatencyLaw, Outcome, Outline, Parametric, Steps};
#[cfg(feature = "analysis")]
pub use log::{Factor, Filter, ProbeLog, ReadOptions};
pub use online::OnlineEstimator;
pub use timeout::{Evaluation, Optimum, OptimumKind, Retry, TimeoutModel, best_timeout};

/// `part` as a percentage of `whole`. Nothing is 0% of nothing; anything else has no share of it.
fn percent(part: f64, whole: f64) -> Option<f64> {
    Some(if part == 0.0 {
        0.0
    } else {
        100.0 * part / whole
    })
    .filter(|share| share.is_finite())
}
