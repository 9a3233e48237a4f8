//! Studies of the two built-in simulators.

use std::fs;
use std::path::Path;

use gridloom_experiment::batch::{Factory, Horizon};
use gridloom_experiment::study::{
    BatchSweep, GridPolicy, GridSweep, OutputKind, Outputs, Results, Runner, Study, TraceInput,
    Workload,
};
use gridloom_policy::batch::{Builtin, Decisions, Policy, Pool};
use gridloom_workload::classes::{Class, ClassTable};

use crate::fixture;

/// Three jobs at time 0: 3, 2 and 1 wide, for 100 s, 10 s and 50 s.
const TRACE: &str = "; MaxProcs: 4
1 0 -1 100 3 -1 -1 3 100 -1 1 1 1 1 1 1 -1 -1
2 0 -1 10 2 -1 -1 2 10 -1 1 1 1 1 1 1 -1 -1
3 0 -1 50 1 -1 -1 1 50 -1 1 1 1 1 1 1 -1 -1
";

pub(crate) fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

pub(crate) fn mean(results: &Results, metric: &str, levels: &[(&str, &str)]) -> Option<f64> {
    results.row(metric, levels).unwrap().estimate.mean
}

fn one_class(arrivals: f64, services: f64) -> Workload {
    Workload::classes(
        "one",
        ClassTable::new([Class::new("A", arrivals, services, 1.0)]).unwrap(),
    )
}

struct NewestFirst;

impl Policy for NewestFirst {
    fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
        for job in pool.queue().rev() {
            decisions.try_start(job);
        }
    }
}

#[test]
fn a_trace_is_replayed_once_under_each_policy_and_your_own() {
    let folder = folder_with(&[("t.swf", TRACE)]);
    let sweep = BatchSweep::new(Workload::trace("t.swf"))
        .with_policy(Builtin::Fcfs)
        .with_policy(Builtin::Easy)
        .with_policy(Factory::new("newest", || NewestFirst));
    let results = Study::new("x")
        .with_folder(folder.path())
        .with_simulation(sweep)
        .run()
        .unwrap();
    assert_eq!(results.planned, 3);
    // The waits are 0, 100, 100; then 0, 100, 0; then 10, 0, 0.
    for (policy, total) in [("fcfs", 200.0), ("easy", 100.0), ("newest", 10.0)] {
        assert_eq!(
            mean(&results, "mean_wait_s", &[("policy", policy)]),
            Some(total / 3.0)
        );
    }
    assert_eq!(results.notes, ["t.swf: pool sizes count processors"]);
}

#[test]
fn a_queue_with_one_class_matches_the_erlang_formula_and_overload_gives_no_waits() {
    let sweep = BatchSweep::new(one_class(30.0, 60.0))
        .with_horizon(Horizon::steady().with_length(60.0 * 3600.0))
        .with_nodes([1, 2])
        .with_class_intensities("A", [1.0, 2.0])
        .with_policy(Builtin::Fcfs);
    let results = Study::new("x")
        .with_simulation(sweep)
        .with_confidence(0.999)
        .run()
        .unwrap();
    // M/M/1 at load 1/2 waits one service time; M/M/2 a fifteenth, and a third at twice the rate.
    for (nodes, intensity, wait) in [("1", "1", 60.0), ("2", "1", 4.0), ("2", "2", 20.0)] {
        let found = results
            .row(
                "mean_wait_s",
                &[("nodes", nodes), ("intensity A", intensity)],
            )
            .unwrap()
            .estimate;
        assert!(
            (found.low.unwrap()..found.high.unwrap()).contains(&wait),
            "{found:?}"
        );
        assert!(found.half_width().unwrap() < 0.35 * wait, "{found:?}");
    }
    let overloaded = [("nodes", "1"), ("intensity A", "2")];
    assert_eq!(
        (
            mean(&results, "mean_wait_s", &overloaded),
            mean(&results, "offered_load_nodes", &overloaded)
        ),
        (None, Some(1.0))
    );
    assert!(results.is_complete() && results.notes[0].contains("no steady state"));
}

#[test]
fn a_grid_run_is_the_scenario_at_the_recorded_seed() {
    let model = fixture("studies/rack.iconic");
    let sweep = GridSweep::new(&model)
        .with_intensities([2.0])
        .with_policy("workqueue".parse::<GridPolicy>().unwrap());
    let results = Study::new("x")
        .with_simulation(sweep)
        .with_replications(2)
        .with_seed(9)
        .run()
        .unwrap();
    assert_eq!(results.runs[0].seed, 9);
    assert_ne!(results.runs[0].measures, results.runs[1].measures);
    for run in &results.runs {
        let scenario = gridloom_experiment::grid::Scenario::open(&model)
            .unwrap()
            .with_seed(run.seed)
            .with_intensity(2.0);
        let alone = scenario
            .with_policy(gridloom_experiment::grid::policy("workqueue").unwrap())
            .run()
            .unwrap();
        assert_eq!(run.measures.get("makespan_s"), alone.summary.makespan_s);
    }
}

