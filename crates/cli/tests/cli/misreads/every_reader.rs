//! What holds whichever reader a file goes to.

use super::{assert_figures, assert_says, json, run};
use crate::support::Scratch;

#[test]
fn every_guess_is_in_the_text_the_json_and_the_report() {
    let scratch = Scratch::new();
    let rows = "1|a|2024-01-01T09:00:00|01:00:00|4\n2|b|2024-01-01T10:00:00|01:00:00|4\n";
    scratch.write(
        "bare.sacct",
        format!("JobID|Partition|Start|Elapsed|NCPUS\n{rows}"),
    );
    scratch.write(
        "waits.sacct",
        "JobID|Submit|Start|Elapsed\n1|2024-01-01T09:00:00|2024-01-01T09:01:00|01:00\n",
    );
    let of_reading = ["no submit time", "read as UTC"];
    let of_pool = [&of_reading[..], &["no time limit", "2 partitions (a, b)"]].concat();
    for (command, phrases) in [
        ("trace info bare.sacct", &of_reading[..]),
        ("workload classes bare.sacct", &of_reading),
        ("latency waits.sacct", &["read as UTC"]),
        (
            "grid fixtures/grid/campus.iconic --trace bare.sacct",
            &["no submit time", "leaves out 75%"],
        ),
        ("batch bare.sacct --nodes 4", &of_pool),
        ("capacity bare.sacct --sla mean:10m", &of_pool),
        ("study run --trace bare.sacct --nodes 4,8", &of_pool),
        ("batch bare.sacct --nodes 4 --by user", &["names no user"]),
        (
            "batch bare.sacct --nodes 4 --policy fair-share",
            &["names no user"],
        ),
        (
            "capacity bare.sacct --merge bare.sacct --sla mean:10m",
            &["dumps overlap"],
        ),
        (
            "trace info @early-submit.sacct",
            &["from 6.96 d to 28 d", "1 early submission"],
        ),
        (
            "capacity @early-submit.sacct --sla mean:10m",
            &["1 early submission"],
        ),
        ("batch @max-nodes.swf", &["MaxNodes counts nodes"]),
        (
            "workload classes @office-hours.sacct -k 1 --rates count",
            &["08:00-18:00 are in UTC", "most jobs fall outside"],
        ),
        (
            "workload classes @rival-columns.csv -k 1",
            &["elapsed=runtime", "processors=cpus"],
        ),
        (
            "latency @rival-latencies.csv",
            &["latency=wait", "taken for seconds", "counts as completed"],
        ),
    ] {
        assert_says(&scratch, command, phrases);
    }
    let conversion = run(&scratch, "trace convert @overrun.swf out.json");
    assert!(
        conversion.stderr.contains("Batsim will kill 1 job"),
        "{conversion:?}"
    );
}

#[test]
fn the_flags_that_warnings_name_do_what_they_say() {
    let scratch = Scratch::new();
    for (command, advice, pointer, value) in [
        (
            "trace info @early-submit.sacct",
            "--since 1814400s",
            "/records",
            168.0,
        ),
        (
            "workload classes @rival-columns.csv -k 1",
            "--column elapsed=runtime",
            "/classes/0/mean_run_time_s",
            60.0,
        ),
        (
            "workload classes @rival-columns.csv -k 1",
            "--column processors=cpus",
            "/classes/0/width",
            4.0,
        ),
        (
            "trace info @serial-dates.sacct",
            "--time-format %s",
            "/span_s",
            1.0,
        ),
    ] {
        let said = run(&scratch, command);
        assert!(
            (said.stdout + &said.stderr).contains(advice),
            "{command}: no {advice}"
        );
        assert_figures(
            &scratch,
            &format!("{command} {advice}"),
            &[(pointer, value)],
        );
    }
    scratch.write(
        "wide.csv",
        "submit_s,run_time_s,processors,data_mbit\n0,10,4,0\n",
    );
    let work = |flags: &str| {
        let command = "grid fixtures/grid/campus.iconic --trace wide.csv --reference-speed 100";
        run(
            &scratch,
            &format!("{command} --save-trace tasks.wmsx{flags}"),
        )
        .success();
        json(&scratch, "trace info tasks.wmsx")["work_mflop"]["max"].as_f64()
    };
    assert_eq!(
        [work(""), work(" --whole-work")],
        [Some(1000.0), Some(4000.0)]
    );
}

#[test]
fn nothing_is_never_a_success() {
    let scratch = Scratch::new();
    scratch.write("empty.sacct", "JobID|Submit|Start|Elapsed|NCPUS\n");
    let trace = "fixtures/traces/cluster.swf";
    for command in [
        "trace info FILE",
        "batch FILE --nodes 4",
        "capacity FILE --sla mean:10m",
        "workload classes FILE",
        "latency FILE",
        "grid fixtures/grid/campus.iconic --trace FILE",
    ] {
        let filtered = run(
            &scratch,
            &command.replace("FILE", &format!("{trace} --user nobody")),
        )
        .failure(1);
        assert!(
            filtered.contains("keeps no job, with --user"),
            "{command}: {filtered}"
        );
        let empty = run(&scratch, &command.replace("FILE", "empty.sacct")).failure(1);
        assert!(empty.contains("holds no job"), "{command}: {empty}");
    }
    let before = scratch.read(trace);
    run(
        &scratch,
        &format!("trace convert {trace} {trace} --user nobody"),
    )
    .failure(1);
    assert_eq!(scratch.read(trace), before);
}

#[test]
fn every_kind_of_file_is_known_by_its_content_when_gzipped_and_piped() {
    let scratch = Scratch::new();
    for (file, command) in [
        ("classes/lu-2006.csv", "batch FILE --nodes 90 --horizon 10h"),
        (
            "classes/accounting.csv",
            "workload classes FILE -k 1 --max-classes 1",
        ),
        ("misreads/jmeter.csv", "latency FILE"),
        ("misreads/sacct-2311.json", "latency FILE"),
    ] {
        let file = format!("fixtures/{file}");
        let expected = run(&scratch, &command.replace("FILE", &file)).success();
        let mut gzip = std::process::Command::new("gzip");
        let packed = gzip
            .arg("-c")
            .arg(scratch.path(&file))
            .output()
            .unwrap()
            .stdout;
        scratch.write("misnamed.swf", &packed);
        assert_eq!(
            run(&scratch, &command.replace("FILE", "misnamed.swf")).success(),
            expected
        );
        let piped = command.replace("FILE", "-");
        let piped = scratch.run_with_input(&piped.split(' ').collect::<Vec<_>>(), &packed);
        assert_eq!(piped.success(), expected);
    }
}
