//! What every command does alike.

#[cfg(unix)]
mod advice;
#[cfg(target_os = "linux")]
mod interrupts;
#[cfg(unix)]
mod lost_files;
#[cfg(unix)]
mod surface;

use std::process::Stdio;

use crate::support::Scratch;

const TRACE: &str = "fixtures/traces/cluster.swf";
const MODEL: &str = "fixtures/studies/rack.iconic";

/// Commands that end in the flag or the place of a file to write, each with a file that it reads.
const WRITERS: [(&str, &str); 11] = [
    ("trace info IN --report", TRACE),
    ("grid IN --outcomes", MODEL),
    ("grid IN --report", MODEL),
    ("grid IN --save-trace", MODEL),
    ("batch IN --first 50 --outcomes", TRACE),
    ("batch IN --first 50 --timeline", TRACE),
    ("capacity IN --first 20 --nodes 256 --report", TRACE),
    ("workload classes IN --first 100 --output", TRACE),
    (
        "workload generate --to swf --classes IN",
        "fixtures/classes/lu-2006.csv",
    ),
    ("study run --trace IN --nodes 1 --runs", TRACE),
    ("study plan --trace IN --save", TRACE),
];
/// These may write over their input.
const CONVERTERS: [(&str, &str); 2] = [
    ("trace convert --to gwf IN", TRACE),
    ("model convert --to imsx IN", MODEL),
];

fn words<'a>((command, input): (&'a str, &'a str), more: &[&'a str]) -> Vec<&'a str> {
    let words = command
        .split(' ')
        .map(|word| if word == "IN" { input } else { word });
    words.chain(more.iter().copied()).collect()
}

#[test]
fn a_file_on_standard_output_has_it_to_itself() {
    let scratch = Scratch::new();
    for writer in WRITERS.into_iter().chain(CONVERTERS) {
        scratch.run(&words(writer, &["file"])).success();
        let piped = scratch.run(&words(writer, &["-"])).success();
        assert!(piped == scratch.read("file"), "{writer:?}");
        scratch.run(&words(writer, &["-", "--json"])).failure(2);
    }
}

#[test]
fn a_reader_that_has_left_is_no_failure() {
    let scratch = Scratch::new();
    for writer in WRITERS.into_iter().chain(CONVERTERS) {
        let (reader, pipe) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = scratch.command(&words(writer, &["-", "--quiet"]));
        let output = command.stdin(Stdio::null()).stdout(pipe).output().unwrap();
        let error = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), &*error), (Some(0), ""), "{writer:?}");
    }
}

#[test]
fn every_reader_of_traces_names_the_flag_that_gets_past_a_fault() {
    let scratch = Scratch::new();
    let job = "1 0 5 60 4 -1 -1 4 90 -1 1 7 -1 -1 -1 -1 -1 -1\n";
    // Its name must not be taken for the cause.
    scratch.write("time format.swf", format!("{job}2 5 0 x 4\n"));
    scratch.write(
        "dated.txt",
        "JobID|Submit|Elapsed|NCPUS\n1|01/02/2024 10:00|00:01:00|1\n",
    );
    let grid = format!("grid {MODEL} --trace IN");
    for command in [
        "trace info IN",
        "trace convert IN out.csv",
        "batch IN --nodes 4",
        "capacity IN --nodes 4",
        "workload classes IN",
        "latency IN",
        &grid,
    ] {
        for (file, flag) in [
            ("time format.swf", "--lenient"),
            ("dated.txt", "--time-format"),
        ] {
            let error = scratch.run(&words((command, file), &[])).failure(1);
            assert!(
                error.contains(&format!("help: {flag}")),
                "{command}: {error}"
            );
        }
    }
    scratch.write("bare.txt", "1|00:01:00|4\n");
    let error = scratch.run(&["trace", "info", "bare.txt"]).failure(1);
    assert!(error.contains("help: --sacct-columns"), "{error}");
    scratch.write("sizeless.swf", job);
    let error = scratch.run(&["batch", "sizeless.swf"]).failure(1);
    assert!(error.contains("help: --nodes"), "{error}");
}
