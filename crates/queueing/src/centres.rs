//! The four kinds of service centre.

use gridloom_core::Diagnostic;
use gridloom_model::{Cluster, Field, Host, Internet, Link, Subject};
use gridloom_syntax::keyword::{MASTER, SLAVE};
use gridloom_syntax::value::{
    background_load, bandwidth, cores, count, keyword, latency, master_clause, name, policy, power,
};
use gridloom_syntax::{Draft, Input, Parse, Spanned};
use nom::Parser;
use nom::combinator::{cond, value};
use nom::multi::fill;

use crate::PREFIX;
use crate::keywords::*;

pub(crate) fn centre<'a>(input: Input<'a>, draft: &mut Draft<'_>) -> Parse<'a, ()> {
    let outcome = keyword(KINDS)(input).and_then(|(rest, kind)| {
        let (rest, id) = name("a centre's name")(rest)?;
        match kind.0.0.as_bytes().last() {
            Some(b'0') => host(rest, draft, id),
            Some(b'1') => cluster(rest, draft, id),
            Some(b'2') => network(
                rest,
                draft,
                id,
                Subject::Link(draft.model.links.len() as u32),
            ),
            _ => network(
                rest,
                draft,
                id,
                Subject::Internet(draft.model.internets.len() as u32),
            ),
        }
    });
    if let (Err(_), [_, Some(id)]) = (&outcome, input.peek()) {
        let id = id.name().unwrap_or_default();
        draft.skip(id.strip_prefix(PREFIX).unwrap_or_default());
        draft.skip(id);
    }
    outcome
}

/// A number that the kind of centre fixes.
fn fixed<'a>(number: u64, what: &'static str) -> impl Fn(Input<'a>) -> Parse<'a, ()> {
    move |input| match count(what)(input)? {
        (rest, Spanned(found, _)) if found == number => Ok((rest, ())),
        (rest, Spanned(found, span)) => Err(rest
            .refuse(Diagnostic::error(format!("expected {what}, found {found}")).with_span(span))),
    }
}

/// The names of a centre's queues and of its server, which nothing refers to.
fn queues_and_server<'a, const QUEUE_COUNT: usize>(input: Input<'a>) -> Parse<'a, ()> {
    let mut queues = [(); QUEUE_COUNT];
    let queue = |input| value((), name("a queue's name")).parse(input);
    value(
        (),
        (
            keyword(&[QUEUES]),
            fill(queue, &mut queues),
            keyword(&[SERVERS]),
            name("a server's name"),
        ),
    )
    .parse(input)
}

fn one_queue(input: Input<'_>) -> Parse<'_, ()> {
    fixed(1, "1, the number of queues")(input)
}

fn processing(input: Input<'_>) -> Parse<'_, ()> {
    fixed(0, "0, which marks a processing server")(input)
}

fn host<'a>(input: Input<'a>, draft: &mut Draft<'_>, id: Spanned<String>) -> Parse<'a, ()> {
    let servers = cores("a whole number of servers");
    let (rest, ((), cores, (), (), power, load, role)) = (
        one_queue,
        servers,
        queues_and_server::<1>,
        processing,
        power,
        background_load,
        keyword(&[SLAVE, MASTER]),
    )
        .parse(input)?;
    let (rest, master) = cond(role.0 == MASTER, master_clause).parse(rest)?;

    let subject = Subject::Host(draft.model.hosts.len() as u32);
    let mut host = Host::new(
        id.mark(draft, subject, Field::Name),
        power.mark(draft, subject, Field::Power),
    )
    .with_load(input.text.load(draft, subject, load))
    .with_cores(cores.mark(draft, subject, Field::Cores));
    host.master = master.map(|master| master.mark(draft, subject));
    draft.model.hosts.push(host);
    Ok((rest, ()))
}

fn cluster<'a>(input: Input<'a>, draft: &mut Draft<'_>, id: Spanned<String>) -> Parse<'a, ()> {
    let shape = (
        fixed(2, "2, the number of a cluster's queues"),
        count("a whole number of nodes"),
    );
    let (rest, (((), nodes), policy, (), (), power, bandwidth, latency)) = (
        shape,
        policy,
        queues_and_server::<2>,
        processing,
        power,
        bandwidth,
        latency,
    )
        .parse(input)?;

    let subject = Subject::Cluster(draft.model.clusters.len() as u32);
    let mut cluster = Cluster::new(
        id.mark(draft, subject, Field::Name),
        nodes.mark(draft, subject, Field::Count),
        power.mark(draft, subject, Field::Power),
        bandwidth.mark(draft, subject, Field::Bandwidth),
        latency.mark(draft, subject, Field::Latency),
    );
    cluster.head = true;
    cluster.policy = policy.mark(draft, subject, Field::Policy);
    draft.model.clusters.push(cluster);
    Ok((rest, ()))
}

/// A link or an internet node. The load comes before the latency, unlike in the iconic text.
fn network<'a>(
    input: Input<'a>,
    draft: &mut Draft<'_>,
    id: Spanned<String>,
    subject: Subject,
) -> Parse<'a, ()> {
    let kind = fixed(1, "1, which marks a communication server");
    let head = (
        one_queue,
        fixed(1, "1, the number of servers"),
        queues_and_server::<1>,
        kind,
    );
    let (rest, (_, bandwidth, load, latency)) =
        (head, bandwidth, background_load, latency).parse(input)?;

    let name = id.mark(draft, subject, Field::Name);
    let bandwidth = bandwidth.mark(draft, subject, Field::Bandwidth);
    let latency = latency.mark(draft, subject, Field::Latency);
    let load = input.text.load(draft, subject, load);
    match subject {
        Subject::Link(_) => draft
            .model
            .links
            .push(Link::new(name, bandwidth, latency).with_load(load)),
        _ => draft
            .model
            .internets
            .push(Internet::new(name, bandwidth, latency).with_load(load)),
    }
    Ok((rest, ()))
}
