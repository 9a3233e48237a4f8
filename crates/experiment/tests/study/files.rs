//! Study files: reading, printing, faults and the schema.

use std::fs;
use std::process::Command;

use gridloom_batch::{Overrun, Rules, Width};
use gridloom_core::PoolUnit;
use gridloom_experiment::batch::{GroupBy, Horizon};
use gridloom_experiment::study::{
    BatchSweep, GridPolicy, GridSweep, OutputKind, Outputs, SiteSweep, Study, TraceInput, WhatIf,
    WorkflowPolicy, WorkflowSweep, Workload, parse_values,
};
use gridloom_grid::Network;
use gridloom_policy::batch::Builtin;
use gridloom_workload::classes::{Class, ClassTable, Rounding};
use proptest::prelude::*;

use crate::fixture;

/// A study that sets everything, with `text` for each name.
fn full(text: &str, number: f64) -> Study {
    let mut trace = TraceInput::new(text);
    (trace.name, trace.lenient, trace.first) = (Some(text.into()), true, Some(5));
    (trace.time_zone, trace.time_format) = (Some(text.into()), Some(text.into()));
    (trace.reference_speed, trace.since, trace.until) = (Some(number), Some(number), Some(7200.0));
    trace.columns = vec!["JobID".into(), "Submit".into()];
    trace.roles = vec![
        ("submit".into(), "Queued, UTC".into()),
        ("wait".into(), "W".into()),
    ];
    (trace.partitions, trace.accounts) = (vec!["a".into(), "b".into()], vec!["c".into()]);
    trace.clusters = vec!["d".into()];
    let mut workflows = WorkflowSweep::new(text, text)
        .with_policy("cpop".parse().unwrap())
        .with_policy(WorkflowPolicy::RuleFile(text.into()))
        .with_run_time_factor("uniform(1, 2)".parse().unwrap());
    (workflows.network, workflows.copies) = (Some(Network::StoreAndForward), Some(2));
    (workflows.gap, workflows.storage) = ("5".parse().ok(), Some(text.into()));
    (workflows.host_memory_gb, workflows.one_core) = (Some(number), true);
    (workflows.reference_speed, workflows.default_run_time) = (Some(number), Some(number));
    let grid = GridSweep::new(text)
        .with_name(text)
        .with_trace(trace.clone())
        .with_intensities([number])
        .with_network(Network::Flow)
        .with_masters("a,b".parse().unwrap())
        .with_policy(GridPolicy::RuleFile(text.into()))
        .with_policy("workqueue".parse::<GridPolicy>().unwrap());
    trace.group_by = GroupBy::User;
    let mut growth = WhatIf::new("grow:20%+add:gpu=1");
    growth.name = Some(text.into());
    let mut sites = SiteSweep::new(text, trace.clone())
        .with_what_if(growth)
        .with_intensities([number])
        .with_policy(gridloom_experiment::site::Factory::default());
    (sites.width, sites.overrun) = (Width::Requested, Overrun::Extend);
    (sites.energy_price, sites.lifetime) = (Some(number), Some(number));
    let rules = Rules::new()
        .with_width(Width::Requested)
        .with_overrun(Overrun::Extend)
        .with_cores_per_node(8)
        .with_allocation_delay(number)
        .with_release_delay(60.0);
    let traces = BatchSweep::new(trace)
        .with_workload(Workload::lublin(10, 64))
        .with_rules(rules);
    let law = || "gamma(2, 3)".parse().unwrap();
    let class = Class::new(text, number, 2.0, 3.5)
        .with_intensity(2.0)
        .with_gap_law(law())
        .with_service_law(law());
    let table = ClassTable::new([class])
        .unwrap()
        .with_unit(PoolUnit::Processors)
        .with_log_load(1e30);
    let classes = BatchSweep::new(Workload::classes(text, table))
        .with_workload(Workload::class_file(text))
        .with_horizon(Horizon::daily(3600.0).with_length(number))
        .with_rounding(Rounding::Stochastic)
        .with_nodes([4, 8])
        .with_class_intensities(text, [0.0, number])
        .with_policy(Builtin::FairShare);
    let outputs = Outputs::new()
        .with_per_class(false)
        .with_metric("makespan_s");
    let kinds = [
        OutputKind::Csv,
        OutputKind::RunsCsv,
        OutputKind::Json,
        OutputKind::Xml,
        OutputKind::Report,
    ];
    Study::new(text)
        .with_seed(u64::MAX)
        .with_replications(3)
        .with_confidence(0.9)
        .with_folder(text)
        .with_simulation(grid)
        .with_simulation(traces)
        .with_simulation(classes)
        .with_simulation(workflows)
        .with_simulation(sites)
        .with_outputs(
            kinds
                .into_iter()
                .fold(outputs, |outputs, kind| outputs.with_file(kind, text)),
        )
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_study_survives_printing(text in "[<>&'\" \t\né=;a-c]{0,8}[x-z]", number in 1e-3..1e6) {
        let study = full(&text, number);
        prop_assert_eq!(Study::parse(&study.print()), Ok(study));
    }
}

#[test]
fn a_file_and_a_program_build_the_same_value() {
    let table = Workload::class_file("c.csv");
    let sweep = BatchSweep::new(table)
        .with_horizon(Horizon::window(36_000.0))
        .with_nodes([70, 80, 90, 128]);
    let expected = Study::new("study").with_simulation(
        sweep
            .with_policy(Builtin::Fcfs)
            .with_policy(Builtin::FillIn),
    );
    let text = r#"
        <?xml version="1.0"?>
        <study version="1" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
               xsi:noNamespaceSchemaLocation="study.xsd">
          <!-- The paper's names of the policies. <nodes values="1"> -->
          <batch horizon='10h'>
            <policy name="SFCFS"/><policy name="FCFS-fillin"></policy>
            <nodes values=" 70:90:10 "/><classes file="c.csv"/><nodes values="128"/>
          </batch>
        </study>"#;
    assert_eq!(Study::parse(text), Ok(expected));
}

