//! Ordinary inputs that are easy to misread give the right result, and say what was assumed.

use serde_json::Value;

use crate::support::{Run, Scratch, shared};

/// The words of `command`, in which `@name` is a file in `fixtures/misreads`.
fn words(command: &str) -> Vec<String> {
    let word = |word: &str| word.replace('@', "fixtures/misreads/");
    command.split(' ').map(word).collect()
}

fn run(scratch: &Scratch, command: &str) -> Run {
    scratch.run(
        &words(command)
            .iter()
            .map(String::as_str)
            .collect::<Vec<_>>(),
    )
}

#[track_caller]
fn json(scratch: &Scratch, command: &str) -> Value {
    serde_json::from_str(&run(scratch, &format!("{command} --json")).success()).unwrap()
}

/// Checks each JSON pointer's number, to four digits.
#[track_caller]
fn assert_figures(scratch: &Scratch, command: &str, figures: &[(&str, f64)]) {
    let result = json(scratch, command);
    for &(pointer, expected) in figures {
        let found = result.pointer(pointer).and_then(Value::as_f64);
        let is_right = found.is_some_and(|found| (found - expected).abs() <= 1e-4 * expected);
        assert!(
            is_right,
            "{command}: {pointer} is {found:?}, not {expected}"
        );
    }
}

/// Checks that the text, the JSON and the report all have each phrase.
#[track_caller]
fn assert_says(scratch: &Scratch, command: &str, phrases: &[&str]) {
    let text = run(scratch, &format!("{command} --report said.html"));
    assert_eq!(text.code, Some(0), "{command}: {}", text.stderr);
    let places = [
        text.stdout + &text.stderr,
        json(scratch, command).to_string(),
        scratch.read("said.html"),
    ];
    for (place, phrase) in places
        .iter()
        .flat_map(|place| phrases.iter().map(move |it| (place, it)))
    {
        assert!(
            place.contains(phrase),
            "{command}: no `{phrase}` in {place:.2000}"
        );
    }
}

#[test]
fn dumps_and_tables_give_their_true_figures() {
    let scratch = Scratch::new();
    let (records, run_time) = ("/records", "/run_time_sum_s");
    for (command, figures) in [
        (
            "@compact-dates.sacct",
            &[("/wait_s/mean", 3600.0), ("/span_s", 86_400.0)][..],
        ),
        (
            "@serial-dates.sacct",
            &[("/span_s", 86_400.0), ("/offered_load_processors", 7.204)],
        ),
        ("@caret.sacct", &[(records, 1.0), (run_time, 600.0)]),
        ("@commas.sacct", &[(records, 5.0), (run_time, 12_510.0)]),
        (
            "@sacct-2311.json",
            &[
                ("/processor_time_s", 3000.0),
                (run_time, 900.0),
                ("/wait_s/mean", 120.0),
            ],
        ),
        ("@two-parents.swf", &[(records, 3.0), (run_time, 180.0)]),
        (
            "@array-range.sacct",
            &[("/statuses/completed", 2.0), ("/never_ran", 6.0)],
        ),
        // 19 tasks before the list is cut, and every second one of 99.
        (
            "@array-dots.sacct",
            &[("/statuses/completed", 1.0), ("/statuses/cancelled", 69.0)],
        ),
        (
            "@repeated-hour.sacct --time-zone Europe/Berlin",
            &[("/wait_s/mean", 6600.0)],
        ),
        (
            "@resized.sacct",
            &[("/statuses/unknown", 0.0), (run_time, 660.0)],
        ),
    ] {
        assert_figures(&scratch, &format!("trace info {command}"), figures);
    }
    let classes = "workload classes -k 1";
    let hourly = format!("{classes} @compact-dates.csv --peak all");
    assert_figures(&scratch, &hourly, &[("/classes/0/arrivals_per_hour", 1.0)]);
    let local = json(
        &scratch,
        &format!("{classes} @office-hours.sacct --rates count --time-zone America/Los_Angeles"),
    );
    assert_eq!(
        local["offered_load_nodes"].as_f64().map(f64::round),
        Some(24.0)
    );
    assert_figures(
        &scratch,
        "batch @float-users.csv --nodes 4 --user 4",
        &[("/completed", 2.0)],
    );
    let totals = run(&scratch, "batch @total-row.csv --nodes 4").failure(1);
    assert!(totals.contains("a row of totals"), "{totals}");
}

