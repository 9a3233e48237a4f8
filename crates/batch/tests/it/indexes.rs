//! Each index gives the schedule of a plain version that looks at every job, on workloads that are
//! too large for the reference scheduler.

use gridloom_batch::policy::{
    Arrival, Conservative, Decisions, Easy, Expansion, FairShare, Order, Policy, Pool, Request,
    Shortest, Ticket, Varies,
};
use gridloom_batch::{Job, Overrun, Rules, Simulator};
use proptest::prelude::*;

use crate::support::{config, starts};

/// Arrays of like jobs from many users, at times that are whole or not, early or late in history.
fn arrays(nodes: u32, count: usize) -> impl Strategy<Value = Vec<Job>> {
    let width = prop_oneof![3 => 1..=3u32, 1 => 1..=nodes];
    let run_times = prop_oneof![
        prop::collection::vec(0..300u32, 1..3),
        prop::collection::vec(0..300u32, 1..12)
    ];
    let array = (
        prop_oneof![Just(0u32), 0..20u32],
        width,
        1..300u32,
        run_times,
        0..40u64,
    );
    let clock = (
        prop_oneof![Just(0.0), Just(1.7e9)],
        prop_oneof![Just(1.0), 0.1..3.0],
    );
    (prop::collection::vec(array, count), clock).prop_map(|(arrays, (mut now, second))| {
        let mut jobs = Vec::new();
        for (gap, width, limit, run_times, user) in arrays {
            now += f64::from(gap) * second;
            for run_time in run_times {
                let job = Job::new(jobs.len() as u64, now)
                    .with_processors(width)
                    .with_user(user);
                jobs.push(
                    job.with_run_time(f64::from(run_time) * second)
                        .with_requested_time(f64::from(limit) * second),
                );
            }
        }
        jobs
    })
}

/// The same ranks without their trends, and with a weaker promise about when they vary.
struct Plain<O>(O, Varies);

impl<O: Order> Order for Plain<O> {
    fn rank(&mut self, job: &Request, now: f64) -> f64 {
        self.0.rank(job, now)
    }

    fn varies(&self) -> Varies {
        self.1
    }

    fn on_start(&mut self, job: &Request, now: f64) {
        self.0.on_start(job, now);
    }

    fn on_release(&mut self, job: &Request, now: f64) {
        self.0.on_release(job, now);
    }
}

fn equals_sorting_every_pass(order: impl Order + Clone, jobs: &[Job]) {
    let simulator = Simulator::new(16);
    let sorted = || Plain(order.clone(), Varies::Always);
    let expected = starts(&simulator, jobs, Easy::with_order(sorted()));
    assert_eq!(
        starts(&simulator, jobs, Easy::with_order(order.clone())),
        expected
    );
    let without_trends = Plain(order.clone(), order.varies());
    assert_eq!(
        starts(&simulator, jobs, Easy::with_order(without_trends)),
        expected
    );
    let twice = Easy::with_order(order.clone()).with_backfill_order(order.clone());
    assert_eq!(starts(&simulator, jobs, twice), expected);
    assert_eq!(
        starts(
            &simulator,
            jobs,
            Easy::new().with_backfill_order(order.clone())
        ),
        starts(
            &simulator,
            jobs,
            Easy::with_order(Plain(Arrival, Varies::Always)).with_backfill_order(sorted())
        ),
    );
}

/// Conservative backfilling that tries every job after every release, against a list of changes.
#[derive(Default)]
struct PlainConservative {
    /// Each queued job and its start, oldest first.
    promises: Vec<(Ticket, Option<f64>)>,
    has_released: bool,
    has_overrun: bool,
    /// Whether every job ends when expected, so that none can ever move.
    is_exact: bool,
}

fn end(start: f64, job: &Request) -> f64 {
    (start + job.estimate).max(start.next_up())
}