#[test]
fn all_faults_are_reported_at_once_each_at_its_place() {
    let text = r#"<study version="1" replicatons="5">
<batch horizon="soon">
<polcy name="easy"/>
<policy name="easyy"/>
<nodes values="1.5"/>
<nodes>64</nodes>
<classes><class name="A" arrivals-per-hour="1" services-per-hour="0" nodes="1"/></classes>
</batch>
<batch><classes file="c.csv"/></batch>
<outputs><metric name="mean_wait"/></outputs>
</study>"#;
    let faults = Study::parse(text).unwrap_err().to_string();
    let expected = [
        "line 1, column 20: unknown attribute `replicatons` of <study> (did you mean `replications`?)",
        "line 2, column 8: in `horizon`: expected `steady`",
        "line 3, column 1: unknown element <polcy> in <batch> (did you mean `policy`?)",
        "line 4, column 9: in `name`: unknown batch policy `easyy`",
        "line 5, column 8: in `values`: expected a whole pool size",
        "line 6, column 1: <nodes> needs the attribute `values`",
        "line 6, column 8: <nodes> cannot hold text",
        "line 7, column 10: class `A`: services per hour must be",
        "line 9, column 1: classes need a horizon",
        "line 10, column 18: in `name`: unknown metric `mean_wait`; did you mean `mean_wait_s`?",
    ];
    assert_eq!(faults.lines().count(), expected.len(), "{faults}");
    assert!(
        faults
            .lines()
            .zip(expected)
            .all(|(line, start)| line.starts_with(start)),
        "{faults}"
    );
}

#[test]
fn what_is_no_study_or_too_much_is_refused() {
    let inside = |body: String| format!("<study version=\"1\"><batch>{body}</batch></study>");
    for (text, cause) in [
        (" \n".to_owned(), "is empty"),
        ("class,nodes".into(), "expected a study file"),
        ("<system/>".into(), "expected <study>, found <system>"),
        (
            "<study><grid><model file='m'/></grid></study>".into(),
            "needs the attribute `version`",
        ),
        (
            "<study version='2' shiny='1'><new/></study>".into(),
            "has version 2",
        ),
        ("<study version='1'/>".into(), "needs a <batch> or a <grid>"),
        (
            "<study version='1'>\n<batch></study>".into(),
            "line 2, column 8: the XML is malformed",
        ),
        (
            "<study version='1'><batch>".into(),
            "ends before its root element is closed",
        ),
        (
            "<!DOCTYPE study [<!ENTITY a 'b'>]><study/>".into(),
            "cannot have a DOCTYPE",
        ),
        (
            inside("<a b='/>'><!-- </a> -->".repeat(100_000)),
            "deeper than the limit",
        ),
        (
            inside(format!("<a {}/>", "b='' ".repeat(100_000))),
            "limit of 100 attributes",
        ),
        (
            inside("<nodes values='1:1e9'/>".into()),
            "limit of 10000 values",
        ),
    ] {
        let faults = Study::parse(&text).unwrap_err();
        assert!(
            faults.len() == 1 && faults.to_string().contains(cause),
            "{faults}"
        );
    }
    let huge = BatchSweep::new(Workload::lublin(1, 8))
        .with_nodes(1..1000)
        .with_intensities((1..1000).map(f64::from));
    assert!(
        Study::new("x")
            .with_simulation(huge)
            .prepare()
            .unwrap_err()
            .to_string()
            .contains("limit of 250000 runs")
    );
}

#[test]
fn lists_refuse_what_they_cannot_mean() {
    for text in ["", "a", "1,5", "-1", "2:1", "1:2:0", "1:2:3:4", "inf", "1:"] {
        assert!(parse_values(text).is_err(), "{text}");
    }
}

#[test]
#[ignore = "needs xmllint"]
fn the_schema_accepts_what_we_write_and_refuses_a_misspelling() {
    let folder = tempfile::tempdir().unwrap();
    let (schema, file) = (
        folder.path().join("study.xsd"),
        folder.path().join("study.xml"),
    );
    fs::write(&schema, Study::SCHEMA).unwrap();
    let validates = |text: &str| {
        fs::write(&file, text).unwrap();
        let output = Command::new("xmllint")
            .args(["--nonet", "--noout", "--schema"])
            .args([&schema, &file])
            .output()
            .unwrap();
        output
            .status
            .success()
            .then_some(())
            .ok_or(String::from_utf8_lossy(&output.stderr).into_owned())
    };
    let suite = Study::open(fixture("studies/suite.xml")).unwrap();
    assert_eq!(validates(&suite.print_with(&suite.run().unwrap())), Ok(()));
    let results = crate::stored::full("<a&b>", 0.5);
    assert_eq!(validates(&full("<a&b>", 0.5).print_with(&results)), Ok(()));
    for name in [
        "studies/suite.xml",
        "studies/peak-day.xml",
        "compat/v1/study/results.xml",
        "compat/v1/study/partial.xml",
        "compat/v2/study/study.xml",
        "compat/v2/study/results.xml",
    ] {
        assert_eq!(
            validates(&fs::read_to_string(fixture(name)).unwrap()),
            Ok(())
        );
    }
    assert!(validates(&suite.print().replace("horizon=", "horizont=")).is_err());
}
