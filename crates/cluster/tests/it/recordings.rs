//! Replays of synthetic workloads that a real Slurm ran twice. Slurm does not repeat itself, so
//! its distance from itself is the yardstick.

use std::collections::HashMap;

use gridloom_cluster::policy::{Factory, Slurm};
use gridloom_cluster::{Job, Label, Outcome, Simulator, Site, trace};
use gridloom_trace::{Reader, Record};

use crate::support::fixture;

struct Recording {
    site: Site,
    records: Vec<Record>,
}

impl Recording {
    fn new(scenario: &str, run: &str) -> Self {
        let folder = fixture(&format!("slurm/{scenario}/{run}"));
        let records = Reader::open(folder.join("jobs.sacct.gz"))
            .unwrap()
            .records();
        Self {
            site: Site::open(folder).unwrap().site,
            records: records.collect::<Result<_, _>>().unwrap(),
        }
    }

    fn jobs(&self) -> Vec<Job> {
        let jobs = trace::Jobs::new(self.records.iter().cloned().map(Ok::<_, ()>));
        let mut jobs: Vec<Job> = jobs.map(Result::unwrap).collect();
        jobs.sort_by(|a, b| a.base.submit.total_cmp(&b.base.submit));
        jobs
    }

    fn replay(&self, policy: &str) -> Vec<Outcome> {
        let (mut outcomes, policy) = (Vec::new(), policy.parse::<Factory>().unwrap());
        let summary =
            Simulator::new(&self.site)
                .unwrap()
                .run(self.jobs(), policy.build(), &mut outcomes);
        assert_eq!(summary.unwrap().rejected, 0);
        outcomes
    }

    /// From each job's first submission to its last start, in the order of the log, which is that
    /// of the submissions. This reads the log apart from the code under test.
    fn waits(&self) -> Vec<(Label, Option<f64>)> {
        let jobs = self.records.iter().map(|record| &record.job);
        let mut last: HashMap<_, _> = jobs.clone().map(|job| (&job.id, job)).collect();
        let waits = jobs.filter_map(|first| {
            let last = last.remove(&first.id)?;
            Some((
                first.id.clone(),
                last.wait.map(|wait| last.submit + wait - first.submit),
            ))
        });
        waits.collect()
    }

    /// The recorded and the simulated wait of each job that ran.
    fn compare(&self, policy: &str) -> Vec<(f64, f64)> {
        let outcomes = self.replay(policy);
        let simulated: HashMap<_, _> = outcomes
            .iter()
            .map(|job| (&job.base.id, job.base.wait()))
            .collect();
        let waits = self.waits();
        assert_eq!(outcomes.len(), waits.len());
        let pairs = waits.iter().filter_map(|(id, wait)| {
            assert_eq!(simulated[id].is_some(), wait.is_some(), "job {id}");
            wait.zip(simulated[id])
        });
        pairs.collect()
    }
}

fn mean(pairs: &[(f64, f64)], of: impl Fn(f64, f64) -> f64) -> f64 {
    pairs.iter().map(|&(a, b)| of(a, b)).sum::<f64>() / pairs.len() as f64
}

fn error(a: f64, b: f64) -> f64 {
    (a - b).abs()
}

/// With `--nocapture`, this prints a row of the manual's table.
fn agrees_with_slurm(scenario: &str) {
    let runs = ["a", "b"].map(|run| Recording::new(scenario, run));
    let both = runs[0].waits().into_iter().zip(runs[1].waits());
    let own_error = mean(
        &both.filter_map(|(a, b)| a.1.zip(b.1)).collect::<Vec<_>>(),
        error,
    );
    let [a, b] = runs.each_ref().map(|run| run.compare("slurm"));
    let over_both = |of: fn(f64, f64) -> f64| mean(&a, of).midpoint(mean(&b, of));
    let (recorded, simulated) = (over_both(|wait, _| wait), over_both(|_, wait| wait));
    println!(
        "| {scenario} | {} | {:.1}, {:.1} | {:.1}, {:.1} | {own_error:.1} | {:.1} |",
        a.len(),
        mean(&a, |wait, _| wait),
        mean(&b, |wait, _| wait),
        mean(&a, |_, wait| wait),
        mean(&b, |_, wait| wait),
        over_both(error),
    );
    assert!(
        (simulated / recorded - 1.0).abs() <= 0.1,
        "{simulated} against {recorded}"
    );
    assert!(
        over_both(error) <= 1.25 * own_error + 5.0,
        "{} against {own_error}",
        over_both(error)
    );
}

