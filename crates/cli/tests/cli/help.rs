//! Every command and flag, as `--help` lists them.

use crate::support::Scratch;

#[derive(Debug)]
pub(crate) struct Command {
    /// Such as `trace info`.
    pub(crate) name: String,
    pub(crate) help: String,
    pub(crate) flags: Vec<Flag>,
}

#[derive(Debug)]
pub(crate) struct Flag {
    /// Such as `--report`.
    pub(crate) name: String,
    /// Such as `HTML`, if it takes a value.
    pub(crate) value_name: Option<String>,
    /// On one line.
    pub(crate) help: String,
}

/// Every command that has none below it.
pub(crate) fn commands(scratch: &Scratch) -> Vec<Command> {
    let (mut found, mut pending) = (Vec::new(), vec![String::new()]);
    while let Some(name) = pending.pop() {
        let args: Vec<_> = name.split_whitespace().chain(["--help"]).collect();
        let help = scratch.run(&args).success();
        let Some((_, list)) = help.split_once("\nCommands:\n") else {
            let flags = flags(&help);
            found.push(Command { name, help, flags });
            continue;
        };
        let entries = list.lines().take_while(|line| !line.is_empty());
        let words = entries.filter_map(|line| line[2..].split(' ').next());
        let below = words.filter(|word| !["", "help"].contains(word));
        pending.extend(below.map(|word| format!("{name} {word}").trim().to_owned()));
    }
    assert!(found.len() >= 16, "{found:?}");
    found
}

fn flags(help: &str) -> Vec<Flag> {
    let (mut flags, mut is_open) = (Vec::<Flag>::new(), false);
    for line in help.lines().filter(|line| !line.trim().is_empty()) {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        if (1..=6).contains(&indent) && text.starts_with('-') {
            let (head, help) = text.split_once("  ").unwrap_or((text, ""));
            let name = head.split(' ').find(|word| word.starts_with("--")).unwrap();
            flags.push(Flag {
                name: name.to_owned(),
                value_name: head.split(['<', '>']).nth(1).map(str::to_owned),
                help: help.trim().to_owned(),
            });
            is_open = true;
        } else if let Some(flag) = flags.last_mut().filter(|_| is_open && indent > 6) {
            flag.help = format!("{} {text}", flag.help);
        } else {
            is_open = false;
        }
    }
    flags
}
