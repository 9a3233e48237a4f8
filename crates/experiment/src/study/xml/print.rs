//! From a study, and its results, to XML.

use std::fmt::Display;
use std::path::Path;

use gridloom_core::PoolUnit;
use gridloom_core::text::escape_markup;
use xmlwriter::{Indent, Options, XmlWriter};

use super::FORMAT_VERSION;
use crate::study::workloads::{Settings, path_text};
use crate::study::{
    BatchSweep, Estimate, GridPolicy, GridSweep, OutputKind, Outputs, Results, Row, Simulation,
    Study, TraceInput, Workload,
};

/// An XML writer that escapes its attributes.
struct Xml(XmlWriter);

impl Xml {
    fn open(&mut self, name: &str) -> &mut Self {
        self.0.start_element(name);
        self
    }

    fn set(&mut self, name: &str, value: impl Display) -> &mut Self {
        self.0
            .write_attribute(name, &escape_markup(&value.to_string()));
        self
    }

    fn maybe(&mut self, name: &str, value: Option<impl Display>) -> &mut Self {
        value
            .into_iter()
            .fold(self, |xml, value| xml.set(name, value))
    }

    fn settings(&mut self, settings: Settings) -> &mut Self {
        settings
            .0
            .into_iter()
            .fold(self, |xml, (name, value)| xml.set(name, value))
    }

    fn file(&mut self, element: &str, file: &Path) -> &mut Self {
        self.open(element).set("file", path_text(file))
    }

    /// In pieces, so that a long list reads back.
    fn list(&mut self, element: &str, values: &[impl ToString]) {
        for values in values.chunks(1000) {
            self.open(element).set("values", spaced(values)).close();
        }
    }

    fn close(&mut self) {
        self.0.end_element();
    }
}

fn spaced(values: &[impl ToString]) -> String {
    values
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(" ")
}

pub(in crate::study) fn print(study: &Study, results: Option<&Results>) -> String {
    let mut xml = Xml(XmlWriter::new(Options {
        indent: Indent::Spaces(2),
        ..Options::default()
    }));
    xml.0.write_declaration();
    xml.open("study")
        .set("version", FORMAT_VERSION)
        .set("name", &study.name)
        .set("seed", study.seed)
        .set("replications", study.replications)
        .set("confidence", study.confidence)
        .maybe(
            "folder",
            Some(path_text(&study.folder)).filter(|folder| !folder.is_empty()),
        );
    for simulation in &study.simulations {
        match simulation {
            Simulation::Batch(sweep) => batch(&mut xml, sweep),
            Simulation::Grid(sweep) => grid(&mut xml, sweep),
        }
    }
    if study.outputs != Outputs::default() {
        outputs(&mut xml, &study.outputs);
    }
    if let Some(results) = results {
        table(&mut xml, results);
    }
    xml.0.end_document()
}

fn batch(xml: &mut Xml, sweep: &BatchSweep) {
    xml.open("batch")
        .maybe("name", sweep.name.as_ref())
        .settings(sweep.settings());
    sweep.workloads.iter().for_each(|each| workload(xml, each));
    xml.list("nodes", &sweep.nodes);
    xml.list("intensity", &sweep.intensities);
    for (class, values) in &sweep.class_intensities {
        xml.open("intensity")
            .set("class", class)
            .set("values", spaced(values))
            .close();
    }
    for policy in &sweep.policies {
        xml.open("policy").set("name", policy).close();
    }
    xml.close();
}

