//! SimGrid's and iSPD's own files.

use gridloom_exchange::simgrid::{Deployment, ReadOptions, parse};
use gridloom_model::{Load, Model};

use crate::simgrid_oracle::{assert_simgrid_loads_the_export, assert_simgrid_sees};
use crate::{assert_close, way};

fn data(name: &str) -> String {
    let folder = std::env::var("GRIDLOOM_SHARED").expect("GRIDLOOM_SHARED is set");
    gridloom_core::text::decode(&std::fs::read(format!("{folder}/data/{name}")).unwrap())
        .into_owned()
}

fn power(model: &Model, name: &str) -> f64 {
    model
        .hosts
        .iter()
        .find(|host| host.name == name)
        .unwrap()
        .power
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn every_version_of_the_small_platform_imports_alike() {
    for (version, hosts) in [("1", 5), ("2", 5), ("3", 5), ("4", 7), ("4.1", 7)] {
        let parsed = parse(&data(&format!(
            "simgrid/simgrid-v{version}-small_platform.xml"
        )))
        .unwrap();
        assert_eq!(
            parsed.check().unwrap().0.masters()[0].slaves.len(),
            hosts - 1
        );
        assert_eq!(parsed.model.hosts.len(), hosts);
        assert_eq!(
            ["Tremblay", "Jupiter", "Bourassa"].map(|name| power(&parsed.model, name)),
            [98.095, 76.296, 48.492]
        );
        let (links, latency, bandwidth) = way(&parsed.model, "Tremblay", "Ginette");
        assert_eq!(links, ["4", "3", "5"]);
        assert_close(latency, 0.000_479_78 + 0.000_514_433 + 0.000_278_066);
        assert_close(bandwidth, 10.099_625 * 8.0);
    }
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED, g++ and SimGrid"]
fn simgrid_agrees_on_its_own_platforms_and_on_their_exports() {
    for (name, hosts) in [
        ("simgrid-v4-small_platform", 7),
        ("simgrid-v4.1-small_platform", 7),
        ("simgrid-v4.1-g5k", 1528),
        ("batsim-cluster512", 513),
    ] {
        let text = data(&format!("simgrid/{name}.xml"));
        let model = parse(&text).unwrap().model;
        assert_eq!(model.hosts.len(), hosts);
        assert_eq!(
            model
                .hosts
                .iter()
                .find_map(|host| host.master.as_ref())
                .unwrap()
                .slaves
                .len(),
            hosts - 1
        );
        assert_simgrid_sees(&model, &[&text]);
        assert_simgrid_loads_the_export(&model);
    }
    for name in ["50machines", "clusters", "internet", "some_users"] {
        assert_simgrid_loads_the_export(
            &gridloom_exchange::imsx::parse(&data(&format!("ispd/v1.3/{name}.imsx")))
                .unwrap()
                .model,
        );
    }
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn the_pairs_that_ispd_exported_import() {
    // The second pair names a worker `icon10` that its platform lacks.
    for (suffix, hosts, speed, tasks, warnings) in [
        ("xml", 9, 30_000.0, 1000, 0),
        ("imsx.xml", 10, 33_000.0, 5000, 2),
    ] {
        let deployment =
            Deployment::parse(&data(&format!("ispd/v1.3/application_simgrid.{suffix}"))).unwrap();
        let import = ReadOptions::new()
            .with_mega_units(true)
            .with_deployment(deployment);
        let parsed = import
            .parse(&data(&format!("ispd/v1.3/plataform_simgrid.{suffix}")))
            .unwrap();
        let (platform, said) = parsed.check().unwrap();
        assert_eq!(
            (
                platform.host_count(),
                platform.masters()[0].slaves.len(),
                platform.mean_power()
            ),
            (hosts, hosts - 1, speed)
        );
        assert!(
            matches!(platform.load(), Some(Load::Machine(loads)) if loads[0].tasks.count == tasks)
        );
        assert_eq!(said.len(), warnings, "{said}");
        assert!(
            said.iter()
                .all(|warning| warning.message.contains("icon10"))
        );
    }
}
