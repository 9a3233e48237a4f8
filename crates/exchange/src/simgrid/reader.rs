//! Reads a platform's zones and hosts.

use std::borrow::Cow;
use std::collections::{HashMap, hash_map::Entry};
use std::ops::Range;

use gridloom_core::Diagnostic;
use gridloom_core::units::format_count;
use gridloom_model::{Field, Host, Subject};
use gridloom_syntax::Spanned;
use gridloom_syntax::lower::Names;

use super::limits::MAX_HOSTS;
use super::units::{Bare, Quantity, power_states};
use super::zones::{Kind, ROOT, Routing, Zones};
use crate::Remedy;
use crate::xml::{Element, Reader};

#[rustfmt::skip]
const ELEMENTS: &[&str] = &[
    "zone", "AS", "host", "cpu", "router", "link", "network_link", "backbone", "cluster", "cabinet", "host_link",
    "route", "zoneRoute", "ASroute", "bypassRoute", "bypassZoneRoute", "bypassASroute",
    "prop", "actor", "process", "config", "random", "trace", "trace_connect", "storage", "storage_type", "disk",
    "include", "peer", "route_multi", "set", "foreach",
];
const TRACE_FILES: [&str; 5] = [
    "availability_file",
    "speed_file",
    "state_file",
    "bandwidth_file",
    "latency_file",
];
const TRACES_IGNORED: &str =
    "traces of speed, bandwidth, latency and state are ignored: the nominal values hold throughout";
const STORAGE_IGNORED: &str = "disks and storage are ignored";

/// Version 2 spells some tags with a colon, which XML takes for a namespace. Offsets are kept.
pub(super) fn without_colons(text: &str) -> Cow<'_, str> {
    ["link:ctn", "route:multi", "trace:connect"]
        .into_iter()
        .fold(Cow::Borrowed(text), |text, tag| {
            ["<", "</"].into_iter().fold(text, |text, open| {
                let tag = format!("{open}{tag}");
                if text.contains(&tag) {
                    Cow::Owned(text.replace(&tag, &tag.replace(':', "_")))
                } else {
                    text
                }
            })
        })
}

/// The file's version, where 0 is the unversioned form.
pub(super) fn version(root: Element<'_>) -> Result<f64, Diagnostic> {
    if !(root.is("platform") || root.is("platform_description")) {
        let message = format!(
            "expected SimGrid's root element `platform`, found `{}`",
            root.name()
        );
        return Err(Diagnostic::error(message).with_span(root.span()));
    }
    let text = root.get("version").unwrap_or("0");
    let version = text
        .replace(',', ".")
        .parse()
        .ok()
        .filter(|version| (0.0..=4.1).contains(version));
    let message =
        format!("the file is of version `{text}`, but this release reads versions up to 4.1");
    version.ok_or_else(|| Diagnostic::error(message).with_span(root.span_of("version")))
}

/// The newer of two names for one attribute, unless the element has the older.
pub(super) fn spelling(
    element: Element<'_>,
    newer: &'static str,
    older: &'static str,
) -> &'static str {
    if element.attribute(older).is_some() {
        older
    } else {
        newer
    }
}

/// The value of one of the element's properties.
pub(super) fn property<'x>(element: Element<'x>, id: &str) -> Option<&'x str> {
    element
        .children_named("prop")
        .find(|prop| prop.get("id") == Some(id))?
        .get("value")
}

/// What Batsim's `role` property makes of a host.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Compute,
    Master,
    Storage,
}

impl Role {
    pub(super) fn of(element: Element<'_>) -> Self {
        let roles = property(element, "role").unwrap_or_default();
        let has = |wanted: &str| {
            roles
                .split(',')
                .any(|role| role.trim().eq_ignore_ascii_case(wanted))
        };
        if has("master") {
            Self::Master
        } else if has("storage") && !has("compute_node") {
            Self::Storage
        } else {
            Self::Compute
        }
    }
}

