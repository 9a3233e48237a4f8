use gridloom_core::Law;
use gridloom_exchange::imsx::{parse, print};
use gridloom_model::*;

use crate::{assert_close, fixture, iconic, ways};

const TEXT: &str = r#"<?xml version="1.0" encoding="ISO-8859-1" standalone="no"?>
<!DOCTYPE system SYSTEM "iSPD.dtd">
<system version="1">
  <link id="l" bandwidth="10.0" latency="0.5" load="0.25"><connect origination="7" destination="3"/><icon_id global="9"/></link>
  <machine id="m" power="100.0" owner="ana"><position x="5" y="6"/><icon_id global="7"/>
    <master scheduler="Workqueue"><slave id="99"/><slave id="3"/><slave id="9"/></master>
  </machine>
  <cluster id="c" nodes="4" power="50" bandwidth="8" latency="0.1"><icon_id global="3"/></cluster>
  <load><node application="blast" id_master="m" owner="bo" tasks="12">
    <size type="communication" minimum="1" maximum="2"/><size type="computing" minimum="30" maximum="40"/>
  </node></load>
</system>"#;

#[test]
fn icons_are_found_by_number_and_defaults_apply() {
    let parsed = parse(TEXT).unwrap();
    let mut cluster = Cluster::new("c", 4, 50.0, 8.0, 0.1);
    cluster.head = true;
    let tasks = Tasks::new(
        12,
        Law::Uniform {
            min: 30.0,
            max: 40.0,
        },
        Law::Uniform { min: 1.0, max: 2.0 },
    );
    let load = MachineLoad::new("m", tasks.with_arrivals(Arrivals::MACHINE))
        .with_owner("bo")
        .with_application("blast");
    let expected = Model::new()
        .with_host(
            Host::new("m", 100.0)
                .with_owner("ana")
                .with_position(5, 6)
                .with_master("Workqueue", ["c"]),
        )
        .with_cluster(cluster)
        .with_link(
            Link::new("l", 10.0, 0.5)
                .with_load(0.25)
                .with_ends("m", "c"),
        )
        .with_load(Load::Machine(vec![load]));
    assert_eq!(parsed.model, expected);
    assert!(
        parsed
            .warnings
            .to_string()
            .starts_with("line 6, column 42: warning: the slave 99 and 1 more are skipped")
    );
    assert!(
        parsed
            .check()
            .unwrap_err()
            .to_string()
            .contains("line 6, column 58: host `m` has no route back from its slave `c`")
    );
}

#[test]
fn each_fault_is_one_error_at_its_place() {
    let deep = "<a>".repeat(100_000);
    #[rustfmt::skip]
    let cases = [
        ("</system>", "", "line 11, column 16: the XML is malformed: the text ends before"),
        ("</machine>", "</machin>", "line 7, column 3: the XML is malformed"),
        (r#"version="1">"#, r#"version="3">"#, "line 3, column 9: the file is of version `3`"),
        (r#"latency="0.5""#, r#"lattency="0.5""#, "did you mean `latency`?"),
        (r#"power="100.0""#, r#"power="fast""#, "line 5, column 19: expected a number for `power`, found `fast`"),
        (r#"destination="3""#, r#"destination="4""#, "no machine, cluster or internet node has the number 4"),
        (r#"global="9""#, r#"global="3""#, "already that of `l`"),
        ("<load>", "<lod/><load>", "did you mean `load`?"),
        ("</load>", "<trace/></load>", "one too many"),
        ("computing", "compute", "expected one `size` of type `computing`, found 0"),
        ("<load>", &deep, "nested deeper than the limit"),
    ];
    for (old, new, expected) in cases {
        let errors = parse(&TEXT.replace(old, new)).unwrap_err();
        assert!(errors.to_string().contains(expected), "{errors}");
        assert_eq!(
            errors.iter().filter(|item| item.is_error()).count(),
            1,
            "{errors}"
        );
    }
}

#[test]
fn the_tasks_of_a_deleted_master_are_skipped_while_others_remain() {
    let parsed =
        parse(&TEXT.replace("</load>", r#"<node id_master="gone" tasks="7"/></load>"#)).unwrap();
    assert_eq!(parsed.model, parse(TEXT).unwrap().model);
    assert!(
        parsed
            .warnings
            .to_string()
            .contains("these 7 tasks are skipped: no icon is named `gone`")
    );
    let alone = parse(&TEXT.replace(r#"id_master="m""#, r#"id_master="gone""#)).unwrap();
    assert!(
        alone
            .check()
            .unwrap_err()
            .to_string()
            .contains("the load names `gone`, which does not exist")
    );
}

#[test]
fn entities_are_never_expanded() {
    for definition in [r#""ana""#, r#"SYSTEM "owners.txt""#] {
        let text = TEXT.replace(
            r#"SYSTEM "iSPD.dtd""#,
            &format!("[<!ENTITY who {definition}>]"),
        );
        assert!(parse(&text).is_ok());
        let errors = parse(&text.replace(r#"owner="ana""#, r#"owner="&who;""#)).unwrap_err();
        assert!(
            errors.to_string().contains("entities are not expanded"),
            "{errors}"
        );
    }
}

#[test]
fn a_conversion_says_what_is_lost() {
    let losses = print(&iconic("everything.iconic")).losses.join("\n");
    for words in [
        "cores get one (`big`, `farm`)",
        "given routes",
        "outages are dropped",
        "choice of masters",
        "log-normal law",
        "one burst",
    ] {
        assert!(losses.contains(words), "{words} is not in {losses}");
    }
    assert_eq!(print(&iconic("lab.iconic")).losses, [""; 0]);
}

#[test]
fn given_routes_keep_their_latency_and_bandwidth_as_plain_links() {
    let imported = gridloom_exchange::simgrid::parse(&fixture("two-sites.xml"))
        .unwrap()
        .model;
    for model in [iconic("everything.iconic"), imported] {
        let (before, after) = (
            ways(&model),
            ways(&parse(&print(&model).text).unwrap().model),
        );
        let as_ids = |(from, to): &(String, String)| (from.replace(' ', "_"), to.replace(' ', "_"));
        assert!(before.keys().map(as_ids).eq(after.keys().cloned()));
        for (before, after) in before.values().zip(after.values()) {
            assert_close(after.1, before.1);
            assert_close(after.2, before.2);
        }
    }
}
