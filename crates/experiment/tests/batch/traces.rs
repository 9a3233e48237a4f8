use std::fs;

use gridloom_batch::Rules;
use gridloom_core::{JobOutcome, PoolUnit};
use gridloom_experiment::batch::{Error, GroupBy, Results, Scenario, Source, TraceFile};
use gridloom_trace::ReadOptions;

use crate::fixture;

/// SWF lines from (submit, run, width), each with a recorded wait of 7 s.
fn swf(header: &str, jobs: &[(i32, i32, i32)]) -> String {
    let line = |(id, (submit, run, width)): (u32, &(i32, i32, i32))| {
        format!(
            "{id} {submit} 7 {run} {width} -1 -1 {width} -1 -1 1 {} -1 -1 -1 -1 -1 -1\n",
            id % 2
        )
    };
    std::iter::once(header.to_owned())
        .chain((1..).zip(jobs).map(line))
        .collect()
}

fn run(text: &str, change: impl FnOnce(TraceFile) -> Scenario) -> Result<Results, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    change(TraceFile::new(file.path())).run()
}

#[test]
fn streaming_and_loading_give_the_same_run() {
    let file = TraceFile::new(fixture("traces/cluster.swf")).with_group_by(GroupBy::Width);
    let streamed = Scenario::new(file.clone()).run().unwrap();
    assert_eq!((streamed.summary.nodes, streamed.summary.read), (128, 1500));
    assert_eq!(streamed, Scenario::new(file.load().unwrap()).run().unwrap());
}

#[test]
fn an_unsorted_trace_is_sorted_and_ties_keep_their_order() {
    let text = swf("; MaxProcs: 1\n", &[(50, 1, 1), (0, 30, 1), (0, 10, 1)]);
    let found = run(&text, Scenario::new).unwrap();
    assert_eq!(
        (found.summary.read, found.summary.mean_wait_s),
        (3, Some(10.0))
    );
}

#[test]
fn the_pool_size_comes_from_the_header_or_is_asked_for() {
    let jobs = [(0, 10, 9)];
    let error = run(&swf("", &jobs), Scenario::new).unwrap_err();
    assert!(error.to_string().contains("size of the pool"), "{error}");
    let in_nodes = |file| Scenario::new(file).with_rules(Rules::new().with_cores_per_node(8));
    let summary = run(&swf("; MaxProcs: 36\n", &jobs), in_nodes)
        .unwrap()
        .summary;
    assert_eq!(
        (summary.nodes, summary.unit, summary.utilisation_pct),
        (4, PoolUnit::Nodes, Some(50.0))
    );
}

#[test]
fn every_record_is_accounted_for_with_its_line() {
    let text = swf(
        "; MaxProcs: 2\n",
        &[(0, 10, 1), (1, -1, -1), (2, 10, 3), (3, 10, 1)],
    ) + "5 x y z\n";
    assert!(
        run(&text, Scenario::new)
            .unwrap_err()
            .to_string()
            .contains("line 6")
    );
    let found = run(&text, |file| {
        Scenario::new(file.with_options(ReadOptions::new().with_lenient(true)))
    })
    .unwrap();
    let summary = &found.summary;
    assert_eq!(
        [
            summary.read,
            summary.completed,
            summary.rejected,
            summary.skipped
        ],
        [5, 2, 1, 2]
    );
    let warnings = found.warnings.join("\n");
    assert!(
        warnings.contains("skipped for want of a run time (job 2, on line 3)"),
        "{warnings}"
    );
    assert!(
        warnings.contains("wider than the pool (job 3, on line 4)"),
        "{warnings}"
    );
}

#[test]
fn intensity_shortens_the_gaps_and_drops_the_comparison() {
    let text = swf("; MaxProcs: 1\n", &[(100, 60, 1), (200, 60, 1)]);
    let [plain, doubled] = [1.0, 2.0]
        .map(|factor| run(&text, |file| Scenario::new(file).with_intensity(factor)).unwrap());
    assert_eq!(
        (plain.offered_load_nodes, plain.summary.mean_wait_s),
        (Some(1.2), Some(0.0))
    );
    assert_eq!(
        (doubled.offered_load_nodes, doubled.summary.mean_wait_s),
        (Some(2.4), Some(5.0))
    );
    assert_eq!(plain.comparison.unwrap().mean_absolute_error_s, 7.0);
    assert_eq!(doubled.comparison, None);
}

#[test]
fn jobs_are_grouped_as_asked() {
    let text = swf("; MaxProcs: 16\n", &[(0, 1, 3), (0, 1, 4), (0, 1, 5)]);
    for (by, expected) in [("User", [(0, 1), (1, 2)]), ("width", [(4, 2), (8, 1)])] {
        let found = run(&text, |file| {
            Scenario::new(file.with_group_by(by.parse().unwrap()))
        })
        .unwrap();
        let groups: Vec<_> = found
            .classes
            .iter()
            .map(|group| (group.class.clone(), group.jobs))
            .collect();
        assert_eq!(
            groups,
            expected.map(|(class, jobs)| (Some(class.into()), jobs))
        );
    }
}

#[test]
fn a_trace_is_not_taken_for_a_class_table() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(
        &file,
        swf(
            "; MaxProcs: 1\n; Note: the arrival rate exceeds the service rate\n",
            &[(0, 1, 1)],
        ),
    )
    .unwrap();
    let source = Source::open(TraceFile::new(file.path()), "steady".parse().ok()).unwrap();
    let mut outcomes: Vec<JobOutcome> = Vec::new();
    Scenario::new(source).run_observed(&mut outcomes).unwrap();
    assert_eq!(outcomes[0].line, Some(3));
}
