//! Small grids with every feature that a policy can meet, drawn from a seed.

use gridloom_core::{Law, Task};
use gridloom_grid::Network;
use gridloom_model::{Cluster, Host, Internet, Model, Outage, Platform};
use gridloom_policy::dispatch::Factory;
use gridloom_random::{Seed, Stream};

use crate::link;

const USERS: [&str; 4] = ["ana", "bo", "cy", "guest"];

pub(crate) struct Case {
    pub(crate) platform: Platform,
    pub(crate) network: Network,
    pub(crate) tasks: Vec<Task>,
}

struct Draws(Stream);

impl Draws {
    fn one_of<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.0.index(items.len())]
    }

    /// Often a round number, so that times tie.
    fn size(&mut self, typical: f64) -> f64 {
        match self.0.chance(0.5) {
            true => typical * self.one_of(&[0.5, 1.0, 2.0]),
            false => typical * self.0.between(0.2, 3.0),
        }
    }

    fn outage(&mut self, target: &str) -> Outage {
        if self.0.chance(0.5) {
            let (failure, repair) = (
                Law::Exponential { mean: 90.0 },
                Law::Exponential { mean: 20.0 },
            );
            return Outage::random(target, failure, repair);
        }
        let (start, length) = (self.one_of(&[0.0, 10.0, 15.0, 33.3]), self.size(20.0));
        Outage::listed(target, [(start, start + length), (120.0, 150.0)])
    }
}

pub(crate) fn case(seed: u64, outages: bool) -> Case {
    let mut draw = Draws(Seed::new(seed).stream("grid"));
    let policies: Vec<_> = Factory::names().collect();
    let mut model = Model::new().with_internet(Internet::new("net", 1000.0, 0.0));
    let mut slaves = Vec::new();
    for at in 0..draw.one_of(&[1, 2, 3, 5]) {
        slaves.push(format!("h{at}"));
        let host = Host::new(&slaves[at], draw.size(10.0)).with_owner(draw.one_of(&USERS[..3]));
        let host = host
            .with_cores(draw.one_of(&[1, 1, 3]))
            .with_load(draw.one_of(&[0.0, 0.5]));
        model = model.with_host(host);
    }
    if draw.0.chance(0.5) {
        slaves.push("c".to_owned());
        let cluster = Cluster::new("c", 3, draw.size(10.0), 100.0, 0.01).with_owner("bo");
        model = model.with_cluster(match draw.0.chance(0.7) {
            true => cluster.with_head(draw.one_of(&policies)),
            false => cluster,
        });
    }
    for slave in &slaves {
        let latency = draw.one_of(&[0.0, 0.01, 2.0]);
        model = model.with_link(link("net", slave, draw.size(10.0), latency));
        if outages && draw.0.chance(0.8) {
            model = model.with_outage(draw.outage(slave));
        }
    }
    for master in &["m", "n"][..draw.one_of(&[1, 1, 2])] {
        model = model.with_host(Host::new(*master, 1.0).with_master("workqueue", &slaves));
        model = model.with_link(link(master, "net", draw.size(30.0), 0.0));
    }
    let (mut now, gap) = (0.0, draw.one_of(&[0.0, 3.0, 20.0]));
    let tasks = (0..draw.one_of(&[0, 1, 8, 30, 30])).map(|id| {
        now += draw.size(gap) * draw.one_of(&[0.0, 1.0]);
        let work = draw.size(100.0) * draw.one_of(&[0.0, 1.0, 1.0, 1.0, 2.0]);
        let data = draw.size(10.0) * draw.one_of(&[0.0, 1.0, 3.0]);
        Task::new(id, now, work, data).with_user(draw.one_of(&USERS))
    });
    Case {
        tasks: tasks.collect(),
        platform: Platform::new(&model).unwrap(),
        network: draw.one_of(&[Network::StoreAndForward, Network::Flow]),
    }
}
