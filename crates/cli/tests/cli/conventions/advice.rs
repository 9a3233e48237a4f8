//! What `--help`, the hints and the manual tell a user to type works as it is shown.

use std::fs;

use super::surface::workshop;
use crate::help::{Command, Flag, commands};
use crate::support::{Scratch, pages};

/// Whether the command takes these arguments, which it reads before it gets to `--help`.
fn accepts(scratch: &Scratch, command: &str, args: &[&str]) -> bool {
    let words: Vec<_> = command
        .split(' ')
        .chain(args.iter().copied())
        .chain(["--help"])
        .collect();
    scratch.run(&words).code == Some(0)
}

/// The values in a list such as `the file's, or 10` or `60s, 1 h or 'a>=8'`, without the prose.
fn values(list: &str) -> Vec<&str> {
    if let Some(quoted) = list
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        return vec![quoted];
    }
    let items = list.split(", ").flat_map(|item| item.split(" or "));
    let items = items.map(|item| item.trim_start_matches("or ").trim_end_matches('.'));
    items
        .filter(|item| match item.split(' ').collect::<Vec<_>>()[..] {
            [word] => !word.is_empty() && !word.ends_with("'s"),
            [number, _unit] => number.parse::<f64>().is_ok(),
            _ => false,
        })
        .map(|item| item.trim_matches(['\'', '`']))
        .collect()
}

#[test]
fn every_default_can_be_given_as_it_is_shown() {
    let (scratch, mut faults, mut tried) = (workshop(), Vec::new(), 0);
    for command in commands(&scratch) {
        let examples = command.examples();
        for flag in &command.flags {
            let Some((_, rest)) = flag.help.split_once("[default: ") else {
                continue;
            };
            let shown = rest.split(']').next().unwrap();
            let bare = shown.trim_matches('"');
            // The first and the last choice may be values; those between are part of a sentence.
            let values = values(shown).into_iter();
            for value in values.filter(|value| bare.starts_with(value) || bare.ends_with(value)) {
                let mut lines = examples
                    .iter()
                    .map(|example| example.with(&flag.name, value));
                let works = match examples.is_empty() {
                    true => accepts(&scratch, &command.name, &[&flag.name, value]),
                    false => lines.any(|line| scratch.run(&line.args()).code == Some(0)),
                };
                faults
                    .extend((!works).then(|| format!("{} {} '{value}'", command.name, flag.name)));
                tried += 1;
            }
        }
    }
    assert!(
        tried > 50 && faults.is_empty(),
        "of {tried}, these fail:\n{}",
        faults.join("\n")
    );
}

#[test]
fn every_value_that_the_help_suggests_is_accepted() {
    let (scratch, mut faults, mut tried) = (Scratch::new(), Vec::new(), 0);
    // Where clap lists the values itself, an example in the help is of something else.
    let is_free_form =
        |flag: &&Flag| flag.value_name.is_some() && !flag.help.contains("ossible values:");
    for command in commands(&scratch) {
        for flag in command.flags.iter().filter(is_free_form) {
            let help = flag.help.split(" [").next().unwrap();
            let lists = help
                .split(';')
                .filter_map(|part| part.split_once("such as ").or(part.split_once(": ")));
            for value in lists.flat_map(|(_, list)| values(list)) {
                let is_pattern = value.contains(['[', '(', ')']);
                if !is_pattern
                    && !accepts(
                        &scratch,
                        &command.name,
                        &[&format!("{}={value}", flag.name)],
                    )
                {
                    faults.push(format!("{} {} '{value}'", command.name, flag.name));
                }
                tried += 1;
            }
        }
    }
    assert!(
        tried > 100 && faults.is_empty(),
        "of {tried}, these fail:\n{}",
        faults.join("\n")
    );
}

/// The flags in `text`, such as `--json`.
fn flags_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    words.filter(|word| {
        word.strip_prefix("--")
            .is_some_and(|name| name.starts_with(char::is_alphabetic))
    })
}

fn has_flag(command: &Command, name: &str) -> bool {
    command.flags.iter().any(|flag| {
        let aliases = flag.help.split_once("[alias").map_or("", |(_, rest)| rest);
        flag.name == name || flags_in(aliases).any(|alias| alias == name)
    })
}

