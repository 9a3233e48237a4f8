//! Reads the owners and icons of an `.imsx` file.

use std::collections::HashMap;

use gridloom_core::{Diagnostic, Diagnostics};
use gridloom_model::{
    Cluster, DEFAULT_OWNER, Field, Host, Internet, Link, Master, Model, Parsed, Point, Subject,
};
use gridloom_syntax::Spanned;
use gridloom_syntax::keyword::NO_POLICY;

use super::load::read_load;
use crate::xml::{Document, Element, Reader};

const NETWORK_FIELDS: &[(Field, &str)] = &[
    (Field::Name, "id"),
    (Field::Bandwidth, "bandwidth"),
    (Field::Latency, "latency"),
    (Field::Load, "load"),
];

/// Reads an `.imsx` text of version 1 to 2.3. [`Parsed::check`] then tells whether it can run.
///
/// # Errors
/// If it is not well-formed XML, or an element or a value cannot be understood.
pub fn parse(text: &str) -> Result<Parsed, Diagnostics> {
    let mut reader = Reader::new(text)?;
    let refuse = |error| Diagnostics::new(text, [error]);
    let xml = Document::parse(text).map_err(|error| refuse(error.into()))?;
    let root = xml.root();
    check_root(root).map_err(refuse)?;

    let mut icons = Icons {
        numbered: number_icons(&mut reader, root),
        reader,
    };
    let mut has_load = false;
    for element in root.children() {
        let known = [
            "owner",
            "machine",
            "cluster",
            "internet",
            "link",
            "load",
            "virtualMac",
        ];
        match icons.reader.kind(element, &known) {
            Some("owner") => {
                let owner = icons.reader.required(element, "id");
                icons
                    .reader
                    .draft
                    .mark(Subject::Model, Field::Owner, element.span());
                icons
                    .reader
                    .draft
                    .model
                    .owners
                    .extend(owner.map(|owner| owner.0.to_owned()));
            }
            Some("load") if has_load => icons.reader.error(
                element.span(),
                "a model has only one `load`, and this is its second",
            ),
            Some("load") => {
                has_load = true;
                icons.reader.draft.model.load = read_load(&mut icons.reader, root, element);
            }
            Some("virtualMac") => icons.reader.warn_once(
                element.span(),
                "virtual machines are ignored: the model is run as a grid",
            ),
            Some(kind) => icons.read(element, kind),
            None => icons
                .reader
                .draft
                .skip(element.get("id").unwrap_or_default()),
        }
    }
    note_unread(&mut icons.reader, root);
    drop_implied_owners(&mut icons.reader.draft.model);
    icons.reader.finish()
}

fn check_root(root: Element<'_>) -> Result<(), Diagnostic> {
    if !root.is("system") {
        let message = format!(
            "expected iSPD's root element `system`, found `{}`",
            root.name()
        );
        return Err(Diagnostic::error(message).with_span(root.span()));
    }
    if let Some(trace) = root.children_named("trace").next() {
        return Err(Diagnostic::error("this is a WMS trace, not a model").with_span(trace.span()));
    }
    let version = root.get("version").unwrap_or("1");
    if version
        .replace(',', ".")
        .parse()
        .is_ok_and(|version: f64| (1.0..=2.3).contains(&version))
    {
        return Ok(());
    }
    let message =
        format!("the file is of version `{version}`, but this release reads versions 1 to 2.3");
    Err(Diagnostic::error(message).with_span(root.span_of("version")))
}

/// Notes what later versions of iSPD save, and what has no effect on a grid run.
fn note_unread(reader: &mut Reader<'_>, root: Element<'_>) {
    if let Some(version) = root
        .get("version")
        .filter(|version| !matches!(*version, "1" | "1.0"))
    {
        reader.draft.lose(&format!(
            "the file is of version {version}, and only version 1 is written"
        ));
    }
    let mut pending = vec![root];
    while let Some(element) = pending.pop() {
        pending.extend(element.children());
        let differs = |name, default| element.get(name).is_some_and(|value| value != default);
        for (applies, loss) in [
            (element.is("memory"), "the sizes of memory are dropped"),
            (element.is("hard_disk"), "the sizes of disks are dropped"),
            (element.is("cost"), "costs are dropped"),
            (
                element.is("process") && differs("model", "x86"),
                "the models of processors are dropped",
            ),
            (
                differs("powerlimit", "100.0"),
                "the owners' power limits are dropped",
            ),
            (
                differs("vm_alloc", NO_POLICY),
                "the policies that place virtual machines are dropped",
            ),
            (
                element.is("random") && differs("owner", DEFAULT_OWNER),
                "the owner of the random load is dropped",
            ),
        ] {
            if applies {
                reader.draft.lose(loss);
            }
        }
    }
}

/// The file lists every owner. The model needs only those whose place in that list does not
/// follow from its icons.
fn drop_implied_owners(model: &mut Model) {
    let declared = std::mem::take(&mut model.owners);
    if model.all_owners() != declared {
        model.owners = declared;
    }
}

