//! A command that is told to stop leaves nothing behind, and earlier outputs stay whole.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::surface::{OUTPUTS, workshop};
use crate::support::Scratch;

const HANGUP: i32 = 1;
const INTERRUPT: i32 = 2;
const TERMINATE: i32 = 15;

/// Every file below `folder`, with its length.
fn listing(folder: &Path) -> BTreeMap<PathBuf, u64> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().flatten() {
        match entry.metadata() {
            Ok(about) if about.is_dir() => files.extend(listing(&entry.path())),
            about => files.extend([(entry.path(), about.map_or(0, |about| about.len()))]),
        }
    }
    files
}

/// The files that have come, gone or changed their length.
fn changed(scratch: &Scratch, before: &BTreeMap<PathBuf, u64>) -> Vec<String> {
    let now = listing(&scratch.path(""));
    let paths = now
        .keys()
        .chain(before.keys())
        .filter(|&path| now.get(path) != before.get(path));
    paths.map(|path| path.display().to_string()).collect()
}

fn has_partial_file(scratch: &Scratch) -> bool {
    let files = listing(&scratch.path(""));
    files
        .keys()
        .any(|path| path.extension().is_some_and(|end| end == "partial"))
}

/// Starts a command whose temporary folder is inside `scratch`. Standard input gets `input`, and
/// stays open.
fn start(scratch: &Scratch, wanted: Command, input: &[u8]) -> Child {
    fs::create_dir_all(scratch.path("tmp")).unwrap();
    // The tests themselves may have been started with a signal ignored.
    let mut command = Command::new("env");
    command
        .arg("--default-signal")
        .arg(wanted.get_program())
        .args(wanted.get_args())
        .current_dir(scratch.path(""))
        .env("TMPDIR", scratch.path("tmp"))
        .stdin(Stdio::piped())
        .stdout(Stdio::null());
    let mut child = command.spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(input).unwrap();
    child
}

#[track_caller]
fn wait_until(child: &mut Child, what: &str, mut is_reached: impl FnMut(u32) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_reached(child.id()) {
        if child.try_wait().unwrap().is_some() || Instant::now() > deadline {
            let _ = child.kill();
            panic!("`{what}` did not get there");
        }
        thread::sleep(Duration::from_millis(5));
    }
}

/// Whether the process has started its signal thread, and waits for more input.
fn is_waiting(process: u32) -> bool {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    status.contains("State:\tS") && !status.contains("Threads:\t1\n")
}

