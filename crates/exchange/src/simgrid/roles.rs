//! Decides who is master of whom, and gives the model their routes.

use std::collections::HashSet;

use gridloom_core::units::format_count;
use gridloom_core::{Diagnostic, Diagnostics, Law};
use gridloom_model::limits::MAX_PROBLEMS;
use gridloom_model::{Load, MachineLoad, Master, Tasks};
use gridloom_syntax::{Numbers, Spanned};

use super::ReadOptions;
use super::deployment::{Actor, read_actors};
use super::kept::Routes;
use super::limits::{MAX_HOPS, MAX_STEPS, weight_of};
use super::reader::PlatformReader;
use super::routing::Router;
use super::units::Quantity;
use super::zones::Kind;
use crate::Remedy;
use crate::xml::Element;

const POLICY: &str = "RoundRobin";
/// The host that Batsim takes for the master, unless another has that role.
const BATSIM_MASTER: &str = "master_host";

/// Works out the masters while the platform is only borrowed.
struct Roles<'p, 't> {
    platform: &'p PlatformReader<'t>,
    router: Router<'p>,
    routes: Routes,
    /// On all the routes so far.
    hops: usize,
    masters: Vec<(usize, Master)>,
    loads: Vec<MachineLoad>,
    /// About the deployment if there is one, and otherwise about the platform.
    messages: Vec<Diagnostic>,
}

/// Errors in a separate deployment file are returned; all else is reported to the platform's draft.
pub(super) fn assign(
    platform: &mut PlatformReader<'_>,
    root: Element<'_>,
    import: &ReadOptions,
) -> Result<(), Diagnostics> {
    let embedded = read_actors(&mut platform.reader, root);
    if platform.zones.hosts.is_empty() {
        let mut error = Diagnostic::error("the platform has no hosts").with_span(root.span());
        error.help = (!embedded.is_empty()).then(|| Remedy::Deployment.help().to_owned());
        platform.reader.draft.report(error);
        return Ok(());
    }
    let deployment = import
        .deployment
        .as_ref()
        .filter(|deployment| import.master.is_none() && !deployment.actors.is_empty());
    let actors = deployment.map_or(&embedded, |deployment| &deployment.actors);
    let mut roles = Roles {
        platform,
        router: Router::new(&platform.zones),
        routes: Routes::default(),
        hops: 0,
        masters: Vec::new(),
        loads: Vec::new(),
        messages: Vec::new(),
    };
    if import.master.is_none() && !actors.is_empty() {
        roles.deploy(actors);
    } else {
        roles.one_master(import.master.as_deref());
    }
    if roles.router.is_exhausted() {
        roles.messages = vec![Diagnostic::error(format!(
            "working out the routes takes more than the limit of {} steps",
            format_count(MAX_STEPS as u64)
        ))];
    }
    if roles.hops > MAX_HOPS {
        roles.messages = vec![Diagnostic::error(format!(
            "the routes between masters and slaves are longer in all than the limit of {} links",
            format_count(MAX_HOPS as u64)
        ))];
    }
    roles.routes.add_declared(platform);
    let Roles {
        routes,
        masters,
        loads,
        messages,
        ..
    } = roles;

    let draft = &mut platform.reader.draft;
    draft.model.routes = routes.routes;
    draft.model.load = (!loads.is_empty()).then_some(Load::Machine(loads));
    for (host, master) in masters {
        draft.model.hosts[host].master = Some(master);
    }
    if import.master.is_none() && !actors.iter().all(Actor::is_as_written) {
        draft.lose("the actors' own functions, arguments and times are dropped: only masters, their slaves and their tasks are kept");
    }
    let Some(deployment) = deployment else {
        messages
            .into_iter()
            .for_each(|message| draft.report(message));
        return Ok(());
    };
    let mut source = deployment.source.clone();
    messages
        .into_iter()
        .for_each(|message| source.push(message));
    if source.has_errors() {
        return Err(source);
    }
    for warning in &source {
        let line = source.position(warning).map_or(1, |position| position.line);
        draft.leave_out(Diagnostic::warning(format!(
            "in the deployment, line {line}: {warning}"
        )));
    }
    Ok(())
}

