//! Outcomes stay as they were recorded, to the last bit and in the same order, so that no tuning
//! changes a result or the way that a tie falls. The other tests say whether they are right.

use gridloom_core::{Label, Task, TaskOutcome};
use gridloom_grid::{Network, Simulator};
use gridloom_model::{Duplex, Host, Link, Model, Platform, Route};
use gridloom_policy::dispatch::{Decisions, Factory, Policy, Report, Request, View};
use gridloom_policy::rules;
use gridloom_random::{Seed, Stream};

use crate::erratic::{erratic, hierarchy};

#[derive(Default)]
pub(crate) struct Fingerprint(pub(crate) u64);

impl Fingerprint {
    fn add(&mut self, values: impl IntoIterator<Item = f64>) {
        for value in values {
            self.0 = (self.0.rotate_left(23) ^ value.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
    }

    fn add_outcome(&mut self, outcome: &TaskOutcome) {
        let task = &outcome.task;
        for label in [&task.id].into_iter().chain(&task.user) {
            self.add(label.to_string().bytes().map(f64::from));
        }
        self.add([task.origin.unwrap(), outcome.host, outcome.attempts].map(f64::from));
        self.add([outcome.start, outcome.end, outcome.finish]);
        self.add([outcome.master_wait, outcome.processing_wait]);
        self.add([outcome.communication_wait, outcome.communication_time]);
    }
}

/// Lets all that it has been told in reports decide what it sends where, and what it takes back.
struct Meddler {
    heard: Fingerprint,
    whims: u32,
}

impl Meddler {
    fn pick(&mut self, count: usize) -> usize {
        self.heard.add([1.0]);
        (self.heard.0 >> 32) as usize % count
    }
}

impl Policy for Meddler {
    fn on_arrival(&mut self, task: &Request, view: &View, decisions: &mut Decisions) {
        decisions.send(task.id, self.pick(view.slaves().len()));
    }

    fn on_report(&mut self, report: &Report, _: &View, decisions: &mut Decisions) {
        let held = [report.running, report.waiting].concat();
        self.heard.add(held.iter().map(|t| t.submit + t.work));
        self.heard.add([report.progress, report.other_work]);
        self.heard
            .add([report.running.len() as f64, report.other_tasks as f64]);
        if !held.is_empty() && self.whims > 0 {
            self.whims -= 1;
            let task = held[self.pick(held.len())].id;
            match self.pick(12) {
                0 => decisions.cancel(task, report.slave),
                1 => decisions.recall(task, report.slave),
                2 => decisions.preempt(task, report.slave),
                _ => {}
            }
        }
    }

    fn poll_period(&self) -> Option<f64> {
        Some(1.5)
    }
}

/// Hosts with links of their own, and maybe one that all share. Half the time all sizes are whole.
pub(crate) fn star(random: &mut Stream) -> Platform {
    let (hosts, trunk, whole) = (1 + random.index(6), random.chance(0.4), random.chance(0.5));
    let mut size = |most: f64| match random.between(0.2, most) {
        size if whole => size.ceil(),
        size => size,
    };
    let names = (0..hosts).map(|host| format!("h{host}"));
    let link =
        |name: &str, speed, latency| Link::new(name, speed, latency).with_duplex(Duplex::Shared);
    let mut model = Model::new()
        .with_host(Host::new("m", 1.0).with_master("rr", names.clone()))
        .with_link(link("trunk", size(8.0), 0.0));
    for name in names {
        let own = format!("to-{name}");
        let hops = trunk.then_some("trunk").into_iter().chain([own.as_str()]);
        let host = Host::new(&name, size(2.0)).with_cores(size(2.0).ceil() as u32);
        model = (model.with_route(Route::new("m", &name, hops).with_two_way(true)))
            .with_link(link(&own, size(4.0), size(2.0).floor()))
            .with_host(host.with_owner(size(2.0).ceil().to_string()));
    }
    Platform::new(&model).unwrap()
}

pub(crate) fn policy(name: &str) -> Factory {
    match name {
        "erratic" => erratic(),
        "meddler" => Factory::new(name, || Meddler {
            heard: Fingerprint::default(),
            whims: 200,
        }),
        "rules" => {
            let text = "SCHEDULER S DYNAMIC TASK ENTRY TASK SCHEDULER: FIFO
                        RESOURCE SCHEDULER: CRESCENT([MFE] / [PP])";
            rules::parse(text).unwrap().into()
        }
        _ => name.parse().unwrap(),
    }
}

/// Runs the case that `seed` draws, with `policy` at every master.
pub(crate) fn run_case(policy: &Factory, seed: u64, print: &mut Fingerprint) {
    let mut random = Seed::new(seed).stream("case");
    let platform = [hierarchy, star][seed as usize % 2](&mut random);
    let mut simulator = Simulator::new(&platform)
        .with_seed(seed)
        .with_network([Network::StoreAndForward, Network::Flow][usize::from(seed % 3 == 2)])
        .with_result_size(random.index(2) as f64);
    for master in 0..platform.masters().len() as u32 {
        simulator = simulator.with_master_policy(master, policy.clone());
    }
    let (mut submit, gap) = (0.0, [1, 3, 16][random.index(3)]);
    let tasks = (0..60).map(|id| {
        submit += random.index(gap) as f64;
        let id = [Label::from(id), format!("t{id}").into()][random.index(2)].clone();
        let task = Task::new(id, submit, random.index(24) as f64, random.index(4) as f64);
        match random.index(4) as u64 {
            0 => task,
            user => task.with_user(user),
        }
    });
    let observer = |outcome: &TaskOutcome| print.add_outcome(outcome);
    let run = simulator.run(tasks, observer).unwrap();
    print.add([run.simulated_time_s, run.wasted_work_mflop]);
    print.add([run.replicas, run.returned, run.preempted, run.lost].map(|count| count as f64));
    for host in &run.hosts {
        print.add([host.tasks as f64, host.work_mflop, host.busy_s, host.down_s]);
    }
    for link in &run.links {
        print.add([link.transfers as f64, link.data_mbit]);
    }
}

#[test]
fn every_policy_gives_the_recorded_outcomes() {
    let recorded: [(&str, u64); _] = [
        ("round-robin", 0x6547_4c8b_c7f5_1778),
        ("workqueue", 0xd473_676c_193a_f04d),
        ("workqueue-per-core", 0xe709_8fc5_8bd0_06c6),
        ("dynamic-fpltf", 0x9dc5_b2f2_9b6d_3f31),
        ("wqr", 0x9190_0bbc_68ab_5dab),
        ("osep", 0x40ac_1931_a35d_7316),
        ("m-osep", 0x0414_31cc_93e0_d7ff),
        ("hosep", 0x6d98_281d_6b3d_ee10),
        ("random", 0x4911_4814_68db_a06f),
        ("least-work", 0xa725_4a4a_5f42_6813),
        ("static-fpltf", 0x3af2_cfcf_fe5e_646c),
        ("mct", 0xea8c_1681_8093_3b7e),
        ("min-min", 0x1825_9660_b0c7_4a1c),
        ("max-min", 0x2588_f170_6f0a_5f29),
        ("sufferage", 0xb8a1_8b4e_a8ab_a3a0),
        ("network-aware", 0x4c17_5272_89b5_a7f8),
        ("erratic", 0x639c_d072_4dee_fc52),
        ("meddler", 0x950c_f90b_7df0_27b6),
        ("rules", 0xb705_22b9_551a_ecea),
    ];
    for (name, expected) in recorded {
        let mut print = Fingerprint::default();
        (0..24).for_each(|seed| run_case(&policy(name), seed, &mut print));
        assert_eq!(print.0, expected, "{name}");
    }
}
