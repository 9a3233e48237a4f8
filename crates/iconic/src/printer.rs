//! Prints a model, in iSPD's plain grammar where that can hold it.

use gridloom_core::Law;
use gridloom_model::{
    Arrivals, DEFAULT_OWNER, Duplex, Language, Link, Load, MachineLoad, Model, Outage, Point,
    Receivers, Route, Schedule, Tasks,
};
use gridloom_syntax::Printer;
use gridloom_syntax::keyword::{MACHINE, RANDOM};
use gridloom_syntax::load as plain;

use crate::keywords::*;

/// The whole of `model` as iconic text, with English keywords.
///
/// The text starts with a version statement only if the model needs an extension.
pub fn print(model: &Model) -> String {
    print_in(model, Language::English)
}

/// As [`print()`], with the keywords of `language`.
pub fn print_in(model: &Model, language: Language) -> String {
    // CLUSTER and INET are the same in both languages, and alone they are read as English.
    let shows_language = !model.hosts.is_empty() || !model.links.is_empty() || model.load.is_some();
    let plain_language = if shows_language {
        language
    } else {
        Language::English
    };
    let mut plain = Printer::new(plain_language, false, is_reserved);
    statements(&mut plain, model);
    if !plain.used_extension {
        return plain.finish();
    }
    let mut extended = Printer::new(language, true, is_reserved_with_extensions);
    extended.keyword(VERSION).word(crate::VERSION);
    statements(&mut extended, model);
    extended.finish()
}

fn statements(out: &mut Printer, model: &Model) {
    if !model.owners.is_empty() {
        names(out.end_line().extension(USERS), &model.owners);
    }
    for host in &model.hosts {
        out.end_line()
            .keyword(HOST)
            .name(&host.name)
            .real(host.power)
            .load(host.load);
        options(out, host.cores, &host.owner, host.position);
        out.role(host.master.as_ref(), "");
    }
    for cluster in &model.clusters {
        out.end_line()
            .keyword(CLUSTER)
            .name(&cluster.name)
            .word(cluster.nodes);
        out.real(cluster.power)
            .real(cluster.bandwidth)
            .real(cluster.latency);
        out.policy(cluster.policy.as_deref());
        if !cluster.head {
            out.extension(HEADLESS);
        }
        options(out, cluster.cores, &cluster.owner, cluster.position);
    }
    for node in &model.internets {
        out.end_line().keyword(INET).name(&node.name);
        out.real(node.bandwidth).real(node.latency).load(node.load);
        options(out, 1, DEFAULT_OWNER, node.position);
    }
    model
        .links
        .iter()
        .for_each(|item| link(out.end_line(), item));
    model
        .routes
        .iter()
        .for_each(|item| route(out.end_line(), item));
    model
        .outages
        .iter()
        .for_each(|item| outage(out.end_line(), item));
    model
        .load
        .iter()
        .for_each(|item| load(out.end_line(), item));
    match &model.receivers {
        Receivers::Top => {
            out.end_line().extension(SUBMIT).keyword(TOP);
        }
        Receivers::Named(masters) => names(out.end_line().extension(SUBMIT).keyword(TO), masters),
        _ => {}
    }
}

fn names(out: &mut Printer, names: &[String]) {
    for name in names {
        out.wrap().name(name);
    }
}

fn options(out: &mut Printer, cores: u32, owner: &str, position: Option<Point>) {
    if cores != 1 {
        out.extension(CORES).word(cores);
    }
    if owner != DEFAULT_OWNER {
        out.extension(OWNER).name(owner);
    }
    if let Some(Point { x, y }) = position {
        out.extension(AT).word(x).word(y);
    }
}

fn link(out: &mut Printer, link: &Link) {
    out.keyword(LINK)
        .name(&link.name)
        .real(link.bandwidth)
        .real(link.latency)
        .load(link.load);
    match &link.ends {
        Some(ends) => {
            out.keyword(CONNECTS).name(&ends.from).name(&ends.to);
        }
        None => out.used_extension = true,
    }
    let flags = [
        (SPLIT, link.duplex == Duplex::Split),
        (SHARED, link.duplex == Duplex::Shared),
        (UNCONTENDED, !link.contended),
    ];
    for (flag, _) in flags.into_iter().filter(|(_, set)| *set) {
        out.extension(flag);
    }
}

fn route(out: &mut Printer, route: &Route) {
    out.extension(ROUTE).name(&route.from).name(&route.to);
    if route.two_way {
        out.keyword(BOTH);
    }
    out.keyword(VIA);
    for hop in &route.hops {
        out.wrap();
        if hop.reversed {
            out.keyword(BACK);
        }
        out.name(&hop.name);
    }
}

fn outage(out: &mut Printer, outage: &Outage) {
    out.extension(OUTAGE).name(&outage.target);
    match &outage.schedule {
        Schedule::Listed(windows) => {
            for window in windows {
                out.wrap().keyword(DOWN).real(window.start).real(window.end);
            }
        }
        Schedule::Random { failure, repair } => {
            law(out.keyword(FAILS), failure);
            law(out.keyword(REPAIR), repair);
        }
        _ => {}
    }
}

fn law(out: &mut Printer, law: &Law) {
    match law {
        Law::Constant { value } => out.real(*value),
        _ => out.word(law),
    };
}

fn tasks(out: &mut Printer, tasks: &Tasks) {
    out.extension(TASKS).word(tasks.count);
    law(out.keyword(WORK), &tasks.work);
    law(out.keyword(DATA), &tasks.data);
    match tasks.arrivals {
        Arrivals::Burst { mean: 0.0 } => out,
        Arrivals::Poisson { mean_gap } => out.keyword(POISSON).real(mean_gap),
        burst => out.keyword(BURST).real(burst.mean()),
    };
}

fn load(out: &mut Printer, load: &Load) {
    out.keyword(LOAD);
    match load {
        Load::Random(random) if !is_plain_random(random) => tasks(out.keyword(RANDOM), random),
        Load::Machine(loads) if !loads.iter().all(is_plain_machine) => {
            out.keyword(MACHINE);
            for load in loads {
                tasks(out.continue_line().name(&load.master), &load.tasks);
                options(out, 1, &load.owner, None);
                if let Some(application) = &load.application {
                    out.keyword(APPLICATION).name(application);
                }
            }
        }
        Load::Trace(trace) => {
            plain::print(out, load, "");
            if let Some(count) = trace.tasks {
                out.extension(TASKS).word(count);
            }
            if let Some(format) = trace.format {
                out.extension(FORMAT).word(format.name());
            }
        }
        _ => plain::print(out, load, ""),
    }
}

/// Whether iSPD's `RANDOM` load can hold these tasks.
fn is_plain_random(tasks: &Tasks) -> bool {
    let two_stage = |law: &Law| matches!(law, Law::TwoStageUniform { .. });
    two_stage(&tasks.work)
        && two_stage(&tasks.data)
        && matches!(tasks.arrivals, Arrivals::Burst { .. })
}

/// Whether one entry of iSPD's `MACHINE` load can hold this.
fn is_plain_machine(load: &MachineLoad) -> bool {
    let uniform = |law: &Law| matches!(law, Law::Uniform { .. });
    let anonymous = load.owner == DEFAULT_OWNER && load.application.is_none();
    anonymous
        && uniform(&load.tasks.work)
        && uniform(&load.tasks.data)
        && load.tasks.arrivals == Arrivals::MACHINE
}