/// Whether a bandwidth or a latency has a comma, which can only be a decimal one.
fn has_decimal_commas(element: Element<'_>) -> bool {
    let has_comma = |name| element.get(name).is_some_and(|text| text.contains(','));
    [
        "version",
        "bandwidth",
        "latency",
        "bw",
        "lat",
        "bb_bw",
        "bb_lat",
    ]
    .into_iter()
    .any(has_comma)
        || element.children().any(has_decimal_commas)
}

pub(super) struct PlatformReader<'t> {
    pub(super) reader: Reader<'t>,
    pub(super) zones: Zones,
    pub(super) version: f64,
    pub(super) bare: Bare,
    pub(super) points: HashMap<String, usize>,
    pub(super) links: HashMap<String, u32>,
    /// The first host whose `role` property is `master`.
    pub(super) marked_master: Option<usize>,
    /// What counts towards [`MAX_HOSTS`] so far.
    pub(super) host_count: u64,
    /// Whether `98,5Mf` is one speed. To SimGrid it is two power states, since version 3.
    decimal_commas: bool,
}

impl<'t> PlatformReader<'t> {
    pub(super) fn new(
        reader: Reader<'t>,
        root: Element<'_>,
        mega_units: bool,
    ) -> Result<Self, Diagnostic> {
        let version = version(root)?;
        let bare = match (mega_units, version < 1.0) {
            (true, _) => Bare::Mega,
            (false, true) => Bare::Unversioned,
            (false, false) => Bare::Base,
        };
        Ok(Self {
            reader,
            zones: Zones::new(),
            version,
            bare,
            points: HashMap::new(),
            links: HashMap::new(),
            marked_master: None,
            host_count: 0,
            decimal_commas: version < 3.0 || has_decimal_commas(root),
        })
    }

    pub(super) fn read(&mut self, root: Element<'_>) {
        self.zone_contents(root, ROOT);
        self.warn_of_implausible_speeds(root);
        // SimGrid lets a link have a host's name, and a model does not.
        let model = &mut self.reader.draft.model;
        let mut names = Names::new(model.icons().map(|(_, name)| name));
        for link in &mut model.links {
            if self
                .points
                .get(&link.name)
                .is_some_and(|&point| matches!(self.zones.points[point].kind, Kind::Host(_)))
            {
                link.name = names.fresh(&format!("{}_link", link.name));
            }
        }
    }

    fn warn_of_implausible_speeds(&mut self, root: Element<'_>) {
        let fastest = self
            .reader
            .draft
            .model
            .hosts
            .iter()
            .map(|host| host.power)
            .reduce(f64::max);
        let (found, help) = match (fastest, self.bare) {
            (Some(power), Bare::Base) if power < 1.0 && self.version < 2.0 => {
                (power, Remedy::MegaUnits.help())
            }
            (Some(power), Bare::Mega | Bare::Unversioned) if power > 1e7 && self.version < 2.0 => (
                power,
                "if the file is in flop/s and B/s, it needs `version=\"1\"`, and must not be read in mega-units",
            ),
            _ => return,
        };
        let warning = Diagnostic::warning(format!(
            "the speeds look implausible: the fastest host has {found} MFlop/s"
        ));
        self.reader
            .draft
            .report(warning.with_span(root.span()).with_help(help));
    }

