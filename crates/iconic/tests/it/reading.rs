use gridloom_core::Law;
use gridloom_iconic::{Language, parse, print, print_in};
use gridloom_model::*;

use crate::model;

const PLAIN: &str = "\
HOST m 1200.0 30.0 MASTER RoundRobin HOST_LIST a c
HOST a 2000.5 7.0 SLAVE
CLUSTER c 8 20000.0 10000.0 0.4 ---
INET net 20.0 1.0 40.0
LINK l 100.0 0.01 0.0 CONNECTS m net
LOAD RANDOM
11 28 55 0.98
12 16 22 1.0
0 2 30
";

#[test]
fn the_plain_grammar_reads_field_by_field_and_prints_back() {
    let mut cluster = Cluster::new("c", 8, 20_000.0, 10_000.0, 0.4);
    cluster.head = true;
    let work = Law::TwoStageUniform {
        min: 11.0,
        mid: 28.0,
        max: 55.0,
        p: 0.98,
    };
    let data = Law::TwoStageUniform {
        min: 12.0,
        mid: 16.0,
        max: 22.0,
        p: 1.0,
    };
    let expected = Model::new()
        .with_host(
            Host::new("m", 1200.0)
                .with_load(0.3)
                .with_master("RoundRobin", ["a", "c"]),
        )
        .with_host(Host::new("a", 2000.5).with_load(0.07))
        .with_cluster(cluster)
        .with_internet(Internet::new("net", 20.0, 1.0).with_load(0.4))
        .with_link(Link::new("l", 100.0, 0.01).with_ends("m", "net"))
        .with_load(Load::Random(
            Tasks::new(30, work, data).with_arrivals(Arrivals::Burst { mean: 2.0 }),
        ));
    assert_eq!(model(PLAIN), expected);
    assert_eq!(print(&expected), PLAIN);
    assert!(
        print_in(&expected, Language::Portuguese)
            .starts_with("MAQ m 1200.0 0.3 MESTRE RoundRobin LMAQ a c\n")
    );
}

#[test]
fn the_keywords_decide_the_unit_of_a_load() {
    for text in [
        "INET n 1 0 30 HOST a 1 0 SLAVE",
        "INET n 1 0 30 HOST a 1 0 MASTER RR LMAQ a",
        "INET n 1 0 0.3 MAQ a 1 0 ESCRAVO",
        "INET n 1 0 0,3 CARGA TRACE t",
        "INET n 1 0 30% MAQ a 1 0 ESCRAVO",
        "INET n 1 0 30 % MAQ a 1 0 ESCRAVO",
    ] {
        let parsed = parse(text).unwrap();
        assert_eq!(
            (parsed.model.internets[0].load, parsed.warnings.len()),
            (0.3, 0),
            "{text}"
        );
    }
    let warnings = parse("HOST a 1 0.3 SLAVE HOST b 1 0 SLAVE")
        .unwrap()
        .warnings;
    assert_eq!(
        warnings.to_string(),
        "line 1, column 10: warning: the loads look like fractions, but with English keywords `0.3` is 0.3% (write `30%` or `0.3%`)"
    );
    assert!(
        parse("HOST a 1 0.3 SLAVE HOST b 1 20 SLAVE")
            .unwrap()
            .warnings
            .is_empty()
    );
}

#[test]
fn a_machine_load_gives_each_maximum_before_its_minimum() {
    let tasks = Tasks::new(
        5,
        Law::Uniform {
            min: 10.0,
            max: 90.0,
        },
        Law::Uniform { min: 1.0, max: 2.0 },
    );
    let load = MachineLoad::new("m", tasks.with_arrivals(Arrivals::Burst { mean: 5.0 }));
    assert_eq!(
        model("CARGA MAQUINA m 5 90.0 10.0 2.0 1.0 m 5 90 10 2 1").load,
        Some(Load::Machine(vec![load.clone(), load]))
    );
}

