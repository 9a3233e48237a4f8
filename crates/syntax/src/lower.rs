//! Rewrites a model for a format that cannot hold all of it, and says what changed.

use std::collections::HashSet;

use gridloom_core::Law;

use gridloom_model::{Arrivals, DEFAULT_OWNER, Load, Model, Receivers, Tasks};

mod network;

pub use network::{INSTANT, one_way_links};

/// What a conversion dropped or changed, and what the other program will lack or do differently.
#[derive(Debug, Default)]
pub struct Losses(pub Vec<String>);

impl Losses {
    /// Notes `loss` if it applies.
    pub fn note_if(&mut self, applies: bool, loss: impl Into<String>) {
        if applies {
            self.0.push(loss.into());
        }
    }

    /// Notes `loss` with the first few `names` that it applies to, if there are any.
    pub fn note<'a>(&mut self, loss: &str, names: impl IntoIterator<Item = &'a String>) {
        let mut names = names.into_iter();
        let first: Vec<_> = names
            .by_ref()
            .take(3)
            .map(|name| format!("`{name}`"))
            .collect();
        let more = match names.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        self.note_if(
            !first.is_empty(),
            format!("{loss} ({}{more})", first.join(", ")),
        );
    }

    /// Notes the cores of `model`, if any host has several.
    pub fn cores(&mut self, model: &Model) {
        let hosts = model
            .hosts
            .iter()
            .filter(|host| host.cores != 1)
            .map(|host| &host.name);
        let clusters = model
            .clusters
            .iter()
            .filter(|cluster| cluster.cores != 1)
            .map(|cluster| &cluster.name);
        self.note("hosts with several cores get one", hosts.chain(clusters));
    }

    /// Notes the owners of `model`, if it names any.
    pub fn owners(&mut self, model: &Model) {
        self.note_if(
            model
                .all_owners()
                .iter()
                .any(|&owner| owner != DEFAULT_OWNER),
            "owners are dropped",
        );
    }

    /// Notes the positions in `model`, if it has any.
    pub fn positions(&mut self, model: &Model) {
        let mut positions = (model.hosts.iter().map(|host| host.position))
            .chain(model.clusters.iter().map(|cluster| cluster.position))
            .chain(model.internets.iter().map(|node| node.position));
        self.note_if(
            positions.any(|position| position.is_some()),
            "icon positions are dropped",
        );
    }

    /// Notes the outages of `model`, if it has any.
    pub fn outages(&mut self, model: &Model) {
        self.note(
            "outages are dropped",
            model.outages.iter().map(|outage| &outage.target),
        );
    }

    /// Notes the choice of receivers in `model`, if it makes one.
    pub fn receivers(&mut self, model: &Model) {
        let chosen = model.receivers != Receivers::All
            && matches!(model.load, Some(Load::Random(_) | Load::Trace(_)));
        self.note_if(chosen, "the choice of masters that receive the load is dropped: every master gets a block of it");
    }
}

/// Hands out names that no icon has.
#[derive(Debug, Default)]
pub struct Names(HashSet<String>);

impl Names {
    /// Names that differ from all of `taken`.
    pub fn new<'a>(taken: impl IntoIterator<Item = &'a str>) -> Self {
        Self(taken.into_iter().map(str::to_owned).collect())
    }

    /// `wanted`, with a number after it if it is taken.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        // Counting on from the size of the set finds a free number at once.
        let mut number = self.0.len();
        while !self.0.insert(name.clone()) {
            name = format!("{wanted}_{number}");
            number += 1;
        }
        name
    }
}

/// The range of the uniform law that stands for `law`, and whether it is the same distribution.
/// Its mean is always that of `law`.
fn uniform_range(law: &Law) -> (f64, f64, bool) {
    match *law {
        Law::Constant { value } => (value, value, true),
        Law::Uniform { min, max } => (min, max, true),
        Law::TwoStageUniform {
            min, mid, p: 1.0, ..
        } => (min, mid, true),
        Law::TwoStageUniform {
            mid, max, p: 0.0, ..
        } => (mid, max, true),
        _ => (0.0, 2.0 * law.mean(), false),
    }
}

fn plain_tasks(tasks: &mut Tasks, two_stage: bool, losses: &mut Losses) {
    for law in [&mut tasks.work, &mut tasks.data] {
        if two_stage && matches!(law, Law::TwoStageUniform { .. }) {
            continue;
        }
        let (min, max, same) = uniform_range(law);
        let plain = if two_stage {
            Law::TwoStageUniform {
                min,
                mid: max,
                max,
                p: 1.0,
            }
        } else {
            Law::Uniform { min, max }
        };
        let name = law.name();
        losses.note_if(
            !same,
            format!("the {name} law becomes a uniform law of the same mean"),
        );
        losses.note_if(
            same && *law != plain,
            format!(
                "the {name} law is written as an equal {} law, so a seed may draw other sizes",
                plain.name()
            ),
        );
        *law = plain;
    }
    let plain = match tasks.arrivals {
        _ if !two_stage => Arrivals::MACHINE,
        Arrivals::Poisson { mean_gap } => Arrivals::Burst {
            mean: mean_gap * (tasks.count as f64 + 1.0) / 2.0,
        },
        burst => burst,
    };
    losses.note_if(
        tasks.arrivals != plain,
        format!(
            "the arrivals become one burst, with a mean instant of {} s",
            plain.mean()
        ),
    );
    tasks.arrivals = plain;
}

/// `model` with iSPD's links, laws and arrivals. Outages and the choice of receivers, which
/// neither of iSPD's formats has a place for, are noted as lost.
pub fn for_ispd(model: &Model, losses: &mut Losses) -> Model {
    let mut plain = one_way_links(model, losses);
    losses.outages(model);
    losses.receivers(model);
    match &mut plain.load {
        Some(Load::Random(tasks)) => plain_tasks(tasks, true, losses),
        Some(Load::Machine(loads)) => loads
            .iter_mut()
            .for_each(|load| plain_tasks(&mut load.tasks, false, losses)),
        _ => {}
    }
    let mut seen = HashSet::new();
    losses.0.retain(|loss| seen.insert(loss.clone()));
    plain
}
