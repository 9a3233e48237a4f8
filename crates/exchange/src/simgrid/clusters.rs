//! Expands clusters and cabinets into hosts, each with its own link.

use std::ops::RangeInclusive;

use gridloom_core::units::format_count;
use gridloom_model::{Duplex, Link};

use super::limits::{MAX_AFFIX_BYTES, MAX_HOSTS, weight_of};
use super::reader::{PlatformReader, Role};
use super::units::Quantity::{Bandwidth, Time};
use super::zones::{Kind, Routing};
use crate::xml::Element;

/// Numbers such as `0-7,10,12-15`.
fn ranges(text: &str) -> Option<Vec<RangeInclusive<u64>>> {
    let range = |piece: &str| {
        let (first, last) = piece.split_once('-').unwrap_or((piece, piece));
        Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
            .filter(|range| !range.is_empty())
    };
    text.split(',').map(range).collect()
}

impl PlatformReader<'_> {
    pub(super) fn cluster(&mut self, element: Element<'_>, parent: usize) {
        #[rustfmt::skip]
        let known = [
            "id", "prefix", "suffix", "radical", "speed", "power", "core", "bw", "lat", "sharing_policy", "topology",
            "topo_parameters", "bb_bw", "bb_lat", "bb_sharing_policy", "router_id", "limiter_link", "loopback_bw",
            "loopback_lat", "availability_file", "state_file",
        ];
        self.reader.check_attributes(element, &known);
        let Some(id) = self.id(element) else { return };
        if let Some(topology) = element
            .get("topology")
            .filter(|topology| !topology.eq_ignore_ascii_case("flat"))
        {
            self.reader.error(
                element.span_of("topology"),
                format!("only FLAT clusters can be imported, and this one is {topology}"),
            );
        }
        let zone = self.zones.add_zone(parent, Routing::Star);
        self.name_point(id.0.to_owned(), self.zones.zones[zone].point, id.1.clone());

        let [prefix, suffix] =
            ["prefix", "suffix"].map(|name| element.get(name).unwrap_or_default());
        let given = element.get("router_id").filter(|name| !name.is_empty());
        let router = self.zones.add_point(zone, Kind::Router);
        self.name_point(
            given.map_or_else(|| format!("{prefix}{}_router{suffix}", id.0), str::to_owned),
            router,
            id.1,
        );

        let bandwidth = self.quantity(element, "bb_bw", Bandwidth).unwrap_or(0.0);
        let latency = self.quantity(element, "bb_lat", Time).unwrap_or(0.0);
        if bandwidth != 0.0 || latency != 0.0 {
            let backbone = Link::new(format!("{}_backbone", id.0), bandwidth, latency);
            let backbone =
                self.with_sharing(backbone, element, "bb_sharing_policy", Duplex::Shared);
            self.zones.zones[zone].backbone =
                Some(self.add_link(backbone, element.span_of("bb_bw")));
        }
        self.nodes(element, zone, |number, _| format!("{}_link_{number}", id.0));
    }

    pub(super) fn cabinet(&mut self, element: Element<'_>, zone: usize) {
        if self.is_star(element, zone) {
            self.nodes(element, zone, |_, host| format!("link_{host}"));
        }
    }

    pub(super) fn host_link(&mut self, element: Element<'_>, zone: usize) -> Option<()> {
        let host = self.point_named(element, "id");
        let [up, down] = ["up", "down"].map(|name| self.link_named(element, name));
        if self.is_star(element, zone) {
            self.zones.zones[zone]
                .spokes
                .insert(host?, [vec![up?], vec![down?]]);
        }
        Some(())
    }

    fn is_star(&mut self, element: Element<'_>, zone: usize) -> bool {
        let star = self.zones.zones[zone].routing == Routing::Star;
        if !star {
            self.reader.error(
                element.span(),
                format!(
                    "`{}` belongs in a zone whose routing is Cluster",
                    element.name()
                ),
            );
        }
        star
    }

    fn nodes(
        &mut self,
        element: Element<'_>,
        zone: usize,
        link_name: impl Fn(u64, &str) -> String,
    ) {
        let machine = self.machine(element);
        let link = Link::new(
            "",
            self.required_quantity(element, "bw", Bandwidth),
            self.required_quantity(element, "lat", Time),
        );
        let duplex = if self.version >= 3.0 {
            Duplex::Split
        } else {
            Duplex::Shared
        };
        let link = self.with_sharing(link, element, "sharing_policy", duplex);
        let limiter = self
            .quantity(element, "limiter_link", Bandwidth)
            .filter(|&bandwidth| bandwidth != 0.0);
        let [prefix, suffix, id] =
            ["prefix", "suffix", "id"].map(|name| element.get(name).unwrap_or_default());
        if prefix.len() + suffix.len() + id.len() > MAX_AFFIX_BYTES {
            return self.reader.error(element.span(), format!("the id, prefix and suffix are longer together than the limit of {MAX_AFFIX_BYTES} bytes"));
        }
        let Some(radical) = self.reader.required(element, "radical") else {
            return;
        };
        let Some(ranges) = self.reader.value(
            element,
            "radical",
            "numbers such as `0-7,10`",
            |_, text, _| ranges(text),
        ) else {
            return;
        };
        let count = ranges
            .iter()
            .map(|range| (range.end() - range.start()).saturating_add(1))
            .fold(0, u64::saturating_add);
        let weight = weight_of(&[prefix, suffix, id].concat()) as u64;
        self.host_count = self.host_count.saturating_add(count.saturating_mul(weight));
        if self.host_count > MAX_HOSTS {
            let why = if weight > 1 {
                format!(", since names this long count {weight} times")
            } else {
                String::new()
            };
            let (count, limit) = (format_count(count), format_count(MAX_HOSTS));
            return self.reader.error(
                radical.1,
                format!("these {count} nodes take the model past the limit of {limit} hosts in a SimGrid platform{why}"),
            );
        }
        let role = Role::of(element);
        let (host_span, link_span) = (element.span(), element.span_of("bw"));
        for number in ranges.into_iter().flatten() {
            if self.reader.draft.has_too_many_errors() {
                return;
            }
            let (mut host, mut own) = (machine.clone(), link.clone());
            host.name = format!("{prefix}{number}{suffix}");
            own.name = link_name(number, &host.name);
            let limiter = limiter.map(|bandwidth| {
                Link::new(format!("{}_limiter", own.name), bandwidth, 0.0)
                    .with_duplex(Duplex::Shared)
            });
            let limiter = limiter.map(|link| self.add_link(link, link_span.clone()));
            let own = self.add_link(own, link_span.clone());
            let spokes = [
                limiter.into_iter().chain([own]).collect(),
                [self.opposite(own)].into_iter().chain(limiter).collect(),
            ];
            let point = self.add_host(host, zone, host_span.clone(), role);
            self.zones.zones[zone].spokes.insert(point, spokes);
        }
    }
}
