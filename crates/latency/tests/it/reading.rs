use gridloom_latency::Outcome::{Cancelled, Completed, Failed, Lost};
use gridloom_latency::analysis::Analysis;
use gridloom_latency::{DateOrder, ProbeLog, ReadOptions};

fn read(text: &str) -> ProbeLog {
    ProbeLog::read(text.as_bytes()).unwrap()
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    for text in [
        "submit_time,latency_s,status\n2024-01-31T09:30:00Z,1355.5,completed\n2024-02-01T00:00:00Z,10000,timeout\n",
        "\u{feff}Probes\r\n\r\nStatus;Latency (s);Submit Time\r\nOK;1.355,5;31.01.2024 09:30\r\nTimed out;10.000;01.02.2024 00:00\r\n;;\r\n",
        "Date\tTime\tWait_ms\tState\n1/31/2024\t9:30 AM\t1355500\tDone\n2/1/2024\t12:00 AM\t1e7\tCANCELLED",
        "time,LatencyMs,result\n1706693400,\"1,355,500\",success\n1706745600000,\"10,000,000\",outlier\n",
        "timestamp|delay|outcome\n2024-01-31 10:30+01:00|1355.5 s|started\n2024-02-01|2h46m40s|pending\n",
    ] {
        let log = read(text);
        assert_eq!(
            log.outcomes(),
            [Completed(1355.5), Cancelled(10_000.0)],
            "{text}"
        );
        assert_eq!(
            log.submit_times(),
            [Some(1_706_693_400.0), Some(1_706_745_600.0)],
            "{text}"
        );
    }
}

#[test]
fn a_bare_column_is_latencies() {
    for text in [
        "12.5\n600\nNA\n",
        "12,5\n600\n-\n",
        "seconds\n12.5\n\n600\nn/a",
    ] {
        assert_eq!(
            read(text).outcomes(),
            [Completed(12.5), Completed(600.0), Lost],
            "{text}"
        );
    }
    let log = read("12.5\n600\n700\n").with_cut_off(600.0).unwrap();
    assert_eq!(
        log.outcomes(),
        [Completed(12.5), Cancelled(600.0), Cancelled(600.0)]
    );
    assert_eq!(
        read("wait,status\n3,error\n,timeout\n").outcomes(),
        [Failed(3.0), Lost]
    );
}

#[test]
fn faults_name_their_line_and_cause() {
    for (text, message) in [
        ("", "empty"),
        ("latency,status\n", "no probes"),
        (
            "latency\n1\n-5\n",
            "line 3, column `latency`: expected a latency of 0 or more, found `-5`",
        ),
        (
            "latency\n1\nNaN\n",
            "line 3, column `latency`: expected a finite number",
        ),
        ("NaN\n1\n", "at the top, found `NaN`"),
        ("#DIV/0!\n1\n", "at the top, found `#DIV/0!`"),
        ("about 5\n1\n", "at the top, found `about 5`"),
        ("1\ninf\n", "line 2: expected a finite number"),
        (
            "latency\n1e300\n",
            "line 2: a latency must be from 0 to 1e15",
        ),
        (
            "latency,status\n1,0\n",
            "line 2, column `status`: expected completed, failed or timeout, found `0`",
        ),
        (
            "latency,status\n1,ok\n,ok\n",
            "line 3, column `latency`: a completed probe needs a latency",
        ),
        ("a,b\n1,2\n", "expected a column `latency`, found `a`, `b`"),
        ("latency;site\n1.234;a\n", "ambiguous"),
        ("date,latency\n01/02/2024,5\n", "ambiguous"),
        ("latency,status\n600,timeout\n", "no probe completed"),
    ] {
        let error = ProbeLog::read(text.as_bytes())
            .and_then(|log| log.law())
            .unwrap_err()
            .to_string();
        assert!(error.contains(message), "{text:?} gave {error}");
    }
}

/// Friday 17:30, Friday 18:30 and Monday 00:30, in Paris.
fn three_probes() -> ProbeLog {
    let text = "date,latency,site\n2024-12-27T16:30Z,1,Lyon-pbs\n27/12/2024 18:30,2,nice\n2024-12-29T23:30Z,3,\n";
    let reader = ReadOptions::new().with_date_order(DateOrder::DayFirst);
    reader
        .with_time_zone("Europe/Paris".parse().unwrap())
        .read(text.as_bytes())
        .unwrap()
}

#[test]
fn time_factors_follow_the_time_zone() {
    let log = three_probes();
    for (factor, expected) in [
        ("week", "2024-W52:2 2025-W01:1"),
        ("date", "2024-12-27:2 2024-12-30:1"),
        ("Weekday", "Mon:1 Fri:2"),
        ("hour", "0:1 17:1 18:1"),
        ("period", "00-04:1 16-20:2"),
        ("working_hours", "working:1 non-working:2"),
        ("SITE", "(none):1 Lyon-pbs:1 nice:1"),
    ] {
        let groups = Analysis::new(&log)
            .with_min_group(1)
            .by(&factor.into())
            .unwrap()
            .groups;
        let found: Vec<_> = groups
            .iter()
            .map(|group| format!("{}:{}", group.name, group.summary.probes))
            .collect();
        assert_eq!(found.join(" "), expected);
    }
}

#[test]
fn filters_choose_rows() {
    let filter = |text: &str| three_probes().filter(&text.parse()?);
    for (text, expected) in [
        ("site=NICE,lyon-pbs", &[1.0, 2.0][..]),
        ("site != nice", &[1.0, 3.0]),
        ("site~pbs", &[1.0]),
        ("site!~pbs", &[2.0, 3.0]),
        ("hour>=9", &[1.0, 2.0]),
        ("hour=00", &[3.0]),
        ("date>2024-12-27", &[3.0]),
        ("weekday=sat,sun", &[]),
    ] {
        let found: Vec<f64> = filter(text)
            .unwrap()
            .outcomes()
            .iter()
            .filter_map(|outcome| outcome.latency())
            .collect();
        assert_eq!(found, expected, "{text}");
    }
    assert!(
        filter("sight=a")
            .unwrap_err()
            .to_string()
            .contains("no column `sight`")
    );
    assert!(
        ["site", "=a", "site=", "site!a"]
            .iter()
            .all(|text| filter(text).is_err())
    );
}
