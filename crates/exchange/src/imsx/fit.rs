//! Rewrites a model so that iSPD 1.3 accepts its file.

use std::collections::{HashMap, HashSet};

use gridloom_core::Law;
use gridloom_model::{Load, Model, Tasks};
use gridloom_syntax::for_each_reference;
use gridloom_syntax::lower::{Losses, Names, for_ispd};

pub(super) fn fit(model: &Model, losses: &mut Losses) -> Model {
    losses.cores(model);
    let mut fitted = for_ispd(model, losses);
    rename_icons(&mut fitted, model, losses);
    if let Some(Load::Random(tasks)) = &mut fitted.load {
        round_sizes(tasks, losses);
    }
    losses.note_if(
        model.hosts.is_empty(),
        "iSPD 1.3 runs no model without a machine, and this one has only clusters",
    );
    fitted
}

/// The letters that every edition of XML allows in a name. Java's parser follows an old one.
fn is_name_letter(c: char) -> bool {
    matches!(c,
        'A'..='Z' | 'a'..='z' | '_' | 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='ı' | 'Α'..='Ρ' | 'Σ'..='ώ'
        | 'А'..='я' | 'ぁ'..='ゔ' | 'ァ'..='ヺ' | '一'..='龥' | '가'..='힣')
}

/// `name` as an XML NCName, which iSPD's DTD demands of an icon's id.
fn as_id(name: &str) -> String {
    let is_allowed = |c: char| is_name_letter(c) || c.is_ascii_digit() || matches!(c, '-' | '.');
    let id = name.replace(|c| !is_allowed(c), "_");
    if id.starts_with(is_name_letter) {
        id
    } else {
        format!("_{id}")
    }
}

fn rename_icons(model: &mut Model, original: &Model, losses: &mut Losses) {
    let mut names = Names::new(model.icons().map(|(_, name)| name));
    let mut ids = HashMap::new();
    let mut renamed = Vec::new();
    // Links that the conversion itself has named are no loss.
    let given: HashSet<_> = original.icons().map(|(_, name)| name).collect();
    for name in (model.hosts.iter_mut().map(|icon| &mut icon.name))
        .chain(model.clusters.iter_mut().map(|icon| &mut icon.name))
        .chain(model.internets.iter_mut().map(|icon| &mut icon.name))
        .chain(model.links.iter_mut().map(|icon| &mut icon.name))
    {
        let id = as_id(name);
        if id != *name {
            let old = std::mem::replace(name, names.fresh(&id));
            renamed.extend(given.contains(old.as_str()).then(|| old.clone()));
            ids.insert(old, name.clone());
        }
    }
    for_each_reference(model, |_, _, name| {
        if let Some(id) = ids.get(name) {
            name.clone_from(id);
        }
    });
    losses.note(
        "iSPD takes only XML names, so `_` replaces other characters and goes before a first digit",
        &renamed,
    );
}

/// iSPD reads the numbers of a random load as Java's `int`.
fn round_sizes(tasks: &mut Tasks, losses: &mut Losses) {
    let mut largest = (tasks.count as f64).max(tasks.arrivals.mean());
    for (law, what) in [(&mut tasks.work, "work"), (&mut tasks.data, "data")] {
        if let Law::TwoStageUniform { min, mid, max, .. } = law {
            let before = [*min, *mid, *max];
            [*min, *mid, *max] = before.map(f64::round);
            let [least, middle, most] = before;
            losses.note_if(
                before != [*min, *mid, *max],
                format!("iSPD takes whole sizes in a random load, so {least}, {middle} and {most} of {what} are rounded to {min}, {mid} and {max}"),
            );
            largest = largest.max(*max);
        }
    }
    let mean = tasks.arrivals.mean();
    losses.note_if(
        mean.fract() != 0.0,
        format!(
            "iSPD takes a whole mean arrival time, so {mean} s is rounded to {} s",
            mean.round()
        ),
    );
    losses.note_if(
        largest > f64::from(i32::MAX),
        "iSPD cannot read a random load with a number above 2,147,483,647",
    );
}
