//! The root of a study file, and its `<outputs>`. Each kind of sweep reads and prints its own element.

use std::path::{Path, PathBuf};

use gridloom_study::xml::{self, COUNT, Element, print_results};
use gridloom_text::xml::Writer;

use super::kind::path_text;
use super::outputs::check_metric;
use super::values::ValueLists;
use super::{OutputKind, Outputs, Results, Simulation, Study};

const MAX_SIMULATIONS: usize = 1000;

pub(super) fn parse(mut root: Element<'_>) -> Study {
    let mut study = Study::new("study");
    study.name = root.text("name").unwrap_or(study.name);
    study.seed = root
        .checked("seed", "a whole number", |_| true)
        .unwrap_or(study.seed);
    study.replications = root
        .checked("replications", COUNT, |&count| count > 0)
        .unwrap_or(study.replications);
    study.confidence = root.confidence().unwrap_or(study.confidence);
    study.folder = root.text("folder").unwrap_or_default().into();

    let (mut wanted, mut values) = (Vec::new(), ValueLists::default());
    let kinds = Simulation::PARSERS.iter().map(|(name, _)| *name);
    let known: Vec<_> = kinds.clone().chain(["outputs", "results"]).collect();
    for mut child in root.children(&known) {
        let faults = child.fault_count();
        let parser = Simulation::PARSERS
            .iter()
            .find(|(name, _)| *name == child.name());
        let Some((_, parse)) = parser else {
            match child.name() {
                "outputs" => wanted.push(child),
                _ => child.skip(),
            }
            continue;
        };
        let simulation = parse(&mut child, &mut values);
        // A part that could not be read would be reported again as missing.
        if child.fault_count() == faults {
            simulation
                .kind()
                .validate()
                .unwrap_or_else(|fault| child.fault(fault));
        }
        if study.simulations.len() == MAX_SIMULATIONS {
            child.fault(format_args!(
                "the study has more than the limit of {MAX_SIMULATIONS} simulations"
            ));
            break;
        }
        study.simulations.push(simulation);
    }
    for element in wanted {
        parse_outputs(element, &mut study.outputs, &study.simulations);
    }
    if study.simulations.is_empty() && root.fault_count() == 0 {
        let kinds: Vec<_> = kinds.map(|name| format!("a <{name}>")).collect();
        root.fault(format_args!("a study needs {}", kinds.join(" or ")));
    }
    study
}

fn parse_outputs(mut element: Element<'_>, outputs: &mut Outputs, simulations: &[Simulation]) {
    const MAX_OUTPUTS: usize = 100;
    outputs.per_class = element.flag("per-class").unwrap_or(outputs.per_class);
    for mut child in element.children(&["metric", "csv", "runs-csv", "json", "xml", "report"]) {
        if outputs.files.len() + outputs.metrics.len() == MAX_OUTPUTS {
            child.fault(format_args!(
                "the study has more than the limit of {MAX_OUTPUTS} outputs"
            ));
            return child.skip();
        }
        match OutputKind::ELEMENTS
            .into_iter()
            .find(|(_, name)| *name == child.name())
        {
            Some((kind, _)) => outputs.files.push((kind, file(&mut child))),
            None => {
                let known = |name: &str| check_metric(name, simulations).map(|()| name.to_owned());
                outputs
                    .metrics
                    .extend(child.require("name").with("name", known));
            }
        }
    }
}

pub(super) fn file(element: &mut Element<'_>) -> PathBuf {
    element
        .require("file")
        .text("file")
        .unwrap_or_default()
        .into()
}

pub(super) fn print(study: &Study, results: Option<&Results>) -> String {
    let mut xml = xml::start();
    xml.set("name", &study.name)
        .set("seed", study.seed)
        .set("replications", study.replications)
        .set("confidence", study.confidence)
        .set_optional(
            "folder",
            Some(path_text(&study.folder)).filter(|folder| !folder.is_empty()),
        );
    for kind in study.simulations.iter().map(Simulation::kind) {
        kind.print(xml.open(kind.element()).set_optional("name", kind.name()));
        xml.close();
    }
    if study.outputs != Outputs::default() {
        print_outputs(&mut xml, &study.outputs);
    }
    if let Some(results) = results {
        print_results(&mut xml, results);
    }
    xml.finish()
}

fn print_outputs(xml: &mut Writer, outputs: &Outputs) {
    xml.open("outputs")
        .set_optional("per-class", (!outputs.per_class).then_some(false));
    for metric in &outputs.metrics {
        xml.open("metric").set("name", metric).close();
    }
    for (kind, file) in &outputs.files {
        for (_, element) in OutputKind::ELEMENTS
            .iter()
            .filter(|(known, _)| known == kind)
        {
            open_file(xml, element, file).close();
        }
    }
    xml.close();
}

pub(super) fn positive(element: &mut Element<'_>, name: &'static str) -> Option<f64> {
    element.checked(name, "a number above 0", |value: &f64| {
        value.is_finite() && *value > 0.0
    })
}

/// Opens an element that names a file.
pub(super) fn open_file<'x>(xml: &'x mut Writer, element: &str, file: &Path) -> &'x mut Writer {
    xml.open(element).set("file", path_text(file))
}
