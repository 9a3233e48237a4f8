//! What iSPD 1.3, SimGrid 3.32, Batsim and GridSim 5 demand of a file, or mean by one.

use gridloom_exchange::{Remedy, gridsim, imsx, simgrid};
use gridloom_model::{Cluster, Load, Model, Parsed, Platform, Printed};

use crate::{assert_close, fixture, way};

fn text(name: &str) -> String {
    fixture(&format!("exchange/{name}"))
}

fn model(text: &str) -> Model {
    gridloom_iconic::parse(text).unwrap().model
}

fn for_ispd(name: &str) -> Printed {
    imsx::print(&model(&text(name)))
}

fn platform(name: &str) -> Parsed {
    simgrid::parse(&text(name)).unwrap()
}

#[track_caller]
fn assert_says(sentences: &[String], words: &str) {
    assert!(
        sentences.iter().any(|sentence| sentence.contains(words)),
        "{words}: {sentences:?}"
    );
}

#[test]
fn a_random_load_has_whole_numbers() {
    let printed = for_ispd("ispd-random.iconic");
    assert!(
        printed
            .text
            .contains(r#"average="5000" maximum="40000" minimum="1000" probability="0.8""#)
    );
    assert_eq!(printed.losses, [""; 0]);

    let fractions =
        text("ispd-random.iconic").replace("1 10 50 0.9 0 30", "0.4 10.5 3e9 0.9 0 2.6");
    let printed = imsx::print(&model(&fractions));
    assert!(
        printed
            .text
            .contains(r#"average="11" maximum="3000000000" minimum="0""#)
    );
    assert!(printed.text.contains(r#"time_arrival="3""#));
    for words in [
        "of data are rounded to 0, 11 and",
        "2.6 s is rounded to 3 s",
        "above 2,147,483,647",
    ] {
        assert_says(&printed.losses, words);
    }
}

#[test]
fn a_master_without_a_policy_is_written_as_round_robin() {
    for name in ["ispd-nopolicy.iconic", "ispd-headnopolicy.iconic"] {
        let text = for_ispd(name).text;
        assert!(
            text.contains("RoundRobin") && !text.contains("---"),
            "{text}"
        );
    }
}

#[test]
fn what_ispd_lacks_is_said() {
    assert_says(&for_ispd("ispd-hosep.iconic").losses, "1.3 has no HOSEP");
    assert_says(
        &for_ispd("ispd-clusteronly.iconic").losses,
        "without a machine",
    );
}

#[test]
fn ids_are_xml_names() {
    let plain = for_ispd("ispd-machine.iconic");
    assert!(plain.text.contains(r#"id="la_back""#));
    assert!(!plain.losses.concat().contains("XML names"));

    let odd = text("ispd-machine.iconic")
        .replace(" m ", " \"1st: m\" ")
        .replace(" b", " la_back");
    let printed = imsx::print(&model(&odd));
    assert_says(&printed.losses, "(`1st: m`)");
    let again = imsx::parse(&printed.text).unwrap();
    assert_eq!(again.check().unwrap().0.masters()[0].slaves.len(), 2);
    assert!(
        matches!(&again.model.load, Some(Load::Machine(loads)) if loads[0].master == "_1st__m")
    );
    assert!(
        again
            .model
            .icons()
            .all(|(_, name)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
    );
}

#[test]
fn gridsim_is_allowed_the_hops_that_a_network_needs() {
    let hop_count = |text: &str| -> usize {
        let java = gridsim::print(&model(text)).unwrap().text;
        let (_, rest) = java.split_once("Router.MAX_HOP_COUNT = ").unwrap();
        rest.split_once(';').unwrap().0.parse().unwrap()
    };
    assert_eq!(hop_count(&text("gs-short.iconic")), 15);
    assert!(hop_count(&text("gs-chain.iconic")) > 16);
    let leaves = (0..40).map(|leaf| {
        format!("HOST w{leaf} 1 0 SLAVE LINK k{leaf} 1 0 0 CONNECTS m w{leaf} SPLIT\n")
    });
    assert!(hop_count(&(text("gs-short.iconic") + &leaves.collect::<String>())) > 40);
}

#[test]
fn short_tasks_get_a_warning_for_gridsim() {
    let losses = |name| gridsim::print(&model(&text(name))).unwrap().losses;
    assert_says(&losses("gs-short.iconic"), "a task of 0.01 s will take 2 s");
    assert!(!losses("gs-chain.iconic").concat().contains("whole seconds"));
}

#[test]
fn a_master_keeps_its_cores_in_simgrid() {
    let files = simgrid::print(&platform("simgrid-master-cores.xml").model).unwrap();
    assert!(
        files
            .platform
            .contains(r#"<host id="m" speed="1000Mf" core="4">"#)
    );
}

#[test]
fn a_platform_without_routes_is_valid_until_it_is_run() {
    let two = text("one-host.xml").replace("</zone>", r#"<host id="g" speed="1Gf"/></zone>"#);
    for (text, hosts) in [(text("one-host.xml"), 1), (two, 2)] {
        let parsed = simgrid::parse(&text).unwrap();
        assert_eq!(
            Platform::allowing_no_master(&parsed.model)
                .unwrap()
                .host_count(),
            hosts
        );
        assert!(
            parsed
                .check()
                .unwrap_err()
                .to_string()
                .contains("has no master")
        );
        let files = simgrid::print(&parsed.model).unwrap();
        let options = simgrid::ReadOptions::new()
            .with_deployment(simgrid::Deployment::parse(&files.deployment).unwrap());
        assert_eq!(options.parse(&files.platform).unwrap().model, parsed.model);
        gridsim::print(&parsed.model).unwrap();
    }
}

#[test]
fn batsims_master_and_storage_compute_nothing() {
    for name in ["batsim-roles.xml", "batsim-storage-0f.xml"] {
        let (platform, warnings) = platform(name).check().unwrap();
        assert_eq!(platform.masters()[0].name.to_string(), "master_host");
        assert_eq!(
            Vec::from_iter(
                platform
                    .workers()
                    .iter()
                    .map(|worker| worker.name.to_string())
            ),
            ["n0"]
        );
        assert!(
            warnings.len() == 1 && warnings.to_string().contains("`storage`"),
            "{warnings}"
        );
    }
}

#[test]
fn speeds_are_read_as_simgrid_reads_them() {
    assert_close(
        platform("simgrid-pstates.xml").model.hosts[1].power * 1e6,
        100.0,
    );
    assert_close(platform("simgrid-zeta.xml").model.hosts[1].power, 2e15);
    let second = text("simgrid-pstates.xml").replace(r#"50Mf""#, r#"50Mf" pstate="1""#);
    assert_close(simgrid::parse(&second).unwrap().model.hosts[1].power, 50.0);
}

#[test]
fn a_remedy_names_no_flag() {
    let warnings = platform("simgrid-zeta.xml").warnings;
    assert_eq!(
        Vec::from_iter(warnings.iter().map(Remedy::of)),
        [Some(Remedy::MasterOrDeployment)]
    );
    assert!(!warnings.to_string().contains("--"));
}

#[test]
fn a_platform_too_large_to_spell_out_is_refused() {
    let errors = simgrid::parse(&text("two-million-hosts.xml")).unwrap_err();
    assert!(
        errors.to_string().contains("limit of 250,000 hosts"),
        "{errors}"
    );

    let long_names = text("two-million-hosts.xml")
        .replace("1900000", "99999")
        .replace(r#"prefix="n"#, &format!(r#"prefix="{}"#, "n".repeat(150)));
    assert!(
        simgrid::parse(&long_names)
            .unwrap_err()
            .to_string()
            .contains("count 4 times")
    );

    let hops = r#"<link_ctn id="l"/>"#.repeat(1000);
    let long_routes = format!(
        r#"<platform version="4.1"><zone id="z" routing="Full"><zone id="y" routing="Full"><host id="m" speed="1Gf"/></zone>
        <cluster id="c" prefix="n" suffix="" radical="1-9999" speed="1Gf" bw="1Gbps" lat="1us" router_id="r"/>
        <link id="l" bandwidth="1Gbps"/><zoneRoute src="y" dst="c" gw_src="m" gw_dst="r">{hops}</zoneRoute></zone></platform>"#
    );
    assert!(
        simgrid::parse(&long_routes)
            .unwrap_err()
            .to_string()
            .contains("limit of 4,000,000 links")
    );

    let large =
        Model::new().with_cluster(Cluster::new("c", 250_001, 1.0, 1.0, 0.0).with_head("rr"));
    assert!(
        simgrid::print(&large)
            .unwrap_err()
            .to_string()
            .contains("limit of 250,000 hosts")
    );
}

#[test]
fn a_reader_lists_what_the_model_does_not_hold() {
    let losses = simgrid::parse(&fixture("two-sites.xml")).unwrap().losses;
    for words in ["zones", "clusters", "routers", "routes between workers"] {
        assert_says(&losses, words);
    }
    let own = simgrid::print(&model(&fixture("lab.iconic")))
        .unwrap()
        .platform;
    assert_eq!(simgrid::parse(&own).unwrap().losses, [""; 0]);

    let own = for_ispd("ispd-random.iconic").text;
    assert_eq!(imsx::parse(&own).unwrap().losses, [""; 0]);
    let later = own.replace(
        "</machine>",
        r#"<characteristic><memory size="8"/><hard_disk size="9"/></characteristic></machine>"#,
    );
    for words in ["memory", "disks"] {
        assert_says(&imsx::parse(&later).unwrap().losses, words);
    }
}

/// A program with two machines of four cores, and `rest` at the end of its `main`.
fn program(rest: &str) -> Parsed {
    let source = format!(
        r#"class A {{ public static void main(String[] args) throws Exception {{
            if (args.length == 0) {{ System.exit(1); }}
            double baud_rate = 2e6, propDelay = 10;
            MachineList list = new MachineList();
            for (int id = 0; id < 2; id++) list.add(new Machine(id, 4, 300));
            ResourceCharacteristics kind = new ResourceCharacteristics("", "", list, ResourceCharacteristics.SPACE_SHARED, 0, 0);
            {rest}
            GridSim.startGridSimulation();
            if (args.length > 1) new Machine(0, 1, 1);
        }} }}"#
    );
    gridsim::parse(&source).unwrap()
}

#[test]
fn a_parallel_resource_is_imported_without_its_scheduler() {
    let parsed = program(
        r#"GridResource rack = new ParallelResource("rack", 8e6, kind, new AggressiveBackfill("rack", "easy"));
        new Workload("load", rack.get_name(), new WorkloadFileReader(args[0], 300));"#,
    );
    let (platform, warnings) = parsed.check().unwrap();
    assert_eq!(
        Vec::from_iter(
            platform
                .workers()
                .iter()
                .map(|worker| (worker.cores, worker.power))
        ),
        [(4, 300.0); 2]
    );
    assert_close(way(&parsed.model, "load", "rack#1").2, 8.0);
    for words in [
        "`ParallelResource` is read as a plain resource",
        "`Workload` is in another file",
        "cost no time",
    ] {
        assert!(warnings.to_string().contains(words), "{warnings}");
    }
}

#[test]
fn users_and_services_from_other_files_are_imported_when_they_are_attached() {
    let parsed = program(
        r#"Router router = new RIPRouter("router");
        router.attachHost(new StorageResource("rack", new SimpleLink("wire", 8e6, 1, 1500), kind, null), new FIFOScheduler("a"));
        router.attachHost(new NetUser("ana", 5, baud_rate, propDelay, 1500), new FIFOScheduler("b"));
        router.attachHost(new Student("bo", new SimpleLink("own", 4e6, 2, 1500)), new FIFOScheduler("c"));
        router.attachHost(new TopRegionalRC(new SimpleLink("rc", 1e6, 1, 1500)), new FIFOScheduler("d"));"#,
    );
    let (platform, warnings) = parsed.check().unwrap();
    assert_eq!(
        Vec::from_iter(
            platform
                .masters()
                .iter()
                .map(|master| master.name.to_string())
        ),
        ["ana", "bo"]
    );
    for (user, latency, bandwidth) in [("ana", 0.011, 2.0), ("bo", 0.003, 4.0)] {
        assert_close(way(&parsed.model, user, "rack#2").1, latency);
        assert_close(way(&parsed.model, user, "rack#2").2, bandwidth);
    }
    for words in [
        "its link is guessed",
        "`Student` is in another file",
        "read as a service",
    ] {
        assert!(warnings.to_string().contains(words), "{warnings}");
    }
}
