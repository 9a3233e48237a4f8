//! `gridloom latency`.

use crate::support::Scratch;

const PROBES: &str = "fixtures/latency/probes.csv";

fn answer(scratch: &Scratch, args: &[&str]) -> (f64, String) {
    let json = scratch.json(&[&["latency", "--resamples", "0"], args].concat());
    (
        json["timeout_s"].as_f64().unwrap(),
        format!("{:.6}", json["expected_latency_s"].as_f64().unwrap()),
    )
}

#[test]
fn it_leads_with_the_recommendation() {
    let text = Scratch::new()
        .run(&["latency", PROBES, "--by", "broker", "--resamples", "20"])
        .success();
    assert!(text.starts_with(
        "Resubmit a job that has not started after 511 s: jobs then start after 546 s"
    ));
    assert!(text.contains("synthetic-rb-a   2,630"), "{text}");
}

#[test]
fn flags_reach_the_model() {
    let scratch = Scratch::new();
    assert_eq!(answer(&scratch, &[PROBES]), (511.0, "545.698273".into()));
    assert_eq!(
        answer(&scratch, &[PROBES, "--retry-failures"]),
        (513.0, "514.523941".into())
    );
    assert_eq!(
        answer(&scratch, &[PROBES, "--where", "week=2024-W07"]),
        (597.0, "561.537428".into())
    );
    scratch.write("own.csv", "t;code\n1.000;200\n2.000;200\n9.000;504\n");
    let columns = [
        "--column",
        "latency=t",
        "--column",
        "status=code",
        "--completed",
        "200",
        "--cancelled",
        "504",
    ];
    let more = [
        "own.csv",
        "--unit",
        "ms",
        "--decimal",
        "comma",
        "--cost",
        "3s",
    ];
    assert_eq!(
        answer(&scratch, &[&columns[..], &more].concat()),
        (2.0, "4.000000".into())
    );
}

#[test]
fn a_german_spreadsheet_gives_the_same_answer() {
    let scratch = Scratch::new();
    let mut text = String::from("\u{feff}Messung\r\n\r\nSubmit time;Latency (s);Status\r\n");
    for line in scratch.read(PROBES).lines().skip(1) {
        let cells: Vec<&str> = line.split(',').collect();
        let (date, latency) = (cells[0], cells[1].replace("10000", "10.000"));
        let date = format!(
            "{}.{}.{} {}",
            &date[8..10],
            &date[5..7],
            &date[..4],
            &date[11..16]
        );
        text += &format!("{date};{latency},00;{}\r\n", cells[2].to_uppercase());
    }
    scratch.write(
        "saved.csv",
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>(),
    );
    assert_eq!(
        answer(&scratch, &["saved.csv", "--where", "week=2024-W07"]),
        (597.0, "561.537428".into())
    );
}

#[test]
fn a_cut_off_logged_as_a_latency_draws_a_warning() {
    let input = "100\n110\n".repeat(20) + &"120\n".repeat(10);
    let run = |args: &[&str]| Scratch::new().run_with_input(args, input.as_bytes());
    assert!(
        run(&["latency", "-"])
            .stderr
            .contains("10 probes count as completed after exactly 120 s")
    );
    assert!(
        run(&["latency", "-", "--cut-off", "2m"])
            .success()
            .contains("20.0% outliers")
    );
}

#[test]
fn faults_name_the_file_and_leave_no_report() {
    let scratch = Scratch::new();
    scratch.write("bad.csv", "latency\n5\n-1\n");
    for (args, code, message) in [
        (&["bad.csv"][..], 1, "bad.csv: line 3, column `latency`"),
        (&["absent.csv"], 1, "absent.csv"),
        (&[PROBES, "--by", "queue"], 1, "did you mean `ce_queue`?"),
        (&[PROBES, "--where", "broker=none"], 1, "no probe passes"),
        (&[PROBES, "--timeout", "3h"], 1, "cut off at 10,000 s"),
        (&[PROBES, "--since", "1d"], 1, "--where filters probes"),
        (&[PROBES, "--column", "colour=a"], 2, "expected the role"),
        (&[PROBES, "--where", "broker"], 2, "expected a filter"),
        (
            &[PROBES, "--time-zone", "Mars/Olympus"],
            2,
            "expected a time zone",
        ),
    ] {
        let error = scratch
            .run(&[&["latency", "--report", "out.html"], args].concat())
            .failure(code);
        assert!(error.contains(message), "{error}");
        assert!(!scratch.path("out.html").exists());
    }
}