#[test]
fn an_owner_may_stand_before_the_role_or_the_policy() {
    let model = model(
        "MAQ a 1.0 0.0 ana MESTRE RR LMAQ c\nCLUSTER c 2 1.0 1.0 0.0 bo WORKQUEUE\nCLUSTER d 2 1 1 0 RR INET n 1 0 0",
    );
    assert_eq!(model.all_owners(), ["ana", "bo", "user1"]);
    assert_eq!(model.clusters[0].policy.as_deref(), Some("WORKQUEUE"));
}

#[test]
fn names_may_be_keywords_in_lower_case() {
    let text = "host master 1 0 master rr host_list cluster host link\nhost host 1 0 slave host link 1 0 slave cluster cluster 2 1 1 0 rr";
    let read = model(text);
    assert_eq!(
        read.hosts[0].master.as_ref().unwrap().slaves,
        ["cluster", "host", "link"]
    );
    assert_eq!(read.host_count(), 5);
    assert!(
        print(&read).starts_with("HOST master 1.0 0.0 MASTER rr HOST_LIST cluster host link\n")
    );
}

#[test]
fn a_reference_may_differ_in_case_if_one_icon_fits() {
    let parsed = parse("HOST m 1 0 MASTER RR LMAQ NODE HOST Node 1 0 SLAVE").unwrap();
    assert_eq!(
        parsed.model.hosts[0].master.as_ref().unwrap().slaves,
        ["Node"]
    );
    assert!(
        parsed
            .warnings
            .to_string()
            .contains("`NODE` is taken to mean `Node`")
    );
    let two =
        parse("HOST m 1 0 MASTER RR LMAQ NODE HOST Node 1 0 SLAVE HOST node 1 0 SLAVE").unwrap();
    assert!(
        two.check()
            .unwrap_err()
            .to_string()
            .contains("`NODE`, which does not exist")
    );
}

#[test]
fn laws_take_either_kind_of_comma() {
    for law in [
        "uniform(1.5, 4)",
        "uniform(1.5,4)",
        "uniform(1,5, 4)",
        "UNIFORM (1,5; 4)",
        "uniform(1,5 # low\n 4)",
    ] {
        let Some(Load::Random(tasks)) =
            model(&format!("VERSION 1 LOAD RANDOM TASKS 1 WORK {law} DATA 0")).load
        else {
            panic!()
        };
        assert_eq!(tasks.work, Law::Uniform { min: 1.5, max: 4.0 }, "{law}");
    }
}

#[test]
fn options_may_follow_the_role_and_a_node_needs_no_quotes() {
    let read = model(
        "VERSION 1\nHOST a 1 0 MASTER rr LMAQ b cores 4 owner ana at -1 2#note\nOUTAGE c#2 DOWN 1m 1,5m",
    );
    let host = Host::new("a", 1.0)
        .with_master("rr", ["b"])
        .with_cores(4)
        .with_owner("ana")
        .with_position(-1, 2);
    assert_eq!(
        read,
        Model::new()
            .with_host(host)
            .with_outage(Outage::listed("c#2", [(60.0, 90.0)]))
    );
}

#[test]
fn a_load_survives_printing_whichever_keywords_show_the_language() {
    use gridloom_iconic::{Language, parse, print_in};

    for other in [
        "",
        "CLUSTER c 2 1.0 1.0 0.0 RR",
        "CLUSTER c 2 1.0 1.0 0.0 RR LINK l 1.0 0.0 0.0 CONNECTS c i",
        "HOST h 1.0 0.0 SLAVE",
        "LOAD TRACE t.swf",
    ] {
        let model = parse(&format!("INET i 1.0 0.0 40.0\n{other}"))
            .unwrap()
            .model;
        let again = parse(&print_in(&model, Language::Portuguese))
            .unwrap()
            .model;
        assert_eq!(again.internets[0].load, 0.4, "{other}");
    }
}
