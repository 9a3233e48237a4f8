//! The `<batch>` of a study file.

use gridloom_batch::Rules;
use gridloom_core::PoolUnit;
use gridloom_study::xml::{COUNT, Element};
use gridloom_text::units::parse_duration;
use gridloom_text::xml::Writer;
use gridloom_workload::classes::{Class, ClassTable};

use super::{BatchSweep, Workload};
use crate::given::Given;
use crate::study::file::{file, open_file};
use crate::study::values::{ValueLists, print_values, spaced};
use crate::study::{TraceInput, parse_sizes, parse_values};

pub(in crate::study) fn parse(element: &mut Element<'_>, values: &mut ValueLists) -> BatchSweep {
    let mut rules = Rules::new();
    let mut sweep = BatchSweep {
        name: element.text("name"),
        horizon: element.value("horizon"),
        rounding: element.value("rounding").unwrap_or_default(),
        ..BatchSweep::default()
    };
    rules.width = element.value("width").unwrap_or_default();
    rules.overrun = element.value("overrun").unwrap_or_default();
    rules.cores_per_node = element.checked("cores-per-node", COUNT, |&cores| cores > 0);
    rules.allocation_delay_s = element
        .with("allocation-delay", parse_duration)
        .unwrap_or(0.0);
    rules.release_delay_s = element.with("release-delay", parse_duration).unwrap_or(0.0);
    for mut child in
        element.children(&["trace", "classes", "lublin", "nodes", "intensity", "policy"])
    {
        match child.name() {
            "trace" => sweep.workloads.push(TraceInput::parse(child).into()),
            "classes" => sweep.workloads.extend(classes(child)),
            "lublin" => {
                let jobs = child
                    .require("jobs")
                    .checked("jobs", COUNT, |&jobs| jobs > 0);
                let nodes = child.checked("nodes", COUNT, |&nodes| nodes > 0);
                sweep
                    .workloads
                    .extend(jobs.map(|jobs| Workload::lublin(jobs, nodes.unwrap_or(128))));
            }
            "nodes" => sweep.nodes.extend(values.read(&mut child, parse_sizes)),
            "intensity" => match (child.text("class"), values.read(&mut child, parse_values)) {
                (Some(class), list) => sweep.class_intensities.push((class.into(), list)),
                (None, list) => sweep.intensities.extend(list),
            },
            _ => sweep.policies.extend(child.require("name").value("name")),
        }
    }
    sweep.with_rules(rules)
}

fn classes(mut element: Element<'_>) -> Option<Workload> {
    let name = element.text("name");
    if element.has("file") {
        let file = file(&mut element);
        return Some(Workload::ClassFile { file, name });
    }
    let unit = element.with("unit", |unit| match unit.trim() {
        "nodes" => Ok(PoolUnit::Nodes),
        "processors" => Ok(PoolUnit::Processors),
        _ => Err(format!("expected `nodes` or `processors`, found `{unit}`")),
    });
    let log_load = element.value("log-load");
    let classes: Vec<_> = element
        .children(&["class"])
        .map(class)
        .take(ClassTable::MAX_CLASSES + 1)
        .collect();
    let classes: Vec<_> = classes.into_iter().collect::<Option<_>>()?;
    let table = ClassTable::new(classes)
        .map_err(|error| element.fault(error))
        .ok()?;
    Some(Workload::classes(
        name.as_deref().unwrap_or("classes"),
        (table.with_unit(unit.unwrap_or(PoolUnit::Nodes)))
            .given(log_load, ClassTable::with_log_load),
    ))
}

fn class(mut element: Element<'_>) -> Option<Class> {
    let name = element.require("name").text("name");
    let mut number = |name| {
        element
            .require(name)
            .checked(name, "a number", |value: &f64| value.is_finite())
    };
    let numbers = (
        number("arrivals-per-hour"),
        number("services-per-hour"),
        number("nodes"),
    );
    let intensity = element.checked("intensity", "a number", |value: &f64| value.is_finite());
    let laws = (element.value("gap-law"), element.value("service-law"));
    let mut class = Class::new(name?, numbers.0?, numbers.1?, numbers.2?)
        .with_intensity(intensity.unwrap_or(1.0));
    (class.gap_law, class.service_law) = laws;
    // Checked alone, a class's fault points at its own line.
    ClassTable::new([class.clone()])
        .map_err(|error| element.fault(error))
        .ok()?;
    Some(class)
}

pub(super) fn print(xml: &mut Writer, sweep: &BatchSweep) {
    sweep.settings().print(xml);
    sweep.workloads.iter().for_each(|each| workload(xml, each));
    print_values(xml, "nodes", &sweep.nodes);
    print_values(xml, "intensity", &sweep.intensities);
    for (class, values) in &sweep.class_intensities {
        xml.open("intensity")
            .set("class", class)
            .set("values", spaced(values))
            .close();
    }
    for policy in &sweep.policies {
        xml.open("policy").set("name", policy).close();
    }
}

fn workload(xml: &mut Writer, workload: &Workload) {
    match workload {
        Workload::Trace(input) => input.print(xml),
        Workload::ClassFile { file, name } => open_file(xml, "classes", file)
            .set_optional("name", name.as_ref())
            .close(),
        Workload::Lublin { jobs, nodes } => xml
            .open("lublin")
            .set("jobs", jobs)
            .set("nodes", nodes)
            .close(),
        Workload::Classes { name, table } => {
            let unit = Some(table.unit()).filter(|&unit| unit != PoolUnit::Nodes);
            xml.open("classes")
                .set("name", name)
                .set_optional("unit", unit)
                .set_optional("log-load", table.log_load());
            for class in table.classes() {
                xml.open("class")
                    .set("name", &class.name)
                    .set("arrivals-per-hour", class.arrivals_per_hour)
                    .set("services-per-hour", class.services_per_hour)
                    .set("nodes", class.width)
                    .set_optional(
                        "intensity",
                        Some(class.intensity).filter(|&factor| factor != 1.0),
                    )
                    .set_optional("gap-law", class.gap_law.as_ref())
                    .set_optional("service-law", class.service_law.as_ref())
                    .close();
            }
            xml.close();
        }
    }
}