#[test]
fn a_change_to_any_file_or_setting_that_a_run_depends_on_is_noticed() {
    let rules = fs::read_to_string(fixture("rules/least-work.gsx")).unwrap();
    let study = r#"<study version="1" replications="1">
        <batch><trace file="t.swf" first="3"/></batch>
        <batch horizon="1h"><classes file="c.csv"/><nodes values="4"/>
          <classes name="own"><class name="A" arrivals-per-hour="5" services-per-hour="9" nodes="1"/></classes>
        </batch>
        <grid><model file="m/m.iconic"/></grid>
        <grid><model file="m/m.iconic"/><trace file="u.swf"/><policy file="r.gsx"/></grid>
      </study>"#;
    let folder = folder_with(&[
        ("s.xml", study),
        ("t.swf", TRACE),
        ("u.swf", TRACE),
        ("r.gsx", &rules),
        (
            "c.csv",
            "class,arrivals_per_hour,services_per_hour,nodes\nA,5,9,1\n",
        ),
        (
            "m/m.iconic",
            "VERSION 1\nCLUSTER rack 2 2500.0 1000.0 0.0001 own.gsx\nLOAD TRACE own.swf\n",
        ),
        ("m/own.swf", TRACE),
        ("m/own.gsx", &rules),
    ]);
    let path = |name: &str| folder.path().join(name);
    let run = || {
        Study::open(path("s.xml"))
            .unwrap()
            .prepare()
            .unwrap()
            .run(&Runner::new().with_store(path("runs")))
            .unwrap()
    };
    assert_eq!(run().results.problems, []);
    assert_eq!(run().progress.reused, 5);
    for (file, from, to, named, affected) in [
        ("t.swf", "\n", "\n\n", "t.swf", 1),
        ("u.swf", "\n", "\n\n", "u.swf", 1),
        ("r.gsx", "\n", "\n\n", "r.gsx", 1),
        ("c.csv", "A,5", "A,6", "c.csv", 1),
        ("m/m.iconic", "2500", "2600", "m/m.iconic", 2),
        ("m/own.swf", "\n", "\n\n", "m/own.swf", 1),
        ("m/own.gsx", "\n", "\n\n", "m/own.gsx", 1),
        (
            "s.xml",
            "first=\"3\"",
            "first=\"2\"",
            "settings of t.swf",
            1,
        ),
        ("s.xml", "\"1h\"", "\"2h\"", "settings", 2),
        ("s.xml", "hour=\"9\"", "hour=\"8\"", "own", 1),
    ] {
        fs::write(
            path(file),
            fs::read_to_string(path(file))
                .unwrap()
                .replacen(from, to, 1),
        )
        .unwrap();
        assert_eq!(
            run().warnings,
            [format!(
                "`{named}` changed, so {affected} of the stored runs had to be made again"
            )]
        );
    }
}

#[test]
fn outputs_choose_the_metrics_and_the_xml_can_be_run_from_elsewhere() {
    let folder = folder_with(&[("in/t.swf", TRACE), ("out/keep", "")]);
    let mut trace = TraceInput::new("t.swf");
    trace.group_by = "width".parse().unwrap();
    let outputs = Outputs::new()
        .with_metric("makespan_s")
        .with_metric("mean_wait_s")
        .with_file(OutputKind::Xml, "../out/r.xml");
    let study = Study::new("x")
        .with_folder(folder.path().join("in"))
        .with_simulation(BatchSweep::new(trace));
    assert_eq!(
        study
            .clone()
            .with_outputs(outputs.clone())
            .run()
            .unwrap()
            .rows
            .len(),
        2 + 3
    );

    let study = study.with_outputs(outputs.with_per_class(false));
    let results = study.run().unwrap();
    assert_eq!(
        results
            .rows
            .iter()
            .map(|row| &*row.metric)
            .collect::<Vec<_>>(),
        ["makespan_s", "mean_wait_s"]
    );
    study
        .write_outputs(&results, |_| unreachable!("no report is wanted"))
        .unwrap();
    assert_eq!(
        Study::open(folder.path().join("out/r.xml"))
            .unwrap()
            .run()
            .unwrap(),
        results
    );
}

