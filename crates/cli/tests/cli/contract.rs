//! The flags and JSON keys of the first release are there for good.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::Scratch;

/// Each command in a file, with the indented words below it.
fn promised(text: &str) -> Vec<(Vec<&str>, Vec<&str>)> {
    let mut commands: Vec<(_, Vec<_>)> = Vec::new();
    for line in text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        match commands.last_mut() {
            Some((_, words)) if line.starts_with(' ') => words.extend(line.split_whitespace()),
            _ => commands.push((line.split(' ').collect(), Vec::new())),
        }
    }
    assert!(commands.len() > 10 && commands.iter().all(|(_, words)| !words.is_empty()));
    commands
}

#[test]
fn every_flag_is_still_there() {
    let scratch = Scratch::new();
    for (command, flags) in promised(&scratch.read("fixtures/compat/v1/flags.txt")) {
        let help = scratch.run(&[&command[..], &["--help"]].concat()).success();
        let listed = help
            .lines()
            .map(str::trim_start)
            .filter(|line| line.starts_with('-'));
        let listed: BTreeSet<_> = listed.flat_map(|line| line.split([' ', ','])).collect();
        for flag in flags {
            assert!(listed.contains(flag), "{command:?} has lost {flag}");
        }
    }
}

/// Whether `path`, such as `hosts.name`, leads to a value. A list stands for any of its items.
fn has(value: &Value, path: &[&str]) -> bool {
    match (value, path) {
        (_, []) => true,
        (Value::Array(items), _) => items.iter().any(|item| has(item, path)),
        (_, [key, rest @ ..]) => value.get(key).is_some_and(|value| has(value, rest)),
    }
}

#[test]
fn every_json_key_is_still_there() {
    let scratch = Scratch::new();
    for (command, keys) in promised(&scratch.read("fixtures/compat/v1/json-keys.txt")) {
        let object = scratch.json(&command);
        for key in keys {
            // `a.{b,c}` is `a.b` and `a.c`.
            let (stem, leaves) = key
                .trim_end_matches('}')
                .split_once('{')
                .unwrap_or(("", key));
            for path in leaves.split(',').map(|leaf| format!("{stem}{leaf}")) {
                let steps: Vec<_> = path.split('.').collect();
                assert!(has(&object, &steps), "{command:?} has lost {path}");
            }
        }
    }
}