#[test]
fn a_job_waits_until_it_is_eligible_and_holds_its_nodes() {
    let scratch = Scratch::new();
    scratch.write(
        "nodes.sacct",
        "JobID|Submit|Elapsed|NNodes\n1|1700000000|10:00:00|3\n2|1700000001|10:00:00|3",
    );
    for (command, nodes) in [
        ("@chain.sacct", 8.0),
        ("@gpu.sacct --cores-per-node 32", 8.0),
        ("nodes.sacct --cores-per-node 8", 6.0),
    ] {
        assert_figures(
            &scratch,
            &format!("capacity {command} --sla mean:10m"),
            &[("/nodes", nodes)],
        );
    }
}

#[test]
fn the_logs_of_load_testing_tools_are_read_in_their_own_terms() {
    let scratch = Scratch::new();
    let mut k6 = "metric_name,timestamp,metric_value,error,expected_response,status\n".to_owned();
    let requests = [["120,,true,200"; 4], ["200,,true,200"; 4]].concat();
    for request in requests
        .into_iter()
        .chain(["5,,false,503", "10000,request timeout,false,0"])
    {
        k6 += &format!("http_req_duration,1714986000,{request}\nvus,1714986000,1,,,\n");
    }
    scratch.write("k6.csv", k6);
    for (file, tool) in [("@jmeter.csv", "JMeter"), ("k6.csv", "k6")] {
        let command = format!("latency {file}");
        assert_figures(
            &scratch,
            &command,
            &[("/timeout_s", 0.2), ("/expected_latency_s", 0.21)],
        );
        assert_says(&scratch, &command, &[tool, "in milliseconds"]);
    }
}

#[test]
fn a_row_that_a_filter_leaves_out_is_not_checked() {
    let scratch = Scratch::new();
    scratch.write(
        "probes.csv",
        "site,latency_s,status\na,5,completed\nb,-1,skipped\na,7,completed\n",
    );
    run(&scratch, "latency probes.csv").failure(1);
    assert_figures(
        &scratch,
        "latency probes.csv --where site=a",
        &[("/probes", 2.0)],
    );
}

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
fn a_sites_own_table_is_read_by_every_command() {
    let scratch = Scratch::new();
    let rows = "1709542800,5,60,2\n1709546400,15,90,4\n";
    scratch.write("site.csv", format!("queued,waited,used,width\n{rows}"));
    let refusal = run(&scratch, "batch site.csv --nodes 4").failure(1);
    assert!(
        refusal.contains("`queued`, `waited`, `used`, `width`") && refusal.contains("--column"),
        "{refusal}"
    );
    let roles = "--column submit=queued --column wait=waited --column run_time=used --column processors=width";
    for (command, pointer, value) in [
        ("trace info site.csv", "/processor_time_s", 480.0),
        ("trace convert site.csv site.swf", "/records", 2.0),
        ("batch site.csv --nodes 4", "/completed", 2.0),
        ("capacity site.csv --sla mean:10m", "/nodes", 4.0),
        (
            "workload classes site.csv -k 1",
            "/classes/0/mean_run_time_s",
            75.0,
        ),
        (
            "workload classes site.csv -k 1 --first 2",
            "/classes/0/width",
            3.0,
        ),
        ("latency site.csv", "/probes", 2.0),
        (
            "grid fixtures/grid/campus.iconic --trace site.csv",
            "/completed",
            2.0,
        ),
    ] {
        assert_figures(&scratch, &format!("{command} {roles}"), &[(pointer, value)]);
    }
}