#[test]
fn faulty_inputs_and_outputs_stop_the_study_before_any_run() {
    let folder = folder_with(&[
        ("t.swf", TRACE),
        (
            "c.csv",
            "class,arrivals_per_hour,services_per_hour,nodes\nA,x,1,1\n",
        ),
    ]);
    let classes = |workload| {
        BatchSweep::new(workload)
            .with_horizon(Horizon::window(60.0))
            .with_nodes([1])
    };
    let trace = || BatchSweep::new(Workload::trace("t.swf"));
    let writing = |file: &str| Outputs::new().with_file(OutputKind::Csv, Path::new(file));
    for (sweep, outputs, cause) in [
        (
            BatchSweep::new(Workload::trace("gone.swf")),
            Outputs::new(),
            "gone.swf: ",
        ),
        (
            classes(Workload::class_file("c.csv")),
            Outputs::new(),
            "c.csv: line 2",
        ),
        (
            classes(one_class(1.0, 1.0)).with_class_intensities("B", [2.0]),
            Outputs::new(),
            "no class `B`",
        ),
        (
            trace()
                .with_policy(Builtin::Easy)
                .with_policy(Builtin::Easy),
            Outputs::new(),
            "`easy` is given twice",
        ),
        (trace().with_intensities([0.0]), Outputs::new(), "above 0"),
        (trace(), writing("gone/r.csv"), "existing folder"),
        (trace(), writing("./t.swf"), "overwrite the input"),
    ] {
        let study = Study::new("x")
            .with_folder(folder.path())
            .with_simulation(sweep)
            .with_outputs(outputs);
        let error = study.prepare().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
#[ignore = "slow"]
fn the_papers_classes_wait_as_in_a_separately_written_simulator() {
    let sweep = BatchSweep::new(Workload::class_file(fixture("classes/lu-2006.csv")))
        .with_horizon("steady:10000h:1000h".parse().unwrap())
        .with_nodes([100])
        .with_policy(Builtin::Fcfs)
        .with_policy(Builtin::FillIn);
    let results = Study::new("x")
        .with_simulation(sweep)
        .with_replications(20)
        .run()
        .unwrap();
    // Minutes, with their 95% half-widths, from 20 runs of 50,000 h.
    for (policy, wait, half) in [("fcfs", 24.213, 1.126), ("fill-in", 6.173, 0.249)] {
        let found = results
            .row("mean_wait_s", &[("policy", policy)])
            .unwrap()
            .estimate;
        let (mean, own) = (
            found.mean.unwrap() / 60.0,
            found.half_width().unwrap() / 60.0,
        );
        assert!(
            (mean - wait).abs() < own.hypot(half) && own < 0.15 * wait,
            "{mean} ± {own}"
        );
    }
}

#[test]
fn a_pool_that_rejects_most_of_a_trace_does_not_win() {
    let folder = folder_with(&[("t.swf", TRACE)]);
    let sweep = BatchSweep::new(Workload::trace("t.swf")).with_nodes([1, 3, 4]);
    let study = Study::new("x")
        .with_folder(folder.path())
        .with_simulation(sweep);
    let study = study.with_outputs(Outputs::new().with_metric("mean_wait_s"));
    let xml = study.print_with(&study.run().unwrap());
    let results = Results::read_xml(xml.as_bytes()).unwrap();
    // On one processor, the only job that fits does not wait. The others wait 0, 100 and 100 or 0 s.
    assert_eq!(mean(&results, "mean_wait_s", &[("nodes", "1")]), Some(0.0));
    assert_eq!(
        results.finding(&results.simulations[0]),
        "The mean wait ranges from 33.3 s (nodes 4) to 66.7 s (nodes 3). This leaves out 1 \
         combination that rejected too many jobs to be compared: nodes 1 rejected 66.7%."
    );
}

#[test]
fn a_table_is_read_by_its_named_columns_and_filtered() {
    let table = "Queued,Used,Size,Part\n0,100,4,a\n0,30,4,b\n0,10,4,a\n";
    let study = r#"<study version="1"><batch><nodes values="4"/><trace file="t.csv" partition="a"
        column="submit=Queued,run_time=Used,processors=Size,partition=Part"/></batch></study>"#;
    let folder = folder_with(&[("t.csv", table), ("s.xml", study)]);
    let study = Study::open(folder.path().join("s.xml")).unwrap();
    assert_eq!(study.filters(), ["t.csv: partition a"]);
    assert_eq!(mean(&study.run().unwrap(), "mean_wait_s", &[]), Some(50.0));
}

#[test]
fn a_replay_that_is_unlike_its_log_says_so() {
    // Each job is recorded as waiting ten hours, though the machine was empty.
    let job = |id: u32| {
        format!(
            "{id} {} 36000 60 1 -1 -1 1 60 -1 1 1 1 1 1 1 -1 -1\n",
            1000 * id
        )
    };
    let trace = "; MaxProcs: 4\n".to_owned() + &String::from_iter((1..40).map(job));
    let folder = folder_with(&[("t.swf", &trace)]);
    let sweep = BatchSweep::new(Workload::trace("t.swf")).with_nodes([2, 8]);
    let study = Study::new("x")
        .with_folder(folder.path())
        .with_simulation(sweep);
    let notes = study.run().unwrap().notes;
    let verdicts = notes
        .iter()
        .filter(|note| note.contains("The fit to the log is poor"));
    assert_eq!(verdicts.count(), 1, "{notes:?}");
}
