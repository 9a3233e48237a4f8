use gridloom_trace::WarningKind as Kind;

use crate::{count, summary, swf};

const LOG: &str =
    "; MaxProcs: 8\n; MaxJobs: 9\n; UnixStartTime: 1704067200\n; TimeZoneString: Europe/Oslo
1   0  0 100  4 -1 -1  4  50 -1 1 1 -1 -1 -1 -1 -1 -1
2 200  0  10 16 -1 -1 16 500 -1 5 2 -1 -1 -1 -1 -1 -1
3 100 -1  -9 -1 -1 -1 -1 500 -1 0 1 -1 -1 -1 -1 -1 -1
4 150 55  20  2 -1 -1  3 500 -1 1 1 -1 -1 -1 -1 -1 -1";

#[test]
fn the_figures_are_those_worked_out_from_the_records() {
    let found = summary(LOG);
    assert_eq!(
        (found.records, found.users, found.unknown_run_times),
        (4, 2, 1)
    );
    assert_eq!(
        (found.run_time_sum_s, found.processor_time_s),
        (130.0, 600.0)
    );
    assert_eq!(
        (found.span_s, found.offered_load_pct),
        (Some(200.0), Some(37.5))
    );
    assert_eq!(found.peak_processors, Some(18));
    assert_eq!(
        found.first_submit_date().unwrap(),
        "2024-01-01 01:00 Europe/Oslo"
    );
    assert_eq!(
        (found.width.unwrap().p50, found.wait_s.unwrap().max),
        (4.0, 55.0)
    );
    assert_eq!(
        [found.missing_pct["wait"], found.missing_pct["queue"]],
        [25.0, 100.0]
    );
    assert_eq!(
        (found.top_users[0].jobs, found.top_users[0].processor_time_s),
        (3, 440.0)
    );
    let widths: Vec<_> = found
        .widths
        .iter()
        .map(|bin| (bin.high, bin.jobs))
        .collect();
    assert_eq!(widths, [(2.0, 1), (4.0, 1), (8.0, 0), (16.0, 1)]);
}

#[test]
fn each_oddity_is_found_once() {
    let found = summary(LOG);
    let kinds = [
        Kind::Negative,
        Kind::Unsorted,
        Kind::NoRunTime,
        Kind::NoWidth,
        Kind::Overrun,
        Kind::WidthMismatch,
        Kind::CancelledYetRan,
        Kind::TooWide,
        Kind::Overcommitted,
        Kind::WrongCount,
    ];
    assert_eq!(kinds.map(|kind| count(&found, kind)), [1; 10]);
    assert_eq!(found.warnings.len(), kinds.len());
    assert_eq!(
        found.warnings[1].to_string(),
        "1 job submitted earlier than the one before (line 7)"
    );
}

#[test]
fn with_no_jobs_or_one_the_figures_are_absent_and_not_nan() {
    let none = summary("; MaxProcs: 8");
    assert_eq!((none.records, none.span_s, none.width), (0, None, None));
    let one = summary(&swf(&[[1, 5, 9, 2, 1, 1]]));
    assert_eq!((one.span_s, one.offered_load_processors), (Some(0.0), None));
}

#[test]
fn arrival_bins_stay_few_and_hold_every_job_at_any_span() {
    for last in ["7", "90000", "1e30"] {
        let log = swf(&[[1, 5, 9, 2, 1, 1], [2, 0, 9, 2, 1, 1], [3, 777, 9, 2, 1, 1]]);
        let bins = summary(&log.replace("777", last)).arrivals;
        assert!(bins.len() <= 200 && bins[0].low <= 0.0);
        assert_eq!(bins.iter().map(|bin| bin.jobs).sum::<u64>(), 3);
    }
}