#[test]
fn a_dump_without_dates_gets_the_whole_command_and_its_fields_are_read() {
    let scratch = Scratch::new();
    scratch.write(
        "relative.sacct",
        "JobID|Submit|Elapsed|NCPUS\n1|Ystday 14:05|01:00|1\n",
    );
    let command = gridloom::trace::SACCT_COMMAND;
    assert!(
        run(&scratch, "trace info relative.sacct")
            .failure(1)
            .contains(command)
    );
    let page = std::fs::read_to_string(crate::support::repository("docs/traces.md")).unwrap();
    assert!(page.replace(" \\\n  ", " ").contains(command));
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

/// Most of the work arrives at night, and the last job never started.
const NIGHTS: &str = "JobID|Submit|Start|Elapsed|Timelimit|NCPUS|State
1|1709510400|1709510400|10:00:00|10:00:00|60|COMPLETED
2|1709542800|1709542800|01:00:00|02:00:00|1|COMPLETED
3|1709546400|1709546400|01:00:00|02:00:00|1|COMPLETED
4|1709596800|1709596800|10:00:00|10:00:00|60|COMPLETED
5|1709683200|None|00:00:00|02:00:00|1|CANCELLED";

#[test]
fn the_offered_load_is_the_same_in_every_command() {
    let scratch = Scratch::new();
    scratch.write("nights.sacct", NIGHTS);
    for (window, load) in [("", 1202.0 / 48.0), (" --since 9h", 602.0 / 39.0)] {
        for (command, pointer) in [
            ("trace info nights.sacct", "/offered_load_processors"),
            ("batch nights.sacct --nodes 64", "/offered_load_nodes"),
            (
                "capacity nights.sacct --sla mean:10m",
                "/offered_load_nodes",
            ),
            ("workload classes nights.sacct", "/log_load_nodes"),
        ] {
            assert_figures(&scratch, &format!("{command}{window}"), &[(pointer, load)]);
        }
    }
}

#[test]
fn the_offered_load_lasts_until_the_last_job_is_eligible() {
    // Three jobs of 80 processor-hours each, of which the last is eligible after 20 hours.
    for (command, pointer) in [
        ("trace info", "/offered_load_processors"),
        ("workload classes --peak all", "/log_load_nodes"),
    ] {
        assert_figures(
            &Scratch::new(),
            &format!("{command} @chain.sacct"),
            &[(pointer, 12.0)],
        );
    }
}

#[test]
fn a_class_table_with_a_fraction_of_its_logs_load_says_so_wherever_it_is_used() {
    let scratch = Scratch::new();
    scratch.write("nights.sacct", NIGHTS);
    for command in [
        "workload classes nights.sacct -k 1 --rates count -o classes.csv",
        "batch classes.csv --nodes 4 --horizon 10h",
        "capacity classes.csv --sla mean:10m --horizon steady:1000h --max-replications 4",
    ] {
        assert_says(&scratch, command, &["the class table holds only 0.8%"]);
    }
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn the_shared_table_of_theta_is_read_by_its_roles() {
    let roles = "--column submit=submit_time --column processors=node_num --column requested_time=wall_time";
    let command = format!(
        "trace info {} {roles}",
        shared("data/traces/theta-2023.csv.gz")
    );
    let figures = [
        ("/records", 14_374.0),
        ("/run_time_sum_s", 74_050_086.46),
        ("/wait_s/mean", 29_601.67),
    ];
    assert_figures(&Scratch::new(), &command, &figures);
}

#[test]
fn a_row_of_totals_in_any_language_is_refused_in_every_kind_of_table() {
    let scratch = Scratch::new();
    for (table, command) in [
        (
            "id,submit,elapsed,nodes\n1,0,60,2\n2,50,90,2\nSumme,50,150,4",
            "workload classes t.csv --peak all",
        ),
        ("id,latency_s\n1,20\n2,35\nИтого,55", "latency t.csv"),
        (
            "class,arrivals_per_hour,services_per_hour,nodes\nA,1,2,1\nB,3,4,2\nTotaal,4,6,3",
            "batch t.csv --nodes 9 --horizon 1h",
        ),
    ] {
        scratch.write("t.csv", table);
        let refusal = run(&scratch, command).failure(1);
        assert!(
            refusal.contains("line 4") && refusal.contains("a row of totals"),
            "{refusal}"
        );
    }
}

#[test]
fn a_log_whose_rows_resemble_swf_is_still_a_log() {
    let scratch = Scratch::new();
    let log = scratch
        .read("fixtures/classes/accounting.csv")
        .replace(',', "\t");
    scratch.write("log.txt", log);
    assert_figures(
        &scratch,
        "workload classes log.txt -k 1 --max-classes 1",
        &[("/read", 914.0)],
    );
}
