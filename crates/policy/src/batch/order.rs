//! Queue orders for backfilling.

use super::Request;

/// When a job's rank can change, which decides how much work a pass takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Varies {
    /// A job is ranked once, on submission.
    Never,
    /// The jobs of one [account](Request::account) share a rank. Each pass ranks every account.
    ByAccount,
    /// Each pass ranks and sorts the whole queue.
    Always,
}

/// The order in which [`Easy`](super::Easy) considers the queue: lowest rank first, then oldest.
///
/// A closure of the job and the time is an order. For ranks that never change, [`by_key`] is faster.
pub trait Order {
    /// The rank of a queued job at `now`.
    fn rank(&mut self, job: &Request, now: f64) -> f64;

    /// When ranks can change. The answer must not change during a run.
    fn varies(&self) -> Varies {
        Varies::Always
    }

    /// Hears that `job` takes its nodes. Not called for ranks that never vary.
    fn on_start(&mut self, job: &Request, now: f64) {
        let _ = (job, now);
    }

    /// Hears that `job` gives its nodes back. Not called for ranks that never vary.
    fn on_release(&mut self, job: &Request, now: f64) {
        let _ = (job, now);
    }
}

impl<F: FnMut(&Request, f64) -> f64> Order for F {
    fn rank(&mut self, job: &Request, now: f64) -> f64 {
        self(job, now)
    }
}

/// The order of submission.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Arrival;

impl Order for Arrival {
    #[inline]
    fn rank(&mut self, _: &Request, _: f64) -> f64 {
        0.0
    }

    #[inline]
    fn varies(&self) -> Varies {
        Varies::Never
    }
}

/// The order of a key that is taken once, on submission; lowest first.
///
/// ```
/// use gridloom_policy::batch::{Easy, by_key};
///
/// let smallest_area_first = Easy::with_order(by_key(|job| f64::from(job.width) * job.estimate));
/// ```
pub fn by_key(key: impl FnMut(&Request) -> f64) -> impl Order {
    struct ByKey<F>(F);

    impl<F: FnMut(&Request) -> f64> Order for ByKey<F> {
        fn rank(&mut self, job: &Request, _: f64) -> f64 {
            self.0(job)
        }

        fn varies(&self) -> Varies {
            Varies::Never
        }
    }

    ByKey(key)
}
