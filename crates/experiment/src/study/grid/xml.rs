//! The `<grid>` of a study file.

use gridloom_study::xml::Element;
use gridloom_text::xml::Writer;

use super::{GridPolicy, GridSweep};
use crate::study::file::{file, open_file};
use crate::study::values::{ValueLists, print_values};
use crate::study::{TraceInput, parse_values};

pub(in crate::study) fn parse(element: &mut Element<'_>, values: &mut ValueLists) -> GridSweep {
    let mut sweep = GridSweep {
        name: element.text("name"),
        network: element.value("network").unwrap_or_default(),
        masters: element.value("submit-to"),
        ..GridSweep::default()
    };
    for mut child in element.children(&["model", "trace", "intensity", "policy"]) {
        match child.name() {
            "model" => sweep.models.push(file(&mut child)),
            "trace" => sweep.traces.push(TraceInput::parse(child)),
            "intensity" => sweep
                .intensities
                .extend(values.read(&mut child, parse_values)),
            _ if child.has("file") => sweep.policies.push(GridPolicy::RuleFile(file(&mut child))),
            _ => sweep.policies.extend(child.require("name").value("name")),
        }
    }
    sweep
}

pub(super) fn print(xml: &mut Writer, sweep: &GridSweep) {
    sweep.settings().print(xml);
    sweep
        .models
        .iter()
        .for_each(|model| open_file(xml, "model", model).close());
    sweep.traces.iter().for_each(|each| each.print(xml));
    print_values(xml, "intensity", &sweep.intensities);
    for policy in &sweep.policies {
        match policy {
            GridPolicy::RuleFile(file) => open_file(xml, "policy", file).close(),
            GridPolicy::Factory(factory) => xml.open("policy").set("name", factory.name()).close(),
        }
    }
}
