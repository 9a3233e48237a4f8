//! Queue orders for backfilling.

use super::{Request, Trend};

/// When a job's rank can change, which decides how much work a pass takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Varies {
    /// A job is ranked once, on submission.
    Never,
    /// The jobs of one [account](Request::account) share a rank. Each pass ranks every account,
    /// unless the order gives [trends](Order::trend).
    ByAccount,
    /// Each pass ranks and sorts the whole queue.
    Always,
    /// Of two jobs with the same estimate, the older never ranks behind. Each pass ranks the oldest
    /// job of every estimate, unless the order gives [trends](Order::trend).
    ByEstimate,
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

    /// The rank of `job` at all times to come, which spares a pass from ranking the whole queue.
    /// It must agree with [`rank`](Self::rank), and is asked for under [`Varies::ByAccount`] and
    /// [`Varies::ByEstimate`]. An account's trend may change only when one of its jobs takes or
    /// gives back nodes.
    fn trend(&mut self, job: &Request) -> Option<Trend> {
        let _ = job;
        None
    }

    /// Forgets an earlier run.
    fn reset(&mut self) {}

    /// An independent copy, if this order can make one. A closure cannot.
    fn fork(&self) -> Option<Box<dyn Order + Send>> {
        None
    }
}

impl Order for Box<dyn Order + Send> {
    fn rank(&mut self, job: &Request, now: f64) -> f64 {
        (**self).rank(job, now)
    }

    fn varies(&self) -> Varies {
        (**self).varies()
    }

    fn on_start(&mut self, job: &Request, now: f64) {
        (**self).on_start(job, now);
    }

    fn on_release(&mut self, job: &Request, now: f64) {
        (**self).on_release(job, now);
    }

    fn trend(&mut self, job: &Request) -> Option<Trend> {
        (**self).trend(job)
    }

    fn reset(&mut self) {
        (**self).reset();
    }

    fn fork(&self) -> Option<Box<dyn Order + Send>> {
        (**self).fork()
    }
}

impl<F: FnMut(&Request, f64) -> f64> Order for F {
    fn rank(&mut self, job: &Request, now: f64) -> f64 {
        self(job, now)
    }
}

macro_rules! fixed_order {
    ($documentation:literal, $name:ident, $rank:expr) => {
        #[doc = $documentation]
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
        pub struct $name;

        impl Order for $name {
            #[inline]
            fn rank(&mut self, job: &Request, _: f64) -> f64 {
                $rank(job)
            }

            #[inline]
            fn varies(&self) -> Varies {
                Varies::Never
            }

            fn fork(&self) -> Option<Box<dyn Order + Send>> {
                Some(Box::new(Self))
            }
        }
    };
}

fixed_order!("The order of submission.", Arrival, |_| 0.0);
fixed_order!("Shortest estimate first.", Shortest, |job: &Request| job
    .estimate);
fixed_order!("Widest job first.", Widest, |job: &Request| -f64::from(
    job.width
));

/// Largest wait / max(estimate, 10 s) first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Expansion;

impl Expansion {
    fn of(job: &Request) -> Trend {
        Trend {
            divisor: job.estimate.max(10.0),
            ..Trend::linear(job.submit, 0.0, -1.0)
        }
    }
}

impl Order for Expansion {
    fn rank(&mut self, job: &Request, now: f64) -> f64 {
        Self::of(job).at(now)
    }

    fn varies(&self) -> Varies {
        Varies::ByEstimate
    }

    fn trend(&mut self, job: &Request) -> Option<Trend> {
        Some(Self::of(job))
    }

    fn fork(&self) -> Option<Box<dyn Order + Send>> {
        Some(Box::new(Self))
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
    ByKey(key)
}

struct ByKey<F>(F);

impl<F: FnMut(&Request) -> f64> Order for ByKey<F> {
    fn rank(&mut self, job: &Request, _: f64) -> f64 {
        self.0(job)
    }

    fn varies(&self) -> Varies {
        Varies::Never
    }
}
