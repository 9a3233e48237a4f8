use std::collections::HashMap;

use gridloom_batch::policy::{
    Builtin, Conservative, Decisions, Easy, FairShare, Order, Policy, Pool, Request, Ticket,
};
use gridloom_batch::{Job, JobOutcome, Overrun, Rules, Simulator};
use proptest::prelude::*;

use crate::reference;
use crate::support::{config, jobs, run, starts, workload};

fn rules() -> impl Strategy<Value = Rules> {
    let delay = || prop_oneof![3 => Just(0.0), 1 => Just(2.0)];
    let overrun = prop_oneof![Just(Overrun::Kill), Just(Overrun::Extend)];
    (overrun, delay(), delay()).prop_map(|(overrun, allocation, release)| {
        Rules::new()
            .with_overrun(overrun)
            .with_allocation_delay(allocation)
            .with_release_delay(release)
    })
}

fn matches_reference(jobs: &[Job], nodes: u32, rules: Rules, policy: Builtin) {
    let built: Box<dyn Policy> = match policy {
        Builtin::FairShare => Box::new(Easy::with_order(
            FairShare::new().with_half_life(f64::INFINITY),
        )),
        _ => policy.build(),
    };
    let found = starts(&Simulator::new(nodes).with_rules(rules), jobs, built);
    assert_eq!(
        found,
        reference::starts(jobs, nodes, &rules, policy),
        "{policy}"
    );
}

fn all_but_conservative() -> impl Iterator<Item = Builtin> {
    Builtin::ALL
        .iter()
        .copied()
        .filter(|&policy| policy != Builtin::Conservative)
}

/// Keeps each job's first promise, and checks its start against it.
#[derive(Default)]
struct Promised {
    policy: Conservative,
    first: HashMap<Ticket, f64>,
    kept: usize,
}

impl Policy for Promised {
    fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
        self.policy.schedule(pool, decisions);
        for (ticket, start) in self.policy.promises() {
            assert!(start <= *self.first.entry(ticket).or_insert(start));
        }
        for ticket in decisions.starts() {
            assert!(
                self.first
                    .get(ticket)
                    .is_none_or(|&promise| pool.now() <= promise)
            );
            self.kept += usize::from(self.first.contains_key(ticket));
        }
    }

    fn on_submit(&mut self, pool: &Pool, job: &Request) {
        self.policy.on_submit(pool, job);
    }

    fn on_release(&mut self, pool: &Pool, job: &Request) {
        self.policy.on_release(pool, job);
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn policies_match_the_reference(jobs in workload(8, 20, 0..50), rules in rules()) {
        all_but_conservative().for_each(|policy| matches_reference(&jobs, 8, rules, policy));
    }

    #[test]
    fn conservative_matches_the_reference(jobs in workload(8, 20, 0..30), rules in rules()) {
        matches_reference(&jobs, 8, rules.with_overrun(Overrun::Kill), Builtin::Conservative);
    }

    #[test]
    fn conservative_keeps_its_promises(mut jobs in workload(8, 20, 0..80), scale in prop_oneof![Just(1.0), 0.01..3.0]) {
        for job in &mut jobs {
            job.submit *= scale;
            job.run_time = job.run_time.map(|time| time * scale);
            job.requested_time = job.requested_time.map(|time| time * scale);
        }
        let mut policy = Promised::default();
        let (_, outcomes) = run(&Simulator::new(8), &jobs, &mut policy);
        let waited = outcomes.iter().filter(|outcome| outcome.wait() > Some(0.0)).count();
        prop_assert!(policy.kept >= waited);
    }

    /// Enough running jobs to outgrow the short list of ends, and to shrink back into it.
    #[test]
    fn jobs_leave_by_time_and_then_in_order_of_start(jobs in workload(1, 600, 0..300), nodes in 1..150u32) {
        let mut outcomes: Vec<JobOutcome> = Vec::new();
        Simulator::new(nodes).run(&jobs, Builtin::Fcfs.build(), &mut outcomes).unwrap();
        prop_assert_eq!(outcomes.len(), jobs.len());
        let end = |job: &JobOutcome| job.execution.as_ref().map(|run| (run.end, run.released));
        prop_assert!(outcomes.iter().all(|job| end(job).is_some_and(|(end, released)| end == released)));
        prop_assert!(outcomes.is_sorted_by_key(|job| (end(job), job.id.clone())));
    }

    #[test]
    fn no_node_serves_two_jobs(jobs in workload(8, 20, 0..40), rules in rules(), policy in prop::sample::select(Builtin::ALL)) {
        let simulator = Simulator::new(8).with_rules(rules).with_node_ids(true);
        let (summary, outcomes) = run(&simulator, &jobs, policy.build());
        prop_assert_eq!(summary.completed + summary.killed, jobs.len() as u64);
        let mut holds = vec![Vec::new(); 8];
        for outcome in &outcomes {
            let run = outcome.execution.as_ref().unwrap();
            let nodes: Vec<u32> = run.nodes.iter().cloned().flatten().collect();
            prop_assert_eq!(Some(nodes.len() as u32), outcome.width);
            prop_assert!(run.nodes.windows(2).all(|pair| pair[0].end() + 1 < *pair[1].start()));
            nodes.iter().for_each(|&node| holds[node as usize].push((run.allocated, run.released)));
        }
        for mut holds in holds {
            holds.sort_by(|a, b| a.partial_cmp(b).unwrap());
            prop_assert!(holds.windows(2).all(|pair| pair[0].1 <= pair[1].0));
        }
    }
}

