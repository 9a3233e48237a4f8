//! Reads the load of an `.imsx` file.

use std::collections::HashSet;

use gridloom_core::Law;
use gridloom_model::{Arrivals, Field, Load, MachineLoad, Subject, Tasks, TraceFormat, TraceLoad};

use super::default_application;
use super::reader::{count, owner, real};
use crate::xml::{Element, Reader};

pub(super) fn read_load(
    reader: &mut Reader<'_>,
    root: Element<'_>,
    element: Element<'_>,
) -> Option<Load> {
    let icons: HashSet<_> = root
        .children()
        .filter_map(|icon| icon.get("id"))
        .map(str::to_lowercase)
        .collect();
    let mut load = None;
    // iSPD keeps the tasks of a master that has been deleted. While others remain, the rest runs.
    let orphaned = |child: Element<'_>| {
        child
            .get("id_master")
            .is_some_and(|master| !icons.contains(&master.to_lowercase()))
    };
    let some_remain = !element.children().all(orphaned);
    for child in element.children() {
        if some_remain && orphaned(child) {
            let [tasks, master] = ["tasks", "id_master"].map(|name| child.get(name).unwrap_or("0"));
            reader.warn(
                child.span_of("id_master"),
                format!("these {tasks} tasks are skipped: no icon is named `{master}`"),
            );
            continue;
        }
        match (reader.kind(child, &["random", "node", "trace"]), &mut load) {
            (None, _) => {}
            (Some("node"), Some(Load::Machine(loads))) => {
                loads.extend(node(reader, child, loads.len()))
            }
            (_, Some(_)) => reader.error(
                child.span(),
                "a load is one `random`, one `trace` or some `node`s, and this is one too many",
            ),
            (Some("node"), None) => {
                load = node(reader, child, 0).map(|first| Load::Machine(vec![first]))
            }
            (Some("random"), None) => load = random(reader, child).map(Load::Random),
            (Some(_), None) => load = trace(reader, child).map(Load::Trace),
        }
    }
    load
}

/// The count and the two sizes of `element`, each of which `law` reads.
fn tasks(
    reader: &mut Reader<'_>,
    element: Element<'_>,
    subject: Subject,
    law: fn([f64; 4]) -> Law,
) -> Option<Tasks> {
    reader.mark(element, subject, &[(Field::Count, "tasks")]);
    for child in element.children() {
        reader.kind(child, &["size"]);
    }
    let [work, data] =
        [("computing", Field::Work), ("communication", Field::Data)].map(|(kind, field)| {
            let of_kind = |size: &Element<'_>| {
                size.get("type")
                    .is_some_and(|found| found.eq_ignore_ascii_case(kind))
            };
            let sizes: Vec<_> = element.children_named("size").filter(of_kind).collect();
            let [size] = sizes[..] else {
                reader.error(
                    element.span(),
                    format!(
                        "expected one `size` of type `{kind}`, found {}",
                        sizes.len()
                    ),
                );
                return None;
            };
            reader.check_attributes(
                size,
                &["type", "minimum", "average", "maximum", "probability"],
            );
            reader.draft.mark(subject, field, size.span());
            Some(law(["minimum", "average", "maximum", "probability"]
                .map(|name| real(reader, size, name))))
        });
    Some(Tasks::new(count(reader, element, "tasks"), work?, data?))
}

fn random(reader: &mut Reader<'_>, element: Element<'_>) -> Option<Tasks> {
    let subject = Subject::Load(0);
    reader.check_attributes(element, &["tasks", "time_arrival", "owner"]);
    reader.mark(element, subject, &[(Field::Arrivals, "time_arrival")]);
    let mean = real(reader, element, "time_arrival");
    let tasks = tasks(reader, element, subject, |[min, mid, max, p]| {
        Law::TwoStageUniform { min, mid, max, p }
    })?;
    Some(tasks.with_arrivals(Arrivals::Burst { mean }))
}

fn node(reader: &mut Reader<'_>, element: Element<'_>, index: usize) -> Option<MachineLoad> {
    let subject = Subject::Load(index as u32);
    reader.check_attributes(element, &["application", "owner", "id_master", "tasks"]);
    reader.mark(
        element,
        subject,
        &[(Field::Name, "id_master"), (Field::Owner, "owner")],
    );
    let master = reader.required(element, "id_master");
    let tasks = tasks(reader, element, subject, |[min, _, max, _]| Law::Uniform {
        min,
        max,
    })?;
    let mut load = MachineLoad::new(master?.0, tasks.with_arrivals(Arrivals::MACHINE))
        .with_owner(owner(element));
    let application = element
        .attribute("application")
        .map(|name| name.value.to_owned());
    load.application = application.filter(|name| *name != default_application(index));
    Some(load)
}

fn trace(reader: &mut Reader<'_>, element: Element<'_>) -> Option<TraceLoad> {
    reader.check_attributes(element, &["file_path", "tasks", "format"]);
    reader.mark(element, Subject::Load(0), &[(Field::Name, "file_path")]);
    let mut trace = TraceLoad::new(reader.required(element, "file_path")?.0);
    trace.tasks = reader.count(element, "tasks");
    trace.format = reader.value(element, "format", "iSPD, SWF or GWF", |_, text, _| {
        TraceFormat::from_name(text)
    });
    Some(trace)
}
