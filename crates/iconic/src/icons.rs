//! The statements for hosts, clusters, internet nodes and links.

use gridloom_core::Diagnostic;
use gridloom_model::{Cluster, DEFAULT_OWNER, Duplex, Field, Host, Internet, Link, Point, Subject};
use gridloom_syntax::keyword::{Keyword, MASTER, SLAVE};
use gridloom_syntax::value::{
    background_load, bandwidth, cores, count, keyword, latency, master_clause, name, policy, power,
    real,
};
use gridloom_syntax::{Draft, Input, Parse, Spanned};
use nom::Parser;
use nom::combinator::{cond, cut, opt};
use nom::sequence::preceded;

use crate::keywords::*;
use crate::parser::extension;

/// The extensions that may follow an icon's numbers, in any order.
struct Options {
    subject: Subject,
    allowed: &'static [Keyword],
    seen: Vec<Keyword>,
    owner: String,
    cores: u32,
    position: Option<Point>,
}

impl Options {
    fn new(subject: Subject, allowed: &'static [Keyword]) -> Self {
        Self {
            subject,
            allowed,
            seen: Vec::new(),
            owner: DEFAULT_OWNER.to_owned(),
            cores: 1,
            position: None,
        }
    }

    fn read<'a>(&mut self, mut input: Input<'a>, draft: &mut Draft<'_>) -> Parse<'a, ()> {
        while let Some((rest, Spanned(option, span))) = extension(input, draft, self.allowed) {
            let duplex = |keyword| matches!(keyword, SPLIT | SHARED);
            if let Some(earlier) = self
                .seen
                .iter()
                .find(|&&seen| seen == option || (duplex(seen) && duplex(option)))
            {
                let message = format!("this icon already has `{}`", earlier.0);
                return Err(rest.refuse(Diagnostic::error(message).with_span(span)));
            }
            self.seen.push(option);
            input = match option {
                OWNER => self.read_owner(rest, draft)?.0,
                CORES => {
                    let (rest, found) = cores("a whole number of cores")(rest)?;
                    self.cores = found.mark(draft, self.subject, Field::Cores);
                    rest
                }
                AT => {
                    let coordinate = || real("a coordinate").map(|value| value.0.round() as i32);
                    let (rest, (x, y)) = (coordinate(), coordinate()).parse(rest)?;
                    self.position = Some(Point { x, y });
                    rest
                }
                _ => rest,
            };
        }
        Ok((input, ()))
    }

    fn read_owner<'a>(&mut self, input: Input<'a>, draft: &mut Draft<'_>) -> Parse<'a, ()> {
        let (rest, owner) = name("an owner's name")(input)?;
        self.owner = owner.mark(draft, self.subject, Field::Owner);
        Ok((rest, ()))
    }

    /// Reads the last options. A stray word on the same line is most likely a misspelt one.
    fn finish<'a>(&mut self, input: Input<'a>, draft: &mut Draft<'_>) -> Parse<'a, ()> {
        let (rest, ()) = self.read(input, draft)?;
        match rest.token() {
            Some((_, token))
                if rest.text.extended.get() && !token.first_on_line && !token.is(STATEMENTS) =>
            {
                Err(rest.expected_keyword(self.allowed))
            }
            _ => Ok((rest, ())),
        }
    }
}

pub(crate) fn host<'a>(input: Input<'a>, draft: &mut Draft<'_>) -> Parse<'a, ()> {
    let subject = Subject::Host(draft.model.hosts.len() as u32);
    let (mut rest, (name, power, load)) =
        (name("a host's name"), power, background_load).parse(input)?;
    let mut options = Options::new(subject, HOST_OPTIONS);
    // The grammar notes of iSPD's authors put an owner before the role.
    if let [Some(first), Some(second)] = rest.peek()
        && second.is(&[MASTER, SLAVE])
        && !(first.is(&[MASTER, SLAVE]) || first.is(HOST_OPTIONS) || first.is_number())
    {
        rest = options.read_owner(rest, draft)?.0;
    }
    let (rest, ()) = options.read(rest, draft)?;
    let (rest, role) = keyword(&[SLAVE, MASTER])(rest)?;
    let (rest, master) = cond(role.0 == MASTER, master_clause).parse(rest)?;
    let (rest, ()) = options.finish(rest, draft)?;

    let mut host = Host::new(
        name.mark(draft, subject, Field::Name),
        power.mark(draft, subject, Field::Power),
    )
    .with_load(input.text.load(draft, subject, load))
    .with_cores(options.cores)
    .with_owner(options.owner);
    host.master = master.map(|master| master.mark(draft, subject));
    host.position = options.position;
    draft.model.hosts.push(host);
    Ok((rest, ()))
}

