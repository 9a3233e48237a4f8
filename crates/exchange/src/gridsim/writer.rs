//! Writes a model as a GridSim program.
//!
//! A GridSim entity has one link, to a router. So each icon gets a router of its own, and the
//! model's links join those.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use gridloom_core::units::format_number;
use gridloom_model::platform::Node;
use gridloom_model::{Duplex, Error, Model, Platform, Printed};
use gridloom_syntax::lower::{INSTANT, Losses, Names, one_way_links};
use gridloom_syntax::shifted;

use crate::shares::{Share, shares};

const PROGRAM: &str = include_str!("program.java");
/// A Java method holds 64 KB of code.
const STATEMENTS_PER_METHOD: usize = 500;
/// A Java class holds 65,535 constants, and a statement may need several.
const MOST_STATEMENTS: usize = 10_000;
/// GridSim refuses a link without a delay.
const LEAST_LATENCY: f64 = 1e-12;

/// The value of `Router.MAX_HOP_COUNT` that GridSim starts with.
const USUAL_HOP_COUNT: usize = 15;
/// A task that GridSim stretches by more than this factor is worth a warning.
const NOTICEABLE: f64 = 1.05;

/// How long GridSim takes over a task of this many seconds.
fn as_gridsim_times(seconds: f64) -> f64 {
    seconds.ceil().max(2.0)
}

/// `model` as Java source for GridSim 5, and what that cannot hold. The class with `main` is
/// `GridModel`, and the file may have any name.
///
/// # Errors
/// If the model has errors.
pub fn print(model: &Model) -> Result<Printed, Error> {
    let platform = Platform::allowing_no_master(model)?;
    let mut losses = Losses::default();
    let mut network = model.clone();
    if !model.routes.is_empty() {
        network = one_way_links(model, &mut losses);
    }
    let mut program = Program::default();
    let routers = program.routers(&network);
    program.resources(model, &routers, &mut losses);
    let users = program.users(model, &platform, &routers, &mut losses);
    program.links(&network, &routers, &mut losses);

    let hop_count = program.hop_count(
        platform
            .top_masters()
            .map(|top| routers[platform.masters()[top as usize].name.to_string().as_str()]),
    );
    let links = program.neighbours.iter().map(Vec::len).sum::<usize>() / 2;
    losses.note_if(
        links > routers.len(),
        "GridSim's routers pass their announcements round every loop, so this network may take very long to start",
    );
    losses.note_if(true, "GridSim routes by the fewest hops, through any router, and sends packets, so times will differ");
    losses.note_if(
        program.statements.len() > MOST_STATEMENTS,
        "the program may be too large for the Java compiler",
    );
    losses.note("spaces in names become underscores", program.renamed.iter());
    losses.owners(model);
    losses.positions(model);
    losses.outages(model);
    Ok(Printed::new(program.finish(users, hop_count), losses.0))
}

/// Mbit/s and seconds as the literals of a baud rate and a delay.
fn link_literals(bandwidth: f64, latency: f64) -> String {
    let literal = |digits: String| {
        if digits.contains('.') {
            digits
        } else {
            digits + ".0"
        }
    };
    format!(
        "{}, {}",
        literal(shifted(bandwidth, 6)),
        literal(shifted(latency.max(LEAST_LATENCY), 3))
    )
}

#[derive(Default)]
struct Program {
    statements: Vec<String>,
    names: Names,
    renamed: Vec<String>,
    /// The MIPS of each resource.
    speeds: Vec<i32>,
    /// The routers that each router is linked to.
    neighbours: Vec<Vec<usize>>,
}

impl Program {
    /// A string literal for a new entity. The program makes more names by adding `suffixes`.
    fn name(&mut self, wanted: &str, suffixes: &[&str]) -> String {
        let name = self.names.fresh(&wanted.replace(char::is_whitespace, "_"));
        suffixes
            .iter()
            .for_each(|suffix| drop(self.names.fresh(&format!("{name}{suffix}"))));
        if !suffixes.is_empty() && wanted.contains(char::is_whitespace) {
            self.renamed.push(wanted.to_owned());
        }
        let escape = |unit: u16| match u8::try_from(unit) {
            Ok(byte @ (b'"' | b'\\')) => format!("\\{}", char::from(byte)),
            // `@` marks the places of the template.
            Ok(byte) if byte.is_ascii_graphic() && byte != b'@' => char::from(byte).to_string(),
            _ => format!("\\u{unit:04x}"),
        };
        format!(
            "\"{}\"",
            name.encode_utf16().map(escape).collect::<String>()
        )
    }