impl PlainConservative {
    fn book(&mut self, index: usize, pool: &Pool) {
        let (job, now) = (pool.job(self.promises[index].0).unwrap(), pool.now());
        self.promises[index].1 = None;
        let running = pool.running().map(|job| {
            (
                now,
                job.expected_end().unwrap().max(now.next_up()),
                job.width,
            )
        });
        let promised = self.promises.iter().filter_map(|&(ticket, start)| {
            let job = pool.job(ticket)?;
            Some((start?, end(start?, job), job.width))
        });
        let mut changes: Vec<_> = (running.chain(promised))
            .flat_map(|(from, to, width)| [(from, i64::from(width)), (to, -i64::from(width))])
            .collect();
        changes.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut start, mut held) = (Some(now), 0);
        for instant in changes.chunk_by(|a, b| a.0 == b.0) {
            let time = instant[0].0;
            if start.is_some_and(|start| end(start, job) <= time) {
                break;
            }
            held += instant.iter().map(|change| change.1).sum::<i64>();
            let fits = held + i64::from(job.width) <= pool.nodes().into();
            start = start.or(Some(time)).filter(|_| fits);
        }
        self.promises[index].1 = start;
    }
}

impl Policy for PlainConservative {
    fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
        let overruns = pool
            .running()
            .any(|job| job.expected_end() <= Some(pool.now()));
        let mut old: Vec<_> = (0..self.promises.len())
            .filter(|&index| self.promises[index].1.is_some())
            .collect();
        let new = old.len()..self.promises.len();
        if overruns || self.has_overrun {
            old.sort_by(|&a, &b| self.promises[a].1.partial_cmp(&self.promises[b].1).unwrap());
            self.promises
                .iter_mut()
                .for_each(|promise| promise.1 = None);
        } else if !self.has_released {
            old.clear();
        }
        old.into_iter()
            .chain(new)
            .for_each(|index| self.book(index, pool));
        (self.has_released, self.has_overrun) = (false, overruns);
        self.promises.retain(|&(ticket, start)| {
            start > Some(pool.now()) || !decisions.try_start(pool.job(ticket).unwrap())
        });
    }

    fn on_submit(&mut self, _: &Pool, job: &Request) {
        self.promises.push((job.ticket, None));
    }

    fn on_release(&mut self, pool: &Pool, job: &Request) {
        self.has_released = !self.is_exact;
        self.has_overrun |= end(job.start.unwrap(), job) < pool.now();
    }
}

proptest! {
    #![proptest_config(config(8))]

    /// No job ends early, so the profile grows long, and remembers what its searches found.
    #[test]
    fn conservative_with_true_estimates_equals_searching_afresh(mut jobs in arrays(6, 100)) {
        for job in &mut jobs {
            job.run_time = job.run_time.map(|time| time + job.id.as_number().unwrap() as f64 / 8.0 + 1.0);
            job.requested_time = None;
        }
        let simulator = Simulator::new(6);
        prop_assert_eq!(starts(&simulator, &jobs, Conservative::new()), starts(&simulator, &jobs, PlainConservative { is_exact: true, ..Default::default() }));
    }

    #[test]
    fn expansion_equals_sorting(jobs in arrays(16, 70)) {
        equals_sorting_every_pass(Expansion, &jobs);
        equals_sorting_every_pass(Shortest, &jobs);
    }

    #[test]
    fn fair_share_equals_sorting(jobs in arrays(16, 70), half_life in prop_oneof![1.0..30.0, 100.0..1e4, Just(f64::INFINITY)]) {
        equals_sorting_every_pass(FairShare::new().with_half_life(half_life).with_share(3, 2.5), &jobs);
    }

    /// Enough promises for several blocks of the profile.
    #[test]
    fn conservative_equals_moving_every_job(jobs in arrays(40, 40), extend in prop::bool::weighted(0.3)) {
        let overrun = if extend { Overrun::Extend } else { Overrun::Kill };
        let simulator = Simulator::new(40).with_rules(Rules::new().with_overrun(overrun));
        prop_assert_eq!(starts(&simulator, &jobs, Conservative::new()), starts(&simulator, &jobs, PlainConservative::default()));
    }
}