/// The icons by their global numbers, which links and masters refer to.
fn number_icons<'x>(reader: &mut Reader<'_>, root: Element<'x>) -> HashMap<u64, Element<'x>> {
    let mut numbered = HashMap::new();
    for icon in root.children() {
        for id in icon.children_named("icon_id") {
            if let Some(number) = reader.count(id, "global")
                && let Some(earlier) = numbered.insert(number, icon)
            {
                let name = earlier.get("id").unwrap_or_default();
                reader.error(
                    id.span_of("global"),
                    format!("the icon number {number} is already that of `{name}`"),
                );
            }
        }
    }
    numbered
}

/// A number, which is 0 if it is absent. A faulty one is reported, and stands as 1.
pub(super) fn real(reader: &mut Reader<'_>, element: Element<'_>, name: &str) -> f64 {
    let value = reader.value(element, name, "a number", |numbers, text, span| {
        numbers.real(text, span)
    });
    value.unwrap_or(f64::from(element.attribute(name).is_some()))
}

/// As [`real`], for a whole number.
pub(super) fn count(reader: &mut Reader<'_>, element: Element<'_>, name: &str) -> u64 {
    reader
        .count(element, name)
        .unwrap_or(u64::from(element.attribute(name).is_some()))
}

pub(super) fn owner(element: Element<'_>) -> &str {
    let given = element.attribute("owner").map(|owner| owner.value);
    given
        .filter(|owner| !owner.is_empty())
        .unwrap_or(DEFAULT_OWNER)
}

fn policy(element: Element<'_>) -> Option<String> {
    let given = element.attribute("scheduler").map(|policy| policy.value);
    given
        .filter(|policy| !["", NO_POLICY].contains(&policy.trim()))
        .map(str::to_owned)
}

struct Icons<'t, 'x> {
    reader: Reader<'t>,
    numbered: HashMap<u64, Element<'x>>,
}

