//! Stepping, feeding, forking and attaching.

use gridloom_batch::policy::{
    Builtin, Conservative, Decisions, Easy, Fcfs, Manual, MeanOfLastTwo, Policy, Pool, Predicted,
    Request, ShortestFirst,
};
use gridloom_batch::{
    Error, Fate, Job, JobOutcome, Overrun, Rules, Simulation, Simulator, Summary,
};
use proptest::prelude::*;

use crate::preemption::TimeSlices;
use crate::support::{config, jobs, run, workload};

type Boxed = Box<dyn Policy + Send>;

/// Every built-in policy, and some that preempt or predict around others.
fn policies() -> Vec<Boxed> {
    let mut all: Vec<_> = Builtin::ALL.iter().map(|policy| policy.build()).collect();
    all.push(Box::new(Predicted::new(
        Conservative::new(),
        MeanOfLastTwo::new(),
    )));
    all.push(Box::new(Predicted::new(
        ShortestFirst::new(),
        MeanOfLastTwo::new(),
    )));
    all.push(Box::new(TimeSlices(3.0)));
    all
}

fn simulators() -> impl Strategy<Value = Simulator> {
    let late = Rules::new()
        .with_overrun(Overrun::Extend)
        .with_allocation_delay(0.5);
    prop_oneof![Just(Rules::new()), Just(late)]
        .prop_map(|rules| Simulator::new(8).with_rules(rules).with_node_ids(true))
}

/// With some jobs that are too wide, and some that become eligible late.
fn workloads() -> impl Strategy<Value = Vec<Job>> {
    workload(9, 20, 1..40).prop_map(|mut jobs| {
        for job in jobs.iter_mut().skip(3).step_by(7) {
            job.eligible = Some(job.submit + 4.0);
        }
        jobs
    })
}

fn finish(
    simulation: Simulation<impl Policy>,
    mut outcomes: Vec<JobOutcome>,
) -> (Summary, Vec<JobOutcome>) {
    let summary = simulation.finish(&mut outcomes).unwrap();
    outcomes.sort_by(|a, b| a.id.cmp(&b.id));
    (summary, outcomes)
}

/// A run with all its jobs submitted, after some steps.
fn midway<P: Policy>(
    simulator: &Simulator,
    jobs: &[Job],
    policy: P,
    steps: usize,
) -> (Simulation<P>, Vec<JobOutcome>) {
    let (mut simulation, mut outcomes) = (simulator.start(policy).unwrap(), Vec::new());
    jobs.iter().for_each(|job| simulation.submit(job).unwrap());
    (0..steps).for_each(|_| _ = simulation.step(&mut outcomes).unwrap());
    (simulation, outcomes)
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn any_way_of_stepping_equals_run(
        simulator in simulators(),
        jobs in workloads(),
        moves in prop::collection::vec((0..4, 0..24), 0..80),
    ) {
        for (policy, same) in policies().into_iter().zip(policies()) {
            let (mut simulation, mut outcomes) = (simulator.start(policy).unwrap(), Vec::new());
            let mut left = jobs.iter().peekable();
            simulation.run_until(-20.0, ()).unwrap();
            for &(kind, quarters) in &moves {
                let time = simulation.now() + f64::from(quarters) / 4.0;
                // A step could pass any job, but `run_until` only those before its time.
                let needed = if kind == 0 && quarters < 3 { f64::INFINITY } else { time };
                while let Some(job) = left.next_if(|job| job.submit < needed) {
                    simulation.submit(job).unwrap();
                }
                match kind {
                    0 if left.peek().is_none() => drop(simulation.step(&mut outcomes).unwrap()),
                    1 => left.next().into_iter().for_each(|job| simulation.submit(job).unwrap()),
                    _ => simulation.run_until(time, &mut outcomes).unwrap(),
                }
            }
            left.for_each(|job| simulation.submit(job).unwrap());
            prop_assert_eq!(finish(simulation, outcomes), run(&simulator, &jobs, same));
        }
    }

    #[test]
    fn a_fork_equals_its_parent_and_never_changes_it(simulator in simulators(), jobs in workloads(), steps in 0..40usize) {
        for (policy, same) in policies().into_iter().zip(policies()) {
            let expected = run(&simulator, &jobs, same);
            let (parent, outcomes) = midway(&simulator, &jobs, policy, steps);
            let mut changed = parent.fork().unwrap();
            changed.submit(Job::new(99, parent.now()).with_run_time(50.0).with_processors(8).with_user(1)).unwrap();
            prop_assert_eq!(changed.finish(()).unwrap().read, expected.0.read + 1);
            prop_assert_eq!(&finish(parent.fork().unwrap().fork().unwrap(), outcomes.clone()), &expected);
            prop_assert_eq!(finish(parent, outcomes), expected);
        }
    }

    #[test]
    fn any_policy_takes_over_from_any_other(simulator in simulators(), jobs in workloads(), steps in 0..40usize, first in 0..policies().len()) {
        let (parent, outcomes) = midway(&simulator, &jobs, policies().swap_remove(first), steps);
        for policy in policies() {
            let (summary, outcomes) = finish(parent.fork_with(policy).unwrap(), outcomes.clone());
            prop_assert_eq!((summary.read, outcomes.len()), (jobs.len() as u64, jobs.len()));
        }
    }

    #[test]
    fn a_policy_without_history_takes_over_from_itself_unnoticed(simulator in simulators(), jobs in workloads(), steps in 0..40usize) {
        use Builtin::*;
        for policy in [Fcfs, FillIn, Easy, ShortestFirst, EasyShortest, EasyWidest, EasyExpansion] {
            let (parent, outcomes) = midway(&simulator, &jobs, policy.build(), steps);
            prop_assert_eq!(finish(parent.fork_with(policy.build()).unwrap(), outcomes), run(&simulator, &jobs, policy.build()));
        }
    }

    #[test]
    fn a_second_run_equals_the_first(simulator in simulators(), jobs in workloads(), steps in 0..40usize) {
        for mut policy in policies() {
            let first = run(&simulator, &jobs, &mut policy);
            drop(midway(&simulator, &jobs, &mut policy, steps));
            prop_assert_eq!(run(&simulator, &jobs, &mut policy), first);
        }
    }

    #[test]
    fn a_caller_that_decides_as_a_policy_would_gets_its_result(simulator in simulators(), jobs in workloads()) {
        let (mut simulation, mut outcomes) = midway(&simulator, &jobs, Manual, 0);
        while simulation.step(&mut outcomes).unwrap().is_some() {
            simulation.decide(|pool, decisions| TimeSlices(3.0).schedule(pool, decisions)).unwrap();
        }
        prop_assert_eq!(finish(simulation, outcomes), run(&simulator, &jobs, TimeSlices(3.0)));
    }

    #[test]
    fn a_stepped_run_measures_the_same(simulator in simulators(), jobs in workload(8, 20, 1..40)) {
        let mut simulation = simulator.start_measuring(Easy::new()).unwrap();
        jobs.iter().for_each(|job| simulation.submit(job).unwrap());
        simulation.run_until(7.5, ()).unwrap();
        prop_assert_eq!(simulation.fork().unwrap().finish_measuring(()), simulator.measure(&jobs, Easy::new(), ()));
    }
}

