//! Sites drafted from synthetic logs of machines that are known.

use std::fmt::Write;

use gridloom_cluster::{ClosureKind, Moment, Site};
use gridloom_experiment::batch::{self, TraceFile};
use gridloom_experiment::fidelity::{CauseKind, Verdict};
use gridloom_experiment::site::{Scenario, Workload, draft};

const DAY: u64 = 86_400;

fn saved(log: &str) -> (tempfile::NamedTempFile, TraceFile) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, log).unwrap();
    let trace = TraceFile::new(file.path());
    (file, trace)
}

fn sizes(site: &Site) -> Vec<(&str, u32, u32)> {
    site.node_types
        .iter()
        .map(|node| (&*node.name, node.count, node.cores))
        .collect()
}

/// Thirty jobs queue for the one node of a small partition, while the large one has room to spare.
fn two_partitions(with_nodes: bool) -> String {
    let mut log =
        "JobID|User|Partition|Submit|Start|End|Timelimit|NCPUS|NNodes|State|NodeList\n".to_owned();
    let mut row = |id: u64, partition, submit: u64, wait: u64, nodes: u64, hosts: &str| {
        let (submit, hosts) = (1_700_000_000 + submit, if with_nodes { hosts } else { "" });
        let (start, cores) = (submit + wait, 8 * nodes);
        writeln!(
            log,
            "{id}|u|{partition}|{submit}|{start}|{}|01:00:00|{cores}|{nodes}|COMPLETED|{hosts}",
            start + 600
        )
        .unwrap();
    };
    row(100, "large", 0, 0, 30, "c[01-30]");
    (1..=30).for_each(|id| row(id, "small", 1000 + id, 599 * (id - 1), 1, "s1"));
    log
}

#[test]
fn partitions_turn_a_poor_fit_into_a_close_one() {
    for (with_nodes, names) in [(true, ["c", "s"]), (false, ["large", "small"])] {
        let (_file, trace) = saved(&two_partitions(with_nodes));
        let pooled = batch::Scenario::new(trace.clone()).fidelity().unwrap();
        assert_eq!(
            (pooled.verdict, pooled.causes[0].kind),
            (Verdict::Poor, CauseKind::Partitions)
        );

        let site = draft(&trace).unwrap();
        assert_eq!(sizes(&site), [(names[0], 30, 8), (names[1], 1, 8)]);
        assert!(
            site.node_types.iter().all(|node| node.inferred.is_some())
                && site.partitions.iter().all(|part| part.inferred.is_some())
        );
        assert!(site.qos.is_empty() && site.associations.is_empty() && site.calendar.is_empty());
        let site = Site::parse(&site.print()).unwrap();
        let fidelity = Scenario::new(Workload::read(&trace).unwrap(), site)
            .run()
            .unwrap()
            .pool
            .fidelity
            .unwrap();
        assert_eq!(fidelity.verdict, Verdict::Close);
        assert!(fidelity.describe().contains("drafted from this same log"));
    }
}

#[test]
fn a_machine_that_grew_and_was_down_for_a_day_gets_a_calendar() {
    // Twenty one-hour jobs a day: one at a time for five weeks, then all at once, but for day 50.
    let mut log = "; MaxProcs: 20\n".to_owned();
    for (day, place) in (0..70).flat_map(|day| (0..20).map(move |place| (day, place))) {
        let wait = if day < 35 {
            3600 * place
        } else {
            u64::from(day == 50) * 70_000
        };
        writeln!(
            log,
            "{} {} {wait} 3600 1 -1 -1 1 3600 -1 1 1 1 -1 -1 -1 -1 -1",
            20 * day + place + 1,
            day * DAY
        )
        .unwrap();
    }
    let (_file, trace) = saved(&log);
    let site = draft(&trace).unwrap();
    let at = |time: u64| Some(Moment::Trace(time as f64));
    let calendar = site.calendar.iter().map(|closure| {
        (
            closure.kind,
            closure.start,
            closure.end,
            closure.nodes.first().map(ToString::to_string),
        )
    });
    assert_eq!(
        calendar.collect::<Vec<_>>(),
        [
            (
                ClosureKind::Reservation,
                at(50 * DAY),
                at(50 * DAY + 70_000),
                None
            ),
            (
                ClosureKind::Absent,
                None,
                at(35 * DAY),
                Some("node[2-20]".into())
            )
        ]
    );
    let run = Scenario::new(Workload::read(&trace).unwrap(), site)
        .run()
        .unwrap();
    assert_eq!(run.pool.comparison.unwrap().mean_absolute_error_s, 0.0);
}

#[test]
fn a_log_that_shows_no_machine_is_refused() {
    let (_file, trace) = saved("1 0 -1 60 4 -1 -1 4 60 -1 1 1 1 -1 -1 -1 -1 -1\n");
    assert!(
        draft(&trace)
            .unwrap_err()
            .to_string()
            .contains("neither the machine's size")
    );
}