#[test]
fn an_ambiguity_names_the_flag_that_settles_it() {
    let scratch = Scratch::new();
    for (csv, flag, value) in [
        ("latency;site\n1.234;a\n", "--decimal", "comma"),
        ("date,latency\n01/02/2024,5\n", "--date-order", "day-first"),
        ("latency,status\n5,200\n", "--completed", "200"),
        ("a,b\n1,2\n", "--column", "latency=b"),
    ] {
        scratch.write("log.csv", csv);
        assert!(
            scratch
                .run(&["latency", "log.csv"])
                .failure(1)
                .contains(flag),
            "{flag}"
        );
        scratch.run(&["latency", "log.csv", flag, value]).success();
    }
}

#[test]
fn a_trace_is_read_and_cut_as_for_any_command() {
    let scratch = Scratch::new();
    let job = |id: u32, wait: u32, user: u32| {
        format!(
            "{id} {} {wait} 60 1 -1 -1 1 90 -1 1 {user} 1 -1 1 -1 -1 -1\n",
            100 * id
        )
    };
    scratch.write("log.swf", job(1, 10, 7) + &job(2, 20, 7) + &job(3, 60, 8));
    scratch.write("more.swf", job(4, 110, 8));
    scratch.write("bare.txt", "1|31 Jan 24 10h00|31 Jan 24 10h02|00:01:00|1\n");
    let dump = [
        "bare.txt",
        "--sacct-columns",
        "JobID,Submit,Start,Elapsed,NCPUS",
        "--time-format",
        "%d %b %y %Hh%M",
    ];
    for (args, probes, mean) in [
        (&["log.swf"][..], 3, 30.0),
        (&["log.swf", "--user", "7"], 2, 15.0),
        (&["log.swf", "--since", "50s"], 2, 40.0),
        (&["log.swf", "--first", "1"], 1, 10.0),
        (&["log.swf", "--merge", "more.swf"], 4, 50.0),
        (&dump, 1, 120.0),
    ] {
        let found = scratch.json(&[&["latency"], args].concat());
        assert_eq!(
            (found["probes"].as_u64(), found["mean_s"].as_f64()),
            (Some(probes), Some(mean)),
            "{args:?}"
        );
    }
    let error = scratch
        .run(&["latency", "log.swf", "--merge", "absent.swf"])
        .failure(1);
    assert!(error.starts_with("error: absent.swf: "), "{error}");
}

mod shared {
    use crate::support::{Scratch, shared};

    /// Expected values come from NumPy and pandas.
    #[test]
    #[ignore = "needs GRIDLOOM_SHARED"]
    fn the_waits_of_kth_by_user_and_by_weekday() {
        let trace = shared("data/traces/KTH-SP2-1996.swf.gz");
        let json = Scratch::new().json(&[
            "latency", &trace, "--by", "user", "--by", "weekday", "--cost", "1m",
        ]);
        let groups = |index: usize| json["contexts"][index]["groups"].as_array().unwrap();
        let by_day: Vec<_> = groups(1)
            .iter()
            .map(|day| day["probes"].as_u64().unwrap())
            .collect();
        assert_eq!(by_day, [4460, 5062, 5230, 5285, 4461, 1762, 2229]);
        let user = &groups(0).iter().find(|user| user["name"] == "6").unwrap()["optimum"];
        assert_eq!(user["timeout_s"], 60.0);
        assert_eq!(user["expected_latency_s"].as_f64().unwrap().round(), 696.0);
    }
}
