//! Writes a platform and a deployment in version 4.1.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use gridloom_core::Label;
use gridloom_core::units::format_count;
use gridloom_model::platform::Node;
use gridloom_model::{Duplex, Error, Field, Model, Platform, Problem, Subject};
use gridloom_syntax::lower::Losses;
use gridloom_syntax::shifted;

use super::limits::{MAX_HOPS, MAX_HOSTS, weight_of};
use crate::shares::shares;
use crate::xml::Writer;

pub(super) const ZONE: &str = "grid";
const PROLOG: &str =
    "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n";
/// SimGrid's Full routing keeps a table of all pairs, which takes 200 MB at this many hosts.
const MOST_HOSTS_IN_FULL: usize = 5000;

/// A model as SimGrid's pair of files.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Files {
    /// The hosts, the links, and the routes between each master and its slaves.
    pub platform: String,
    /// An actor `master` on each master, and an actor `worker` on each worker.
    pub deployment: String,
    /// One sentence for each kind of thing that was dropped or changed.
    pub losses: Vec<String>,
}

/// `model` as a platform and a deployment of version 4.1.
///
/// # Errors
/// If the model has errors, since its routes are needed, or has more than 250,000 hosts or
/// 4,000,000 links on its routes.
pub fn print(model: &Model) -> Result<Files, Error> {
    let platform = Platform::allowing_no_master(model)?;
    check_size(model, &platform)?;
    let mut losses = Losses::default();
    let loaded = (model.hosts.iter().map(|host| (&host.name, host.load)))
        .chain(model.internets.iter().map(|node| (&node.name, node.load)))
        .chain(model.links.iter().map(|link| (&link.name, link.load)));
    losses.note(
        "background loads are taken off the speeds and bandwidths",
        loaded.filter(|icon| icon.1 != 0.0).map(|icon| icon.0),
    );
    losses.note(
        "clusters become their hosts, with a link for the switch and a host for the head",
        model.clusters.iter().map(|cluster| &cluster.name),
    );
    losses.note_if(platform.masters().iter().any(|master| !master.top), "masters of masters are deployed as plain masters: passing tasks on is left to your program");
    losses.note_if(
        model.links.iter().any(|link| link.ends.is_some()),
        "links lose their ends, and internet nodes become links: only the routes over them are kept",
    );
    losses.owners(model);
    losses.positions(model);
    losses.outages(model);
    Ok(Files {
        platform: write_platform(model, &platform, &mut losses),
        deployment: write_deployment(&platform, &mut losses),
        losses: losses.0,
    })
}

fn check_size(model: &Model, platform: &Platform) -> Result<(), Problem> {
    let weights: Vec<_> = platform
        .elements()
        .iter()
        .map(|element| weight_of(&element.name.to_string()))
        .collect();
    let slaves = platform.masters().iter().flat_map(|master| &master.slaves);
    let hops = slaves
        .flat_map(|slave| [slave.down, slave.up])
        .flat_map(|route| platform.route(route));
    let limit = if platform.host_count() as u64 > MAX_HOSTS {
        format!("{} hosts", format_count(MAX_HOSTS))
    } else if hops
        .take(MAX_HOPS + 1)
        .map(|&hop| weights[hop as usize])
        .sum::<usize>()
        > MAX_HOPS
    {
        format!("{} links on its routes", format_count(MAX_HOPS as u64))
    } else {
        return Ok(());
    };
    let message = format!("the model is past the limit of {limit} for a SimGrid platform");
    Err(Problem::error(model, Subject::Model, Field::Count, message))
}

fn start_file() -> Writer {
    let mut out = Writer::new(PROLOG, 4);
    out.start("platform", &[("version", &"4.1")]);
    out
}

fn name(platform: &Platform, node: Node) -> &Label {
    match node {
        Node::Worker(index) => &platform.workers()[index as usize].name,
        Node::Master(index) => &platform.masters()[index as usize].name,
    }
}

