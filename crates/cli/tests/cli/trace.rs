//! `gridloom trace`.

use serde_json::json;

use crate::support::{Scratch, shared};

const LOG: &str = "fixtures/traces/cluster.swf";
const DUMP: &str = "fixtures/traces/slurm.sacct";
const JOB: &str = "1 0 0 60 4 -1 -1 4 90 -1 1 7 -1 -1 -1 -1 -1 -1\n";

#[test]
fn info_keeps_to_the_contract() {
    let info = Scratch::new().json(&["trace", "info", DUMP]);
    let keys = ["format", "records", "run_time_sum_s", "unknown_run_times"];
    assert_eq!(
        json!(keys.map(|key| &info[key])),
        json!(["sacct", 6, 98_910.0, 0])
    );
}

#[test]
fn a_trace_goes_through_pipes() {
    let scratch = Scratch::new();
    let unsorted = JOB.replace("1 0 0", "2 50 0") + &JOB.replace("1 0 0", "1 20 0");
    let args = ["trace", "convert", "-", "-", "--to", "wms"];
    let wms = scratch.run_with_input(&args, unsorted.as_bytes()).success();
    assert_eq!(wms.matches("<task").count(), 2);
    assert!(wms.contains(r#"id="2" arr="30""#), "{wms}");
    let info = scratch
        .run_with_input(&["trace", "info", "-"], wms.as_bytes())
        .success();
    assert!(
        info.contains("WMS") && info.contains("120 s in all"),
        "{info}"
    );
}

#[test]
fn every_filter_flag_reaches_the_library() {
    let scratch = Scratch::new();
    let cases: [(&[&str], _, _); _] = [
        (&["--since", "30m", "--until", "1d"], "records", json!(2)),
        (&["--user", "ada,joão"], "records", json!(3)),
        (&["--status", "failed,Cancelled"], "records", json!(3)),
        (&["--drop-unusable"], "records", json!(5)),
        (&["--sort", "--first", "2"], "records", json!(2)),
        (&["--merge", DUMP], "records", json!(12)),
        (&["--rebase"], "first_submit_s", json!(0.0)),
        (&["--intensity", "2"], "span_s", json!(43_200.0)),
        (
            &["--time-zone", "-05:00"],
            "first_submit_s",
            json!(1_710_421_200.0),
        ),
    ];
    for (flags, key, expected) in cases {
        let info = scratch.json(&[&["trace", "info", DUMP], flags].concat());
        assert_eq!(info[key], expected, "{flags:?}");
    }
    let info = scratch.json(&["trace", "info", DUMP, "--pseudonyms"]);
    assert_eq!(info["top_users"][0]["user"], "user3");
}

#[test]
fn a_bad_record_stops_the_conversion_unless_lenient() {
    let scratch = Scratch::new();
    scratch.write("bad.swf", format!("{JOB}2 5 0 x 4\n{JOB}"));
    let args = ["trace", "convert", "bad.swf", "out.csv.gz"];
    let message = scratch.run(&args).failure(1);
    assert!(
        message.contains("bad.swf: line 2, column 7: field 4 (run time)"),
        "{message}"
    );
    assert!(message.contains("--lenient") && !scratch.path("out.csv.gz").exists());
    let piped = scratch.run(&["trace", "convert", "bad.swf", "-", "--to", "swf"]);
    assert_eq!((piped.code, piped.stdout.as_str()), (Some(1), ""));

    let done = scratch.json(&[&args[..], &["--lenient"]].concat());
    assert_eq!((&done["records"], &done["skipped"]), (&json!(2), &json!(1)));
    assert_eq!(
        scratch.json(&["trace", "info", "out.csv.gz"])["format"],
        "csv"
    );
}

#[test]
fn bad_usage_exits_with_2() {
    let scratch = Scratch::new();
    let cases: [&[&str]; _] = [
        &["convert", LOG, "out.txt"],
        &["convert", LOG, "out.sacct"],
        &["info", LOG, "--intensity", "0"],
        &["info", LOG, "--since", "2d", "--until", "1d"],
        &["info", LOG, "--time-zone", "Nowhere"],
    ];
    for args in cases {
        scratch.run(&[&["trace"], args].concat()).failure(2);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_named() {
    let run = Scratch::new().run(&["trace", "convert", LOG, "/dev/full", "--to", "gwf"]);
    assert!(run.failure(1).contains("No space left"));
}

#[test]
fn names_stay_text_in_the_report_and_in_csv() {
    let scratch = Scratch::new();
    scratch.write(
        "<b>.swf",
        JOB.replace(" 7 ", " <script> ") + &JOB.replace(" 7 ", " =1+1 "),
    );
    scratch
        .run(&["trace", "info", "<b>.swf", "--report", "out.html"])
        .success();
    let page = scratch.read("out.html");
    assert!(page.contains("&lt;script&gt;") && page.contains("2 jobs from 2 users"));
    assert!(!page.contains("<script") && !page.contains("<b>.swf"));
    scratch
        .run(&["trace", "convert", "<b>.swf", "out.csv"])
        .success();
    assert!(scratch.read("out.csv").contains(",'=1+1,"));
}

#[test]
fn the_report_copes_with_no_job_and_with_one() {
    let scratch = Scratch::new();
    for (log, answer) in [
        ("; nothing\n", "holds no jobs"),
        (JOB, "1 job from 1 user."),
    ] {
        scratch.write("log.swf", log);
        scratch
            .run(&["trace", "info", "log.swf", "--report", "out.html"])
            .success();
        let page = scratch.read("out.html");
        assert!(page.contains(answer) && !page.contains("NaN"));
    }
}

mod shared {
    use super::{Scratch, shared};

    #[test]
    #[ignore = "needs GRIDLOOM_SHARED"]
    fn the_report_on_the_ricc_log_is_small() {
        let (scratch, log) = (Scratch::new(), shared("data/traces/RICC-2010-2.swf.gz"));
        let info = scratch.json(&["trace", "info", &log, "--report", "out.html"]);
        assert_eq!(info["records"], 447_794);
        assert!(scratch.read("out.html").len() < 5_000_000);
    }
}
