//! What the second release was the first to store opens, whole.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use gridloom::cluster::Site;
use gridloom::engine::{Engine, Ticket};
use gridloom::experiment::classes::open_table;
use gridloom::experiment::study::{Results, Runner, Study};
use gridloom::random::{Sampler, Seed, Stream};
use gridloom::stats::{Digest, Histogram, Moments, TimeWeighted};
use gridloom::trace::{Reader, Record};

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../fixtures/compat/v2")
        .join(name)
}

fn records(name: &str) -> Vec<Record> {
    let reader = Reader::open(stored(name)).unwrap();
    reader.records().map(Result::unwrap).collect()
}

/// The figures are those of `fixtures/slurm/multifactor/a`, from which it was imported.
#[test]
fn an_imported_site_keeps_its_nodes_settings_and_accounts() {
    let site = Site::open(stored("site.toml")).unwrap().site;
    assert_eq!(
        (site.nodes(), site.cores(), site.gpus(), site.memory_mb()),
        (12, 112, 8, 896_000)
    );
    let priority = &site.priority;
    assert_eq!((priority.half_life, priority.max_age), (600.0, 900.0));
    let entries = [
        site.partitions.len(),
        site.qos.len(),
        site.associations.len(),
        site.calendar.len(),
    ];
    assert_eq!(entries, [3, 3, 11, 1]);
}

#[test]
fn a_trace_keeps_when_its_jobs_became_eligible() {
    let records = records("trace.csv");
    let hours = records.iter().map(|record| {
        (record.job.eligible.unwrap_or(record.job.submit) - records[0].job.submit) / 3600.0
    });
    assert_eq!(Vec::from_iter(hours), [0.0, 10.0, 20.0]);
}

#[test]
fn the_outcomes_of_a_site_open_as_a_trace() {
    let records = records("out_jobs.csv");
    let jobs = records.iter().map(|record| {
        let account = record.other("Account").map(ToString::to_string);
        (record.job.wait, record.job.run_time, account.unwrap())
    });
    assert_eq!(
        Vec::from_iter(jobs),
        [
            (None, None, "physics".into()),
            (Some(0.0), Some(100.0), "physics".into()),
            (Some(100.0), Some(100.0), "biology".into()),
        ]
    );
}

#[test]
fn a_class_table_keeps_the_load_of_its_log() {
    let shortfall = open_table(stored("classes.csv"))
        .unwrap()
        .shortfall()
        .unwrap();
    assert!(
        shortfall.contains("5.22") && shortfall.contains("10.6"),
        "{shortfall}"
    );
}

#[test]
fn the_results_of_sites_and_workflows_open_in_both_formats() {
    let results = Results::read_json(File::open(stored("study/results.json")).unwrap()).unwrap();
    assert_eq!(Results::open(stored("study/results.xml")).unwrap(), results);
    assert_worked_out(&results);
}

#[test]
fn study_files_keep_their_settings_and_find_their_stored_runs() {
    let expected = Results::open(stored("study/results.json")).unwrap();
    for file in ["study/study.xml", "study/results.xml"] {
        let study = Study::open(stored(file)).unwrap();
        let runner = Runner::new().with_store(stored("study/store"));
        let merged = study.prepare().unwrap().merge(&runner).unwrap();
        assert_eq!(merged.runs, expected.runs);
        assert_worked_out(&study.run().unwrap());
    }
}

/// Two jobs of 100 s each fill a node of 360 W, whose power costs 0.5 a kWh, and a third is too wide.
/// The workflow's 33.5 s are doubled, and its second copy comes after 100 s.
fn assert_worked_out(results: &Results) {
    assert_eq!((results.planned, results.runs.len()), (4, 4));
    for (level, metric, expected) in [
        (("nodes", "4"), "mean_wait_s", 50.0),
        (("what-if", "no change"), "mean_wait_s", 50.0),
        (("what-if", "no change"), "energy_cost", 0.01),
        (("what-if", "doubled"), "makespan_s", 100.0),
        (("policy", "heft"), "makespan_s", 167.0),
    ] {
        let found = results
            .row(metric, &[level])
            .unwrap()
            .estimate
            .mean
            .unwrap();
        assert!(
            (found / expected - 1.0).abs() < 1e-6,
            "{level:?} {metric}: {found}"
        );
    }
    let pool = results.row("mean_wait_s", &[("nodes", "4")]).unwrap();
    assert_eq!(pool.rejected_pct.map(f64::round), Some(33.0));
}

#[test]
fn a_checkpoint_goes_on_where_it_stopped() {
    type Random = (Seed, Stream, Sampler);
    type Figures = ([Digest; 2], Histogram, Moments, TimeWeighted);
    let text = fs::read_to_string(stored("checkpoint.json")).unwrap();
    let (mut engine, ticket, random, figures): (Engine<char>, Ticket, Random, Figures) =
        serde_json::from_str(&text).unwrap();

    assert_eq!((engine.now(), engine.take(ticket)), (1.0, Some('b')));
    let events = [engine.step(), engine.step(), engine.step()];
    assert_eq!(events, [Some((3.0, 'c')), Some((3.0, 'd')), None]);

    let (seed, mut stream, sampler) = random;
    let mut fresh = Seed::new(7).stream("gaps");
    assert_eq!((seed.value(), stream.uniform()), (7, fresh.uniform()));
    assert_eq!(sampler.law(), &"uniform(1, 2)".parse().unwrap());

    // Each has seen 0, 2 and 4; the second digest 10,000 times, which it keeps in buckets.
    let ([few, many], histogram, moments, level) = figures;
    for (digest, count) in [(few, 3), (many, 30_000)] {
        assert_eq!((digest.count(), digest.mean()), (count, Some(2.0)));
        assert!((digest.quantile(0.5).unwrap() - 2.0).abs() < 0.02);
    }
    assert_eq!(
        (histogram.below(), histogram.counts(), histogram.above()),
        (1, &[1][..], 1)
    );
    assert_eq!((moments.mean(), moments.variance()), (Some(2.0), Some(4.0)));
    assert_eq!(
        (level.duration(), level.mean(), level.max()),
        (3.0, Some(2.0), Some(4.0))
    );
}
