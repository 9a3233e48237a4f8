//! Turns the entities and links that a program makes into a model.

use std::ops::Range;

use gridloom_core::Diagnostic;
use gridloom_model::limits::MAX_SLAVES;
use gridloom_model::{Cluster, Duplex, Field, Host, Internet, Link, Master, Subject};
use gridloom_syntax::Draft;
use gridloom_syntax::lower::{INSTANT, Names};

use super::grid::{Access, Entity, Grid, Role};
use crate::Remedy;

struct Assembly<'a, 'd> {
    draft: &'a mut Draft<'d>,
    names: Names,
    /// The hosts and clusters that compute.
    workers: Vec<String>,
    /// The junction of the entities that have a baud rate and no link.
    hub: Option<String>,
}

pub(super) fn assemble(grid: &Grid, master: Option<&str>, draft: &mut Draft<'_>) {
    let entities = || {
        grid.entities
            .iter()
            .filter(|entity| !matches!(entity.role, Role::Unknown))
    };
    let taken = entities().map(|entity| entity.name.as_str());
    let mut assembly = Assembly {
        draft,
        names: Names::new(taken),
        workers: Vec::new(),
        hub: None,
    };
    let Some(first) = grid
        .entities
        .iter()
        .find(|entity| matches!(entity.role, Role::Resource(_)))
    else {
        return assembly
            .draft
            .report(Diagnostic::error("`main` makes no `GridResource`").with_span(0..0));
    };
    let mut masters = Vec::new();
    for entity in entities() {
        let is_master = master.map_or(matches!(entity.role, Role::User), |name| {
            name == entity.name
        });
        masters.extend(assembly.entity(entity, is_master));
        match entity.access {
            Some(Access::Direct(bits_per_second)) => {
                assembly.join_hub(&entity.name, bits_per_second / 1e6, &entity.span)
            }
            Some(Access::Link(link)) if grid.links[link].ends.is_none() => {
                let message = format!(
                    "the link of `{}` is never attached to a router",
                    entity.name
                );
                assembly
                    .draft
                    .report(Diagnostic::error(message).with_span(entity.span.clone()));
            }
            Some(Access::Elsewhere {
                bits_per_second, ..
            }) => {
                assembly.join_unattached(
                    grid,
                    &entity.name,
                    bits_per_second.map_or(INSTANT, |rate| rate / 1e6),
                    &entity.span,
                );
            }
            _ => {}
        }
    }
    for link in &grid.links {
        if let Some([from, to]) = link
            .ends
            .map(|ends| ends.map(|end| grid.entities[end].name.as_str()))
        {
            assembly.link(
                &link.name,
                link.bits_per_second / 1e6,
                link.milliseconds / 1e3,
                [from, to],
                &link.span,
            );
        }
    }
    if let (Some(name), []) = (master, &masters[..]) {
        let error = Diagnostic::error(format!(
            "the master `{name}` is neither a user nor a resource of one machine"
        ));
        let others = entities()
            .map(|entity| entity.name.as_str())
            .filter(|other| *other != name);
        return assembly.draft.report(error.with_suggestion(name, others));
    }
    if masters.is_empty() {
        masters.push(assembly.invent_master(grid, &first.span));
    }
    if (masters.len() * assembly.workers.len()) as u64 > MAX_SLAVES {
        let message = format!(
            "every user is a master of every resource, which goes past the limit of {MAX_SLAVES} slaves"
        );
        return assembly
            .draft
            .report(Diagnostic::error(message).with_help(Remedy::Master.help()));
    }
    for host in masters {
        assembly.draft.model.hosts[host].master = Some(Master::new(
            Some("RoundRobin".to_owned()),
            &assembly.workers,
        ));
    }
    if let Some(span) = grid.gridlets.clone() {
        assembly.draft.report(
            Diagnostic::warning("gridlets are not imported, so the model has no load")
                .with_span(span),
        );
    }
}

