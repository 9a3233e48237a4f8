//! Expresses any network with iSPD's one-way links and internet nodes.

use std::collections::HashMap;

use super::{Losses, Names};
use gridloom_model::platform::{Element, Slave};
use gridloom_model::{Duplex, Ends, Internet, Link, Model, Platform};

/// The bandwidth, in Mbit/s, of a link or a junction that only joins others.
pub const INSTANT: f64 = 1e15;

/// `model` without given routes, and with links that are one-way and contended.
pub fn one_way_links(model: &Model, losses: &mut Losses) -> Model {
    let mut plain = model.clone();
    plain.routes.clear();
    if !model.routes.is_empty() {
        if let Ok(platform) = Platform::new(model) {
            losses.0.push(
                "given routes become trees of one-way links, one from each master and one back: a lone transfer takes as long as before, but the two directions \
                 and different masters no longer compete for a link, and unused links are dropped"
                    .to_owned(),
            );
            return routes_as_trees(plain, model, &platform);
        }
        losses.0.push("given routes are dropped".to_owned());
    }
    let links = |applies: fn(&Link) -> bool| {
        model
            .links
            .iter()
            .filter(move |link| applies(link))
            .map(|link| &link.name)
    };
    losses.note(
        "links without ends are dropped",
        links(|link| link.ends.is_none()),
    );
    losses.note(
        "shared links become two one-way links, so their directions no longer compete",
        links(|link| link.duplex == Duplex::Shared),
    );
    losses.note(
        "uncontended links become ordinary ones, where transfers queue",
        links(|link| !link.contended),
    );
    let mut names = Names::new(model.icons().map(|(_, name)| name));
    for link in std::mem::take(&mut plain.links) {
        let Some(Ends { from, to }) = link.ends.clone() else {
            continue;
        };
        let back = (link.duplex != Duplex::OneWay).then(|| {
            let name = names.fresh(&format!("{}:back", link.name));
            Link::new(name, link.bandwidth, link.latency)
                .with_load(link.load)
                .with_ends(to, from)
        });
        plain
            .links
            .push(link.with_duplex(Duplex::OneWay).with_contended(true));
        plain.links.extend(back);
    }
    plain
}

/// A name in a list of slaves, its routes, and whether those include a headless cluster's switch.
type Listed<'m> = (&'m str, Slave, bool);

/// Each machine master's name, with its list of slaves.
fn listed_routes<'m>(model: &'m Model, platform: &Platform) -> Vec<(&'m str, Vec<Listed<'m>>)> {
    let headless = model.clusters.iter().filter(|cluster| !cluster.head);
    let nodes: HashMap<_, _> = headless
        .map(|cluster| (&cluster.name, cluster.nodes as usize))
        .collect();
    let masters = model
        .hosts
        .iter()
        .filter_map(|host| Some((&host.name, host.master.as_ref()?)));
    let list = |((name, listed), master): (
        (&'m String, &'m gridloom_model::Master),
        &gridloom_model::platform::Master,
    )| {
        let mut next = 0;
        let slaves = listed.slaves.iter().map(|name| {
            let slave = master.slaves[next];
            next += nodes.get(name).unwrap_or(&1);
            (name.as_str(), slave, nodes.contains_key(name))
        });
        (name.as_str(), slaves.collect())
    };
    masters.zip(platform.masters()).map(list).collect()
}

fn routes_as_trees(mut plain: Model, model: &Model, platform: &Platform) -> Model {
    plain.links.clear();
    plain.internets.clear();
    let mut trees = Trees {
        names: Names::new(plain.icons().map(|(_, name)| name)),
        model: plain,
        down: true,
    };
    for (master, slaves) in listed_routes(model, platform) {
        for down in [true, false] {
            trees.down = down;
            let paths = slaves.iter().map(|&(name, slave, headless)| {
                let mut hops = platform
                    .route(if down { slave.down } else { slave.up })
                    .to_vec();
                if !down {
                    hops.reverse();
                }
                hops.truncate(hops.len() - usize::from(headless));
                (name, hops)
            });
            trees.grow(master, &paths.collect::<Vec<_>>(), platform.elements());
        }
    }
    trees.model
}

struct Trees {
    model: Model,
    names: Names,
    /// Whether the links being added point away from the master.
    down: bool,
}

impl Trees {
    /// Adds one tree, in which paths share a link as long as they have not parted.
    fn grow(&mut self, master: &str, paths: &[(&str, Vec<u32>)], elements: &[Element]) {
        // For a branch and the element after it: the next branch, and how many paths take it.
        let mut branches: HashMap<(usize, u32), (usize, usize)> = HashMap::new();
        for (_, hops) in paths {
            hops.iter().fold(0, |branch, &hop| {
                let new = branches.len() + 1;
                let (next, users) = branches.entry((branch, hop)).or_insert((new, 0));
                *users += 1;
                *next
            });
        }
        let mut icons = HashMap::from([(0, master.to_owned())]);
        for (slave, hops) in paths {
            let mut branch = 0;
            let mut arrived = false;
            for (index, &hop) in hops.iter().enumerate() {
                let (next, users) = branches[&(branch, hop)];
                if !icons.contains_key(&next) {
                    let element = &elements[hop as usize];
                    arrived = element.contended && users == 1 && index + 1 == hops.len();
                    let icon = if arrived {
                        (*slave).to_owned()
                    } else {
                        self.junction(element)
                    };
                    self.link(
                        &icons[&branch],
                        &icon,
                        Some(element).filter(|element| element.contended),
                    );
                    icons.insert(next, icon);
                }
                branch = next;
            }
            if !arrived {
                self.link(&icons[&branch], slave, None);
            }
        }
    }

    /// The internet node after a contended element, or the one that an uncontended element is.
    fn junction(&mut self, element: &Element) -> String {
        let node = if element.contended {
            Internet::new(
                self.names.fresh(&format!("{}:end", element.name)),
                INSTANT,
                0.0,
            )
        } else {
            let name = self.names.fresh(&element.name.to_string());
            Internet::new(name, element.bandwidth, element.latency).with_load(element.load)
        };
        let name = node.name.clone();
        self.model.internets.push(node);
        name
    }

    fn link(&mut self, nearer: &str, farther: &str, element: Option<&Element>) {
        let link = match element {
            Some(element) => Link::new(
                self.names.fresh(&element.name.to_string()),
                element.bandwidth,
                element.latency,
            )
            .with_load(element.load),
            None => Link::new(self.names.fresh(&format!("{farther}:in")), INSTANT, 0.0),
        };
        let (from, to) = if self.down {
            (nearer, farther)
        } else {
            (farther, nearer)
        };
        self.model.links.push(link.with_ends(from, to));
    }
}
