//! The places where a model refers to an icon by its name.

use std::collections::{HashMap, HashSet};

use gridloom_model::{Field, Load, Model, Receivers, Subject};

/// Calls `visit` with every reference to an icon.
pub fn for_each_reference(model: &mut Model, mut visit: impl FnMut(Subject, Field, &mut String)) {
    for (subject, host) in (0..).map(Subject::Host).zip(&mut model.hosts) {
        let slaves = host.master.iter_mut().flat_map(|master| &mut master.slaves);
        (0..)
            .zip(slaves)
            .for_each(|(index, name)| visit(subject, Field::Item(index), name));
    }
    for (subject, link) in (0..).map(Subject::Link).zip(&mut model.links) {
        if let Some(ends) = &mut link.ends {
            visit(subject, Field::From, &mut ends.from);
            visit(subject, Field::To, &mut ends.to);
        }
    }
    for (subject, route) in (0..).map(Subject::Route).zip(&mut model.routes) {
        visit(subject, Field::From, &mut route.from);
        visit(subject, Field::To, &mut route.to);
        (0..)
            .zip(&mut route.hops)
            .for_each(|(index, hop)| visit(subject, Field::Item(index), &mut hop.name));
    }
    for (subject, outage) in (0..).map(Subject::Outage).zip(&mut model.outages) {
        visit(subject, Field::Name, &mut outage.target);
    }
    if let Some(Load::Machine(loads)) = &mut model.load {
        (0..)
            .zip(loads)
            .for_each(|(index, load)| visit(Subject::Load(index), Field::Name, &mut load.master));
    }
    if let Receivers::Named(names) = &mut model.receivers {
        (0..)
            .zip(names)
            .for_each(|(index, name)| visit(Subject::Receivers, Field::Item(index), name));
    }
}

/// Respells each reference that matches no icon exactly and one icon in another letter case.
/// Returns the first such change: its place, the old spelling and the new.
pub(crate) fn match_case(model: &mut Model) -> Option<(Subject, Field, String, String)> {
    let names: HashSet<String> = model.icons().map(|(_, name)| name.to_owned()).collect();
    let mut folded: Option<HashMap<String, Option<&String>>> = None;
    let mut first = None;
    for_each_reference(model, |subject, field, reference| {
        if names.contains(reference) {
            return;
        }
        let folded = folded.get_or_insert_with(|| {
            let mut folded = HashMap::new();
            for name in &names {
                folded
                    .entry(name.to_lowercase())
                    .and_modify(|only| *only = None)
                    .or_insert(Some(name));
            }
            folded
        });
        if let Some(&Some(name)) = folded.get(&reference.to_lowercase()) {
            let found = std::mem::replace(reference, name.clone());
            first.get_or_insert((subject, field, found, name.clone()));
        }
    });
    first
}
