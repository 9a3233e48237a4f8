//! Scheduling by predicted run times, in place of the times that users ask for.

use std::collections::HashMap;

use gridloom_core::{Fate, Label};

use super::{Decisions, Policy, Pool, Request, Ticket};

/// Predicts how long jobs will hold their nodes. All times are in seconds.
pub trait Predictor {
    /// The prediction for a job that joins the queue.
    fn predict(&mut self, job: &Request) -> f64;

    /// The new prediction, counted from its start, for a job that has outlived the last one and
    /// has now run for `elapsed`. By default it is the time that the job asked for.
    fn correct(&mut self, job: &Request, elapsed: f64) -> f64 {
        let _ = elapsed;
        job.requested_time
    }

    /// Hears that `job` has ended, after holding its nodes for `held`.
    fn on_end(&mut self, job: &Request, fate: Fate, held: f64) {
        let _ = (job, fate, held);
    }

    /// Forgets an earlier run.
    fn reset(&mut self) {}

    /// An independent copy, if this predictor can make one.
    fn fork(&self) -> Option<Box<dyn Predictor + Send>> {
        None
    }
}

impl<F: FnMut(&Request) -> f64> Predictor for F {
    fn predict(&mut self, job: &Request) -> f64 {
        self(job)
    }
}

impl Predictor for Box<dyn Predictor + Send> {
    fn predict(&mut self, job: &Request) -> f64 {
        (**self).predict(job)
    }

    fn correct(&mut self, job: &Request, elapsed: f64) -> f64 {
        (**self).correct(job, elapsed)
    }

    fn on_end(&mut self, job: &Request, fate: Fate, held: f64) {
        (**self).on_end(job, fate, held);
    }

    fn reset(&mut self) {
        (**self).reset();
    }

    fn fork(&self) -> Option<Box<dyn Predictor + Send>> {
        (**self).fork()
    }
}

/// Predicts the mean run time of the last two jobs of the same [account](Request::account) to have
/// ended, as Tsafrir, Etsion and Feitelson proposed.
///
/// Until two have ended, and for a job with no account, it gives the time that the job asked for.
/// Logs count whole seconds, so after two jobs of no length it predicts 1 s.
#[derive(Debug, Clone, Default)]
pub struct MeanOfLastTwo {
    /// The last run time, and the one before it.
    history: HashMap<Label, (f64, Option<f64>)>,
}

impl MeanOfLastTwo {
    /// The predictor, before any job.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Predictor for MeanOfLastTwo {
    fn predict(&mut self, job: &Request) -> f64 {
        match job.account().and_then(|account| self.history.get(account)) {
            Some((0.0, Some(0.0))) => 1.0,
            Some((last, Some(before))) => (last + before) / 2.0,
            _ => job.estimate,
        }
    }

    fn on_end(&mut self, job: &Request, _: Fate, held: f64) {
        if let Some(account) = job.account() {
            (self.history.entry(account.clone()))
                .and_modify(|times| *times = (held, Some(times.0)))
                .or_insert((held, None));
        }
    }

    fn reset(&mut self) {
        self.history.clear();
    }

    fn fork(&self) -> Option<Box<dyn Predictor + Send>> {
        Some(Box::new(self.clone()))
    }
}

/// Any policy, planning with a [`Predictor`]'s times in place of the requested ones.
///
/// A prediction never exceeds the requested time, and jobs are still killed only at that. The
/// moment a job outlives its prediction, the prediction is corrected and the policy gets a pass.
/// Jobs that are already in the pool when the policy is attached keep their requested times.
///
/// ```
/// use gridloom_policy::batch::{Conservative, MeanOfLastTwo, Predicted};
///
/// let policy = Predicted::new(Conservative::new(), MeanOfLastTwo::new());
/// ```
#[derive(Debug, Clone)]
pub struct Predicted<P, R> {
    policy: P,
    predictor: R,
    /// When the predictions of running jobs run out, latest first.
    expiries: Vec<(f64, Ticket)>,
    attached: bool,
}