macro_rules! scenarios {
    ($($test:ident $folder:literal,)*) => {$(
        #[test]
        fn $test() {
            agrees_with_slurm($folder);
        }
    )*};
}

scenarios! {
    fifo "fifo",
    backfill "backfill",
    multifactor "multifactor",
    whole_nodes "whole-nodes",
    preempt "preempt",
    rare_backfill "rare-backfill",
}

#[test]
fn the_interval_of_backfill_matters_in_the_recording_made_for_it() {
    let mut run = Recording::new("rare-backfill", "a");
    let with_interval = mean(&run.compare("slurm"), error);
    run.site.backfill.interval = 2.0;
    assert!(mean(&run.compare("slurm"), error) > 1.5 * with_interval);
}

#[test]
fn added_nodes_change_the_wait_as_they_did_under_slurm() {
    for (scenario, node_type, count) in [
        ("backfill-more-gpu", "gpu", 1),
        ("backfill-more-cpu", "cpu", 2),
    ] {
        let (mut recorded, mut predicted) = ([0.0; 2], [0.0; 2]);
        for run in ["a", "b"] {
            let mut small = Recording::new("backfill", run);
            let before = small.compare("slurm");
            small.site.add_nodes(node_type, count).unwrap();
            let large = Recording::new(scenario, run).waits();
            recorded[0] += mean(&before, |wait, _| wait);
            recorded[1] += large.iter().filter_map(|job| job.1).sum::<f64>() / large.len() as f64;
            predicted[0] += mean(&before, |_, wait| wait);
            predicted[1] += mean(&small.compare("slurm"), |_, wait| wait);
        }
        let (recorded, predicted) = (recorded[1] / recorded[0], predicted[1] / predicted[0]);
        println!(
            "{scenario}: {:.1}% recorded, {:.1}% predicted",
            100.0 * (recorded - 1.0),
            100.0 * (predicted - 1.0)
        );
        assert!(
            (recorded - predicted).abs() <= 0.08,
            "{scenario}: {predicted} against {recorded}"
        );
    }
}

/// The log without the columns that tell of the schedule, and with each start at `Eligible`.
fn without_schedule(log: &str) -> String {
    let rows: Vec<Vec<&str>> = log.lines().map(|row| row.split('|').collect()).collect();
    let column = |name| rows[0].iter().position(|known| *known == name).unwrap();
    let [eligible, start, end] = ["Eligible", "Start", "End"].map(column);
    let removed = ["NodeList", "Priority", "Flags", "Reason"].map(column);
    let rewrite = |row: &Vec<&str>| {
        let mut cells: Vec<String> = row.iter().map(|&cell| cell.to_owned()).collect();
        if let [Ok(eligible), Ok(from), Ok(to)] =
            [eligible, start, end].map(|at| row[at].parse::<u64>())
        {
            (cells[start], cells[end]) = (eligible.to_string(), (eligible + to - from).to_string());
        }
        let kept = cells
            .into_iter()
            .enumerate()
            .filter(|(at, _)| !removed.contains(at));
        kept.map(|(_, cell)| cell).collect::<Vec<_>>().join("|") + "\n"
    };
    rows.iter().map(rewrite).collect()
}

#[test]
fn the_recorded_schedule_is_never_read() {
    for scenario in ["multifactor", "whole-nodes", "preempt"] {
        let run = Recording::new(scenario, "a");
        let file = std::fs::File::open(fixture(&format!("slurm/{scenario}/a/jobs.sacct.gz")));
        let log = std::io::read_to_string(flate2::read::GzDecoder::new(file.unwrap()));
        let log = without_schedule(&log.unwrap());
        let blind = trace::read(Reader::new(log.as_bytes()).unwrap()).unwrap();
        let mut outcomes: Vec<Outcome> = Vec::new();
        Simulator::new(&run.site)
            .unwrap()
            .run(&blind.jobs, Slurm::new(), &mut outcomes)
            .unwrap();
        let schedule = |outcomes: &[Outcome]| -> Vec<_> {
            outcomes
                .iter()
                .map(|job| (job.base.id.clone(), job.attempts.clone(), job.causes))
                .collect()
        };
        assert_eq!(
            schedule(&outcomes),
            schedule(&run.replay("slurm")),
            "{scenario}"
        );
    }
}

#[test]
fn every_batch_policy_runs_every_job_of_a_real_site() {
    for scenario in ["multifactor", "whole-nodes"] {
        let run = Recording::new(scenario, "a");
        for policy in gridloom_batch::policy::Builtin::ALL {
            assert!(run.compare(policy.name()).len() > 160);
        }
    }
}
