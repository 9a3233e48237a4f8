//! The ways in which editors, locales and people change a file without changing its meaning.

use gridloom_experiment::model::{self, Format, Language, ReadOptions, WriteOptions};

use crate::{fixture, simulate};

/// Turns each point between two digits into a comma.
fn decimal_commas(text: &str) -> String {
    let chars: Vec<char> = text.chars().collect();
    let between_digits = |at: usize| {
        at > 0
            && chars[at - 1].is_ascii_digit()
            && chars.get(at + 1).is_some_and(char::is_ascii_digit)
    };
    chars
        .iter()
        .enumerate()
        .map(|(at, &c)| {
            if c == '.' && between_digits(at) {
                ','
            } else {
                c
            }
        })
        .collect()
}

fn variations(text: &str, format: Format) -> Vec<(&'static str, Vec<u8>)> {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(bytes)
            .collect()
    };
    let mut all = vec![
        ("CRLF", text.replace('\n', "\r\n").into_bytes()),
        ("CR", text.replace('\n', "\r").into_bytes()),
        ("byte-order mark", format!("\u{feff}{text}").into_bytes()),
        ("UTF-16LE", utf16(u16::to_le_bytes)),
        ("UTF-16BE", utf16(u16::to_be_bytes)),
        (
            "Latin-1",
            text.chars().map(|c| u8::try_from(c).unwrap()).collect(),
        ),
        (
            "blank lines",
            format!("\n \n{}", text.replace('\n', " \t\n\n  ")).into_bytes(),
        ),
        ("no last line end", text.trim_end().as_bytes().to_vec()),
    ];
    if format != Format::GridSim {
        all.extend([
            ("decimal commas", decimal_commas(text).into_bytes()),
            ("one line", text.replace('\n', " ").into_bytes()),
            ("tabs", text.replace(' ', "\t ").into_bytes()),
            ("lower case", text.to_lowercase().into_bytes()),
            // In SimGrid, a capital B would turn bits into bytes.
            (
                "upper case",
                text.to_uppercase().replace("MBPS", "Mbps").into_bytes(),
            ),
        ]);
    }
    all
}

#[test]
fn no_variation_changes_a_result_in_any_format() {
    let text = std::fs::read_to_string(fixture("models/lab.iconic")).unwrap();
    let plain = model::parse(&text.replace("desktop", "estação"))
        .unwrap()
        .model;
    let extended = model::open(fixture("models/everything.iconic"))
        .unwrap()
        .model;
    let extended = model::parse(
        &model::print(&extended, Format::Iconic)
            .unwrap()
            .text
            .replace("old pc", "old")
            .replace("São Carlos", "São"),
    )
    .unwrap()
    .model;
    let mut texts = vec![(
        Format::Iconic,
        model::print(&extended, Format::Iconic).unwrap().text,
    )];
    for (&format, language) in Format::ALL
        .iter()
        .flat_map(|format| [(format, Language::English), (format, Language::Portuguese)])
    {
        texts.push((
            format,
            WriteOptions::new(format)
                .with_language(language)
                .print(&plain)
                .unwrap()
                .text,
        ));
    }
    texts.dedup();
    for (format, text) in texts {
        let run = |bytes: &[u8], name: &str| {
            let mut document = ReadOptions::new()
                .read(bytes)
                .unwrap_or_else(|error| panic!("{format}, {name}: {error:?}"));
            assert_eq!(document.format, format, "{name}");
            document.model.load = document.model.load.or(plain.load.clone());
            let summary = simulate(&document).summary;
            (
                summary.completed,
                summary.simulated_time_s,
                summary.processor_idle_pct,
                summary.network_idle_pct,
            )
        };
        let expected = run(text.as_bytes(), "clean");
        for (name, bytes) in variations(&text, format) {
            assert_eq!(run(&bytes, name), expected, "{format}, {name}");
        }
    }
}
