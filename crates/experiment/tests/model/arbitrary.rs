//! Random models. Strategies are boxed, since nested ones overflow an unoptimised test's stack.

use gridloom_core::Law;
use gridloom_model::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::{option, sample::select};

/// Names that are easily taken for something else.
#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "HOST", "host", "cluster", "LOAD", "load", "random", "TRACE", "master", "SLAVE", "owner", "at", "cores", "back",
    "BACK", "tasks", "route", "version", "task", "END_TASK", "0", "3", "1,5", "30%", "---", "cs_x", "CS_0", "a b",
    "x#2", "#", "\"", "a\"\"b", "<&'>", "São", "日本", "uniform(1", "C:\\t.swf", "both", "application", "queues", " a",
];

fn name() -> BoxedStrategy<String> {
    prop_oneof![
        select(AWKWARD).prop_map(str::to_owned),
        select(&["a", "b", "node-1", "x.y"][..]).prop_map(str::to_owned)
    ]
    .boxed()
}

fn real() -> BoxedStrategy<f64> {
    prop_oneof![
        (0..2000_u32).prop_map(f64::from),
        (0..99_999_u32).prop_map(|n| f64::from(n) / 1000.0),
        0.0..1e-6,
        0.0..1e20
    ]
    .boxed()
}

fn fraction() -> impl Strategy<Value = f64> + Clone {
    prop_oneof![
        Just(0.0),
        (0..100_u32).prop_map(|n| f64::from(n) / 100.0),
        0.0..1.0,
        0.0..0.01
    ]
}

fn position() -> impl Strategy<Value = Option<Point>> {
    option::weighted(
        0.2,
        (-999..999, -999..999).prop_map(|(x, y)| Point { x, y }),
    )
}

fn two_stage() -> impl Strategy<Value = Law> + Clone {
    (real(), real(), real(), 0.0..1.0).prop_map(|(min, a, b, p)| Law::TwoStageUniform {
        min,
        mid: min + a,
        max: min + a + b,
        p,
    })
}

fn uniform() -> impl Strategy<Value = Law> + Clone {
    (real(), real()).prop_map(|(min, more)| Law::Uniform {
        min,
        max: min + more,
    })
}

fn law() -> BoxedStrategy<Law> {
    prop_oneof![
        two_stage(),
        uniform(),
        real().prop_map(|value| Law::Constant { value }),
        real().prop_map(|mean| Law::Exponential { mean }),
        (0.0..1e6).prop_map(|mean| Law::Poisson { mean }),
        (0.1..9.0, 0.0..2.0).prop_map(|(median, sigma)| Law::LogNormal { median, sigma }),
        (0.1..9.0, 0.1..9.0).prop_map(|(shape, scale)| Law::Weibull { shape, scale }),
        (0.1..9.0, 0.1..9.0).prop_map(|(shape, scale)| Law::Gamma { shape, scale }),
        vec(real(), 1..4).prop_map(|values| Law::Empirical {
            values: values.into()
        }),
    ]
    .boxed()
}

fn load() -> BoxedStrategy<Load> {
    let arrivals = prop_oneof![
        real().prop_map(|mean| Arrivals::Burst { mean }),
        real().prop_map(|mean_gap| Arrivals::Poisson { mean_gap })
    ];
    let tasks = (0..1000_u64, law(), law(), arrivals).prop_map(|(count, work, data, arrivals)| {
        Tasks::new(count, work, data).with_arrivals(arrivals)
    });
    let machine = (name(), tasks.clone(), name(), option::of(name())).prop_map(
        |(master, tasks, owner, application)| {
            let mut load = MachineLoad::new(master, tasks).with_owner(owner);
            load.application = application;
            load
        },
    );
    let format = option::of(select(
        &[TraceFormat::Ispd, TraceFormat::Swf, TraceFormat::Gwf][..],
    ));
    let trace = (name(), option::of(0..99_u64), format).prop_map(|(path, tasks, format)| {
        let mut trace = TraceLoad::new(path);
        (trace.tasks, trace.format) = (tasks, format);
        trace
    });
    prop_oneof![
        tasks.prop_map(Load::Random),
        vec(machine, 1..3).prop_map(Load::Machine),
        trace.prop_map(Load::Trace)
    ]
    .boxed()
}