    fn zone_contents(&mut self, parent: Element<'_>, zone: usize) {
        // Routes come last, since old files may declare what they use further down.
        let mut later = Vec::new();
        for element in parent.children() {
            let span = element.span();
            if let Some(file) = TRACE_FILES
                .into_iter()
                .find(|file| element.get(file).is_some_and(|path| !path.is_empty()))
            {
                self.reader.warn_once(element.span_of(file), TRACES_IGNORED);
            }
            if element
                .get("state")
                .is_some_and(|state| state.eq_ignore_ascii_case("off"))
            {
                self.reader.warn_once(
                    element.span_of("state"),
                    "hosts and links that are off are taken to be on",
                );
            }
            match self.reader.kind(element, ELEMENTS) {
                _ if self.reader.draft.has_too_many_errors() => return,
                Some("zone" | "AS") => self.zone(element, zone),
                Some("host" | "cpu") => self.host(element, zone),
                Some("router") => {
                    if let Some(id) = self.id(element) {
                        let point = self.zones.add_point(zone, Kind::Router);
                        self.name_point(id.0.to_owned(), point, id.1);
                    }
                }
                Some("link" | "network_link") => drop(self.link(element)),
                Some("backbone") => self.zones.zones[zone].backbone = self.link(element),
                Some("cluster") => self.cluster(element, zone),
                Some("cabinet") => self.cabinet(element, zone),
                Some("config") => self.reader.warn_once(
                    span,
                    "SimGrid's configuration, such as its network model, is ignored",
                ),
                Some("trace" | "trace_connect") => self.reader.warn_once(span, TRACES_IGNORED),
                Some("storage" | "storage_type" | "disk") => {
                    self.reader.warn_once(span, STORAGE_IGNORED)
                }
                Some("include") => self.reader.error(
                    span,
                    "other files are not included; put their contents in place",
                ),
                Some("peer" | "route_multi" | "set" | "foreach") => {
                    self.reader.error(
                        span,
                        format!(
                            "`{}` cannot be imported; declare hosts, links and routes instead",
                            element.name()
                        ),
                    );
                }
                Some("prop" | "actor" | "process" | "random") | None => {}
                Some(kind) => later.push((kind, element)),
            }
        }
        for (kind, element) in later {
            match kind {
                _ if self.reader.draft.has_too_many_errors() => return,
                "host_link" => drop(self.host_link(element, zone)),
                _ => drop(self.route(element, zone, kind.starts_with("bypass"))),
            }
        }
    }

