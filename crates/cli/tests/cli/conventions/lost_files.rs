//! No output destroys an input, another output, or a file that the user did not name.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use super::surface::{OUTPUTS, Output, workshop};
use crate::support::{Run, Scratch};

/// A command, an input, and the output that may replace it.
const IN_PLACE: [(&str, &str, &str); 4] = [
    ("trace convert", "trace.swf", "OUT.swf"),
    ("model convert", "grid.iconic", "OUT.iconic"),
    ("model convert", "sites.xml", "OUT.xml"),
    ("study plan", "study.xml", "--save"),
];

fn run(scratch: &Scratch, line: &str) -> Run {
    scratch.run(&line.split(' ').collect::<Vec<_>>())
}

/// What went wrong when `output` was aimed at `input`, under each of the input's names.
fn aim(scratch: &Scratch, output: &Output, input: &str) -> Vec<String> {
    let Output { example, place, .. } = output;
    let before = fs::read(scratch.path(input)).unwrap();
    let (soft, hard) = (output.file_name("soft"), output.file_name("hard"));
    symlink(scratch.path(input), scratch.path(&soft)).unwrap();
    fs::hard_link(scratch.path(input), scratch.path(&hard)).unwrap();
    let mut tries = vec![
        (example.with(place, input), false),
        (example.with(place, &soft), true),
        (example.with(place, &hard), true),
    ];
    if example.args().contains(&input) {
        tries.push((example.with(input, "-").with(place, &soft), false));
    }
    let mut faults = Vec::new();
    for (line, has_no_other_fault) in tries {
        let stdin = File::open(scratch.path(input)).unwrap();
        let ended = scratch.command(&line.args()).stdin(stdin).output().unwrap();
        let said = String::from_utf8_lossy(&ended.stderr);
        // A store is a folder, which cannot take the place of a file.
        let is_explained = said.contains("would overwrite the input") || place == "--store";
        let is_intact = fs::read(scratch.path(input)).unwrap() == before;
        if ended.status.success() || !is_intact || (has_no_other_fault && !is_explained) {
            faults.push(format!(
                "{input}: {} ({})",
                line.words.join(" "),
                said.lines().next().unwrap_or("")
            ));
            scratch.write(input, &before);
        }
    }
    for link in [soft, hard] {
        fs::remove_file(scratch.path(&link)).unwrap();
    }
    faults
}

#[test]
fn no_output_of_any_command_replaces_any_of_its_inputs() {
    let (scratch, mut faults) = (workshop(), Vec::new());
    for output in &*OUTPUTS {
        for input in output.example.inputs(&scratch) {
            if !IN_PLACE.contains(&(&output.command, input, &output.place)) {
                faults.extend(aim(&scratch, output, input));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn no_two_outputs_of_any_command_share_a_file() {
    let scratch = workshop();
    let files: Vec<_> = OUTPUTS
        .iter()
        .filter(|output| output.place != "--store")
        .collect();
    let pairs = files
        .windows(2)
        .filter(|pair| pair[0].example.words == pair[1].example.words);
    let mut tried = 0;
    for pair in pairs {
        let (file, link) = (
            pair[0].file_name("a"),
            pair[1].file_name(&format!("link{tried}")),
        );
        symlink(&file, scratch.path(&link)).unwrap();
        let line = pair[0]
            .example
            .with(&pair[0].place, &file)
            .with(&pair[1].place, &link);
        let error = scratch.run(&line.args()).failure(2);
        assert!(error.contains("two outputs are both"), "{line:?}: {error}");
        assert!(!scratch.path(&file).exists());
        tried += 1;
    }
    assert!(tried > 10);
}

#[test]
fn standard_output_is_not_appended_to_an_input() {
    let scratch = workshop();
    let before = scratch.read("trace.swf");
    for line in [
        "batch trace.swf --outcomes -",
        "trace convert trace.swf - --to swf",
    ] {
        let stdout = File::options()
            .append(true)
            .open(scratch.path("trace.swf"))
            .unwrap();
        let mut command = scratch.command(&line.split(' ').collect::<Vec<_>>());
        assert_eq!(
            command.stdout(stdout).output().unwrap().status.code(),
            Some(2)
        );
        assert_eq!(scratch.read("trace.swf"), before);
    }
}

#[test]
fn work_in_place_goes_on_but_never_leaves_a_trace_empty() {
    let scratch = workshop();
    let before = scratch.read("trace.swf");
    let emptied = run(
        &scratch,
        "trace convert trace.swf ./trace.swf --user nobody",
    );
    assert_ne!(emptied.code, Some(0));
    assert_eq!(scratch.read("trace.swf"), before);

    run(&scratch, "trace convert trace.swf ./trace.swf --first 7").success();
    assert_eq!(
        scratch
            .read("trace.swf")
            .lines()
            .filter(|line| !line.starts_with(';'))
            .count(),
        7
    );
    run(
        &scratch,
        "study plan study.xml --replications 77 --save ./study.xml",
    )
    .success();
    assert!(scratch.read("study.xml").contains("replications=\"77\""));
    run(
        &scratch,
        "model convert grid.iconic ./grid.iconic --portuguese",
    )
    .success();
    assert!(scratch.read("grid.iconic").contains("MAQ"));
    fs::rename(
        scratch.path("roles.xml"),
        scratch.path("sites_deployment.xml"),
    )
    .unwrap();
    run(
        &scratch,
        "model convert sites.xml sites.xml --deployment sites_deployment.xml",
    )
    .success();
}

#[test]
fn someone_elses_deployment_is_replaced_only_on_request() {
    let scratch = workshop();
    let convert = "model convert grid.iconic new.xml";
    scratch.write("new_deployment.xml", "mine");
    let error = run(&scratch, convert).failure(2);
    assert!(
        error.contains("new_deployment.xml exists already"),
        "{error}"
    );
    assert!(error.contains("--replace-deployment"), "{error}");
    assert_eq!(scratch.read("new_deployment.xml"), "mine");
    assert!(!scratch.path("new.xml").exists());

    run(&scratch, &format!("{convert} --replace-deployment")).success();
    assert!(scratch.read("new_deployment.xml").contains("<actor"));
    let other = "model convert new.xml b.xml --deployment new_deployment.xml --replace-deployment";
    symlink("new_deployment.xml", scratch.path("b_deployment.xml")).unwrap();
    assert!(
        run(&scratch, other)
            .failure(2)
            .contains("would overwrite the input")
    );
}
