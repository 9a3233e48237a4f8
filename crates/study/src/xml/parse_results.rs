//! From the `<results>` of a study file to results.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Arc;

use gridloom_core::Diagnostics;

use super::document;
use super::element::Element;
use crate::stored::Stamp;
use crate::{
    Difference, Estimate, FactorSummary, Measure, Measures, Problem, ProblemKind, Record, Results,
    Row, RunId, SweepSummary,
};

pub(crate) fn parse_results(text: &str) -> Result<Results, Diagnostics> {
    document::read(text, |mut root| {
        let (mut results, mut found) = (empty(), false);
        for child in root.all_children() {
            if child.name() != "results" {
                child.skip();
            } else if found {
                child.fault("the file has two <results>");
                child.skip();
            } else {
                found = true;
                fill(&mut results, child);
            }
        }
        if !found {
            root.fault("this study file holds no <results>");
        }
        root.skip();
        results
    })
}

fn empty() -> Results {
    Results {
        stamp: Stamp,
        name: String::new(),
        confidence: 0.0,
        planned: 0,
        simulations: Vec::new(),
        rows: Vec::new(),
        problems: Vec::new(),
        notes: Vec::new(),
        runs: Vec::new(),
    }
}

// An attribute that is absent or malformed is a fault, so the defaults below never reach a caller.

fn text(element: &mut Element<'_>, name: &'static str) -> String {
    element.require(name).verbatim(name).unwrap_or_default()
}

fn whole<T: FromStr + Default>(element: &mut Element<'_>, name: &'static str) -> T {
    element
        .require(name)
        .checked(name, "a whole number", |_| true)
        .unwrap_or_default()
}

fn number(element: &mut Element<'_>, name: &'static str) -> Option<f64> {
    element.checked(name, "a number", |value: &f64| value.is_finite())
}

fn fill(results: &mut Results, mut element: Element<'_>) {
    results.name = text(&mut element, "name");
    results.confidence = element
        .require("confidence")
        .confidence()
        .unwrap_or_default();
    results.planned = whole(&mut element, "planned");
    let completed: usize = whole(&mut element, "completed");
    for mut child in element.children(&["simulation", "combination", "problem", "note", "run"]) {
        match child.name() {
            "simulation" => results.simulations.push(simulation(child)),
            "combination" => results.rows.extend(combination(child)),
            "problem" => results.problems.push(problem(child)),
            "note" => results.notes.push(text(&mut child, "message")),
            _ => results.runs.push(run(child)),
        }
    }
    let found = results.runs.len();
    if found != completed && element.fault_count() == 0 {
        element.fault(format_args!(
            "expected the {completed} completed runs, found {found}"
        ));
    }
}

fn simulation(mut element: Element<'_>) -> SweepSummary {
    let factor = |mut factor: Element<'_>| FactorSummary {
        name: text(&mut factor, "name"),
        levels: factor
            .children(&["level"])
            .map(|mut level| text(&mut level, "value"))
            .collect(),
    };
    SweepSummary {
        name: text(&mut element, "name"),
        replications: whole(&mut element, "replications"),
        seed: whole(&mut element, "seed"),
        compared: element.verbatim("compared"),
        factors: element.children(&["factor"]).map(factor).collect(),
    }
}

/// The `<level>`s and `<input>`s of an element.
#[derive(Default)]
struct Origin {
    levels: BTreeMap<String, String>,
    inputs: BTreeMap<String, String>,
}

impl Origin {
    /// Takes them from `parent`, and hands its other children to `other`.
    fn of<'a>(
        parent: &mut Element<'a>,
        known: &'static [&'static str],
        mut other: impl FnMut(Element<'a>),
    ) -> Self {
        let mut origin = Self::default();
        for mut child in parent.children(known) {
            let (map, key, value) = match child.name() {
                "level" => (&mut origin.levels, "factor", "value"),
                "input" => (&mut origin.inputs, "name", "sha256"),
                _ => {
                    other(child);
                    continue;
                }
            };
            let (name, value) = (text(&mut child, key), text(&mut child, value));
            if map.insert(name.clone(), value).is_some() {
                child.fault(format_args!("the {key} `{name}` is given twice"));
            }
        }
        origin
    }
}

fn combination(mut element: Element<'_>) -> Vec<Row> {
    let (simulation, seed) = (
        text(&mut element, "simulation"),
        whole(&mut element, "seed"),
    );
    let gridloom_version = text(&mut element, "gridloom-version");
    let rejected_pct = number(&mut element, "rejected-pct");
    let mut metrics = Vec::new();
    let origin = Origin::of(&mut element, &["level", "input", "metric"], |metric| {
        metrics.push(metric)
    });
    let (levels, inputs) = (Arc::new(origin.levels), Arc::new(origin.inputs));
    let row = |mut metric: Element<'_>| Row {
        simulation: simulation.clone(),
        levels: Arc::clone(&levels),
        class: metric.verbatim("class"),
        metric: text(&mut metric, "name"),
        estimate: estimate(&mut metric),
        difference: difference(&mut metric),
        rejected_pct,
        seed,
        gridloom_version: gridloom_version.clone(),
        inputs: Arc::clone(&inputs),
    };
    metrics.into_iter().map(row).collect()
}

fn estimate(element: &mut Element<'_>) -> Estimate {
    Estimate {
        runs: whole(element, "runs"),
        mean: number(element, "mean"),
        low: number(element, "low"),
        high: number(element, "high"),
    }
}

fn difference(metric: &mut Element<'_>) -> Option<Difference> {
    let mut found = None;
    for mut child in metric.children(&["difference"]) {
        let difference = Difference {
            baseline: text(&mut child, "baseline"),
            estimate: estimate(&mut child),
        };
        if found.replace(difference).is_some() {
            child.fault("a <metric> has one <difference> at most");
        }
    }
    found
}

fn run_id(element: &mut Element<'_>, levels: BTreeMap<String, String>) -> RunId {
    RunId {
        simulation: text(element, "simulation"),
        replication: whole(element, "replication"),
        levels,
    }
}

fn problem(mut element: Element<'_>) -> Problem {
    let kind = element.require("kind").with("kind", |name| {
        let kind = ProblemKind::ALL
            .into_iter()
            .find(|kind| kind.to_string() == name);
        kind.ok_or_else(|| format!("expected failed, missing, damaged or outdated, found `{name}`"))
    });
    let levels = Origin::of(&mut element, &["level"], drop).levels;
    Problem {
        run: whole(&mut element, "run"),
        id: run_id(&mut element, levels),
        kind: kind.unwrap_or(ProblemKind::Failed),
        message: text(&mut element, "message"),
    }
}

fn run(mut element: Element<'_>) -> Record {
    let mut measures = Measures::new();
    let add = |mut child: Element<'_>| match child.name() {
        "note" => measures.notes.push(text(&mut child, "message")),
        _ => measures.values.push(Measure {
            class: child.verbatim("class"),
            metric: text(&mut child, "metric"),
            value: number(&mut child, "value"),
        }),
    };
    let origin = Origin::of(&mut element, &["level", "input", "measure", "note"], add);
    Record {
        id: run_id(&mut element, origin.levels),
        seed: whole(&mut element, "seed"),
        gridloom_version: text(&mut element, "gridloom-version"),
        inputs: origin.inputs,
        measures,
        error: element.verbatim("error"),
    }
}
