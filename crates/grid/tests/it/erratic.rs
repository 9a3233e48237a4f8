//! A policy and platforms that are drawn at random, to reach every corner of the simulator.

use gridloom_core::Law;
use gridloom_model::{Cluster, Duplex, Host, Internet, Model, Outage, Platform};
use gridloom_policy::dispatch::{self, Decisions, Factory, Policy, TaskId, View};
use gridloom_random::{Seed, Stream};

use crate::link;

/// Delays, replicates, cancels, recalls and preempts at random, until its whims run out.
struct Erratic {
    random: Stream,
    seen: Vec<TaskId>,
    whims: u32,
}

impl Policy for Erratic {
    fn on_start(&mut self, view: &View, _: &mut Decisions) {
        self.random = view.seed().stream("erratic");
    }

    fn on_arrival(&mut self, task: &dispatch::Request, view: &View, decisions: &mut Decisions) {
        self.seen.push(task.id);
        if self.random.chance(0.7) {
            decisions.send(task.id, self.random.index(view.slaves().len()));
        }
        decisions.wake_in(self.random.index(4) as f64, self.seen.len() as u64 - 1);
    }

    fn on_timer(&mut self, token: u64, view: &View, decisions: &mut Decisions) {
        let (task, slave) = (
            self.seen[token as usize],
            self.random.index(view.slaves().len()),
        );
        let sendable =
            view.task(task).is_some() && view.holders(task).all(|holder| holder != slave);
        if sendable && (view.holders(task).next().is_none() || self.whims > 0) {
            decisions.send(task, slave);
        }
        if self.whims > 0 {
            self.whims -= 1;
            let target = view.holders(task).next().unwrap_or(slave);
            match self.random.index(5) {
                0 => decisions.cancel(task, target),
                1 => decisions.recall(task, target),
                2 => decisions.preempt(task, target),
                3 => decisions.poll(target),
                _ => decisions.wake_in(1.0, token),
            }
        }
    }
}

pub(crate) fn erratic() -> Factory {
    Factory::new("erratic", || Erratic {
        random: Seed::new(0).stream(""),
        seen: Vec::new(),
        whims: 60,
    })
}

/// Whole numbers everywhere, so that many events tie.
pub(crate) fn hierarchy(random: &mut Stream) -> Platform {
    let mut whole = |most: usize| (1 + random.index(most)) as f64;
    let mut model = Model::new()
        .with_host(Host::new("top", 1.0).with_master("rr", ["a", "mid", "c"]))
        .with_host(Host::new("mid", 1.0).with_master("rr", ["a", "b", "c", "flat"]))
        .with_host(Host::new("a", whole(4)).with_cores(whole(3) as u32))
        .with_host(Host::new("b", whole(4)))
        .with_cluster(
            Cluster::new("c", whole(3) as u64, whole(4), whole(8), whole(2) - 1.0).with_head("rr"),
        )
        .with_cluster(Cluster::new(
            "flat",
            whole(2) as u64,
            whole(4),
            whole(8),
            0.0,
        ))
        .with_internet(Internet::new("net", whole(16), 0.0));
    for name in ["top", "mid", "a", "b", "c", "flat"] {
        let duplex = if whole(2) == 1.0 {
            Duplex::Split
        } else {
            Duplex::Shared
        };
        model = model.with_link(link("net", name, whole(8), whole(2) - 1.0).with_duplex(duplex));
    }
    if whole(2) == 1.0 {
        let failing = Outage::random(
            "c",
            Law::Exponential { mean: 30.0 },
            Law::Constant { value: whole(5) },
        );
        model = model
            .with_outage(failing)
            .with_outage(Outage::listed("a", [(whole(9), 12.0), (20.0, 21.0)]));
    }
    Platform::new(&model).unwrap()
}
