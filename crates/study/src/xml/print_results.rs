//! From results to the `<results>` of a study file.

use std::collections::BTreeMap;

use gridloom_text::xml::Writer;

use crate::{Estimate, Problem, Record, Results, Row, SweepSummary};

/// Writes `<results>`, as [`Results::read_xml`] reads them inside a `<study>`.
pub fn print_results(xml: &mut Writer, results: &Results) {
    xml.open("results")
        .set("name", &results.name)
        .set("confidence", results.confidence)
        .set("planned", results.planned)
        .set("completed", results.runs.len());
    results
        .simulations
        .iter()
        .for_each(|sweep| simulation(xml, sweep));
    let combinations = results.rows.chunk_by(|a, b| heading(a) == heading(b));
    combinations.for_each(|rows| combination(xml, rows));
    results.problems.iter().for_each(|each| problem(xml, each));
    notes(xml, &results.notes);
    results.runs.iter().for_each(|record| run(xml, record));
    xml.close();
}

/// What a `<combination>` says once for all its rows.
fn heading(row: &Row) -> impl PartialEq {
    (
        &row.simulation,
        &row.levels,
        row.rejected_pct,
        row.seed,
        &row.gridloom_version,
        &row.inputs,
    )
}

fn simulation(xml: &mut Writer, sweep: &SweepSummary) {
    xml.open("simulation")
        .set("name", &sweep.name)
        .set("replications", sweep.replications)
        .set("seed", sweep.seed)
        .set_optional("compared", sweep.compared.as_ref());
    for factor in &sweep.factors {
        xml.open("factor").set("name", &factor.name);
        for level in &factor.levels {
            xml.open("level").set("value", level).close();
        }
        xml.close();
    }
    xml.close();
}

fn combination(xml: &mut Writer, rows: &[Row]) {
    let first = &rows[0];
    xml.open("combination")
        .set("simulation", &first.simulation)
        .set_optional("rejected-pct", first.rejected_pct)
        .set("seed", first.seed)
        .set("gridloom-version", &first.gridloom_version);
    levels(xml, &first.levels);
    inputs(xml, &first.inputs);
    for row in rows {
        xml.open("metric")
            .set("name", &row.metric)
            .set_optional("class", row.class.as_ref());
        estimate(xml, &row.estimate);
        if let Some(difference) = &row.difference {
            xml.open("difference").set("baseline", &difference.baseline);
            estimate(xml, &difference.estimate);
            xml.close();
        }
        xml.close();
    }
    xml.close();
}

fn estimate(xml: &mut Writer, estimate: &Estimate) {
    xml.set("runs", estimate.runs)
        .set_optional("mean", estimate.mean)
        .set_optional("low", estimate.low)
        .set_optional("high", estimate.high);
}

fn problem(xml: &mut Writer, problem: &Problem) {
    xml.open("problem")
        .set("run", problem.run)
        .set("simulation", &problem.id.simulation)
        .set("replication", problem.id.replication)
        .set("kind", problem.kind)
        .set("message", &problem.message);
    levels(xml, &problem.id.levels);
    xml.close();
}

fn run(xml: &mut Writer, record: &Record) {
    xml.open("run")
        .set("simulation", &record.id.simulation)
        .set("replication", record.id.replication)
        .set("seed", record.seed)
        .set("gridloom-version", &record.gridloom_version)
        .set_optional("error", record.error.as_ref());
    levels(xml, &record.id.levels);
    inputs(xml, &record.inputs);
    for measure in &record.measures.values {
        xml.open("measure")
            .set("metric", &measure.metric)
            .set_optional("class", measure.class.as_ref())
            .set_optional("value", measure.value)
            .close();
    }
    notes(xml, &record.measures.notes);
    xml.close();
}

fn levels(xml: &mut Writer, levels: &BTreeMap<String, String>) {
    for (factor, level) in levels {
        xml.open("level")
            .set("factor", factor)
            .set("value", level)
            .close();
    }
}

fn inputs(xml: &mut Writer, inputs: &BTreeMap<String, String>) {
    for (name, hash) in inputs {
        xml.open("input")
            .set("name", name)
            .set("sha256", hash)
            .close();
    }
}

fn notes(xml: &mut Writer, notes: &[String]) {
    for note in notes {
        xml.open("note").set("message", note).close();
    }
}
