//! A job's arrival: it is skipped, rejected or taken in.

use gridloom_batch::Overrun;
use gridloom_core::{Fate, JobOutcome, Observer};

use super::{Event, Flight, Jobs, Phase};
use crate::gates::{Gate, GateName};
use crate::policy::Policy;
use crate::{Cause, Dependency, Ending, Error, Job, Outcome, Resources, Simulator, Waits};

/// Schedulers write 0 or a huge value for "no limit".
fn time_limit(job: &Job) -> Option<f64> {
    job.base
        .requested_time
        .filter(|&time| time > 0.0 && time <= Simulator::MAX_TIME)
}

fn run_time(job: &Job) -> Option<f64> {
    job.base.run_time.filter(|&time| time >= 0.0)
}

fn outcome(job: &Job, width: Option<u32>) -> Outcome {
    let mut base = JobOutcome::new(&job.base, Fate::Completed);
    // Here a wait includes the time before a job is eligible, as one of its causes.
    (base.eligible, base.measured_wait, base.width) = (None, job.base.wait, width);
    Outcome {
        base,
        ending: Ending::Completed,
        partition: job.partitions.first().cloned(),
        account: job.account.clone(),
        qos: job.qos.clone(),
        held: Resources::default(),
        attempts: Vec::new(),
        causes: Waits::default(),
    }
}

impl Jobs {
    /// Counts a job of which too little is known, and says whether this is one.
    pub(in crate::simulation) fn skip(
        &mut self,
        job: &Job,
        observer: &mut impl Observer<Outcome>,
    ) -> Result<bool, Error> {
        let width = self.settings.rules.width_of(&job.base);
        let fate = match (run_time(job).or(job.cancel_after), width) {
            (None, _) => Fate::NoRunTime,
            (_, None) => Fate::NoWidth,
            _ => return Ok(false),
        };
        let mut outcome = outcome(job, width);
        (outcome.base.fate, outcome.ending) = (fate, Ending::Skipped);
        let class = self.recorder.class(job)?;
        self.recorder.record(class, &outcome);
        observer.observe(&outcome);
        Ok(true)
    }

    pub(in crate::simulation) fn arrive(
        &mut self,
        job: &Job,
        policy: &mut impl Policy,
        observer: &mut impl Observer<Outcome>,
    ) -> Result<(), Error> {
        let (now, width) = (self.cluster.now, self.settings.rules.width_of(&job.base));
        let (class, limit) = (self.recorder.class(job)?, time_limit(job));
        let mut outcome = outcome(job, width);
        let needs = match self
            .admission
            .needs(job, width.unwrap_or(1), limit, &mut self.cluster)
        {
            Ok(needs) => needs,
            Err(reason) => {
                (outcome.base.fate, outcome.ending) = (Fate::Rejected, Ending::Rejected(reason));
                self.recorder.record(class, &outcome);
                observer.observe(&outcome);
                return Ok(());
            }
        };
        self.recorder.admit(class, needs.lacks, now);
        (outcome.account, outcome.qos) = (needs.account.clone(), needs.qos_name.clone());
        outcome.partition = Some(needs.demands[0].partition_name.clone());

        let scheduler = &self.settings.site().scheduler;
        let wanted = run_time(job).unwrap_or(0.0);
        let kills = self.settings.rules.overrun == Overrun::Kill;
        let allowed = limit.filter(|_| kills).map_or(wanted, |limit| {
            wanted.min(limit + scheduler.over_time_limit)
        });
        if allowed < wanted {
            outcome.ending = Ending::TimedOut;
        }
        let mut gates = needs.demands[0].gates.clone();
        gates.extend(job.array.as_ref().and_then(|array| {
            let max = array.throttle.filter(|&max| max > 0)?;
            Some(Gate {
                name: GateName::Array(array.id.clone()),
                max,
            })
        }));
        gates.extend(
            job.dependencies
                .iter()
                .find_map(|dependency| match dependency {
                    Dependency::Singleton(name) => Some(Gate {
                        name: GateName::Singleton(job.base.user.clone(), name.clone()),
                        max: 1,
                    }),
                    _ => None,
                }),
        );
        let requeues = job.requeue.unwrap_or(scheduler.requeue);

        let ticket = self.cluster.add(job, needs, run_time(job).is_none());
        let unmet_dependencies = self
            .gates
            .arrive(self.cluster.request(ticket), &job.dependencies);
        let flight = Flight {
            outcome,
            class,
            run_time: allowed,
            begin: job.base.eligible.unwrap_or(now),
            requeues,
            unmet_dependencies,
            gates,
            is_through_gates: false,
            phase: Phase::Outside(Cause::Dependency),
            since: now,
            event: None,
            cancellation: job
                .cancel_after
                .and_then(|after| self.schedule(now + after, Event::Cancel(ticket))),
        };
        if ticket.index() == self.flights.len() {
            self.flights.push(None);
        }
        self.flights[ticket.index()] = Some(flight);
        if unmet_dependencies == 0 {
            self.await_begin(ticket, Cause::Hold, policy);
        }
        Ok(())
    }
}