/// A link's name, and its direction if it is split.
type Crossing = (String, Option<&'static str>);

fn write_platform(model: &Model, platform: &Platform, losses: &mut Losses) -> String {
    let full = platform.workers().len() + platform.masters().len() <= MOST_HOSTS_IN_FULL;
    losses.note_if(!full && platform.masters().len() > 1, "with this many hosts the routing is Dijkstra, which may find shorter ways through other hosts");
    let mut out = start_file();
    out.start(
        "zone",
        &[
            ("id", &zone_name(model)),
            ("routing", if full { &"Full" } else { &"DijkstraCache" }),
        ],
    );
    write_hosts(&mut out, model, platform);
    let crossings = write_links(&mut out, model, platform);

    let mut route = |from: &dyn Display,
                     to: &dyn Display,
                     hops: &mut dyn Iterator<Item = &Crossing>| {
        out.start(
            "route",
            &[("src", from), ("dst", to), ("symmetrical", &"NO")],
        );
        for (link, direction) in hops {
            match direction {
                Some(direction) => out.empty("link_ctn", &[("id", link), ("direction", direction)]),
                None => out.empty("link_ctn", &[("id", link)]),
            }
        }
        out.close();
    };
    let mut written = HashSet::new();
    for master in platform.masters() {
        for slave in &master.slaves {
            let other = name(platform, slave.node);
            for (from, to, way) in [
                (&master.name, other, slave.down),
                (other, &master.name, slave.up),
            ] {
                route(
                    from,
                    to,
                    &mut platform
                        .route(way)
                        .iter()
                        .map(|&hop| &crossings[hop as usize]),
                );
                written.insert((from.clone(), to.clone()));
            }
        }
    }
    // Given routes that no master uses are kept too, where both ends are hosts in SimGrid.
    let headless: HashSet<_> = model
        .clusters
        .iter()
        .filter(|cluster| !cluster.head)
        .map(|cluster| &cluster.name)
        .collect();
    let mut directions: HashMap<&str, Vec<&Crossing>> = HashMap::new();
    crossings
        .iter()
        .for_each(|crossing| directions.entry(&crossing.0).or_default().push(crossing));
    for given in model
        .routes
        .iter()
        .filter(|route| full && !headless.contains(&route.from) && !headless.contains(&route.to))
    {
        let ways = [
            (&given.from, &given.to, false),
            (&given.to, &given.from, true),
        ];
        for (from, to, back) in ways.into_iter().take(1 + usize::from(given.two_way)) {
            if written.insert((from.as_str().into(), to.as_str().into())) {
                let mut hops = given.hops.iter().map(|hop| {
                    let both = &directions[hop.name.as_str()];
                    both[usize::from(hop.reversed != back) % both.len()]
                });
                if back {
                    route(from, to, &mut hops.rev())
                } else {
                    route(from, to, &mut hops)
                }
            }
        }
    }
    out.finish()
}

/// SimGrid's zones and hosts share one set of names.
fn zone_name(model: &Model) -> String {
    gridloom_syntax::lower::Names::new(model.icons().map(|(_, name)| name)).fresh(ZONE)
}

fn write_hosts(out: &mut Writer, model: &Model, platform: &Platform) {
    let first = platform.top_masters().next();
    // Machines come first among the masters. A cluster's head has one core.
    let mut cores = model
        .hosts
        .iter()
        .filter(|host| host.master.is_some())
        .map(|host| host.cores);
    for (index, master) in (0..).zip(platform.masters()) {
        // SimGrid wants a speed above 0, even for a host that computes nothing.
        let speed = format!("{}Mf", (master.power * (1.0 - master.load)).max(1e-6));
        let cores = cores.next().unwrap_or(1);
        let attributes: [(_, &dyn Display); 3] =
            [("id", &master.name), ("speed", &speed), ("core", &cores)];
        out.start("host", &attributes[..2 + usize::from(cores > 1)]);
        if Some(index) == first {
            out.empty("prop", &[("id", &"role"), ("value", &"master")]);
        }
        out.close();
    }
    for worker in platform.workers() {
        let attributes: [(_, &dyn Display); 3] = [
            ("id", &worker.name),
            ("speed", &format!("{}Mf", worker.speed())),
            ("core", &worker.cores),
        ];
        out.empty("host", &attributes[..2 + usize::from(worker.cores > 1)]);
    }
}

/// Writes a link for each element, or for each pair that is a split link. Returns how each
/// element is crossed.
fn write_links(out: &mut Writer, model: &Model, platform: &Platform) -> Vec<Crossing> {
    let mut splits = model.links.iter().map(|link| link.duplex == Duplex::Split);
    let mut crossings = Vec::new();
    while let Some(element) = platform.elements().get(crossings.len()) {
        let split = splits.next().unwrap_or(false);
        let (sharing, directions) = match (element.contended, split) {
            (true, true) => ("SPLITDUPLEX", [Some("UP"), Some("DOWN")]),
            (true, false) => ("SHARED", [None; 2]),
            (false, _) => ("FATPIPE", [None; 2]),
        };
        let (bandwidth, latency) = (
            format!("{}Mbps", element.speed()),
            format!("{}s", element.latency),
        );
        out.empty(
            "link",
            &[
                ("id", &element.name),
                ("bandwidth", &bandwidth),
                ("latency", &latency),
                ("sharing_policy", &sharing),
            ],
        );
        crossings.extend(
            directions
                .into_iter()
                .take(1 + usize::from(split))
                .map(|direction| (element.name.to_string(), direction)),
        );
    }
    crossings
}

fn write_deployment(platform: &Platform, losses: &mut Losses) -> String {
    let mut out = start_file();
    let mut employed = vec![false; platform.workers().len()];
    for (master, share) in platform.masters().iter().zip(shares(platform, losses)) {
        out.start("actor", &[("host", &master.name), ("function", &"master")]);
        for value in [
            share.count.to_string(),
            shifted(share.work, 6),
            shifted(share.data / 8.0, 6),
        ] {
            out.empty("argument", &[("value", &value)]);
        }
        for slave in &master.slaves {
            out.empty("argument", &[("value", name(platform, slave.node))]);
            if let Node::Worker(index) = slave.node {
                employed[index as usize] = true;
            }
        }
        out.empty("prop", &[("id", &"policy"), ("value", &master.policy)]);
        out.close();
    }
    for (worker, _) in platform
        .workers()
        .iter()
        .zip(employed)
        .filter(|(_, employed)| *employed)
    {
        out.empty("actor", &[("host", &worker.name), ("function", &"worker")]);
    }
    out.finish()
}