    pub(super) fn id<'x>(&mut self, element: Element<'x>) -> Option<Spanned<&'x str>> {
        self.reader
            .required(element, spelling(element, "id", "name"))
    }

    pub(super) fn name_point(&mut self, name: String, point: usize, span: Range<usize>) {
        match self.points.entry(name) {
            Entry::Vacant(entry) => drop(entry.insert(point)),
            Entry::Occupied(entry) => {
                let message = format!(
                    "a host, a router or a zone is already named `{}`",
                    entry.key()
                );
                self.reader.error(span, message);
            }
        }
    }

    /// An attribute in the model's units. A faulty one is reported, and stands as 1.
    pub(super) fn quantity(
        &mut self,
        element: Element<'_>,
        name: &str,
        quantity: Quantity,
    ) -> Option<f64> {
        element.get(name).filter(|text| !text.is_empty())?;
        let (bare, commas) = (self.bare, self.decimal_commas);
        let state = element
            .get("pstate")
            .and_then(|state| state.replace(',', ".").parse::<f64>().ok());
        let value = self
            .reader
            .value(element, name, quantity.expected(), |numbers, text, span| {
                let chosen = match quantity {
                    Quantity::Speed => {
                        *power_states(text, commas).get(state.unwrap_or(0.0) as usize)?
                    }
                    _ => text,
                };
                quantity.read(numbers, chosen, span, bare)
            });
        Some(value.unwrap_or(1.0))
    }

    pub(super) fn required_quantity(
        &mut self,
        element: Element<'_>,
        name: &str,
        quantity: Quantity,
    ) -> f64 {
        self.quantity(element, name, quantity).unwrap_or_else(|| {
            self.reader.error(
                element.span(),
                format!("`{}` lacks its `{name}` attribute", element.name()),
            );
            1.0
        })
    }

    fn zone(&mut self, element: Element<'_>, parent: usize) {
        let routing = self.reader.value(
            element,
            "routing",
            "Full, Floyd, Dijkstra, DijkstraCache, Cluster or None",
            |_, text, _| match text.to_ascii_lowercase().as_str() {
                "full" | "none" => Some(Routing::Full),
                "floyd" | "dijkstra" | "dijkstracache" => Some(Routing::Shortest),
                "cluster" => Some(Routing::Star),
                _ => None,
            },
        );
        let zone = self
            .zones
            .add_zone(parent, routing.unwrap_or(Routing::Full));
        if let Some(id) = self.id(element) {
            self.name_point(id.0.to_owned(), self.zones.zones[zone].point, id.1);
        }
        self.zone_contents(element, zone);
    }

    /// The host that `element` describes, or that each of its nodes is, still without a name.
    pub(super) fn machine(&mut self, element: Element<'_>) -> Host {
        let speed = spelling(element, "speed", "power");
        if element
            .get(speed)
            .is_some_and(|text| power_states(text, self.decimal_commas).len() > 1)
        {
            self.reader.warn_once(
                element.span_of(speed),
                "commas separate the speeds of power states, and hosts stay in their initial power state",
            );
        }
        for disk in element
            .children()
            .filter(|child| child.is("disk") || child.is("mount"))
        {
            self.reader.warn_once(disk.span(), STORAGE_IGNORED);
        }
        let available = self.reader.value(
            element,
            "availability",
            "a fraction",
            |numbers, text, span| numbers.real(text, span),
        );
        let cores = self
            .reader
            .count(element, "core")
            .map_or(1, |cores| u32::try_from(cores).unwrap_or(u32::MAX));
        Host::new("", self.required_quantity(element, speed, Quantity::Speed))
            .with_cores(cores)
            .with_load(1.0 - available.unwrap_or(1.0))
    }

    /// Adds a host, which stands at `span`, and returns its point.
    pub(super) fn add_host(
        &mut self,
        host: Host,
        zone: usize,
        span: Range<usize>,
        role: Role,
    ) -> usize {
        if role == Role::Storage {
            self.reader.warn_once(
                span.clone(),
                "hosts whose role is `storage` compute nothing, and are left out",
            );
            // Routes may still end there, or cross it.
            let point = self.zones.add_point(zone, Kind::Router);
            self.name_point(host.name, point, span);
            return point;
        }
        let index = self.reader.draft.model.hosts.len();
        let point = self.zones.add_point(zone, Kind::Host(index));
        self.marked_master = self
            .marked_master
            .or((role == Role::Master).then_some(index));
        let taken = self.points.contains_key(&host.name);
        self.name_point(host.name.clone(), point, span.clone());
        if !taken {
            self.reader
                .draft
                .mark(Subject::Host(index as u32), Field::Name, span);
            self.reader.draft.model.hosts.push(host);
        }
        point
    }

    fn host(&mut self, element: Element<'_>, zone: usize) {
        #[rustfmt::skip]
        let known = [
            "id", "name", "speed", "power", "core", "pstate", "coordinates", "availability", "state",
            "availability_file", "speed_file", "state_file",
        ];
        self.reader.check_attributes(element, &known);
        let Some(Spanned(name, span)) = self.id(element) else {
            return;
        };
        let subject = Subject::Host(self.reader.draft.model.hosts.len() as u32);
        self.host_count = self.host_count.saturating_add(1);
        if self.host_count > MAX_HOSTS {
            let limit = format_count(MAX_HOSTS);
            return self.reader.error(
                span,
                format!("this host is past the limit of {limit} hosts in a SimGrid platform"),
            );
        }
        self.reader.mark(
            element,
            subject,
            &[
                (Field::Power, spelling(element, "speed", "power")),
                (Field::Cores, "core"),
            ],
        );
        let mut host = self.machine(element);
        host.name = name.to_owned();
        self.add_host(host, zone, span, Role::of(element));
    }

    pub(super) fn point_named(&mut self, element: Element<'_>, attribute: &str) -> Option<usize> {
        let Spanned(name, span) = self.reader.required(element, attribute)?;
        let found = self.points.get(name).copied();
        if found.is_none() && !self.reader.draft.has_too_many_errors() {
            let mut known: Vec<_> = self
                .points
                .keys()
                .map(String::as_str)
                .filter(|_| self.points.len() < 10_000)
                .collect();
            known.sort_unstable();
            let error = Diagnostic::error(format!("no host, router or zone is named `{name}`"))
                .with_suggestion(name, known);
            self.reader.draft.report(error.with_span(span));
        }
        found
    }
}