impl Assembly<'_, '_> {
    /// Adds an entity's icons. Returns its host if it is to be a master.
    fn entity(&mut self, entity: &Entity, is_master: bool) -> Option<usize> {
        let Entity { name, span, .. } = entity;
        match &entity.role {
            Role::Unknown => {}
            Role::Router | Role::Service => self.junction(name, span),
            Role::User if is_master => return Some(self.host(Host::new(name, 0.0), span)),
            // A user that is not a master is only the end of its link.
            Role::User => self.junction(name, span),
            Role::Resource(machines) => match machines[..] {
                [(cores, rating)] => {
                    let host = self.host(Host::new(name, rating).with_cores(cores), span);
                    self.workers.extend((!is_master).then(|| name.clone()));
                    return is_master.then_some(host);
                }
                [first @ (cores, rating), ..]
                    if machines.iter().all(|&machine| machine == first) =>
                {
                    self.draft.mark(
                        Subject::Cluster(self.draft.model.clusters.len() as u32),
                        Field::Name,
                        span.clone(),
                    );
                    self.draft.model.clusters.push(
                        Cluster::new(name, machines.len() as u64, rating, INSTANT, 0.0)
                            .with_cores(cores),
                    );
                    self.workers.push(name.clone());
                }
                _ => {
                    self.junction(name, span);
                    for (index, &(cores, rating)) in machines.iter().enumerate() {
                        let machine = self.names.fresh(&format!("{name}_{index}"));
                        self.host(Host::new(&machine, rating).with_cores(cores), span);
                        self.link(
                            &format!("{machine}_link"),
                            INSTANT,
                            0.0,
                            [name, &machine],
                            span,
                        );
                        self.workers.push(machine);
                    }
                }
            },
        }
        None
    }

    fn host(&mut self, host: Host, span: &Range<usize>) -> usize {
        let index = self.draft.model.hosts.len();
        self.draft
            .mark(Subject::Host(index as u32), Field::Name, span.clone());
        self.draft.model.hosts.push(host);
        index
    }

    fn junction(&mut self, name: &str, span: &Range<usize>) {
        self.draft.mark(
            Subject::Internet(self.draft.model.internets.len() as u32),
            Field::Name,
            span.clone(),
        );
        self.draft
            .model
            .internets
            .push(Internet::new(name, INSTANT, 0.0));
    }

    fn link(
        &mut self,
        name: &str,
        bandwidth: f64,
        latency: f64,
        [from, to]: [&str; 2],
        span: &Range<usize>,
    ) {
        self.draft.mark(
            Subject::Link(self.draft.model.links.len() as u32),
            Field::Name,
            span.clone(),
        );
        let link = Link::new(self.names.fresh(name), bandwidth, latency);
        self.draft
            .model
            .links
            .push(link.with_ends(from, to).with_duplex(Duplex::Split));
    }

    fn join_hub(&mut self, name: &str, bandwidth: f64, span: &Range<usize>) {
        let hub = self.hub.take().unwrap_or_else(|| {
            let hub = self.names.fresh("network");
            self.junction(&hub, span);
            hub
        });
        self.link(&format!("{name}_link"), bandwidth, 0.0, [name, &hub], span);
        self.hub = Some(hub);
    }

    /// Joins an entity to the first router, or to the hub if the resources have no network.
    /// Returns what to call that place.
    fn join_unattached<'g>(
        &mut self,
        grid: &'g Grid,
        name: &str,
        bandwidth: f64,
        span: &Range<usize>,
    ) -> &'g str {
        match grid
            .entities
            .iter()
            .find(|entity| matches!(entity.role, Role::Router))
        {
            Some(router) => {
                self.link(
                    &format!("{name}_link"),
                    bandwidth,
                    0.0,
                    [name, &router.name],
                    span,
                );
                &router.name
            }
            None => {
                self.join_hub(name, bandwidth, span);
                "the network"
            }
        }
    }

    fn invent_master(&mut self, grid: &Grid, span: &Range<usize>) -> usize {
        let name = self.names.fresh("user");
        let place = self.join_unattached(grid, &name, INSTANT, span);
        let warning = Diagnostic::warning(format!(
            "this file makes no user, so a master `{name}` is added at {place}"
        ));
        self.draft.report(warning.with_help(Remedy::Master.help()));
        self.host(Host::new(name, 0.0), span)
    }
}