pub(crate) fn cluster<'a>(input: Input<'a>, draft: &mut Draft<'_>) -> Parse<'a, ()> {
    const OPTIONS: &[Keyword] = &[HEADLESS, OWNER, CORES, AT];
    let subject = Subject::Cluster(draft.model.clusters.len() as u32);
    let (mut rest, (name, nodes, power, bandwidth, latency)) = (
        name("a cluster's name"),
        count("a whole number of nodes"),
        power,
        bandwidth,
        latency,
    )
        .parse(input)?;
    let mut options = Options::new(subject, OPTIONS);
    // The same notes put an owner before the policy.
    if let Some((after, _)) = rest.token().filter(|_| !rest.text.extended.get())
        && after
            .token()
            .is_some_and(|(_, next)| !(next.first_on_line || next.is(OPTIONS)))
        && !rest.is_at_end()
        && !after.is_at_end()
    {
        rest = options.read_owner(rest, draft)?.0;
    }
    if rest
        .token()
        .is_some_and(|(_, token)| token.is_exactly(OPTIONS))
    {
        return Err(rest.expected("a policy, or `---` for none"));
    }
    let (rest, policy) = policy(rest)?;
    let (rest, ()) = options.finish(rest, draft)?;

    let mut cluster = Cluster::new(
        name.mark(draft, subject, Field::Name),
        nodes.mark(draft, subject, Field::Count),
        power.mark(draft, subject, Field::Power),
        bandwidth.mark(draft, subject, Field::Bandwidth),
        latency.mark(draft, subject, Field::Latency),
    );
    cluster.head = !options.seen.contains(&HEADLESS);
    cluster.policy = policy.mark(draft, subject, Field::Policy);
    cluster.position = options.position;
    draft
        .model
        .clusters
        .push(cluster.with_cores(options.cores).with_owner(options.owner));
    Ok((rest, ()))
}

pub(crate) fn internet<'a>(input: Input<'a>, draft: &mut Draft<'_>) -> Parse<'a, ()> {
    let subject = Subject::Internet(draft.model.internets.len() as u32);
    let (rest, (name, bandwidth, latency, load)) = (
        name("an internet node's name"),
        bandwidth,
        latency,
        background_load,
    )
        .parse(input)?;
    let mut options = Options::new(subject, &[AT]);
    let (rest, ()) = options.finish(rest, draft)?;

    let mut node = Internet::new(
        name.mark(draft, subject, Field::Name),
        bandwidth.mark(draft, subject, Field::Bandwidth),
        latency.mark(draft, subject, Field::Latency),
    );
    node.load = input.text.load(draft, subject, load);
    node.position = options.position;
    draft.model.internets.push(node);
    Ok((rest, ()))
}

pub(crate) fn link<'a>(input: Input<'a>, draft: &mut Draft<'_>) -> Parse<'a, ()> {
    const OPTIONS: &[Keyword] = &[SPLIT, SHARED, UNCONTENDED];
    let subject = Subject::Link(draft.model.links.len() as u32);
    let (rest, (link_name, bandwidth, latency, load)) =
        (name("a link's name"), bandwidth, latency, background_load).parse(input)?;
    let mut options = Options::new(subject, OPTIONS);
    let (rest, ()) = options.read(rest, draft)?;
    let ends = (
        name("the icon that the link leaves"),
        name("the icon that the link reaches"),
    );
    let (rest, ends) = opt(preceded(keyword(&[CONNECTS]), cut(ends))).parse(rest)?;
    if ends.is_none() && !(rest.text.extended.get() && rest.is_at_end()) {
        return Err(rest.expected_keyword(if rest.text.extended.get() {
            &[CONNECTS, SPLIT, SHARED, UNCONTENDED]
        } else {
            &[CONNECTS]
        }));
    }
    let (rest, ()) = options.finish(rest, draft)?;

    let mut link = Link::new(
        link_name.mark(draft, subject, Field::Name),
        bandwidth.mark(draft, subject, Field::Bandwidth),
        latency.mark(draft, subject, Field::Latency),
    );
    link.load = input.text.load(draft, subject, load);
    if let Some((from, to)) = ends {
        link = link.with_ends(
            from.mark(draft, subject, Field::From),
            to.mark(draft, subject, Field::To),
        );
    }
    for option in options.seen {
        match option {
            SPLIT => link.duplex = Duplex::Split,
            SHARED => link.duplex = Duplex::Shared,
            _ => link.contended = false,
        }
    }
    draft.model.links.push(link);
    Ok((rest, ()))
}
