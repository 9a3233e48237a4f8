use std::fmt::{Debug, Display};
use std::str::FromStr;

use gridloom_experiment::batch::{Factory, Horizon};
use gridloom_experiment::capacity::Sla;

/// Whether `text` parses. If so, it must print as text that parses to the same value.
fn round_trips<T: FromStr + Display + Debug + PartialEq>(text: &str) -> bool {
    let Ok(value) = text.parse::<T>() else {
        return false;
    };
    assert_eq!(value.to_string().parse::<T>().ok(), Some(value), "{text}");
    true
}

#[test]
fn whatever_parses_prints_as_itself() {
    let heads = [
        "steady",
        "Daily",
        "window",
        "10h",
        "mean",
        "p99.5",
        "pé",
        "fair_share",
        "",
    ];
    let parts = [
        "", ":", ":0", ":-0", ":1h30m", ":0.1s", ":1e-9", ":1e300", ":nan", ":é", ":overall",
    ];
    let mut parsed = 0;
    for head in heads {
        for [a, b, c] in (0..parts.len().pow(3))
            .map(|n| [0, 1, 2].map(|place| parts[n / parts.len().pow(place) % parts.len()]))
        {
            let text = [head, a, b, c].concat();
            parsed += u32::from(
                round_trips::<Horizon>(&text)
                    | round_trips::<Sla>(&text)
                    | round_trips::<Factory>(&text),
            );
        }
    }
    assert!(parsed > 100, "{parsed}");
}
