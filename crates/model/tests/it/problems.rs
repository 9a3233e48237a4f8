use gridloom_core::Law;
use gridloom_model::limits::MAX_PROBLEMS;
use gridloom_model::*;

use crate::{pair, two_way};

fn tasks(count: u64) -> Tasks {
    Tasks::new(
        count,
        Law::Constant { value: 1.0 },
        Law::Constant { value: 1.0 },
    )
}

fn slaves(model: &mut Model) -> &mut Vec<String> {
    &mut model.hosts[0].master.as_mut().unwrap().slaves
}

#[test]
fn each_fault_is_one_error_at_its_value() {
    use Field as F;
    use Subject as S;
    type Case = (fn(&mut Model), Subject, Field, &'static str);
    #[rustfmt::skip]
    let cases: &[Case] = &[
        (|m| m.hosts.push(Host::new("a", 1.0)), S::Host(2), F::Name, "same name as host `a`"),
        (|m| m.hosts.push(Host::new(" ", 1.0)), S::Host(2), F::Name, "empty name"),
        (|m| m.hosts.push(Host::new("a\nb", 1.0)), S::Host(2), F::Name, "control character"),
        (|m| m.hosts[1].power = 0.0, S::Host(1), F::Power, "must be above 0"),
        (|m| m.hosts[1].power = f64::NAN, S::Host(1), F::Power, "NaN"),
        (|m| m.hosts[1].power = 1e-320, S::Host(1), F::Power, "between 1e-9 and 1e18"),
        (|m| m.hosts[1].load = 1.0, S::Host(1), F::Load, "below 100%"),
        (|m| m.hosts[1].load = 30.0, S::Host(1), F::Load, "write `30%`"),
        (|m| m.hosts[1].cores = 0, S::Host(1), F::Cores, "0 cores"),
        (|m| m.links[0].bandwidth = f64::INFINITY, S::Link(0), F::Bandwidth, "inf"),
        (|m| m.links[0].latency = -1.0, S::Link(0), F::Latency, "-1 s"),
        (|m| m.links[0].duplex = Duplex::OneWay, S::Host(0), F::Item(0), "no route back from its slave `a`"),
        (|m| m.links[0] = two_way("l", "m", "aa"), S::Link(0), F::To, "did you mean `a`?"),
        (|m| slaves(m).clear(), S::Host(0), F::Name, "without slaves"),
        (|m| slaves(m).push("a".into()), S::Host(0), F::Item(1), "twice"),
        (|m| slaves(m).push("m".into()), S::Host(0), F::Item(1), "its own slave"),
        (|m| slaves(m).push("l".into()), S::Host(0), F::Item(1), "names link `l`"),
        (|m| m.hosts[0].master = None, S::Host(0), F::Name, "no master"),
        (|m| m.hosts[1].master = Some(Master::new(None, ["m"])), S::Host(1), F::Item(0), "circle"),
        (|m| m.clusters.push(Cluster::new("c", 0, 1.0, 1.0, 0.0)), S::Cluster(0), F::Count, "no nodes"),
        (|m| m.clusters.push(Cluster::new("c", 1_000_000_000_000, 1.0, 1.0, 0.0)), S::Cluster(0), F::Count, "limit of 2,000,000"),
        (|m| m.clusters.push(Cluster::new("c", u64::MAX, 1.0, 1.0, 0.0)), S::Cluster(0), F::Count, "limit"),
        (|m| { m.clusters.push(Cluster::new("c", 2, 1.0, 1.0, 0.0)); m.hosts.push(Host::new("c#2", 1.0)) }, S::Host(2), F::Name, "node of a cluster"),
        (|m| m.routes.push(Route::new("m", "a", [""; 0])), S::Route(0), F::Name, "crosses nothing"),
        (|m| m.routes.extend([Route::new("m", "a", ["l"]).with_two_way(true), Route::new("a", "m", ["l"])]), S::Route(1), F::Name, "twice"),
        (|m| { m.links.push(Link::new("k", 1.0, 0.0)); m.routes.push(Route::new("m", "a", ["l", "k"]).with_two_way(true)) }, S::Route(0), F::Item(1), "backwards"),
        (|m| m.outages.push(Outage::listed("m", [(1.0, 2.0)])), S::Outage(0), F::Name, "a worker or a cluster"),
        (|m| m.outages.push(Outage::listed("a", [(2.0, 2.0)])), S::Outage(0), F::Item(0), "not after its start"),
        (|m| m.outages.push(Outage::listed("a", [(1.0, 5.0), (4.0, 6.0)])), S::Outage(0), F::Item(1), "before the previous"),
        (|m| m.outages.push(Outage::random("a", Law::Constant { value: 0.0 }, Law::Constant { value: 0.0 })), S::Outage(0), F::Item(0), "no time between"),
        (|m| m.outages.extend([1.0, 3.0].map(|at| Outage::listed("a", [(at, at + 1.0)]))), S::Outage(1), F::Name, "already has outages"),
        (|m| m.load = Some(Load::Random(tasks(u64::MAX))), S::Load(0), F::Count, "limit"),
        (|m| m.load = Some(Load::Random(Tasks::new(1, Law::Uniform { min: 2.0, max: 1.0 }, tasks(1).data))), S::Load(0), F::Work, "min must not exceed max"),
        (|m| m.load = Some(Load::Machine(vec![MachineLoad::new("a", tasks(1))])), S::Load(0), F::Name, "a master is expected"),
        (|m| m.receivers = Receivers::Named(vec!["m".into(), "m".into()]), S::Receivers, F::Item(1), "twice"),
    ];
    for (spoil, subject, field, words) in cases {
        let mut model = pair();
        spoil(&mut model);
        let error = Platform::new(&model).expect_err(words);
        let errors: Vec<_> = error
            .problems
            .iter()
            .filter(|problem| problem.is_error())
            .collect();
        assert_eq!(errors.len(), 1, "{error}");
        assert_eq!(
            (errors[0].subject, errors[0].field),
            (*subject, *field),
            "{error}"
        );
        assert_eq!(errors[0].icon.as_deref(), subject.icon(&model));
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_flood_of_errors_is_cut_short_and_counted() {
    let mut model = pair();
    model
        .hosts
        .extend((0..1000).map(|index| Host::new(format!("h{index}"), -1.0)));
    let problems = Platform::new(&model).unwrap_err().problems;
    assert_eq!(problems.len(), MAX_PROBLEMS + 1);
    assert_eq!(
        problems[MAX_PROBLEMS].message,
        "900 more errors are not listed"
    );
}

#[test]
fn what_may_be_meant_is_only_a_warning() {
    let mut model = pair().with_host(Host::new("spare", 1.0));
    model.hosts[0].power = 0.0;
    model.hosts[0].master.as_mut().unwrap().policy = None;
    let platform = Platform::new(&model).unwrap();
    let warnings: Vec<_> = platform.warnings().iter().map(Problem::to_string).collect();
    assert_eq!(
        warnings,
        [
            "host `m` names no policy, so it uses round-robin",
            "host `spare` is no master's slave, so it stays idle"
        ]
    );
    assert_eq!(platform.masters()[0].policy, "round-robin");
}

#[test]
fn masters_may_be_nested_to_any_depth() {
    const DEPTH: usize = 20_000;
    let mut model = Model::new().with_host(Host::new(format!("h{DEPTH}"), 1.0));
    for level in 0..DEPTH {
        let (name, below) = (format!("h{level}"), format!("h{}", level + 1));
        model = model
            .with_link(two_way(&format!("l{level}"), &name, &below))
            .with_host(Host::new(name, 1.0).with_master("rr", [below]));
    }
    assert_eq!(
        Platform::new(&model)
            .unwrap()
            .top_masters()
            .collect::<Vec<_>>(),
        [0]
    );
}

#[test]
fn no_name_may_hold_a_control_character_even_if_no_run_uses_it() {
    fn machine(load: impl FnOnce(MachineLoad) -> MachineLoad) -> Load {
        let one = || Law::Constant { value: 1.0 };
        Load::Machine(vec![load(MachineLoad::new(
            "c",
            Tasks::new(1, one(), one()),
        ))])
    }
    let setters: [fn(&mut Model, &str); _] = [
        |m, name| m.owners.push(name.into()),
        |m, name| m.clusters[0].owner = name.into(),
        |m, name| m.clusters[0].policy = Some(name.into()),
        |m, name| m.clusters[1].policy = Some(name.into()),
        |m, name| m.clusters[1].name = name.into(),
        |m, name| m.load = Some(machine(|load| load.with_owner(name))),
        |m, name| m.load = Some(machine(|load| load.with_application(name))),
    ];
    for (index, set) in setters.iter().enumerate() {
        let check = |name| {
            let cluster = |name| Cluster::new(name, 2, 1.0, 1.0, 0.0);
            let mut model = Model::new()
                .with_cluster(cluster("c").with_head("workqueue"))
                .with_cluster(cluster("headless"));
            model.clusters[1].head = false;
            set(&mut model, name);
            Platform::new(&model).map_err(|error| error.to_string())
        };
        assert_eq!(check("plain").err(), None, "case {index}");
        assert!(
            check("a\0b").unwrap_err().contains("control character"),
            "case {index}"
        );
    }
}