proptest! {
    #![proptest_config(config(3))]

    /// Long enough for the index behind the queue, in one account's lane too.
    #[test]
    fn long_queues_match_the_reference(jobs in workload(16, 200, 550..600), rules in rules()) {
        all_but_conservative().for_each(|policy| matches_reference(&jobs, 16, rules, policy));
    }

    /// Enough running jobs for several blocks of expected ends.
    #[test]
    fn large_pools_match_the_reference(mut jobs in workload(2, 3000, 500..520), rules in rules()) {
        for job in jobs.iter_mut().skip(200).step_by(40) {
            job.processors = Some(150);
        }
        matches_reference(&jobs, 250, rules, Builtin::Easy);
    }
}

#[test]
fn each_policy_has_its_own_schedule() {
    let jobs = jobs(&[
        (0, 100, 3, 100),
        (1, 50, 2, 50),
        (2, 50, 4, 50),
        (3, 500, 1, 500),
        (4, 20, 1, 20),
    ]);
    for (policy, expected) in [
        (Builtin::Fcfs, [0, 100, 150, 200, 200]),
        (Builtin::FillIn, [0, 100, 503, 3, 100]),
        (Builtin::Easy, [0, 100, 503, 3, 100]),
        (Builtin::Conservative, [0, 100, 150, 200, 4]),
        (Builtin::ShortestFirst, [0, 100, 150, 200, 4]),
        (Builtin::EasyWidest, [0, 150, 100, 150, 4]),
    ] {
        assert_eq!(
            starts(&Simulator::new(4), &jobs, policy.build()),
            expected.map(f64::from),
            "{policy}"
        );
    }
}

#[test]
fn conservative_plans_afresh_after_an_overrun() {
    let jobs = jobs(&[
        (0, 100, 2, 10),
        (1, 10, 2, 10),
        (2, 10, 1, 10),
        (50, 10, 1, 10),
    ]);
    let simulator = Simulator::new(2).with_rules(Rules::new().with_overrun(Overrun::Extend));
    assert_eq!(
        starts(&simulator, &jobs, Conservative::new()),
        [0.0, 100.0, 110.0, 110.0]
    );
}

#[test]
fn fair_share_use_fades_and_is_divided_by_the_share() {
    let mut order = FairShare::new()
        .with_half_life(100.0)
        .with_share("ada", 2.0);
    let job = Request::new(8, 100.0).with_user("ada");
    order.on_start(&job, 0.0);
    order.on_release(&job, 100.0);
    // The integral of 8 * 2^(-t / 100) over 100 s, then two half-lives, over a share of 2.
    let expected = 8.0 * 50.0 / std::f64::consts::LN_2 / 4.0 / 2.0;
    assert!((order.rank(&job, 300.0) - expected).abs() < 1e-9);
    assert_eq!(
        order.rank(&Request::new(1, 1.0).with_user("bob"), 300.0),
        0.0
    );
}

#[test]
fn names_ignore_case_and_separators() {
    for &policy in Builtin::ALL {
        assert_eq!(
            policy.name().to_uppercase().replace('-', "_").parse(),
            Ok(policy)
        );
    }
    assert_eq!("SFCFS".parse(), Ok(Builtin::Fcfs));
    let message = "conservativ".parse::<Builtin>().unwrap_err().to_string();
    assert!(
        message.ends_with("did you mean `conservative`?"),
        "{message}"
    );
}
