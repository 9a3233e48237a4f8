//! From XML to a study.

use std::path::PathBuf;

use gridloom_batch::Rules;
use gridloom_core::units::parse_duration;
use gridloom_core::{Diagnostics, PoolUnit};
use gridloom_workload::classes::{Class, ClassTable};

use super::document;
use super::element::{COUNT, Element};
use crate::study::outputs::check_metric;
use crate::study::{
    BatchSweep, GridPolicy, GridSweep, OutputKind, Outputs, Plan, Simulation, Study, TraceInput,
    Workload, parse_sizes, parse_values,
};

const MAX_SIMULATIONS: usize = 1000;

pub(in crate::study) fn parse(text: &str) -> Result<Study, Diagnostics> {
    document::read(text, study)
}

fn study(mut root: Element<'_>) -> Study {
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

    let (mut wanted, mut values) = (Vec::new(), Budget(Plan::MAX_RUNS));
    for mut child in root.children(&["batch", "grid", "outputs", "results"]) {
        let faults = child.fault_count();
        let simulation: Simulation = match child.name() {
            "batch" => batch(&mut child, &mut values).into(),
            "grid" => grid(&mut child, &mut values).into(),
            "outputs" => {
                wanted.push(child);
                continue;
            }
            _ => {
                child.skip();
                continue;
            }
        };
        // A part that could not be read would be reported again as missing.
        if child.fault_count() == faults {
            simulation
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
        outputs(element, &mut study.outputs, &study.simulations);
    }
    if study.simulations.is_empty() && root.fault_count() == 0 {
        root.fault("a study needs a <batch> or a <grid>");
    }
    study
}

/// How many more values the lists of a file may hold. A short range stands for many.
struct Budget(usize);

impl Budget {
    fn list<T>(
        &mut self,
        element: &mut Element<'_>,
        parse: fn(&str) -> Result<Vec<T>, crate::study::Error>,
    ) -> Vec<T> {
        let list = element
            .require("values")
            .with("values", parse)
            .unwrap_or_default();
        match self.0.checked_sub(list.len()) {
            Some(left) => self.0 = left,
            None => element.fault(Plan::too_many()),
        }
        list
    }
}

fn batch(element: &mut Element<'_>, values: &mut Budget) -> BatchSweep {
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
            "trace" => sweep.workloads.push(trace(child).into()),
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
            "nodes" => sweep.nodes.extend(values.list(&mut child, parse_sizes)),
            "intensity" => match (child.text("class"), values.list(&mut child, parse_values)) {
                (Some(class), list) => sweep.class_intensities.push((class.into(), list)),
                (None, list) => sweep.intensities.extend(list),
            },
            _ => sweep.policies.extend(child.require("name").value("name")),
        }
    }
    sweep.with_rules(rules)
}

fn grid(element: &mut Element<'_>, values: &mut Budget) -> GridSweep {
    let mut sweep = GridSweep {
        name: element.text("name"),
        network: element.value("network").unwrap_or_default(),
        masters: element.value("submit-to"),
        ..GridSweep::default()
    };
    for mut child in element.children(&["model", "trace", "intensity", "policy"]) {
        match child.name() {
            "model" => sweep.models.push(file(&mut child)),
            "trace" => sweep.traces.push(trace(child)),
            "intensity" => sweep
                .intensities
                .extend(values.list(&mut child, parse_values)),
            _ if child.has("file") => sweep.policies.push(GridPolicy::RuleFile(file(&mut child))),
            _ => sweep.policies.extend(child.require("name").value("name")),
        }
    }
    sweep
}

fn file(element: &mut Element<'_>) -> PathBuf {
    element
        .require("file")
        .text("file")
        .unwrap_or_default()
        .into()
}

fn trace(mut element: Element<'_>) -> TraceInput {
    let columns = |list: String| {
        list.split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
            .collect()
    };
    let is_speed = |speed: &f64| speed.is_finite() && *speed > 0.0;
    TraceInput {
        file: file(&mut element),
        name: element.text("name"),
        lenient: element.flag("lenient").unwrap_or(false),
        columns: element
            .text("sacct-columns")
            .map(columns)
            .unwrap_or_default(),
        time_zone: element.text("time-zone"),
        time_format: element.text("time-format"),
        reference_speed: element.checked("reference-speed", "MFlop/s above 0", is_speed),
        since: element.with("since", parse_duration),
        until: element.with("until", parse_duration),
        first: element.checked("first", COUNT, |&count| count > 0),
        group_by: element.value("by").unwrap_or_default(),
    }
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
        table.with_unit(unit.unwrap_or(PoolUnit::Nodes)),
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

fn outputs(mut element: Element<'_>, outputs: &mut Outputs, simulations: &[Simulation]) {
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
