//! From a study to XML.

use gridloom_core::PoolUnit;

use super::FORMAT_VERSION;
use super::print_results::print_results;
use super::writer::{Xml, spaced};
use crate::study::workloads::path_text;
use crate::study::{
    BatchSweep, GridPolicy, GridSweep, OutputKind, Outputs, Results, Simulation, Study, TraceInput,
    Workload,
};

pub(in crate::study) fn print(study: &Study, results: Option<&Results>) -> String {
    let mut xml = Xml::new();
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
        print_results(&mut xml, results);
    }
    xml.finish()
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