impl<'x> Icons<'_, 'x> {
    fn read(&mut self, element: Element<'x>, kind: &str) {
        let (attributes, children): (&[_], &[_]) = match kind {
            "machine" => (
                &["id", "power", "load", "owner", "energy"],
                &["position", "icon_id", "characteristic", "master"],
            ),
            "cluster" => (
                &[
                    "id",
                    "nodes",
                    "power",
                    "bandwidth",
                    "latency",
                    "scheduler",
                    "owner",
                    "master",
                    "energy",
                    "vm_alloc",
                ],
                &["position", "icon_id", "characteristic"],
            ),
            "internet" => (
                &["id", "bandwidth", "latency", "load"],
                &["position", "icon_id"],
            ),
            _ => (
                &["id", "bandwidth", "latency", "load"],
                &["position", "icon_id", "connect"],
            ),
        };
        self.reader.check_attributes(element, attributes);
        for child in element.children() {
            self.reader.kind(child, children);
        }
        if real(&mut self.reader, element, "energy") != 0.0 {
            self.reader
                .warn_once(element.span(), "energy use is ignored");
        }
        for process in element
            .children_named("characteristic")
            .flat_map(|child| child.children_named("process"))
        {
            if count(&mut self.reader, process, "number") > 1 {
                self.reader.warn_once(
                    process.span(),
                    "core counts are ignored, as in iSPD's grid runs; the iconic text has `CORES`",
                );
            }
        }
        let Some(Spanned(name, _)) = self.reader.required(element, "id") else {
            return;
        };
        match kind {
            "machine" => self.machine(element, name),
            "cluster" => self.cluster(element, name),
            "internet" => self.internet(element, name),
            _ => self.link(element, name),
        }
    }

    fn load(&mut self, element: Element<'_>) -> f64 {
        let load = self.reader.value(
            element,
            "load",
            "a fraction",
            |numbers, text, span| match text.strip_suffix('%') {
                Some(percent) => numbers.scaled(percent.trim_end(), -2, span),
                None => numbers.real(text, span),
            },
        );
        load.unwrap_or(0.0)
    }

    fn position(&mut self, element: Element<'_>) -> Option<Point> {
        let position = element.children_named("position").next()?;
        let [x, y] = ["x", "y"].map(|name| real(&mut self.reader, position, name).round() as i32);
        Some(Point { x, y })
    }

    /// The name of the machine, cluster or internet node with this number.
    fn vertex(&self, number: u64) -> Option<&'x str> {
        let icon = self.numbered.get(&number).filter(|icon| !icon.is("link"))?;
        Some(icon.attribute("id")?.value)
    }

    fn machine(&mut self, element: Element<'x>, name: &str) {
        let subject = Subject::Host(self.reader.draft.model.hosts.len() as u32);
        let fields = [
            (Field::Name, "id"),
            (Field::Power, "power"),
            (Field::Load, "load"),
            (Field::Owner, "owner"),
        ];
        self.reader.mark(element, subject, &fields);
        let mut host = Host::new(name, real(&mut self.reader, element, "power"))
            .with_load(self.load(element))
            .with_owner(owner(element));
        host.position = self.position(element);
        for master in element.children_named("master") {
            if host.master.replace(self.master(master, subject)).is_some() {
                self.reader.error(
                    master.span(),
                    "a machine has only one `master`, and this is its second",
                );
            }
        }
        self.reader.draft.model.hosts.push(host);
    }

    fn master(&mut self, element: Element<'x>, subject: Subject) -> Master {
        self.reader
            .check_attributes(element, &["scheduler", "vm_alloc"]);
        self.reader
            .mark(element, subject, &[(Field::Policy, "scheduler")]);
        let (mut slaves, mut dangling) = (Vec::new(), Vec::new());
        for slave in element.children() {
            let given = self
                .reader
                .kind(slave, &["slave"])
                .and_then(|_| self.reader.required(slave, "id"));
            let Some(number) = given.and_then(|_| self.reader.count(slave, "id")) else {
                continue;
            };
            match self
                .vertex(number)
                .filter(|_| !self.numbered[&number].is("internet"))
            {
                Some(name) => {
                    self.reader
                        .mark(slave, subject, &[(Field::Item(slaves.len() as u32), "id")]);
                    slaves.push(name);
                }
                None => dangling.push((number, slave)),
            }
        }
        // iSPD leaves the numbers of deleted icons in the list, and skips them.
        if let Some((number, first)) = dangling.first() {
            let message = match dangling.len() - 1 {
                0 => {
                    format!("the slave {number} is skipped: no machine or cluster has that number")
                }
                more => format!(
                    "the slave {number} and {more} more are skipped: no machine or cluster has their numbers"
                ),
            };
            self.reader
                .draft
                .report(Diagnostic::warning(message).with_span(first.span_of("id")));
        }
        Master::new(policy(element), slaves)
    }

    fn cluster(&mut self, element: Element<'x>, name: &str) {
        let subject = Subject::Cluster(self.reader.draft.model.clusters.len() as u32);
        let fields = [
            (Field::Count, "nodes"),
            (Field::Power, "power"),
            (Field::Policy, "scheduler"),
            (Field::Owner, "owner"),
        ];
        self.reader.mark(element, subject, NETWORK_FIELDS);
        self.reader.mark(element, subject, &fields);
        let nodes = count(&mut self.reader, element, "nodes");
        let [power, bandwidth, latency] =
            ["power", "bandwidth", "latency"].map(|name| real(&mut self.reader, element, name));
        let mut cluster =
            Cluster::new(name, nodes, power, bandwidth, latency).with_owner(owner(element));
        let head = self
            .reader
            .value(element, "master", "`true` or `false`", |_, text, _| {
                text.to_ascii_lowercase().parse().ok()
            });
        cluster.head = head.unwrap_or(true);
        cluster.policy = policy(element);
        cluster.position = self.position(element);
        self.reader.draft.model.clusters.push(cluster);
    }

    fn internet(&mut self, element: Element<'x>, name: &str) {
        let subject = Subject::Internet(self.reader.draft.model.internets.len() as u32);
        self.reader.mark(element, subject, NETWORK_FIELDS);
        let [bandwidth, latency] =
            ["bandwidth", "latency"].map(|name| real(&mut self.reader, element, name));
        let mut node = Internet::new(name, bandwidth, latency).with_load(self.load(element));
        node.position = self.position(element);
        self.reader.draft.model.internets.push(node);
    }

    fn link(&mut self, element: Element<'x>, name: &str) {
        let subject = Subject::Link(self.reader.draft.model.links.len() as u32);
        self.reader.mark(element, subject, NETWORK_FIELDS);
        let [bandwidth, latency] =
            ["bandwidth", "latency"].map(|name| real(&mut self.reader, element, name));
        let mut link = Link::new(name, bandwidth, latency).with_load(self.load(element));
        match element.children_named("connect").collect::<Vec<_>>()[..] {
            [connect] => {
                self.reader.mark(
                    connect,
                    subject,
                    &[(Field::From, "origination"), (Field::To, "destination")],
                );
                if let [Some(from), Some(to)] =
                    ["origination", "destination"].map(|end| self.end(connect, end))
                {
                    link = link.with_ends(from, to);
                }
            }
            ref all => self.reader.error(
                element.span(),
                format!(
                    "expected one `connect` in link `{name}`, found {}",
                    all.len()
                ),
            ),
        }
        self.reader.draft.model.links.push(link);
    }

    fn end(&mut self, connect: Element<'_>, attribute: &str) -> Option<&'x str> {
        let Spanned(_, span) = self.reader.required(connect, attribute)?;
        let number = self.reader.count(connect, attribute)?;
        let name = self.vertex(number);
        if name.is_none() {
            self.reader.error(
                span,
                format!("no machine, cluster or internet node has the number {number}"),
            );
        }
        name
    }
}