impl<'p> Roles<'p, '_> {
    fn say(&mut self, message: Diagnostic) {
        let alike = self
            .messages
            .iter()
            .filter(|said| said.severity == message.severity);
        if alike.count() < MAX_PROBLEMS {
            self.messages.push(message);
        }
    }

    fn name(&self, host: usize) -> &'p str {
        &self.platform.reader.draft.model.hosts[host].name
    }

    fn find(&self, name: &str) -> Option<usize> {
        match self.platform.zones.points[*self.platform.points.get(name)?].kind {
            Kind::Host(index) => Some(index),
            _ => None,
        }
    }

    fn unknown_host(&self, message: Diagnostic, name: &str) -> Diagnostic {
        let affordable = if self.messages.len() < MAX_PROBLEMS {
            10_000
        } else {
            0
        };
        message.with_suggestion(
            name,
            (0..self.platform.zones.hosts.len().min(affordable)).map(|host| self.name(host)),
        )
    }

    /// Adds the routes between a master and a slave. Returns whether there are any.
    fn join(&mut self, master: usize, slave: usize) -> bool {
        if self.hops > MAX_HOPS {
            return false;
        }
        let routes = self.router.both_ways(master, slave);
        let links = &self.platform.reader.draft.model.links;
        let hops = routes.iter().flatten().flatten();
        self.hops += hops
            .map(|&(link, _)| weight_of(&links[link as usize].name))
            .sum::<usize>();
        routes
            .map(|[down, up]| {
                self.routes
                    .add(self.platform, (master, slave), &down, Some(&up))
            })
            .is_some()
    }

    fn one_master(&mut self, chosen: Option<&str>) {
        let named = match chosen.map(|name| (name, self.find(name))) {
            Some((_, Some(host))) => Some(host),
            Some((name, None)) => {
                return self.say(self.unknown_host(
                    Diagnostic::error(format!("the master `{name}` is not a host of the platform")),
                    name,
                ));
            }
            None => self.platform.marked_master.or(self.find(BATSIM_MASTER)),
        };
        let master = named.unwrap_or(0);
        let others = (0..self.platform.zones.hosts.len()).filter(|&host| host != master);
        let (slaves, cut_off): (Vec<_>, Vec<_>) = others.partition(|&host| self.join(master, host));
        let name = self.name(master);
        if slaves.is_empty() {
            let warning = Diagnostic::warning(format!(
                "`{name}` has no route to another host and back, so it is not made a master"
            ));
            return self.say(warning);
        }
        if named.is_none() {
            let warning = Diagnostic::warning(format!(
                "the platform names no master, so its first host, `{name}`, is one"
            ));
            self.say(warning.with_help(Remedy::MasterOrDeployment.help()));
        }
        if let Some(&first) = cut_off.first() {
            let (count, master, first) = (cut_off.len(), self.name(master), self.name(first));
            self.say(Diagnostic::warning(format!("hosts without a route from `{master}` and back are left out: {count}, such as `{first}`")));
        }
        self.masters.push((
            master,
            Master::new(
                Some(POLICY.to_owned()),
                slaves.into_iter().map(|host| self.name(host)),
            ),
        ));
    }

    fn deploy(&mut self, actors: &[Actor]) {
        let runs = |actor: &Actor, words: &[&str]| {
            words
                .iter()
                .any(|word| actor.function.0.to_ascii_lowercase().contains(word))
        };
        let (masters, others): (Vec<_>, Vec<_>) =
            actors.iter().partition(|actor| runs(actor, &["master"]));
        let (workers, unknown): (Vec<_>, Vec<_>) = others
            .into_iter()
            .partition(|actor| runs(actor, &["worker", "slave"]));
        if masters.is_empty() {
            let error = Diagnostic::error(
                "no actor is a master: only master-worker deployments can be imported",
            );
            return self.say(error.with_span(actors[0].function.1.clone()));
        }
        for Actor { function, .. } in unknown {
            self.say(
                Diagnostic::warning(format!(
                    "the actor `{}` is neither a master nor a worker, and is ignored",
                    function.0
                ))
                .with_span(function.1.clone()),
            );
        }
        if let Some(actor) = actors.iter().find(|actor| actor.timed) {
            self.say(
                Diagnostic::warning("the start and kill times of actors are ignored")
                    .with_span(actor.host.1.clone()),
            );
        }
        let workers: Vec<_> = workers
            .into_iter()
            .map(|actor| actor.host.clone())
            .collect();
        let mut seen = HashSet::new();
        for actor in masters {
            let Spanned(name, span) = &actor.host;
            let error = |message: String| Diagnostic::error(message).with_span(span.clone());
            match self.find(name) {
                _ if self.router.is_exhausted() || self.hops > MAX_HOPS => return,
                Some(host) if seen.insert(host) => self.master(host, actor, &workers),
                Some(_) => self.say(error(format!("`{name}` already runs a master"))),
                None => self.say(self.unknown_host(
                    error(format!("the master `{name}` is not a host of the platform")),
                    name,
                )),
            }
        }
    }

    fn master(&mut self, host: usize, actor: &Actor, workers: &[Spanned<String>]) {
        let is_number = |(index, Spanned(text, span)): &(usize, &Spanned<String>)| {
            Numbers::default().real(text.trim(), span).is_some()
                && (*index < 3 || self.find(text).is_none())
        };
        let (numbers, named) = actor.arguments.split_at(
            actor
                .arguments
                .iter()
                .enumerate()
                .take_while(is_number)
                .count(),
        );
        let size = |index: usize, quantity: Quantity| {
            let Spanned(text, span) = &numbers[index];
            quantity
                .read(
                    &mut Numbers::default(),
                    text.trim(),
                    span,
                    self.platform.bare,
                )
                .unwrap_or_default()
        };
        let count = numbers
            .first()
            .and_then(|count| Numbers::count(count.0.trim()));
        let mut listed = if named.is_empty() { workers } else { named };
        let tasks = match (count, numbers.len()) {
            (Some(count), 5) => {
                let range = |first: usize, quantity| Law::Uniform {
                    min: size(first + 1, quantity),
                    max: size(first, quantity),
                };
                Tasks::new(
                    count,
                    range(1, Quantity::Speed),
                    range(3, Quantity::Bandwidth),
                )
            }
            (Some(count), 3 | 4) => {
                if let Some(used) = numbers
                    .get(3)
                    .and_then(|used| Numbers::count(used.0.trim()))
                {
                    listed = &listed[..listed.len().min(used as usize)];
                }
                Tasks::new(
                    count,
                    Law::Constant {
                        value: size(1, Quantity::Speed),
                    },
                    Law::Constant {
                        value: size(2, Quantity::Bandwidth),
                    },
                )
            }
            _ => {
                let error = Diagnostic::error(
                    "expected the master's arguments to start with the number of tasks, their work and their data",
                );
                return self.say(error.with_span(actor.function.1.clone()));
            }
        };
        if let Some(error) = tasks.work.validate().and(tasks.data.validate()).err() {
            return self.say(
                Diagnostic::error(format!("the tasks' sizes are faulty: {error}"))
                    .with_span(actor.function.1.clone()),
            );
        }
        self.loads
            .extend((tasks.count > 0).then(|| MachineLoad::new(self.name(host), tasks)));

        let mut seen = HashSet::new();
        let mut slaves = Vec::new();
        self.router.spend(listed.len());
        for Spanned(name, span) in listed {
            let warning = |why: &str| {
                Diagnostic::warning(format!("the worker `{name}` is left out: {why}"))
                    .with_span(span.clone())
            };
            match self.find(name) {
                None => {
                    self.say(self.unknown_host(warning("it is not a host of the platform"), name))
                }
                Some(slave) if slave == host => self.say(warning(
                    "it is on the master's host, and masters never compute",
                )),
                Some(slave) if !seen.insert(slave) => self.say(warning("its host already has one")),
                Some(slave) if self.join(host, slave) => slaves.push(name),
                Some(_) => {
                    let message = format!(
                        "the platform has no route from `{}` to `{name}` and back",
                        self.name(host)
                    );
                    self.say(Diagnostic::error(message).with_span(span.clone()));
                }
            }
        }
        self.masters.push((
            host,
            Master::new(
                Some(actor.policy.as_deref().unwrap_or(POLICY).to_owned()),
                slaves,
            ),
        ));
    }
}
