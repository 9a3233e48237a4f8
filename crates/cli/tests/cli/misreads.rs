//! Ordinary inputs that are easy to misread give the right result, and say what was assumed.

mod dumps;
mod every_reader;
mod probes;
mod tables;

use serde_json::Value;

use crate::support::{Run, Scratch};

/// Most of the work arrives at night, and the last job never started.
const NIGHTS: &str = "JobID|Submit|Start|Elapsed|Timelimit|NCPUS|State
1|1709510400|1709510400|10:00:00|10:00:00|60|COMPLETED
2|1709542800|1709542800|01:00:00|02:00:00|1|COMPLETED
3|1709546400|1709546400|01:00:00|02:00:00|1|COMPLETED
4|1709596800|1709596800|10:00:00|10:00:00|60|COMPLETED
5|1709683200|None|00:00:00|02:00:00|1|CANCELLED";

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