impl<P: Policy, R: Predictor> Predicted<P, R> {
    /// `policy`, with the predictions of `predictor`.
    pub fn new(policy: P, predictor: R) -> Self {
        Self {
            policy,
            predictor,
            expiries: Vec::new(),
            attached: false,
        }
    }

    fn watch(&mut self, job: &Request, start: f64) {
        if job.estimate < job.unrevised_estimate() {
            let end = start + job.estimate;
            let place = self.expiries.partition_point(|&(other, _)| other > end);
            self.expiries.insert(place, (end, job.ticket));
        }
    }

    /// Corrects the predictions that have run out, and says whether there were any.
    fn correct(&mut self, pool: &Pool, decisions: &mut Decisions) -> bool {
        let (now, mut corrected) = (pool.now(), false);
        while let Some((_, ticket)) = self.expiries.pop_if(|(end, _)| *end <= now) {
            if let Some(job) = pool.job(ticket)
                && let Some(start) = job.start
            {
                let (estimate, most) = (
                    self.predictor.correct(job, now - start),
                    job.unrevised_estimate(),
                );
                let has_run_out = start + estimate <= now;
                decisions.revise(
                    job,
                    if has_run_out {
                        most
                    } else {
                        at_most(estimate, most)
                    },
                );
                corrected = true;
            }
        }
        corrected
    }

    fn unwatch(&mut self, ticket: Ticket, end: f64) {
        let first = self.expiries.partition_point(|&(other, _)| other > end);
        let mut ties = self.expiries[first..]
            .iter()
            .take_while(|&&(other, _)| other == end);
        if let Some(place) = ties.position(|&(_, other)| other == ticket) {
            self.expiries.remove(first + place);
        }
    }
}

/// Unlike `f64::min`, this keeps a prediction that is not a number, for the pool to report.
fn at_most(prediction: f64, most: f64) -> f64 {
    if prediction > most { most } else { prediction }
}

impl<P: Policy, R: Predictor> Policy for Predicted<P, R> {
    fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
        if self.correct(pool, decisions) {
            // The pool applies the corrections, and calls again.
            return;
        }
        self.policy.schedule(pool, decisions);
        for job in decisions
            .starts()
            .iter()
            .filter_map(|&ticket| pool.job(ticket))
        {
            self.watch(job, pool.now());
        }
        if let Some(&(end, _)) = self.expiries.last() {
            decisions.wake_at(end.max(pool.now().next_up()));
        }
    }

    fn estimate(&mut self, pool: &Pool, job: &Request) -> f64 {
        at_most(self.predictor.predict(job), self.policy.estimate(pool, job))
    }

    fn on_submit(&mut self, pool: &Pool, job: &Request) {
        self.policy.on_submit(pool, job);
    }

    fn on_release(&mut self, pool: &Pool, job: &Request) {
        self.unwatch(job.ticket, job.expected_end().unwrap_or(pool.now()));
        self.policy.on_release(pool, job);
    }

    fn on_end(&mut self, pool: &Pool, job: &Request, fate: Fate, run_time: f64) {
        self.unwatch(job.ticket, job.expected_end().unwrap_or(pool.now()));
        // Estimates cover the whole hold on the nodes, so predictions must learn from that.
        let held = job
            .start
            .map_or(run_time, |start| job.held + (pool.now() - start));
        self.predictor.on_end(job, fate, held);
        self.policy.on_end(pool, job, fate, run_time);
    }

    fn on_revise(&mut self, pool: &Pool, job: &Request, old_estimate: f64) {
        if let Some(start) = job.start {
            self.unwatch(job.ticket, start + old_estimate);
            self.watch(job, start);
        }
        self.policy.on_revise(pool, job, old_estimate);
    }

    fn attach(&mut self, pool: &Pool) {
        if std::mem::replace(&mut self.attached, true) {
            self.predictor.reset();
        }
        self.expiries.clear();
        self.policy.attach(pool);
    }

    fn is_attached(&self) -> bool {
        self.policy.is_attached()
    }

    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        Some(Box::new(Predicted {
            policy: self.policy.fork()?,
            predictor: self.predictor.fork()?,
            expiries: self.expiries.clone(),
            attached: self.attached,
        }))
    }
}