#[test]
fn every_command_and_flag_that_the_help_or_the_manual_names_exists() {
    const OTHER_PROGRAMS: [&str; 9] = [
        "sacct", "sbatch", "scontrol", "sinfo", "sshare", "cargo", "Slurm", "Batsim", "k6",
    ];
    let scratch = Scratch::new();
    let (commands, mut faults) = (commands(&scratch), Vec::new());
    let is_ours = |text: &&str| !OTHER_PROGRAMS.iter().any(|program| text.contains(program));
    for command in &commands {
        for line in command
            .help
            .lines()
            .filter_map(|line| line.strip_prefix("  gridloom "))
        {
            let is_accepted = scratch.shell(&format!("gridloom {line} --help")).code == Some(0);
            faults.extend((!is_accepted).then(|| format!("{} --help: {line}", command.name)));
        }
        let helps = command.flags.iter().map(|flag| flag.help.as_str());
        let closing = command.help.lines().filter(|line| !line.starts_with(' '));
        let named = helps.chain(closing).filter(is_ours).flat_map(flags_in);
        let missing = named.filter(|name| !has_flag(command, name));
        faults.extend(missing.map(|name| format!("{} --help: {name}", command.name)));
    }
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        for section in text.split("\n## ") {
            let prose: String = section.split("```").step_by(2).collect();
            for code in prose.split('`').skip(1).step_by(2) {
                let code = code.split_whitespace().collect::<Vec<_>>().join(" ");
                let line = code.strip_prefix("gridloom ").unwrap_or(&code);
                let named = commands
                    .iter()
                    .find(|command| format!("{line} ").starts_with(&format!("{} ", command.name)));
                let exists = |flag| match named {
                    Some(command) => has_flag(command, flag),
                    None => {
                        flag == "--version"
                            || commands.iter().any(|command| has_flag(command, flag))
                    }
                };
                let is_checked = named.is_some() || (line.starts_with("--") && is_ours(&section));
                let first = line.split(' ').next().unwrap();
                let is_unknown = code.starts_with("gridloom ")
                    && first.starts_with(|c: char| c.is_ascii_lowercase())
                    && !commands
                        .iter()
                        .any(|command| command.name.split(' ').next() == Some(first));
                if is_unknown || (is_checked && !flags_in(line).all(exists)) {
                    faults.push(format!("{}: `{code}`", page.display()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// `console` blocks are run, and their output compared, in `docs`.
#[test]
fn the_commands_in_shell_blocks_run_on_the_starter_files() {
    let (mut faults, mut tried) = (Vec::new(), 0);
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap().replace("\\\n", " ");
        let blocks = text
            .split("```sh\n")
            .skip(1)
            .filter_map(|rest| rest.split("```").next());
        let lines: Vec<_> = blocks
            .flat_map(str::lines)
            .filter(|line| line.starts_with("gridloom "))
            .collect();
        if lines.is_empty() {
            continue;
        }
        let scratch = Scratch::new();
        scratch.run(&["init", "."]).success();
        for line in lines {
            let line = line.split(" #").next().unwrap();
            // The editor serves until it is stopped.
            let ending = if line.starts_with("gridloom edit") {
                " --help"
            } else {
                ""
            };
            // A long search has shown that it starts once it has used two seconds of CPU.
            let ran = scratch.shell(&format!("ulimit -c 0; ulimit -t 2; exec {line}{ending}"));
            // Some lines are about the reader's own files, or follow another program's work.
            let lacks_input = ["No such file", "the results lack"]
                .iter()
                .any(|cause| ran.stdout.contains(cause));
            let was_stopped = ran.code.is_none() && !ran.stdout.contains("fatal");
            if !(ran.code == Some(0) || was_stopped || (ran.code == Some(1) && lacks_input)) {
                faults.push(format!("{}: {line}\n{}", page.display(), ran.stdout));
            }
            tried += 1;
        }
    }
    assert!(tried > 0 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn following_a_hint_gets_past_the_fault() {
    let scratch = workshop();
    let job = "1 0 5 60 4 -1 -1 4 90 -1 1 7 -1 -1 -1 -1 -1 -1\n";
    let probes = |header: &str, row: &str| format!("{header}\n{}", format!("{row}\n").repeat(40));
    for (command, file, advice) in [
        ("trace info", format!("{job}2 5 0 x 4\n"), "--lenient"),
        (
            "trace info",
            "JobID|Submit|Elapsed|NCPUS\n1|2024.032 10h00|00:01:00|1\n".into(),
            "--time-format '%Y.%j %Hh%M'",
        ),
        (
            "trace info",
            "1|2024-01-31T10:00:00|00:01:00|4\n".into(),
            "--sacct-columns JobID,Submit,Elapsed,NCPUS",
        ),
        ("batch", job.into(), "--nodes 4"),
        (
            "batch --nodes 64",
            scratch.read("classes.csv"),
            "--horizon 10h",
        ),
        ("latency", probes("a,b", "1,2"), "--column latency=b"),
        (
            "latency",
            probes("latency,status", "1,sunny"),
            "--completed sunny",
        ),
        (
            "latency",
            probes("latency,submit", "1,01/02/2024"),
            "--date-order day-first",
        ),
        (
            "latency",
            probes("latency;site", "1.234;a"),
            "--decimal point",
        ),
        (
            "model convert - out.txt <",
            scratch.read("grid.iconic"),
            "--to iconic",
        ),
    ] {
        scratch.write("input", file);
        let refusal = scratch.shell(&format!("gridloom {command} input"));
        let flag = advice.split(' ').next().unwrap();
        assert!(
            refusal.code != Some(0) && refusal.stdout.contains(flag),
            "{flag}: {refusal:?}"
        );
        let second = scratch.shell(&format!("gridloom {command} input {advice}"));
        assert_eq!(second.code, Some(0), "{advice}: {second:?}");
    }
}

#[test]
fn a_size_means_the_same_in_every_unit() {
    let scratch = workshop();
    let turnaround = |flags: &[&str]| {
        scratch.json(&[&["grid", "grid.iconic"], flags].concat())["turnaround_s"]["mean"]
            .as_f64()
            .unwrap()
    };
    let sized = |size| turnaround(&["--result-size", size]);
    assert_eq!(sized("1 kbit"), turnaround(&[]));
    assert_eq!([sized("2Gbit"), sized("2048 Mbit")], [sized("2048"); 2]);
    assert!(sized("2000") > turnaround(&[]));
}
