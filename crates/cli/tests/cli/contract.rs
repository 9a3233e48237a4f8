//! The flags and JSON keys of every release are there for good.
//!
//! Before a release, `RECORD_RELEASE=v2` makes these tests first write `fixtures/compat/v2/flags.txt`,
//! and the keys below each command of `json-keys.txt` there, from what the program gives.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::{env, fs};

use serde_json::Value;

use crate::help::commands;
use crate::support::{Scratch, repository};

/// The file of this name from each release, whose folders are `v1`, `v2` and so on.
fn of_every_release(name: &str) -> String {
    let folders = (1..).map(|number| repository(&format!("fixtures/compat/v{number}")));
    let files = folders.take_while(|folder| folder.exists());
    let texts = files.map(|folder| fs::read_to_string(folder.join(name)).expect(name));
    Vec::from_iter(texts).join("\n")
}

/// Each command in a file, with the indented words below it.
fn entries(text: &str) -> Vec<(&str, Vec<&str>)> {
    let mut commands: Vec<(_, Vec<_>)> = Vec::new();
    for line in text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        match commands.last_mut() {
            Some((_, words)) if line.starts_with(' ') => words.extend(line.split_whitespace()),
            _ => commands.push((line, Vec::new())),
        }
    }
    commands
}

fn promised(text: &str) -> Vec<(&str, Vec<&str>)> {
    let commands = entries(text);
    assert!(commands.len() > 10 && commands.iter().all(|(_, words)| !words.is_empty()));
    commands
}

fn file_to_record(name: &str) -> Option<PathBuf> {
    let release = env::var("RECORD_RELEASE").ok()?;
    Some(repository(&format!("fixtures/compat/{release}/{name}")))
}

/// A command with these words below it, in lines of up to 100 characters.
fn entry(command: &str, words: impl IntoIterator<Item = String>) -> String {
    let mut lines = Vec::<String>::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < 100 => *line += &format!(" {word}"),
            _ => lines.push(format!("  {word}")),
        }
    }
    format!("\n{command}\n{}\n", lines.join("\n"))
}

/// The flags that `help` lists, long and short.
fn listed_flags(help: &str) -> BTreeSet<String> {
    let heads = help.lines().filter(|line| {
        let text = line.trim_start();
        text.starts_with('-') && !text.starts_with("- ") && line.len() - text.len() <= 6
    });
    let flags = heads.flat_map(|line| {
        let words = line.split([' ', ',']).filter(|word| !word.is_empty());
        words.take_while(|word| word.starts_with('-'))
    });
    flags.map(str::to_owned).collect()
}

#[test]
fn every_flag_is_still_there() {
    let commands = commands(&Scratch::new()).into_iter();
    let listed = BTreeMap::from_iter(commands.map(|it| (it.name, listed_flags(&it.help))));
    if let Some(file) = file_to_record("flags.txt") {
        let all = listed
            .iter()
            .map(|(name, flags)| entry(name, flags.clone()));
        let title = "# The flags of this release, by command.\n".to_owned();
        fs::write(file, title + &String::from_iter(all)).unwrap();
    }
    for (command, flags) in promised(&of_every_release("flags.txt")) {
        for flag in flags {
            assert!(listed[command].contains(flag), "{command} has lost {flag}");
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

/// Adds the keys of each object in `value`, under the path that leads to the object.
fn gather_keys(value: &Value, stem: &str, keys: &mut BTreeMap<String, BTreeSet<String>>) {
    for item in value.as_array().into_iter().flatten() {
        gather_keys(item, stem, keys);
    }
    // Any other key is data, such as the name of a factor.
    let is_name = |key: &str| key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let fields = value.as_object().into_iter().flatten();
    for (key, inner) in fields.filter(|(key, _)| is_name(key)) {
        keys.entry(stem.to_owned()).or_default().insert(key.clone());
        gather_keys(inner, &format!("{stem}{key}."), keys);
    }
}

fn keys_of(object: &Value) -> Vec<String> {
    let mut keys = BTreeMap::new();
    gather_keys(object, "", &mut keys);
    let words = |(stem, leaves): (String, BTreeSet<String>)| match stem.is_empty() {
        true => Vec::from_iter(leaves),
        false => vec![format!("{stem}{{{}}}", Vec::from_iter(leaves).join(","))],
    };
    keys.into_iter().flat_map(words).collect()
}

#[test]
fn every_json_key_is_still_there() {
    let (scratch, mut objects) = (Scratch::new(), HashMap::new());
    // A command that several releases list is run once.
    let mut result_of = |command: &str| {
        let run = || scratch.json(&Vec::from_iter(command.split(' ')));
        objects
            .entry(command.to_owned())
            .or_insert_with(run)
            .clone()
    };
    if let Some(file) = file_to_record("json-keys.txt") {
        let old = fs::read_to_string(&file).unwrap();
        let mut text = format!("{}\n", old.lines().next().unwrap());
        for (command, _) in entries(&old) {
            text += &entry(command, keys_of(&result_of(command)));
        }
        fs::write(file, text).unwrap();
    }
    for (command, keys) in promised(&of_every_release("json-keys.txt")) {
        let object = result_of(command);
        for key in keys {
            // `a.{b,c}` is `a.b` and `a.c`.
            let (stem, leaves) = key
                .trim_end_matches('}')
                .split_once('{')
                .unwrap_or(("", key));
            for path in leaves.split(',').map(|leaf| format!("{stem}{leaf}")) {
                let steps: Vec<_> = path.split('.').collect();
                assert!(has(&object, &steps), "{command} has lost {path}");
            }
        }
    }
}
