//! One graph and placement, both for Gridloom and for `crates/bench/peers/simgrid_workflow.cpp`.

use std::fmt::Write;

use gridloom::model::{Duplex, Hop, Host, Link, Model, Platform, Route};
use gridloom::random::Seed;
use gridloom::workflow::plan::{Plan, Problem};
use gridloom::workflow::policy::Planned;
use gridloom::workflow::{Generator, Workflow};

pub(crate) struct Case {
    pub(crate) platform: Platform,
    pub(crate) workflow: Workflow,
    pub(crate) policy: Planned,
    pub(crate) text: String,
}

/// A layered graph placed at random on unequal hosts, whose links are contended. Hosts have cores
/// enough for all, since SimGrid shares a core where Gridloom queues for it.
pub(crate) fn case(seed: u64, hosts: usize, levels: usize, width: usize, has_hub: bool) -> Case {
    let (mut stream, mut text) = (Seed::new(seed).stream("case"), String::new());
    let names: Vec<_> = (0..hosts).map(|host| format!("h{host}")).collect();
    let mut model = Model::new().with_host(Host::new("store", 1.0).with_master("rr", &names));
    if has_hub {
        model = model.with_link(Link::new("hub", 400.0, 0.002).with_duplex(Duplex::Shared));
        text += "hub 400 0.002\n";
    }
    for name in &names {
        let [power, bandwidth, latency] = [(500.0, 4000.0), (50.0, 500.0), (0.0001, 0.02)]
            .map(|(min, max)| stream.between(min, max));
        let (duplex, word) =
            [(Duplex::Shared, "shared"), (Duplex::Split, "split")][stream.index(2)];
        _ = writeln!(text, "host {power} 4096 {bandwidth} {latency} {word}");
        let link = Link::new(format!("l{name}"), bandwidth, latency)
            .with_ends(name, "store")
            .with_duplex(duplex);
        model = model
            .with_host(Host::new(name, power).with_cores(4096))
            .with_link(link);
        for to in names.iter().filter(|&to| has_hub && to != name) {
            let hops = [
                Hop::new(format!("l{name}")),
                Hop::new("hub"),
                Hop::new(format!("l{to}")).with_reversed(true),
            ];
            model = model.with_route(Route::new(name, to, hops));
        }
    }
    // SimGrid takes whole bytes.
    let generator = Generator::layered(levels, width, 3).with_data("poisson(300)".parse().unwrap());
    let workflow = generator.with_seed(seed).generate().unwrap();
    let places: Vec<_> = workflow
        .tasks()
        .iter()
        .map(|_| stream.index(hosts))
        .collect();
    for (task, host) in workflow.tasks().iter().zip(&places) {
        _ = writeln!(text, "task {host} {}", task.work);
    }
    for child in 0..places.len() {
        for edge in workflow.parents(child) {
            _ = writeln!(
                text,
                "edge {} {child} {}",
                edge.task,
                edge.data.unwrap().total
            );
        }
    }
    let policy = Planned::new(move |_: &Problem<'_>| Ok(Plan::on_hosts(places.iter().copied())));
    Case {
        platform: Platform::new(&model).unwrap(),
        workflow,
        policy,
        text,
    }
}
