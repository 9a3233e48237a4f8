//! Files that the first release stored must open, whole, in every later one.

use gridloom_core::Law;
use gridloom_experiment::model::{self, ReadOptions};
use gridloom_model::*;

use crate::fixture;

fn open(name: &str) -> Model {
    model::open(fixture("compat/v1").join(name)).unwrap().model
}

#[test]
fn iconic_text_of_version_1() {
    let farm = Cluster::new("farm", 6, 2000.0, 1000.0, 0.0001)
        .with_cores(4)
        .with_position(3, 4);
    let (work, data) = (
        Law::LogNormal {
            median: 8000.0,
            sigma: 1.0,
        },
        Law::Constant { value: 2.0 },
    );
    let expected = Model::new()
        .with_owner("São Carlos")
        .with_host(
            Host::new("portal", 1000.0)
                .with_owner("physics")
                .with_position(1, 2)
                .with_master("workqueue", ["old pc", "farm"]),
        )
        .with_host(Host::new("old pc", 500.0).with_load(0.5).with_cores(2))
        .with_cluster(farm)
        .with_internet(Internet::new("wan", 10_000.0, 0.005).with_load(0.2))
        .with_link(
            Link::new("up", 1000.0, 0.001)
                .with_ends("portal", "wan")
                .with_duplex(Duplex::Split)
                .with_contended(false),
        )
        .with_link(
            Link::new("down", 400.0, 0.001)
                .with_ends("wan", "farm")
                .with_duplex(Duplex::Shared),
        )
        .with_link(Link::new("modem", 2.0, 0.03).with_duplex(Duplex::Split))
        .with_route(
            Route::new(
                "portal",
                "old pc",
                [Hop::new("wan"), Hop::new("modem").with_reversed(true)],
            )
            .with_two_way(true),
        )
        .with_outage(Outage::listed("farm#2", [(60.0, 120.0)]))
        .with_outage(Outage::random(
            "old pc",
            Law::Weibull {
                shape: 0.7,
                scale: 7200.0,
            },
            Law::Constant { value: 300.0 },
        ))
        .with_load(Load::Random(
            Tasks::new(500, work, data).with_arrivals(Arrivals::Poisson { mean_gap: 2.0 }),
        ))
        .with_receivers(Receivers::Named(vec!["portal".into()]));
    assert_eq!(open("model.iconic"), expected);
}

#[test]
fn the_other_formats_hold_the_lab() {
    let deployment = ReadOptions::new().with_deployment(fixture("compat/v1/model_deployment.xml"));
    let simgrid = deployment
        .open(fixture("compat/v1/model.xml"))
        .unwrap()
        .model;
    for (model, tasks) in [
        (open("model.queueing"), 200),
        (open("model.imsx"), 200),
        (simgrid, 200),
        (open("model.java"), 0),
    ] {
        let platform = Platform::new(&model).unwrap();
        let speeds: Vec<_> = platform
            .workers()
            .iter()
            .map(|worker| worker.speed())
            .collect();
        assert_eq!(speeds, [[2250.0].as_slice(), &[2500.0; 8]].concat());
        let desktop = platform.route(platform.masters()[0].slaves[0].down).iter();
        let time: f64 = desktop
            .map(|&hop| platform.elements()[hop as usize].transfer_time(50.0))
            .sum();
        assert!((time - 0.501).abs() < 1e-9);
        let count = match &model.load {
            Some(Load::Random(tasks)) => tasks.count,
            Some(Load::Machine(loads)) => loads.iter().map(|load| load.tasks.count).sum(),
            _ => 0,
        };
        assert_eq!(count, tasks);
    }
}
