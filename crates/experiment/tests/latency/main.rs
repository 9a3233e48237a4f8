//! Files of either kind become probe logs.

use gridloom_experiment::latency::{ErrorKind, Loader, Scenario};
use gridloom_latency::Outcome::{Cancelled, Completed};
use gridloom_latency::analysis::Analysis;
use gridloom_trace::Format;

/// It begins on a Sunday at 23:30 UTC, which is Monday in Stockholm.
const SWF: &str = "; UnixStartTime: 1704670200\n; TimeZoneString: Europe/Stockholm\n\
    1 0 40 60 1 -1 -1 1 90 -1 1 7 1 -1 1 -1 -1 -1\n\
    2 1 50 60 1 -1 -1 1 90 -1 5 7 1 -1 1 -1 -1 -1\n\
    3 2 70 -1 1 -1 -1 1 90 -1 5 8 1 -1 1 -1 -1 -1\n\
    4 3 -1 60 1 -1 -1 1 90 -1 1 8 1 -1 1 -1 -1 -1\n";

#[test]
fn a_job_cancelled_in_the_queue_is_a_censored_probe() {
    let loaded = Loader::new().read(SWF.as_bytes()).unwrap();
    assert_eq!(
        loaded.log.outcomes(),
        [Completed(40.0), Completed(50.0), Cancelled(70.0)]
    );
    assert_eq!(
        (loaded.trace_format, loaded.skipped),
        (Some(Format::Swf), 1)
    );
    assert_eq!(
        loaded.log.filter(&"user=7".parse().unwrap()).unwrap().len(),
        2
    );
}

#[test]
fn the_traces_time_zone_holds_unless_one_is_given() {
    let day = |source: Loader| {
        let log = source.read(SWF.as_bytes()).unwrap().log;
        Analysis::new(&log)
            .with_min_group(1)
            .by(&"weekday".into())
            .unwrap()
            .groups
            .remove(0)
            .name
    };
    assert_eq!(day(Loader::new()), "Mon");
    assert_eq!(
        day(Loader::new().with_time_zone("UTC".parse().unwrap())),
        "Sun"
    );
    assert_eq!(
        day(Loader::new().with_time_zone("-05:00".parse().unwrap())),
        "Sun"
    );
}

#[test]
fn tables_with_bars_are_told_from_sacct_dumps() {
    let sacct = "JobID|Submit|Start|End|Elapsed|State|NCPUS\n\
        1|2024-01-01T00:00:00|2024-01-01T00:00:12|2024-01-01T00:01:12|00:01:00|COMPLETED|1\n";
    for (text, format) in [
        (sacct, Some(Format::Sacct)),
        ("jobid|elapsed|status\n1|12|ok\n", None),
        ("12\n", None),
    ] {
        let loaded = Loader::new().read(text.as_bytes()).unwrap();
        assert_eq!(
            (loaded.log.outcomes(), loaded.trace_format),
            (&[Completed(12.0)][..], format)
        );
    }
}

#[test]
fn a_trace_without_waits_says_so() {
    let swf = "1 0 -1 60 1 -1 -1 1 90 -1 1 7 1 -1 1 -1 -1 -1\n";
    assert!(matches!(
        Loader::new().read(swf.as_bytes()).unwrap_err().kind(),
        ErrorKind::NoWaits
    ));
}

#[test]
fn a_scenario_filters_and_cuts_off_before_it_analyses() {
    let csv = "latency,site\n10,a\n20,a\n100,a\n5,b\n";
    let scenario = Scenario::new()
        .with_filter("site=a".parse().unwrap())
        .with_cut_off(100.0);
    let found = scenario.run_on(csv.as_bytes()).unwrap();
    // With a timeout of 20 s, three attempts take 10 + 20 + 20 s, and two of them start.
    assert_eq!(
        (
            found.summary.probes,
            found.summary.completed,
            found.timeout_s
        ),
        (3, 2, Some(20.0))
    );
    assert!((found.expected_latency_s - 25.0).abs() < 1e-9);

    let nowhere = scenario.with_filter("site=b".parse().unwrap());
    assert!(matches!(
        nowhere.run_on(csv.as_bytes()).unwrap_err().kind(),
        ErrorKind::NonePass
    ));
    let warnings = Scenario::new().run_on(SWF.as_bytes()).unwrap().warnings;
    assert!(warnings[0].contains("no recorded wait"), "{warnings:?}");
}
