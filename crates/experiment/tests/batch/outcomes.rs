use std::io::{self, Write};
use std::process::Command;

use gridloom_core::Job;
use gridloom_experiment::batch::{
    OutcomeWriter, Results, Scenario, Trace, TraceFile, write_timeline,
};

use crate::fixture;

fn written(scenario: Scenario) -> (Results, String) {
    let mut writer = OutcomeWriter::new(Vec::new()).unwrap();
    let run = scenario
        .with_node_ids(true)
        .run_observed(&mut writer)
        .unwrap();
    (run, String::from_utf8(writer.finish().unwrap()).unwrap())
}

fn every_fate() -> Scenario {
    let job = |id, submit, run_time, width| {
        Job::new(id, submit)
            .with_run_time(run_time)
            .with_processors(width)
    };
    let jobs = [
        job(1, 0.0, 10.0, 1).with_user("=1+1"),
        job(2, 0.0, 99.0, 1).with_requested_time(30.0),
        job(3, 2.0, 4.0, 3).with_class("a,b").with_wait(1.5),
        job(4, 3.0, 1.0, 5),
        Job::new(5, 3.0),
    ];
    Scenario::new(Trace::new(jobs)).with_nodes(4)
}

#[test]
fn outcomes_are_written_as_batsim_does() {
    let stored = std::fs::read_to_string(fixture("compat/v1/out_jobs.csv")).unwrap();
    assert_eq!(written(every_fate()).1, stored);
    let jobs = TraceFile::new(fixture("compat/v1/out_jobs.csv"))
        .load()
        .unwrap();
    let third = jobs.jobs().iter().find(|job| job.id == 3.into()).unwrap();
    assert_eq!(
        (jobs.jobs().len(), third.wait, third.run_time),
        (5, Some(8.0), Some(4.0))
    );
}

#[test]
fn the_timeline_is_written_step_by_step() {
    let timeline = every_fate().with_timeline_steps(2).run().unwrap().timeline;
    let text = String::from_utf8(write_timeline(&timeline, Vec::new()).unwrap()).unwrap();
    // In the first 28.125 s, one job queued for 8 s, and jobs ran for 42.125 s on 50.125 node-seconds.
    assert!(
        text.lines()
            .nth(1)
            .unwrap()
            .starts_with("0,0.284444,1.497778,2.217778,"),
        "{text}"
    );
}

#[test]
fn a_failed_write_is_reported_at_the_end() {
    #[derive(Debug)]
    struct Full;
    impl Write for Full {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::StorageFull.into())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut writer = OutcomeWriter::new(Full).unwrap();
    Scenario::new(TraceFile::new(fixture("traces/cluster.swf")))
        .run_observed(&mut writer)
        .unwrap();
    assert_eq!(
        writer.finish().unwrap_err().kind(),
        io::ErrorKind::StorageFull
    );
}

#[test]
#[ignore = "needs Python with evalys"]
fn evalys_opens_the_outcomes() {
    const SCRIPT: &str = "
import sys
from evalys.jobset import JobSet
jobs = JobSet.from_csv(sys.argv[1])
used = (jobs.df.proc_alloc * jobs.df.execution_time).sum()
print(len(jobs.df), jobs.MaxProcs, jobs.df.waiting_time.mean(), used, jobs.utilisation.load.max())";
    for scenario in [
        Scenario::new(TraceFile::new(fixture("traces/cluster.swf"))),
        every_fate(),
    ] {
        let (run, text) = written(scenario);
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        let python = std::env::var("GRIDLOOM_PYTHON").unwrap_or("python3".into());
        let output = Command::new(python)
            .args(["-c", SCRIPT])
            .arg(file.path())
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let found: Vec<f64> = String::from_utf8_lossy(&output.stdout)
            .split_whitespace()
            .map(|word| word.parse().unwrap())
            .collect();
        let summary = run.summary;
        let nodes = f64::from(summary.nodes);
        let used = summary.utilisation_pct.unwrap() / 100.0 * nodes * summary.makespan_s.unwrap();
        let expected = [
            summary.read as f64,
            nodes,
            summary.mean_wait_s.unwrap(),
            used,
            nodes,
        ];
        assert!(
            found.len() == 5
                && found
                    .iter()
                    .zip(expected)
                    .all(|(a, b)| (a / b - 1.0).abs() < 1e-9),
            "{found:?} {expected:?}"
        );
    }
}
