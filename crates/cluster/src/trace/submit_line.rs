//! The options of the command that submitted a job, as `sacct` keeps it in `SubmitLine`.

use gridloom_core::units::{DAY, HOUR, MINUTE};

/// The long options that take no value, or take one only after `=`.
const SWITCHES: &[&str] = &[
    "bcast",
    "bell",
    "compress",
    "contiguous",
    "disable-status",
    "exact",
    "exclusive",
    "get-user-env",
    "hold",
    "ignore-pbs",
    "immediate",
    "kill-command",
    "kill-on-bad-exit",
    "label",
    "multi-prog",
    "nice",
    "no-allocate",
    "no-bell",
    "no-kill",
    "no-requeue",
    "no-shell",
    "overcommit",
    "overlap",
    "oversubscribe",
    "parsable",
    "preserve-env",
    "propagate",
    "pty",
    "quiet",
    "quit-on-interrupt",
    "reboot",
    "requeue",
    "resv-ports",
    "send-libs",
    "spread-job",
    "test-only",
    "unbuffered",
    "use-min-nodes",
    "verbose",
    "wait",
    "x11",
];
const SHORT_SWITCHES: &str = "EHIKOQVWXZklsuv";
const SHORT_NAMES: [(char, &str); 10] = [
    ('N', "nodes"),
    ('n', "ntasks"),
    ('C', "constraint"),
    ('H', "hold"),
    ('J', "job-name"),
    ('a', "array"),
    ('b', "begin"),
    ('c', "cpus-per-task"),
    ('d', "dependency"),
    ('p', "partition"),
];

/// The options before the script, by their long names.
pub(super) struct Options<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Options<'a> {
    /// Slurm drops the shell's quotes, so reading stops at a value that had a space in it.
    pub(super) fn of(line: &'a str) -> Self {
        let mut words = line.split_whitespace().skip(1);
        let mut options = Vec::new();
        while let Some(option) = words.next().and_then(|word| word.strip_prefix('-')) {
            let (name, value, is_switch) = if let Some(long) = option.strip_prefix('-') {
                let (name, value) = long
                    .split_once('=')
                    .map_or((long, None), |(name, value)| (name, Some(value)));
                (name, value, SWITCHES.contains(&name))
            } else {
                let mut letters = option.chars();
                let letter = letters.next().unwrap_or('-');
                let name = SHORT_NAMES
                    .iter()
                    .find(|(short, _)| *short == letter)
                    .map_or("-", |(_, long)| long);
                (
                    name,
                    Some(letters.as_str()).filter(|value| !value.is_empty()),
                    SHORT_SWITCHES.contains(letter),
                )
            };
            if name.is_empty() || name == "wrap" {
                break;
            }
            let value = value.or_else(|| if is_switch { None } else { words.next() });
            options.push((name, value.unwrap_or("").trim_matches(['"', '\''])));
        }
        Self(options)
    }

    /// The last value of an option; empty for one that has none.
    pub(super) fn get(&self, name: &str) -> Option<&'a str> {
        self.0
            .iter()
            .rev()
            .find(|(known, _)| *known == name)
            .map(|&(_, value)| value)
    }
}

/// The seconds in a begin time such as `now+60` or `now+2hours`.
pub(super) fn delay(begin: &str) -> Option<f64> {
    let begin = begin.to_ascii_lowercase();
    let offset = if begin == "now" {
        "0"
    } else {
        begin.strip_prefix("now+")?
    };
    let number = offset.trim_end_matches(char::is_alphabetic);
    let units = [
        ("seconds", 1.0),
        ("minutes", MINUTE),
        ("hours", HOUR),
        ("days", DAY),
        ("weeks", 7.0 * DAY),
    ];
    let (_, unit) = units
        .iter()
        .find(|(name, _)| name.starts_with(&offset[number.len()..]))?;
    Some(f64::from(number.parse::<u32>().ok()?) * unit)
}
