//! Writes a model as release 1.3 of iSPD saves one.

use std::collections::HashMap;
use std::fmt::{self, Display};

use gridloom_core::Law;
use gridloom_core::text::fold_name;
use gridloom_model::{Load, Model, Point, Printed, Tasks};
use gridloom_syntax::keyword::NO_POLICY;
use gridloom_syntax::lower::Losses;

use super::default_application;
use super::fit::fit;
use crate::xml::Writer;

const PROLOG: &str = "<?xml version=\"1.0\" encoding=\"ISO-8859-1\" standalone=\"no\"?>\n<!DOCTYPE system SYSTEM \"iSPD.dtd\">\n";

/// `model` as `.imsx`, and what that cannot hold.
///
/// Icons without a position are laid out in rows, and policies get iSPD's spelling.
pub fn print(model: &Model) -> Printed {
    let mut losses = Losses::default();
    let model = fit(model, &mut losses);
    let mut file = File {
        out: Writer::new(PROLOG, 4).with_ascii_only(),
        icons: place_icons(&model),
        written: 0,
        unknown: Vec::new(),
        foreign_policies: Vec::new(),
        uses_hosep: false,
    };
    file.out.start("system", &[("version", &1)]);
    for owner in model.all_owners() {
        file.out.empty("owner", &[("id", &owner)]);
    }
    file.vertices(&model);
    file.links(&model);
    // The DTD forbids an empty `load`.
    if let Some(load) = model
        .load
        .as_ref()
        .filter(|load| **load != Load::Machine(Vec::new()))
    {
        write_load(&mut file.out, load, &mut losses);
    }
    losses.note(
        "references to icons that do not exist are dropped",
        file.unknown,
    );
    losses.note(
        "policies that iSPD lacks keep their names, so only Gridloom can run the file",
        file.foreign_policies,
    );
    losses.note_if(
        file.uses_hosep,
        "iSPD 1.3 has no HOSEP policy, so the file needs a later iSPD",
    );
    Printed::new(file.out.finish(), losses.0)
}

/// A number as Java prints one: always with a point or an exponent.
struct Real(f64);

impl Display for Real {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.0)
    }
}

/// The global number and the position of each host, cluster and internet node.
fn place_icons(model: &Model) -> HashMap<&str, (usize, Point)> {
    const SPACING: i32 = 100;
    let given: Vec<_> = (model.hosts.iter().map(|host| host.position))
        .chain(model.clusters.iter().map(|cluster| cluster.position))
        .chain(model.internets.iter().map(|node| node.position))
        .collect();
    let lowest = given
        .iter()
        .flatten()
        .map(|point| point.y)
        .max()
        .unwrap_or(0);
    let columns = (given.len().isqrt() as i32).max(8);
    let mut placed = 0;
    let mut next_free = || {
        placed += 1;
        let (column, row) = ((placed - 1) % columns + 1, (placed - 1) / columns + 1);
        Point {
            x: column * SPACING,
            y: lowest.saturating_add(row * SPACING),
        }
    };
    let positions = given
        .into_iter()
        .map(|position| position.unwrap_or_else(&mut next_free));
    model
        .icons()
        .map(|(_, name)| name)
        .zip(positions.enumerate())
        .collect()
}

struct File<'m> {
    out: Writer,
    icons: HashMap<&'m str, (usize, Point)>,
    /// How many icons have been written.
    written: usize,
    unknown: Vec<&'m String>,
    foreign_policies: Vec<&'m String>,
    uses_hosep: bool,
}

