//! Runs the `console` blocks of the manual in a shell, each page in its own scratch folder.
//! A line of `...` stands for any lines. `DOCS_PAGE=grid` runs one page.

use std::{env, fs};

use crate::support::{Scratch, pages};

/// Each command with the lines that the page shows under it.
fn transcripts(page: &str) -> Vec<(String, Vec<&str>)> {
    let mut found: Vec<(String, Vec<&str>)> = Vec::new();
    for block in page.split("```console\n").skip(1) {
        for line in block.lines().take_while(|line| !line.starts_with("```")) {
            match (line.strip_prefix("$ "), found.last_mut()) {
                (Some(command), _) => found.push((command.to_owned(), Vec::new())),
                (None, Some((command, _))) if command.ends_with('\\') => {
                    *command += &format!("\n{line}")
                }
                (None, last) => last
                    .expect("a console block starts with a command")
                    .1
                    .push(line),
            }
        }
    }
    found
}

fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        (["...", rest @ ..], _) => {
            (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..]))
        }
        ([line, rest @ ..], [other, others @ ..]) => {
            line.trim_end() == other.trim_end() && fits(rest, others)
        }
        _ => shown.iter().chain(printed).all(|line| line.is_empty()),
    }
}

#[test]
fn the_commands_print_what_the_manual_shows() {
    let only = env::var_os("DOCS_PAGE");
    let (mut ran, mut stale) = (0, String::new());
    for page in pages()
        .iter()
        .filter(|page| only.is_none() || page.file_stem() == only.as_deref())
    {
        let scratch = Scratch::new();
        for (command, shown) in transcripts(&fs::read_to_string(page).unwrap()) {
            let output = scratch.shell(&command);
            let printed = output.stdout;
            let shows_error = shown.iter().any(|line| line.starts_with("error"));
            if (output.code == Some(0)) == shows_error
                || !fits(&shown, &printed.lines().collect::<Vec<_>>())
            {
                stale += &format!(
                    "\n{} (exit code {:?}):\n$ {command}\n{printed}",
                    page.display(),
                    output.code
                );
            }
            ran += 1;
        }
    }
    assert!(
        ran > 0 && stale.is_empty(),
        "of {ran} commands, these printed something else:{stale}"
    );
}

#[test]
fn links_between_pages_lead_somewhere() {
    let anchor = |heading: &str| {
        heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !(c.is_alphanumeric() || c == '-' || c == '_'), "")
    };
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text
            .split("```")
            .step_by(2)
            .flat_map(|part| part.split('`').step_by(2))
            .collect();
        for link in prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.contains("://"))
        {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let has_section = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == section)
            };
            assert!(
                target.exists() && (section.is_empty() || has_section()),
                "{}: {link}",
                page.display()
            );
        }
    }
}