fn send(child: &Child, signal: i32) {
    let kill = format!("kill -{signal} {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
}

#[track_caller]
fn stop(mut child: Child, signal: i32) {
    // Waiting would close standard input, and let the command finish.
    let _input = child.stdin.take();
    send(&child, signal);
    assert_eq!(child.wait().unwrap().signal(), Some(signal));
}

#[test]
fn every_command_that_writes_can_be_stopped_while_it_reads_a_pipe() {
    let (scratch, mut tried) = (workshop(), BTreeSet::new());
    let signals = [INTERRUPT, TERMINATE].into_iter().cycle();
    for (output, signal) in OUTPUTS.iter().zip(signals) {
        if output.place == "--store"
            || !tried.insert((output.command.clone(), output.place.clone()))
        {
            continue;
        }
        let Some(&input) = output.example.inputs(&scratch).first() else {
            continue;
        };
        let earlier = output.file_name("earlier");
        scratch.write(&earlier, "an earlier result");
        let before = listing(&scratch.path(""));
        let mut line = output
            .example
            .with(input, "-")
            .with(&output.place, &earlier);
        if line.args().contains(&"--slurm") && output.place != "--save" {
            // A job array needs its study in a file.
            line = line.with("--save", "saved.xml");
        }
        let mut child = start(
            &scratch,
            scratch.command(&line.args()),
            scratch.read(input).as_bytes(),
        );
        wait_until(&mut child, &line.words.join(" "), is_waiting);
        stop(child, signal);
        assert_eq!(changed(&scratch, &before), [""; 0], "{line:?}");
    }
}

#[test]
fn a_file_that_is_being_written_is_removed() {
    let scratch = workshop();
    scratch.write("earlier.csv", "an earlier result");
    let job = "1 0 5 60 4 -1 -1 4 90 -1 1 7 -1 -1 -1 -1 -1 -1\n";
    let before = listing(&scratch.path(""));
    for (line, jobs) in [
        ("workload generate earlier.csv -n 100000000", 0),
        (
            "batch classes.csv --nodes 500 --horizon 5000w --outcomes earlier.csv",
            0,
        ),
        (
            "grid grid.iconic --trace - --outcomes earlier.csv --report new.html",
            100,
        ),
        ("trace convert - earlier.csv", 40_000),
    ] {
        for signal in [INTERRUPT, TERMINATE] {
            let command = scratch.command(&line.split(' ').collect::<Vec<_>>());
            let mut child = start(&scratch, command, job.repeat(jobs).as_bytes());
            wait_until(&mut child, line, |_| has_partial_file(&scratch));
            stop(child, signal);
            assert_eq!(changed(&scratch, &before), [""; 0], "{line}");
        }
    }
}

#[test]
fn a_stopped_study_keeps_only_whole_runs() {
    let scratch = workshop();
    let line =
        "study run --classes classes.csv --horizon 1h --nodes 64 --replications 5000 --store kept";
    let args: Vec<_> = line.split(' ').collect();
    fs::create_dir(scratch.path("kept")).unwrap();
    let stored = || listing(&scratch.path("kept"));
    for signal in [INTERRUPT, TERMINATE] {
        let (count, mut child) = (stored().len(), start(&scratch, scratch.command(&args), b""));
        wait_until(&mut child, line, |_| stored().len() > count + 10);
        stop(child, signal);
        for (path, length) in stored() {
            assert!(
                path.extension().is_some_and(|end| end == "jsonl") && length > 0,
                "{path:?}"
            );
        }
    }
}

#[test]
fn a_signal_stops_it_unless_it_is_ignored() {
    let scratch = workshop();
    let line = "grid grid.iconic --trace - --outcomes out.csv --quiet";
    for (setting, signal, is_fatal) in [
        ("--default-signal=HUP", HANGUP, true),
        ("--ignore-signal=HUP", HANGUP, false),
        ("--ignore-signal=INT", INTERRUPT, false),
        ("--ignore-signal=TERM", TERMINATE, false),
    ] {
        let mut command = Command::new("env");
        command
            .args([setting, env!("CARGO_BIN_EXE_gridloom")])
            .args(line.split(' '));
        let mut child = start(&scratch, command, scratch.read("trace.swf").as_bytes());
        wait_until(&mut child, line, |_| has_partial_file(&scratch));
        if is_fatal {
            stop(child, signal);
        } else {
            send(&child, signal);
            assert!(child.wait().unwrap().success());
        }
        assert!(!has_partial_file(&scratch));
        assert_eq!(fs::remove_file(scratch.path("out.csv")).is_ok(), !is_fatal);
    }
}

#[test]
fn an_endless_device_is_refused_before_it_fills_the_disk() {
    let scratch = workshop();
    for line in [
        "grid grid.iconic --trace /dev/zero",
        "grid /dev/zero",
        "trace info /dev/zero --sort",
        "trace convert /dev/zero out.csv",
        "batch /dev/zero --nodes 4",
        "capacity /dev/zero --nodes 4",
        "latency /dev/zero",
        "workload classes /dev/zero",
        "study run /dev/zero",
    ] {
        // A file of more than 32 MB would end the command with a signal.
        let script = format!("ulimit -f 64000; exec \"$0\" {line}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_gridloom")]);
        let ended = shell.current_dir(scratch.path("")).output().unwrap();
        assert_eq!(ended.status.code(), Some(1), "{line}: {ended:?}");
    }
}