impl<'m> File<'m> {
    /// The name of the Java class that iSPD loads for a policy.
    fn scheduler(&mut self, policy: Option<&'m String>) -> &'m str {
        // iSPD cannot run a master without a policy, and Gridloom runs it as round-robin.
        let Some(policy) = policy else {
            return "RoundRobin";
        };
        match fold_name(policy).as_str() {
            "roundrobin" | "rr" => "RoundRobin",
            "workqueue" => "Workqueue",
            "dynamicfpltf" | "fpltf" => "DynamicFPLTF",
            "wqr" => "WQR",
            "osep" => "OSEP",
            "mosep" => "M_OSEP",
            "hosep" => {
                self.uses_hosep = true;
                "HOSEP"
            }
            _ => {
                self.foreign_policies.push(policy);
                policy
            }
        }
    }

    /// Writes the positions of `icons` and the number of the open icon, and closes it.
    fn end_icon(&mut self, icons: &[&str], local: usize) {
        for icon in icons {
            let Point { x, y } = self.icons[icon].1;
            self.out.empty("position", &[("x", &x), ("y", &y)]);
        }
        self.out
            .empty("icon_id", &[("global", &self.written), ("local", &local)]);
        self.out.close();
        self.written += 1;
    }

    fn number(&mut self, name: &'m String) -> Option<usize> {
        let found = self.icons.get(name.as_str()).map(|icon| icon.0);
        self.unknown.extend(found.is_none().then_some(name));
        found
    }

    fn vertices(&mut self, model: &'m Model) {
        for host in &model.hosts {
            self.out.start(
                "machine",
                &[
                    ("id", &host.name),
                    ("load", &Real(host.load)),
                    ("owner", &host.owner),
                    ("power", &Real(host.power)),
                ],
            );
            if let Some(master) = &host.master {
                let scheduler = self.scheduler(master.policy.as_ref());
                self.out.start("master", &[("scheduler", &scheduler)]);
                for slave in &master.slaves {
                    if let Some(number) = self.number(slave) {
                        self.out.empty("slave", &[("id", &number)]);
                    }
                }
                self.out.close();
            }
            self.end_icon(&[&host.name], self.written);
        }
        for cluster in &model.clusters {
            let scheduler = match &cluster.policy {
                None if !cluster.head => NO_POLICY,
                policy => self.scheduler(policy.as_ref()),
            };
            self.out.start(
                "cluster",
                &[
                    ("bandwidth", &Real(cluster.bandwidth)),
                    ("id", &cluster.name),
                    ("latency", &Real(cluster.latency)),
                    ("master", &cluster.head),
                    ("nodes", &cluster.nodes),
                    ("owner", &cluster.owner),
                    ("power", &Real(cluster.power)),
                    ("scheduler", &scheduler),
                ],
            );
            self.end_icon(&[&cluster.name], self.written);
        }
        for node in &model.internets {
            self.start_network(
                "internet",
                &node.name,
                [node.bandwidth, node.latency, node.load],
            );
            self.end_icon(&[&node.name], self.written);
        }
    }

    fn start_network(&mut self, kind: &'static str, name: &str, values: [f64; 3]) {
        let [bandwidth, latency, load] = values.map(Real);
        self.out.start(
            kind,
            &[
                ("bandwidth", &bandwidth),
                ("id", &name),
                ("latency", &latency),
                ("load", &load),
            ],
        );
    }

    fn links(&mut self, model: &'m Model) {
        for (local, link) in model.links.iter().enumerate() {
            let Some(ends) = &link.ends else { continue };
            let (Some(from), Some(to)) = (self.number(&ends.from), self.number(&ends.to)) else {
                continue;
            };
            self.start_network(
                "link",
                &link.name,
                [link.bandwidth, link.latency, link.load],
            );
            self.out
                .empty("connect", &[("destination", &to), ("origination", &from)]);
            self.end_icon(&[&ends.from, &ends.to], local);
        }
    }
}

fn write_load(out: &mut Writer, load: &Load, losses: &mut Losses) {
    out.start("load", &[]);
    match load {
        Load::Random(tasks) => {
            let mean = tasks.arrivals.mean().round();
            out.start(
                "random",
                &[("tasks", &tasks.count), ("time_arrival", &mean)],
            );
            end_with_sizes(out, tasks);
        }
        Load::Machine(loads) => {
            for (index, load) in loads.iter().enumerate() {
                let application = load
                    .application
                    .clone()
                    .unwrap_or_else(|| default_application(index));
                out.start(
                    "node",
                    &[
                        ("application", &application),
                        ("id_master", &load.master),
                        ("owner", &load.owner),
                        ("tasks", &load.tasks.count),
                    ],
                );
                end_with_sizes(out, &load.tasks);
            }
        }
        Load::Trace(trace) => {
            let format = trace.format.map(|format| format.name());
            let mut attributes: Vec<(&str, &dyn Display)> = vec![("file_path", &trace.path)];
            attributes.extend(format.as_ref().map(|format| ("format", format as _)));
            attributes.extend(trace.tasks.as_ref().map(|count| ("tasks", count as _)));
            let complete =
                attributes.len() == 3 && trace.path.to_ascii_lowercase().ends_with(".wmsx");
            losses.note_if(!complete, "iSPD needs a `.wmsx` trace with its number of tasks and its format, so only Gridloom can run this load");
            out.empty("trace", &attributes);
        }
        _ => losses.note_if(true, "the load is dropped"),
    }
    out.close();
}

fn end_with_sizes(out: &mut Writer, tasks: &Tasks) {
    for (kind, law) in [("computing", &tasks.work), ("communication", &tasks.data)] {
        match *law {
            Law::TwoStageUniform { min, mid, max, p } => out.empty(
                "size",
                &[
                    ("average", &mid),
                    ("maximum", &max),
                    ("minimum", &min),
                    ("probability", &Real(p)),
                    ("type", &kind),
                ],
            ),
            Law::Uniform { min, max } => out.empty(
                "size",
                &[
                    ("maximum", &Real(max)),
                    ("minimum", &Real(min)),
                    ("type", &kind),
                ],
            ),
            _ => unreachable!("the model was rewritten with iSPD's laws"),
        }
    }
    out.close();
}