#[test]
fn a_job_submitted_on_hearing_of_an_end_joins_that_pass() {
    let jobs = jobs(&[(0, 10, 1, 10), (1, 100, 1, 100), (10, 5, 1, 5)]);
    let (mut simulation, mut ended) =
        midway(&Simulator::new(1), &jobs[..2], ShortestFirst::new(), 2);
    assert_eq!(simulation.step(&mut ended), Ok(Some(10.0)));
    assert_eq!((ended.len(), simulation.view().free()), (1, 1));
    simulation.submit(&jobs[2]).unwrap();
    let waits: Vec<_> = finish(simulation, ended)
        .1
        .iter()
        .filter_map(JobOutcome::wait)
        .collect();
    assert_eq!(waits, [0.0, 14.0, 0.0]);
}

#[test]
fn a_new_policy_learns_a_pool_that_another_has_filled() {
    for mut policy in policies() {
        let (mut pool, mut decisions) = (Pool::new(4), Decisions::new());
        let tickets =
            [2, 2, 4].map(|width| pool.submit(Request::new(width, 10.0), &mut Fcfs::new()));
        pool.schedule(&mut Fcfs::new(), &mut decisions).unwrap();
        pool.set_time(2.0);
        for ticket in &tickets[..2] {
            pool.release(*ticket, &mut policy).unwrap();
        }
        pool.schedule(&mut policy, &mut decisions).unwrap();
        assert_eq!(decisions.starts(), &tickets[2..]);
    }
}

#[test]
fn a_policy_hears_ids_fates_and_run_times() {
    struct Listener(Vec<(u64, Fate, f64)>);

    impl Policy for Listener {
        fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
            Fcfs::new().schedule(pool, decisions);
        }

        fn on_end(&mut self, _: &Pool, job: &Request, fate: Fate, run_time: f64) {
            self.0.push((job.id.as_number().unwrap(), fate, run_time));
        }
    }

    let mut listener = Listener(Vec::new());
    let simulator = Simulator::new(2).with_rules(Rules::new().with_release_delay(1.0));
    run(
        &simulator,
        &jobs(&[(0, 50, 1, 30), (0, 7, 1, 30)]),
        &mut listener,
    );
    assert_eq!(
        listener.0,
        [(1, Fate::Completed, 7.0), (0, Fate::Killed, 30.0)]
    );
    assert_eq!(
        simulator.start(listener).unwrap().fork().err(),
        Some(Error::CannotFork)
    );
}

#[test]
fn the_tables_shrink_after_a_long_queue() {
    let rows: Vec<_> = (0..3000)
        .map(|n| (if n < 1000 { 0 } else { 2 * n - 2000 }, 1, 1, 1))
        .collect();
    let (mut simulation, _) = midway(&Simulator::new(1), &jobs(&rows), Fcfs::new(), 1);
    assert_eq!(simulation.view().table_len(), 1001);
    simulation.run_until(3000.0, ()).unwrap();
    assert_eq!(simulation.view().queue().len(), 1);
    assert!(simulation.view().table_len() <= 256);
}

#[test]
fn a_simulation_moves_between_threads() {
    let (simulation, _) = midway(&Simulator::new(1), &jobs(&[(0, 10, 1, 10)]), Easy::new(), 1);
    let fork = simulation.fork().unwrap();
    let both = std::thread::spawn(move || [simulation.finish(()), fork.finish(())]);
    assert_eq!(
        both.join()
            .unwrap()
            .map(|summary| summary.unwrap().completed),
        [1, 1]
    );
}
