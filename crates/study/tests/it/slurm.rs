//! The text of job-array scripts. The command line's tests run one under a real Slurm.

use gridloom_study::{Plan, SlurmScript, Sweep};

fn plan(name: &str) -> Plan {
    Plan::new(name, [Sweep::new("s").with_replications(7)]).unwrap()
}

#[cfg(unix)]
#[test]
fn a_shell_hands_over_every_word_unchanged() {
    let words = [
        "a b",
        "it's",
        "\"$HOME\"",
        "`echo x`",
        "$(echo x)",
        "a;b&c|d",
        "*",
        "~",
        "",
        "two\nlines",
        "a\\b",
        "é#!",
    ];
    let script = SlurmScript::new(["printf", "[%s]"].iter().chain(&words))
        .print(&plan("x"))
        .unwrap();
    let output = std::process::Command::new("sh")
        .args(["-c", &script])
        .env("SLURM_ARRAY_TASK_ID", "3")
        .output()
        .unwrap();
    let expected: String = words
        .iter()
        .chain(&["--shard", "3/7"])
        .map(|word| format!("[{word}]"))
        .collect();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), expected);
}

#[test]
fn names_and_options_cannot_leave_their_lines() {
    let script = SlurmScript::new(["run"]).with_shards(4).with_max_running(2);
    let text = script
        .clone()
        .with_option("comment", "a b #c")
        .with_option("--exclusive", "")
        .print(&plan("../a b\nc %j"))
        .unwrap();
    assert_eq!(
        text.lines().take(6).collect::<Vec<_>>(),
        [
            "#!/bin/sh",
            "#SBATCH --job-name=gridloom-a-b-c-j",
            "#SBATCH --array=1-4%2",
            "#SBATCH --output=gridloom-a-b-c-j-%A_%a.log",
            "#SBATCH --comment=\"a b #c\"",
            "#SBATCH --exclusive",
        ]
    );
    for (name, value) in [
        ("time", "1\necho"),
        ("comment", "\""),
        ("a b", "1"),
        ("", "1"),
        ("array", "1"),
    ] {
        assert!(
            script
                .clone()
                .with_option(name, value)
                .print(&plan("x"))
                .is_err(),
            "{name}"
        );
    }
}
