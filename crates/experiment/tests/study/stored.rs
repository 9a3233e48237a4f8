//! Results that are written, and read back.

use std::fs;

use gridloom_experiment::batch::Factory;
use gridloom_experiment::study::{
    BatchSweep, Error, Input, Level, Measures, OutputKind, Outputs, Plan, Results, Runner, Study,
    Sweep, Workload,
};
use gridloom_policy::batch::{Decisions, Policy, Pool};
use proptest::prelude::*;

/// Results with every part, with `text` in each name and `number` among the values.
pub(crate) fn full(text: &str, number: f64) -> Results {
    let level = Level::new(text).with_input(Input::new(text, "content"));
    let compared = Sweep::new(text)
        .with_levels(format!("factor {text}"), [level])
        .with_factor("policy", [text, "other"])
        .with_replications(3)
        .with_seed(u64::MAX);
    let plan = Plan::new(text, [compared, Sweep::new("plain")]).unwrap();
    let completion =
        Runner::new()
            .with_threads(1)
            .run(&plan.with_confidence(0.9).unwrap(), |run| {
                let measures = Measures::new()
                    .with(text, number / f64::from(run.replication()))
                    .with("absent", None);
                match (run.index("policy"), run.replication()) {
                    (Ok(1), 2) => Err(text.into()),
                    (_, 3) => Ok(measures.with_class(text, "rare", -number).with_note(text)),
                    _ => Ok(measures),
                }
            });
    completion.unwrap().results
}

struct Greedy;

impl Policy for Greedy {
    fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
        for job in pool.queue() {
            decisions.try_start(job);
        }
    }
}

/// A study that no file can bring back.
fn with_own_policy() -> Study {
    let sweep =
        BatchSweep::new(Workload::lublin(20, 16)).with_policy(Factory::new("mine", || Greedy));
    Study::new("Own")
        .with_simulation(sweep)
        .with_replications(2)
}

fn faults(text: &str) -> String {
    match Results::read_xml(text.as_bytes()) {
        Err(Error::Text(faults)) => faults.to_string(),
        other => panic!("{other:?}"),
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_results_survive_xml_and_json(
        text in "[<>&'\" \t\r\né=;a-c]{0,8}",
        number in prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL | prop::num::f64::ZERO,
    ) {
        let results = full(&text, number);
        prop_assert_eq!((results.runs.len(), results.problems.len()), (6, 1));
        let xml = with_own_policy().print_with(&results);
        prop_assert_eq!(&Results::read_xml(xml.as_bytes())?, &results);
        let mut json = Vec::new();
        results.write_json(&mut json)?;
        prop_assert_eq!(&Results::read_json(&json[..])?, &results);
    }
}

#[test]
fn a_studys_outputs_reopen_however_they_were_saved_again() {
    let folder = tempfile::tempdir().unwrap();
    let files = [(OutputKind::Xml, "a.xml"), (OutputKind::Json, "a.json")];
    let outputs = (files.into_iter()).fold(Outputs::new(), |all, (kind, file)| {
        all.with_file(kind, file)
    });
    let study = with_own_policy()
        .with_folder(folder.path())
        .with_outputs(outputs);
    let results = study.run().unwrap();
    study.write_outputs(&results, |_| unreachable!()).unwrap();
    for path in study.output_paths() {
        let text = fs::read_to_string(&path).unwrap();
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), windows.as_bytes(), &utf16] {
            fs::write(&path, bytes).unwrap();
            assert_eq!(Results::open(&path).unwrap(), results);
        }
    }
}

#[test]
fn an_output_that_fails_does_not_cost_the_others() {
    let folder = tempfile::tempdir().unwrap();
    let outputs = Outputs::new()
        .with_file(OutputKind::Xml, "absent/a.xml")
        .with_file(OutputKind::Csv, "a.csv");
    let study = Study::new("x")
        .with_folder(folder.path())
        .with_outputs(outputs);
    let error = study
        .write_outputs(&full("a", 1.0), |_| unreachable!())
        .unwrap_err();
    assert!(error.to_string().contains("a.xml") && folder.path().join("a.csv").exists());
}

#[test]
fn results_that_are_not_whole_are_refused() {
    let study = with_own_policy();
    let xml = study.print_with(&full("a", 6.0));
    let last_run = xml.rfind("<run ").unwrap()..xml.find("</results>").unwrap();
    let level = r#"<level factor="policy" value="a"/>"#;
    for (text, cause) in [
        (study.print(), "holds no <results>"),
        (
            xml[..last_run.start].to_owned(),
            "ends before its root element is closed",
        ),
        (
            xml.replace(&xml[last_run], ""),
            "expected the 6 completed runs, found 5",
        ),
        (
            xml.replace("</study>", "<results/></study>"),
            "two <results>",
        ),
        (
            xml.replacen(r#"value="6""#, r#"value="NaN""#, 1),
            "expected a number, found `NaN`",
        ),
        (
            xml.replacen(r#" replication="1""#, "", 1),
            "needs the attribute `replication`",
        ),
        (xml.replacen(" mean=", " meen=", 1), "did you mean `mean`?"),
        (
            xml.replacen(level, &level.repeat(2), 1),
            "the factor `policy` is given twice",
        ),
        (
            xml.replace(r#"kind="failed""#, r#"kind="lost""#),
            "found `lost`",
        ),
    ] {
        let faults = faults(&text);
        assert!(
            faults.starts_with("line ") && faults.contains(cause),
            "{faults}"
        );
    }
}

#[test]
fn a_preview_counts_what_would_be_reused_and_makes_no_store() {
    let folder = tempfile::tempdir().unwrap();
    let store = folder.path().join("runs");
    let sweep = Sweep::new("toy")
        .with_factor("size", [1, 2])
        .with_replications(3);
    let (plan, runner) = (
        Plan::new("Toy", [sweep]).unwrap(),
        Runner::new().with_store(&store),
    );
    let before = runner.preview(&plan).unwrap();
    assert_eq!(
        (
            before.planned,
            before.stored,
            before.simulations[0].run_count()
        ),
        (6, 0, 6)
    );
    assert!(!store.exists());

    let simulate = |run: &gridloom_experiment::study::Run<'_>| match run.replication() {
        1 => Err("no luck".into()),
        _ => Ok(Measures::new()),
    };
    let half = runner.clone().with_shard("1/2".parse().unwrap());
    assert!(!half.run(&plan, simulate).unwrap().results.is_finished());
    assert!(runner.run(&plan, simulate).unwrap().results.is_finished());
    assert_eq!(runner.preview(&plan).unwrap().stored, 4);
    assert_eq!(runner.with_fresh(true).preview(&plan).unwrap().stored, 0);
}

#[test]
fn an_empty_file_of_results_says_so() {
    let error = Results::read_json(&b" \n"[..]).unwrap_err().to_string();
    assert!(error.ends_with("the file is empty"), "{error}");
}