fn workload(xml: &mut Xml, workload: &Workload) {
    match workload {
        Workload::Trace(input) => trace(xml, input),
        Workload::ClassFile { file, name } => xml
            .file("classes", file)
            .maybe("name", name.as_ref())
            .close(),
        Workload::Lublin { jobs, nodes } => xml
            .open("lublin")
            .set("jobs", jobs)
            .set("nodes", nodes)
            .close(),
        Workload::Classes { name, table } => {
            let unit = Some(table.unit()).filter(|&unit| unit != PoolUnit::Nodes);
            xml.open("classes").set("name", name).maybe("unit", unit);
            for class in table.classes() {
                xml.open("class")
                    .set("name", &class.name)
                    .set("arrivals-per-hour", class.arrivals_per_hour)
                    .set("services-per-hour", class.services_per_hour)
                    .set("nodes", class.width)
                    .maybe(
                        "intensity",
                        Some(class.intensity).filter(|&factor| factor != 1.0),
                    )
                    .maybe("gap-law", class.gap_law.as_ref())
                    .maybe("service-law", class.service_law.as_ref())
                    .close();
            }
            xml.close();
        }
    }
}

fn trace(xml: &mut Xml, trace: &TraceInput) {
    xml.file("trace", &trace.file)
        .maybe("name", trace.name.as_ref())
        .settings(trace.settings())
        .close();
}

fn grid(xml: &mut Xml, sweep: &GridSweep) {
    xml.open("grid")
        .maybe("name", sweep.name.as_ref())
        .settings(sweep.settings());
    sweep
        .models
        .iter()
        .for_each(|model| xml.file("model", model).close());
    sweep.traces.iter().for_each(|each| trace(xml, each));
    xml.list("intensity", &sweep.intensities);
    for policy in &sweep.policies {
        match policy {
            GridPolicy::RuleFile(file) => xml.file("policy", file).close(),
            GridPolicy::Factory(factory) => xml.open("policy").set("name", factory.name()).close(),
        }
    }
    xml.close();
}

fn outputs(xml: &mut Xml, outputs: &Outputs) {
    xml.open("outputs")
        .maybe("per-class", (!outputs.per_class).then_some(false));
    for metric in &outputs.metrics {
        xml.open("metric").set("name", metric).close();
    }
    for (kind, file) in &outputs.files {
        for (_, element) in OutputKind::ELEMENTS
            .iter()
            .filter(|(known, _)| known == kind)
        {
            xml.file(element, file).close();
        }
    }
    xml.close();
}

fn table(xml: &mut Xml, results: &Results) {
    xml.open("results")
        .set("planned", results.planned)
        .set("completed", results.runs.len());
    for cell in results
        .rows
        .chunk_by(|a, b| (&a.simulation, &a.levels) == (&b.simulation, &b.levels))
    {
        let first = &cell[0];
        xml.open("combination")
            .set("simulation", &first.simulation)
            .set("seed", first.seed)
            .set("gridloom-version", &first.gridloom_version);
        for (factor, level) in first.levels.iter() {
            xml.open("level")
                .set("factor", factor)
                .set("value", level)
                .close();
        }
        for (name, hash) in first.inputs.iter() {
            xml.open("input")
                .set("name", name)
                .set("sha256", hash)
                .close();
        }
        cell.iter().for_each(|each| row(xml, each));
        xml.close();
    }
    for problem in &results.problems {
        let message = format!("{}: {}", problem.id, problem.message);
        xml.open("problem")
            .set("run", problem.run)
            .set("kind", problem.kind)
            .set("message", message)
            .close();
    }
    for note in &results.notes {
        xml.open("note").set("message", note).close();
    }
    xml.close();
}

fn row(xml: &mut Xml, row: &Row) {
    estimate(
        xml.open("metric")
            .set("name", &row.metric)
            .maybe("class", row.class.as_ref()),
        &row.estimate,
    );
    if let Some(difference) = &row.difference {
        estimate(
            xml.open("difference").set("baseline", &difference.baseline),
            &difference.estimate,
        );
        xml.close();
    }
    xml.close();
}

fn estimate(xml: &mut Xml, estimate: &Estimate) {
    xml.set("runs", estimate.runs)
        .maybe("mean", estimate.mean)
        .maybe("low", estimate.low)
        .maybe("high", estimate.high);
}
