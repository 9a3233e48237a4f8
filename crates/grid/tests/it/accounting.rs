//! What holds whatever a policy decides: an erratic one, on random hierarchies.

use gridloom_core::Task;
use gridloom_grid::{Network, Simulator, Summary};
use gridloom_model::{Duplex, Host, Model, Outage, Platform};
use gridloom_random::Seed;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::erratic::{erratic, hierarchy};
use crate::{assert_near, link, run};

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_task_and_second_is_accounted_for(seed: u64, flow: bool) {
        let mut random = Seed::new(seed).stream("case");
        let platform = hierarchy(&mut random);
        let load: Vec<_> = (0..25)
            .map(|id| Task::new(id, (id / 2) as f64, random.index(16) as f64, random.index(4) as f64).with_origin(random.index(3) as u32))
            .collect();
        let network = if flow { Network::Flow } else { Network::StoreAndForward };
        let simulation = Simulator::new(&platform).with_seed(seed).with_network(network).with_result_size(random.index(2) as f64);
        let simulation = (0..3).fold(simulation, |simulation, master| simulation.with_master_policy(master, erratic()));
        let (summary, outcomes) = run(&simulation, load.clone());

        prop_assert!(outcomes.iter().map(|outcome| &outcome.task).eq(&load));
        for outcome in &outcomes {
            let parts = [outcome.master_wait, outcome.communication_wait, outcome.communication_time, outcome.processing_wait, outcome.processing_time()];
            prop_assert!(parts.iter().all(|&part| part >= 0.0));
            prop_assert!((parts.iter().sum::<f64>() - outcome.turnaround()).abs() < 1e-9, "{outcome:?}");
            let host = &platform.workers()[outcome.host as usize];
            prop_assert!((outcome.processing_time() - outcome.task.work / host.speed()).abs() < 1e-9);
            let running = outcomes.iter().filter(|other| other.host == outcome.host && (other.start..other.end).contains(&outcome.start));
            prop_assert!(running.count() <= host.cores as usize);
        }
        let done: f64 = summary.hosts.iter().zip(platform.workers()).map(|(used, host)| used.busy_s * host.speed()).sum();
        prop_assert!((done - summary.work_mflop - summary.wasted_work_mflop).abs() < 1e-6);
        for host in &summary.hosts {
            prop_assert!(host.busy_s <= f64::from(host.cores) * (summary.simulated_time_s - host.down_s) + 1e-9, "{host:?}");
        }
        prop_assert_eq!(run(&simulation, load), (summary, outcomes));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    /// Hosts with links of their own take a short cut, unless they may fail.
    #[test]
    fn an_outage_that_never_comes_changes_nothing(seed: u64, policy in 0..5_usize) {
        let mut random = Seed::new(seed).stream("case");
        let names = ["a", "b", "c"];
        let mut model = Model::new().with_host(Host::new("m", 1.0).with_master("rr", names));
        for name in names {
            let duplex = if random.chance(0.5) { Duplex::Split } else { Duplex::Shared };
            model = (model.with_link(link("m", name, random.between(0.1, 2.0), random.uniform()).with_duplex(duplex)))
                .with_host(Host::new(name, random.between(0.2, 2.0)).with_cores(1 + random.index(2) as u32));
        }
        let mut submit = 0.0;
        let load: Vec<_> = (0..40)
            .map(|id| {
                submit += random.exponential(6.0);
                Task::new(id, submit, random.exponential(8.0), random.exponential(1.0))
            })
            .collect();
        let policy = match ["round-robin", "workqueue", "dynamic-fpltf", "wqr"].get(policy) {
            Some(name) => name.parse().unwrap(),
            None => erratic(),
        };
        let fallible = names.into_iter().fold(model.clone(), |model, name| model.with_outage(Outage::listed(name, [(1e9, 2e9)])));
        let [(short, short_outcomes), (long, long_outcomes)] = [model, fallible].map(|model| {
            let platform = Platform::new(&model).unwrap();
            run(&Simulator::new(&platform).with_policy(policy.clone()).with_result_size(0.5), load.clone())
        });
        prop_assert_eq!(short_outcomes, long_outcomes);
        let totals = |summary: &Summary| {
            let hosts = summary.hosts.iter().flat_map(|host| [host.tasks as f64, host.work_mflop, host.busy_s]);
            let links = summary.links.iter().flat_map(|link| [link.transfers as f64, link.data_mbit]);
            hosts.chain(links).chain([summary.simulated_time_s, summary.wasted_work_mflop]).collect::<Vec<_>>()
        };
        assert_near(totals(&short), &totals(&long));
    }
}
