//! `gridloom init` and `gridloom completions`.

use crate::support::Scratch;

#[test]
fn every_suggested_command_runs_on_the_starter_files() {
    let scratch = Scratch::new();
    let advice = scratch.run(&["init", "."]).success();
    let commands: Vec<Vec<_>> = advice
        .lines()
        .filter_map(|line| line.strip_prefix("  gridloom "))
        .map(|line| line.split(' ').collect())
        .collect();
    assert_eq!(commands.len(), 8);
    // The editor serves until it is stopped.
    for command in commands.iter().filter(|command| command[0] != "edit") {
        assert!(scratch.json(command).is_object(), "{command:?}");
    }
}

#[test]
fn an_existing_file_stops_it_before_anything_is_written() {
    let scratch = Scratch::new();
    scratch.write("demo/probes.csv", "mine");
    assert!(
        scratch
            .run(&["init", "demo"])
            .failure(1)
            .contains("probes.csv exists already")
    );
    assert_eq!(scratch.read("demo/probes.csv"), "mine");
    assert_eq!(scratch.path("demo").read_dir().unwrap().count(), 1);
}

#[test]
fn completions_know_the_flags_of_nested_commands() {
    let scratch = Scratch::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(
            scratch
                .run(&["completions", shell])
                .success()
                .contains("shard"),
            "{shell}"
        );
    }
}