    /// Returns the index of each host's, cluster's and internet node's router.
    fn routers<'m>(&mut self, model: &'m Model) -> HashMap<&'m str, usize> {
        let vertices = model
            .icons()
            .take(model.hosts.len() + model.clusters.len() + model.internets.len());
        let add = |(index, (_, name)): (usize, (_, &'m str))| {
            let literal = self.name(&format!("{name}_router"), &[]);
            self.statements.push(format!("router({literal});"));
            self.neighbours.push(Vec::new());
            (name, index)
        };
        vertices.enumerate().map(add).collect()
    }

    /// Workers and then clusters, which is the order of the platform's workers.
    fn resources(&mut self, model: &Model, routers: &HashMap<&str, usize>, losses: &mut Losses) {
        let workers = model.hosts.iter().filter(|host| host.master.is_none());
        let workers = workers.map(|host| {
            (
                &host.name,
                1,
                host.cores,
                host.power * (1.0 - host.load),
                INSTANT,
                0.0,
            )
        });
        let clusters = model
            .clusters
            .iter()
            .map(|c| (&c.name, c.nodes, c.cores, c.power, c.bandwidth, c.latency));
        let mut rounded = Vec::new();
        for (name, machines, cores, speed, bandwidth, latency) in workers.chain(clusters) {
            let mips = (speed.round() as i32).max(1);
            self.speeds.push(mips);
            rounded.extend((f64::from(mips) != speed).then_some(name));
            let (literal, link) = (
                self.name(name, &["_link", "_queue"]),
                link_literals(bandwidth, latency),
            );
            self.statements.push(format!(
                "resource({literal}, {}, {machines}, {cores}, {mips}, {link});",
                routers[name.as_str()]
            ));
        }
        losses.note("speeds are rounded to whole MIPS", rounded);
        losses.note(
            "background loads are taken off the speeds",
            model
                .hosts
                .iter()
                .filter(|host| host.load != 0.0)
                .map(|host| &host.name),
        );
    }

    /// Each top master is a user, with the workers and the tasks of all the masters below it.
    fn users(
        &mut self,
        model: &Model,
        platform: &Platform,
        routers: &HashMap<&str, usize>,
        losses: &mut Losses,
    ) -> usize {
        let machines = model
            .hosts
            .iter()
            .filter(|host| host.master.is_none())
            .map(|_| 1);
        let sizes: Vec<usize> = machines
            .chain(model.clusters.iter().map(|cluster| cluster.nodes as usize))
            .collect();
        let resource_of: Vec<usize> = sizes
            .iter()
            .enumerate()
            .flat_map(|(resource, &size)| std::iter::repeat_n(resource, size))
            .collect();
        let mut shares = shares(platform, losses);
        let mut stretched = f64::INFINITY;
        for top in platform.top_masters() {
            let (mut share, mut resources) = (Share::default(), BTreeMap::new());
            let (mut pending, mut seen) = (vec![top], HashSet::from([top]));
            while let Some(master) = pending.pop() {
                share.merge(std::mem::take(&mut shares[master as usize]));
                for slave in &platform.masters()[master as usize].slaves {
                    match slave.node {
                        Node::Master(next) => pending.extend(seen.insert(next).then_some(next)),
                        Node::Worker(worker) => {
                            let resource = resource_of[worker as usize];
                            resources.insert(resource, sizes[resource]);
                        }
                    }
                }
            }
            let seconds = resources
                .keys()
                .map(|&resource| share.work.max(1.0) / f64::from(self.speeds[resource]));
            stretched = seconds
                .filter(|&seconds| {
                    share.count > 0 && as_gridsim_times(seconds) > NOTICEABLE * seconds
                })
                .fold(stretched, f64::min);
            let mut turns: Vec<[usize; 3]> = Vec::new();
            for (resource, size) in resources {
                match turns.last_mut() {
                    Some([_, end, each]) if (*end, *each) == (resource, size) => *end += 1,
                    _ => turns.push([resource, resource + 1, size]),
                }
            }
            let turns: Vec<_> = turns.iter().flatten().map(usize::to_string).collect();
            let master = &platform.masters()[top as usize];
            let name = master.name.to_string();
            let literal = self.name(
                &if master.head {
                    format!("{name}_head")
                } else {
                    name.clone()
                },
                &["_link", "_queue"],
            );
            let (length, bytes) = (
                share.work.max(1.0),
                ((share.data * 125_000.0).round() as i64).max(1),
            );
            let (router, count, turns) = (routers[name.as_str()], share.count, turns.join(", "));
            self.statements.push(format!(
                "user({literal}, {router}, {count}L, {length:?}, {bytes}L, new int[] {{{turns}}});"
            ));
        }
        losses.note_if(
            stretched.is_finite(),
            format!(
                "GridSim rounds each task up to whole seconds, and to at least 2: a task of {} s will take {} s there",
                format_number(stretched, 3),
                as_gridsim_times(stretched)
            ),
        );
        losses.note_if(true, "policies are dropped: each top master is a user that deals its tasks, and those of the masters below it, in turn");
        platform.top_masters().count()
    }

    /// GridSim's links are two-way, so one stands for all that join the same two icons.
    fn links(&mut self, model: &Model, routers: &HashMap<&str, usize>, losses: &mut Losses) {
        let internets: HashMap<_, _> = model
            .internets
            .iter()
            .map(|node| (&node.name, node))
            .collect();
        let mut written: HashMap<[usize; 2], String> = HashMap::new();
        let (mut merged, mut changed) = (Vec::new(), Vec::new());
        for link in &model.links {
            let Some(ends) = link.ends.as_ref().filter(|ends| ends.from != ends.to) else {
                continue;
            };
            let (mut bandwidth, mut latency) = (link.bandwidth * (1.0 - link.load), link.latency);
            for node in [&ends.from, &ends.to]
                .into_iter()
                .filter_map(|end| internets.get(end))
            {
                bandwidth = bandwidth.min(node.bandwidth * (1.0 - node.load));
                latency += node.latency / 2.0;
            }
            changed.extend(
                (link.duplex == Duplex::Shared || !link.contended || link.load != 0.0)
                    .then_some(&link.name),
            );
            let [from, to] = [&ends.from, &ends.to].map(|end| routers[end.as_str()]);
            let (pair, numbers) = (
                [from.min(to), from.max(to)],
                link_literals(bandwidth, latency),
            );
            if let Some(earlier) = written.get(&pair) {
                merged.extend((*earlier != numbers).then_some(&link.name));
            } else {
                let literal = self.name(&link.name, &["_out", "_in"]);
                self.statements
                    .push(format!("link({literal}, {from}, {to}, {numbers});"));
                written.insert(pair, numbers);
                self.neighbours[from].push(to);
                self.neighbours[to].push(from);
            }
        }
        losses.note(
            "of the links between two icons only the first is kept, and it is two-way",
            merged,
        );
        losses.note("shared, uncontended and loaded links become plain two-way links of the bandwidth that is left", changed);
        let slow = model
            .internets
            .iter()
            .filter(|node| node.bandwidth < INSTANT || node.latency > 0.0);
        losses.note("internet nodes become routers, and their bandwidth and latency go to the links beside them", slow.map(|node| &node.name));
    }

    /// The `Router.MAX_HOP_COUNT` that lets the routers of `users` learn the way to every other,
    /// and back. Without a way, the program never ends.
    ///
    /// A router hands one announcement to all its neighbours, and each of them adds a hop to it, so
    /// crossing a router may count for as many hops as it has links.
    fn hop_count(&self, users: impl Iterator<Item = usize>) -> usize {
        if self.statements.len() > MOST_STATEMENTS {
            return self.neighbours.iter().map(Vec::len).sum();
        }
        let farthest = |user: usize| {
            let mut seen = HashSet::from([user]);
            let mut reached = VecDeque::from([(user, 0)]);
            let mut most = 0;
            while let Some((router, hops)) = reached.pop_front() {
                let next = &self.neighbours[router];
                most = most.max(hops + 1);
                reached.extend(
                    next.iter()
                        .filter(|&&other| seen.insert(other))
                        .map(|&other| (other, hops + next.len())),
                );
            }
            most
        };
        users.map(farthest).fold(USUAL_HOP_COUNT, usize::max)
    }

    fn finish(self, users: usize, hop_count: usize) -> String {
        let (mut calls, mut parts) = (Vec::new(), String::new());
        for (number, statements) in (1..).zip(self.statements.chunks(STATEMENTS_PER_METHOD)) {
            calls.push(format!("        build{number}();"));
            parts += &format!(
                "\n    static void build{number}() throws Exception {{\n        {}\n    }}\n",
                statements.join("\n        ")
            );
        }
        PROGRAM
            .replace("@USERS@", &users.to_string())
            .replace("@HOPS@", &hop_count.to_string())
            .replace("@INSTANT@", &link_literals(INSTANT, 0.0))
            .replace("@CALLS@", &calls.join("\n"))
            .replace("@PARTS@", &parts)
    }
}