/// Any model at all, most often one that could not run.
pub(crate) fn any_model() -> impl Strategy<Value = Model> {
    let owner = || prop_oneof![3 => Just(DEFAULT_OWNER.to_owned()), 1 => name()];
    let cores = || prop_oneof![3 => Just(1), 1 => 0..9_u32];
    let master = option::of((option::of(name()), vec(name(), 0..40)));
    let host = (
        name(),
        real(),
        fraction(),
        cores(),
        owner(),
        master,
        position(),
    )
        .prop_map(|(name, power, load, cores, owner, master, position)| {
            let mut host = Host::new(name, power)
                .with_load(load)
                .with_cores(cores)
                .with_owner(owner);
            (host.master, host.position) = (
                master.map(|(policy, slaves)| Master::new(policy, slaves)),
                position,
            );
            host
        });
    let cluster = (
        name(),
        0..99_u64,
        [real(), real(), real()],
        cores(),
        owner(),
        any::<bool>(),
        option::of(name()),
        position(),
    )
        .prop_map(
            |(name, nodes, [power, bandwidth, latency], cores, owner, head, policy, position)| {
                let mut cluster = Cluster::new(name, nodes, power, bandwidth, latency)
                    .with_cores(cores)
                    .with_owner(owner);
                (cluster.head, cluster.policy, cluster.position) = (head, policy, position);
                cluster
            },
        );
    let internet = (name(), real(), real(), fraction(), position()).prop_map(
        |(name, bandwidth, latency, load, position)| {
            let mut node = Internet::new(name, bandwidth, latency).with_load(load);
            node.position = position;
            node
        },
    );
    let duplex = select(&[Duplex::OneWay, Duplex::Split, Duplex::Shared][..]);
    let link = (
        name(),
        real(),
        real(),
        fraction(),
        option::of((name(), name())),
        duplex,
        any::<bool>(),
    )
        .prop_map(
            |(name, bandwidth, latency, load, ends, duplex, contended)| {
                let mut link = Link::new(name, bandwidth, latency)
                    .with_load(load)
                    .with_duplex(duplex)
                    .with_contended(contended);
                link.ends = ends.map(|(from, to)| Ends { from, to });
                link
            },
        );
    let hop =
        (name(), any::<bool>()).prop_map(|(name, reversed)| Hop::new(name).with_reversed(reversed));
    let route = (name(), name(), vec(hop, 0..30), any::<bool>())
        .prop_map(|(from, to, hops, both)| Route::new(from, to, hops).with_two_way(both));
    let outage = prop_oneof![
        (name(), vec((real(), real()), 1..9))
            .prop_map(|(target, windows)| Outage::listed(target, windows)),
        (name(), law(), law())
            .prop_map(|(target, failure, repair)| Outage::random(target, failure, repair)),
    ];
    let receivers = prop_oneof![
        Just(Receivers::All),
        Just(Receivers::Top),
        vec(name(), 0..3).prop_map(Receivers::Named)
    ];
    let icons = (
        vec(host, 0..3),
        vec(cluster, 0..2),
        vec(internet, 0..2),
        vec(link, 0..3),
    );
    (
        icons,
        vec(name(), 0..3),
        vec(route, 0..2),
        vec(outage, 0..2),
        option::of(load()),
        receivers,
    )
        .prop_map(|(icons, owners, routes, outages, load, receivers)| {
            let mut model = Model::new().with_receivers(receivers);
            (model.hosts, model.clusters, model.internets, model.links) = icons;
            (model.owners, model.routes, model.outages, model.load) =
                (owners, routes, outages, load);
            // A reader respells a dangling reference that differs from an icon's name only in case.
            let mut names = Vec::new();
            gridloom_syntax::for_each_reference(&mut model, |_, _, name| names.push(name.clone()));
            model
                .internets
                .extend(names.into_iter().map(|name| Internet::new(name, 1.0, 0.0)));
            model
        })
}

/// A model that runs, and that all three of iSPD's formats can hold: a tree of masters, each
/// joined to its slaves directly or through an internet node.
pub(crate) fn ispd_model() -> impl Strategy<Value = Model> {
    let policy = || select(&["RoundRobin", "Workqueue", "DynamicFPLTF"][..]);
    let rate = || prop_oneof![1.0..5000.0, (1..5000_u32).prop_map(f64::from)];
    let slave = (
        any::<prop::sample::Index>(),
        0..3_u64,
        [rate(), rate(), rate()],
        0.0..0.1,
        fraction(),
        policy(),
        any::<bool>(),
    );
    let names = prop_oneof![
        Just(AWKWARD.to_vec()).prop_shuffle(),
        Just(vec!["a", "b", "c", "d", "e", "f", "g"])
    ];
    (
        names,
        policy(),
        vec(slave, 1..6),
        1..30_u64,
        [1.0..900.0, 0.0..9.0],
        any::<bool>(),
    )
        .prop_map(|(names, policy, slaves, count, [work, data], random)| {
            let mut model =
                Model::new().with_host(Host::new(names[0], 100.0).with_master(policy, [""; 0]));
            for (index, (parent, nodes, [power, bandwidth, switch], latency, load, policy, far)) in
                slaves.into_iter().enumerate()
            {
                let (name, load) = (names[index + 1], load.min(0.9));
                let parent = parent.index(model.hosts.len());
                let parent = &mut model.hosts[parent];
                parent
                    .master
                    .get_or_insert(Master::new(Some(policy.to_owned()), [""; 0]))
                    .slaves
                    .push(name.to_owned());
                let mut path = vec![parent.name.clone(), name.to_owned()];
                match nodes {
                    0 => model
                        .clusters
                        .push(Cluster::new(name, 3, power, switch, latency).with_head(policy)),
                    _ => model.hosts.push(Host::new(name, power).with_load(load)),
                }
                if far {
                    path.insert(1, format!("net{index}"));
                    model
                        .internets
                        .push(Internet::new(&path[1], switch, latency).with_load(load));
                }
                for (from, to) in path
                    .windows(2)
                    .flat_map(|pair| [(&pair[0], &pair[1]), (&pair[1], &pair[0])])
                {
                    let link = Link::new(format!("lan{}", model.links.len()), bandwidth, latency);
                    model.links.push(link.with_load(load).with_ends(from, to));
                }
            }
            model.with_load(if random {
                let [work, data] = [work, data].map(f64::ceil).map(|min| Law::TwoStageUniform {
                    min,
                    mid: min * 2.0,
                    max: min * 9.0,
                    p: 0.7,
                });
                Load::Random(
                    Tasks::new(count, work, data).with_arrivals(Arrivals::Burst { mean: 3.0 }),
                )
            } else {
                let [work, data] = [work, data].map(|min| Law::Uniform {
                    min,
                    max: min * 3.0,
                });
                Load::Machine(vec![MachineLoad::new(
                    names[0],
                    Tasks::new(count, work, data).with_arrivals(Arrivals::MACHINE),
                )])
            })
        })
}
