use std::collections::HashMap;
use std::fs::File;
use std::io::read_to_string;

use gridloom_batch::{Rules, Width};
use gridloom_core::JobOutcome;
use gridloom_experiment::batch::{Factory, Scenario, TraceFile};

fn shared(name: &str) -> String {
    format!("{}/{name}", std::env::var("GRIDLOOM_SHARED").unwrap())
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn every_kth_job_waits_as_in_the_reference() {
    let reference = read_to_string(flate2::read::GzDecoder::new(
        File::open(shared("reference/batch/kth-waits.tsv.gz")).unwrap(),
    ))
    .unwrap();
    let rows: Vec<Vec<&str>> = reference
        .lines()
        .map(|line| line.split('\t').collect())
        .collect();
    let trace = TraceFile::new(shared("data/traces/KTH-SP2-filtered.swf.gz"))
        .load()
        .unwrap();
    for (column, slowdown) in [(1, 6814.9733), (2, 71.4535), (3, 92.6877)] {
        let policy: Factory = rows[0][column].parse().unwrap();
        let scenario = Scenario::new(trace.clone())
            .with_policy(policy.clone())
            .with_rules(Rules::new().with_width(Width::Requested));
        let mut waits = HashMap::new();
        let run = scenario
            .run_observed(|job: &JobOutcome| _ = waits.insert(job.id.to_string(), job.wait()))
            .unwrap();
        assert_eq!((waits.len(), rows.len() - 1), (28_481, 28_481));
        for row in &rows[1..] {
            assert_eq!(
                waits[row[0]],
                row[column].parse().ok(),
                "{policy}, job {}",
                row[0]
            );
        }
        assert!((run.summary.mean_bounded_slowdown.unwrap() - slowdown).abs() < 1e-4);
    }
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn real_logs_have_their_known_counts() {
    for (name, read, killed, skipped) in [
        ("KTH-SP2-1996", 28_489, Some(475), None),
        ("KTH-SP2-pyss-easy", 28_481, None, Some(0)),
        ("NASA-iPSC-1993-3.1-cln", 18_239, Some(0), Some(0)),
        ("SDSC-SP2-1998-4.2-cln", 59_715, Some(4_134), Some(5_671)),
        ("RICC-2010-2", 447_794, Some(7_092), Some(0)),
    ] {
        let summary = Scenario::new(TraceFile::new(shared(&format!(
            "data/traces/{name}.swf.gz"
        ))))
        .run()
        .unwrap()
        .summary;
        assert_eq!(
            summary.completed + summary.killed + summary.rejected + summary.skipped,
            read,
            "{name}"
        );
        assert!(
            killed.is_none_or(|count| count == summary.killed)
                && skipped.is_none_or(|count| count == summary.skipped),
            "{name}: {summary:?}"
        );
    }
}
