//! Looks for cliffs: policies and sizes that cost far more than their neighbours. Every figure is a
//! ratio of CPU times taken side by side.
//!
//! Give the names of areas to run only those.

mod batch;
mod grid;

use anyhow::{Result, ensure};

type Area = (&'static str, fn() -> Result<()>);

const AREAS: &[Area] = &[
    ("batch", batch::policies),
    ("fork", batch::forks),
    ("grid", grid::policies),
    ("grid-fork", grid::forks),
];

fn main() -> Result<()> {
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    let names: Vec<_> = AREAS.iter().map(|&(name, _)| name).collect();
    for name in &wanted {
        ensure!(
            names.contains(&name.as_str()),
            "expected one of {names:?}, found `{name}`"
        );
    }
    for (name, measure) in AREAS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            measure()?;
        }
    }
    Ok(())
}
