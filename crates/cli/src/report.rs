//! Gives every report its inputs, flags and command line.
//!
//! The flags come from the parser's own description of the command, so none can be forgotten.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, CommandFactory};
use gridloom::core::files::is_stream;
use gridloom::report::{Page, Provenance};
use gridloom::study::Input;

use crate::Cli;
use crate::flags::{Given, is_standard_stream};
use crate::ui::with_flags;

/// A flag selects or changes the input's data if its heading starts so, or it is one of these.
const FILTER_HEADING: &str = "Filtering";
const OTHER_FILTERS: [&str; 3] = ["intensity", "class-intensity", "where"];

/// The files that this process has declared that it reads.
static INPUTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub(crate) fn note_inputs(paths: &[PathBuf]) {
    let mut inputs = INPUTS.lock().unwrap_or_else(PoisonError::into_inner);
    for path in paths {
        if !inputs.contains(path) {
            inputs.push(path.clone());
        }
    }
}

/// The HTML of `page`, with all that this process was given.
pub(crate) fn render(page: Page) -> String {
    let mut root = Cli::command();
    let all_matches = root.get_matches_mut();
    let (mut command, mut matches) = (&root, &all_matches);
    let mut words = vec!["gridloom".to_owned()];
    while let Some((name, inner)) = matches.subcommand()
        && let Some(subcommand) = command.find_subcommand(name)
    {
        (command, matches) = (subcommand, inner);
        words.push(name.to_owned());
    }
    let mut flags: Vec<_> = command
        .get_arguments()
        .filter(|flag| !is_output(flag))
        .collect();
    // A default does not apply if its flag could not have been given, as beside a study file.
    let given = flags.iter().filter(|flag| is_given(flag, matches));
    let excluded: Vec<_> = given
        .flat_map(|flag| command.get_arg_conflicts_with(flag))
        .collect();
    flags.retain(|flag| !excluded.contains(flag));
    flags.sort_by_key(|flag| matches.index_of(flag.get_id().as_str()));
    words.extend(flags.iter().flat_map(|flag| as_typed(flag, matches)));
    // A page is the same wherever it is written, and making it again replaces no other output.
    words.extend(["--report", "report.html"].map(String::from));

    let inputs = INPUTS.lock().unwrap_or_else(PoisonError::into_inner);
    let provenance = Provenance::new()
        .with_command(words)
        .given(inputs.iter().map(PathBuf::as_path), with_input)
        .given(flags, |all, flag| with_flag(all, flag, matches));
    with_flags(&page.with_provenance(provenance).render())
}

fn is_output(flag: &Arg) -> bool {
    let help = flag.get_help().map(ToString::to_string).unwrap_or_default();
    flag.is_global_set() || help.starts_with("Write") || help.starts_with("Save")
}

/// The value of each use of `flag`, or its default. A flag's list is joined by commas.
fn values(flag: &Arg, matches: &ArgMatches) -> Vec<String> {
    let uses = matches.get_raw_occurrences(flag.get_id().as_str());
    let uses = uses.into_iter().flatten();
    let lists = uses.map(|parts| Vec::from_iter(parts.map(OsStr::to_string_lossy)));
    match flag.is_positional() {
        true => lists.flatten().map(String::from).collect(),
        false => lists.map(|list| list.join(",")).collect(),
    }
}

fn is_given(flag: &Arg, matches: &ArgMatches) -> bool {
    matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
}

/// The words that give `flag` as the user gave it.
fn as_typed(flag: &Arg, matches: &ArgMatches) -> Vec<String> {
    let given = values(flag, matches)
        .into_iter()
        .filter(|_| is_given(flag, matches));
    let words = |value: String| {
        let looks_like_flag = value.starts_with('-') && value != "-";
        match flag.get_long() {
            None if looks_like_flag => vec![format!("./{value}")],
            None => vec![value],
            Some(name) if !flag.get_action().takes_values() => vec![format!("--{name}")],
            Some(name) if looks_like_flag => vec![format!("--{name}={value}")],
            Some(name) => vec![format!("--{name}"), value],
        }
    };
    given.flat_map(words).collect()
}

fn with_input(provenance: Provenance, path: &Path) -> Provenance {
    let name = path.display().to_string();
    if is_standard_stream(path) {
        provenance.with_input("standard input", "")
    } else if is_stream(path) || path.is_dir() {
        provenance.with_input(name, "")
    } else if let Ok(input) = Input::file(&name, path) {
        provenance.with_input(name, format!("SHA-256 {}", input.sha256()))
    } else {
        provenance
    }
}

fn with_flag(provenance: Provenance, flag: &Arg, matches: &ArgMatches) -> Provenance {
    let values = values(flag, matches);
    let Some((name, value)) = flag.get_long().zip(values.first()) else {
        return provenance;
    };
    let heading = flag.get_help_heading().unwrap_or_default();
    let is_filter = heading.starts_with(FILTER_HEADING) || OTHER_FILTERS.contains(&name);
    let is_changed = is_given(flag, matches) && flag.get_default_values() != [value.as_str()];
    let typed = as_typed(flag, matches).join(" ");
    match value.parse() {
        Ok(seed) if name == "seed" => provenance.with_seed(seed),
        _ if is_changed && is_filter => provenance.with_filter(typed),
        _ if !typed.is_empty() => provenance.with_setting(typed),
        _ if flag.get_action().takes_values() => {
            provenance.with_default(format!("--{name} {}", values.join(",")))
        }
        _ => provenance,
    }
}
