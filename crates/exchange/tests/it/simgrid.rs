use gridloom_core::Law;
use gridloom_exchange::simgrid::{Deployment, ReadOptions, parse, print};
use gridloom_model::*;

use crate::{assert_close, fixture, iconic, way, ways};

/// A platform of two hosts and a link.
fn pair(version: &str, speed: &str, bandwidth: &str, latency: &str) -> String {
    format!(
        r#"<platform {version}><host id="a" speed="{speed}"/><host id="b" speed="{speed}"/>
        <link id="l" bandwidth="{bandwidth}" latency="{latency}"/>
        <route src="a" dst="b" symmetrical="yes"><link:ctn id="l"/></route></platform>"#
    )
}

fn numbers(parsed: &Parsed) -> [f64; 3] {
    [
        parsed.model.hosts[1].power,
        parsed.model.links[0].bandwidth,
        parsed.model.links[0].latency,
    ]
}

#[test]
fn units_become_mflop_mbit_and_seconds() {
    #[rustfmt::skip]
    let cases = [
        (["98.095Mf", "41.25MBps", "59.9us"], [98.095, 330.0, 0.000_059_9]),
        (["2gigaflops", "1Gbps", "1.5ms"], [2000.0, 1000.0, 0.0015]),
        (["5.2E9f", "1.25E8Bps", "1.0E-4s"], [5200.0, 1000.0, 0.0001]),
        (["3000000", "125000", "2"], [3.0, 1.0, 2.0]),
        (["1Tf", "1MiBps", "1m"], [1e6, 8.388_608, 60.0]),
        (["500kf", "1000Kibps", "7ns"], [0.5, 1.024, 7e-9]),
        (["98,5Mf", "1,5 kBps", "0,25ms"], [98.5, 0.012, 0.000_25]),
        (["100Mf,50Mf", "1bps", "0"], [100.0, 1e-6, 0.0]),
    ];
    for ([speed, bandwidth, latency], expected) in cases {
        let found = numbers(&parse(&pair(r#"version="4.1""#, speed, bandwidth, latency)).unwrap());
        found
            .into_iter()
            .zip(expected)
            .for_each(|(found, expected)| assert_close(found, expected));
    }
}

#[test]
fn old_files_have_three_kinds_of_bare_number() {
    let (unversioned, first) = (
        pair("", "700", "10", "1"),
        pair(r#"version="1""#, "700", "10", "1"),
    );
    assert_eq!(numbers(&parse(&unversioned).unwrap()), [700.0, 80.0, 1.0]);
    let mega = ReadOptions::new()
        .with_master("a")
        .with_mega_units(true)
        .parse(&first)
        .unwrap();
    assert_eq!(
        (numbers(&mega), mega.warnings.len()),
        ([700.0, 10.0, 1.0], 0)
    );
    let base = parse(&first).unwrap();
    assert_eq!(numbers(&base), [0.0007, 0.000_08, 1.0]);
    assert!(
        base.warnings
            .to_string()
            .contains("the speeds look implausible")
    );
}

#[test]
fn routes_pass_through_gateways_and_backbones() {
    let model = ReadOptions::new()
        .with_master("front")
        .parse(&fixture("two-sites.xml"))
        .unwrap()
        .model;
    assert_eq!(model.host_count(), 9);
    assert_eq!(way(&model, "front", "desk").0, ["lan", "desk_link:back"]);
    assert_eq!(
        way(&model, "front", "n7.lab").0,
        ["lan", "campus", "near_backbone", "near_link_7:back"]
    );
    assert_eq!(
        way(&model, "solo", "front").0,
        ["solo_cable", "spine", "wan", "campus", "lan"]
    );
    assert!(
        !model
            .links
            .iter()
            .find(|link| link.name == "wan")
            .unwrap()
            .contended
    );
    assert_eq!(model.hosts[1].cores, 4);
}

fn deployed(deployment: &str) -> Result<Parsed, gridloom_core::Diagnostics> {
    ReadOptions::new()
        .with_deployment(Deployment::parse(deployment)?.with_path("d.xml"))
        .parse(&fixture("two-sites.xml"))
}

#[test]
fn a_deployment_gives_the_slaves_and_the_load() {
    let text = fixture("two-sites_deployment.xml");
    let with = |arguments: &[&str]| {
        let more: String = arguments
            .iter()
            .map(|value| format!(r#"<argument value="{value}"/>"#))
            .collect();
        let model = deployed(&text.replace("</actor>", &format!("{more}</actor>")))
            .unwrap()
            .model;
        let Some(Load::Machine(mut loads)) = model.load else {
            panic!()
        };
        (
            model.hosts[0].master.clone().unwrap().slaves.join(" "),
            loads.remove(0).tasks,
        )
    };
    let tasks = Tasks::new(
        100,
        Law::Constant { value: 5000.0 },
        Law::Constant { value: 8.0 },
    );
    assert_eq!(with(&[]), ("desk n1.lab n7.lab solo".to_owned(), tasks));
    assert_eq!(with(&["2"]).0, "desk n1.lab");
    assert_eq!(with(&["s1", "front", "desk"]).0, "s1 desk");
    let ranges = Tasks::new(
        100,
        Law::Uniform {
            min: 1.0,
            max: 5000.0,
        },
        Law::Uniform {
            min: 0.0,
            max: 16.0,
        },
    );
    assert_eq!(with(&["2e6", "0", "solo"]), ("solo".to_owned(), ranges));

    let errors = deployed(&text.replace(r#""front""#, r#""frnt""#))
        .unwrap_err()
        .to_string();
    assert_eq!(
        errors,
        "d.xml: line 4, column 10: the master `frnt` is not a host of the platform (did you mean `front`?)"
    );
    assert!(
        parse(&text)
            .unwrap_err()
            .to_string()
            .contains("this is a deployment")
    );
}

#[test]
fn what_cannot_be_expressed_is_named() {
    #[rustfmt::skip]
    let cases = [
        (r#"radical="1-3,7""#, r#"radical="0-999999999999""#, true, "1,000,000,000,000 nodes"),
        (r#"radical="1-3,7""#, r#"radical="3-1""#, true, "expected numbers such as"),
        (r#"radical="1-3,7""#, r#"radical="1-3,2""#, true, "already named `n2.lab`"),
        (r#"bb_lat="5us""#, r#"topology="TORUS""#, true, "this one is TORUS"),
        ("Floyd", "Vivaldi", true, "found `Vivaldi`"),
        ("FATPIPE", "WIFI", true, "found `WIFI`"),
        ("622Mbps", "622MBPS", true, "(bytes)"),
        (r#"<link_ctn id="wan"/>"#, r#"<link_ctn id="wann"/>"#, true, "did you mean `wan`?"),
        (r#"gw_dst="gate""#, r#"gw_dst="door""#, true, "a gateway must be"),
        (r#"<router id="gate"/>"#, r#"<router id="gate"/><include file="x.xml"/>"#, true, "not included"),
        (r#"version="4.1""#, r#"version="5""#, true, "versions up to 4.1"),
        (r#"core="4""#, r#"state_file="x.trace""#, false, "traces of speed"),
        (r#"core="4"/>"#, r#"><disk id="d"/></host>"#, false, "disks"),
        (r#"<route src="desk" dst="door">"#, r#"<route src="desk" dst="door" symmetrical="NO">"#, false, "left out: 1, such as `desk`"),
    ];
    for (old, new, is_error, expected) in cases {
        let outcome = parse(&fixture("two-sites.xml").replace(old, new));
        assert_eq!(outcome.is_err(), is_error, "{new}");
        let said = outcome
            .map_or_else(|errors| errors, |parsed| parsed.warnings)
            .to_string();
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn an_export_imports_with_the_same_routes_and_policies() {
    for model in ["lab.iconic", "everything.iconic"].map(iconic) {
        let files = print(&model).unwrap();
        let import =
            ReadOptions::new().with_deployment(Deployment::parse(&files.deployment).unwrap());
        let again = import.parse(&files.platform).unwrap().model;
        let (before, after) = (ways(&model), ways(&again));
        assert!(before.keys().eq(after.keys()));
        assert!(
            before
                .values()
                .zip(after.values())
                .all(|(before, after)| (before.1, before.2) == (after.1, after.2))
        );
        assert_eq!(
            again.hosts[0].master.as_ref().unwrap().policy,
            model.hosts[0].master.as_ref().unwrap().policy
        );
    }
}
