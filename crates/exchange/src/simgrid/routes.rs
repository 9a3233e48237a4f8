//! Reads the routes that a zone declares.

use super::reader::{PlatformReader, spelling};
use super::zones::{Kind, Leg, Step};
use crate::xml::Element;

impl PlatformReader<'_> {
    pub(super) fn route(&mut self, element: Element<'_>, zone: usize, bypass: bool) -> Option<()> {
        let known = [
            "src",
            "dst",
            "gw_src",
            "gw_dst",
            "symmetrical",
            "impact_on_src",
            "impact_on_dst",
        ];
        self.reader.check_attributes(element, &known);
        // iSPD's own exports keep the routes of hosts that they leave out.
        let mut ends = ["src", "dst"]
            .into_iter()
            .filter_map(|end| element.attribute(end));
        if let Some(end) =
            ends.find(|end| self.version < 2.0 && !self.points.contains_key(end.value))
        {
            self.reader.warn(
                end.span,
                format!("this route is skipped: no host is named `{}`", end.value),
            );
            return None;
        }
        let [start, end] = [("src", "gw_src"), ("dst", "gw_dst")]
            .map(|names| self.end(element, names, (!bypass).then_some(zone)));
        let steps: Vec<_> = element.children().map(|child| self.step(child)).collect();
        let symmetrical = self
            .reader
            .value(element, "symmetrical", "YES or NO", |_, text, _| {
                [("yes", true), ("no", false)]
                    .into_iter()
                    .find(|(word, _)| text.eq_ignore_ascii_case(word))
                    .map(|found| found.1)
            });
        let ((from, first), (to, last)) = (start?, end?);
        let leg = Leg {
            from,
            to,
            gateways: [first, last],
            steps: steps.into_iter().collect::<Option<_>>()?,
        };
        if bypass {
            self.zones.zones[zone].bypasses.insert((from, to), leg);
            return Some(());
        }
        let back = (from != to && symmetrical.unwrap_or(self.version >= 3.0)).then(|| Leg {
            from: to,
            to: from,
            gateways: [last, first],
            steps: leg
                .steps
                .iter()
                .rev()
                .map(|&step| self.opposite(step))
                .collect(),
        });
        let zone = &mut self.zones.zones[zone];
        for leg in [leg].into_iter().chain(back) {
            let index = *zone
                .leg_between
                .entry((leg.from, leg.to))
                .or_insert(zone.legs.len());
            if index == zone.legs.len() {
                zone.legs.push(leg);
            } else if zone.legs[index].steps != leg.steps {
                self.reader.error(element.span(), "another route already joins these two, perhaps as the way back of a symmetrical one");
                break;
            }
        }
        Some(())
    }

    /// One end of a route, which must be directly in `zone` if that is given, and its gateway.
    fn end(
        &mut self,
        element: Element<'_>,
        (name, gateway_name): (&str, &str),
        zone: Option<usize>,
    ) -> Option<(usize, usize)> {
        let point = self.point_named(element, name)?;
        if zone.is_some_and(|zone| self.zones.points[point].parent != zone) {
            self.reader.error(
                element.span_of(name),
                "this end of the route is not directly in the route's zone",
            );
            return None;
        }
        let is_zone =
            |this: &Self, point: usize| matches!(this.zones.points[point].kind, Kind::Zone(_));
        if !is_zone(self, point) {
            return Some((point, point));
        }
        let gateway = self.point_named(element, gateway_name)?;
        if is_zone(self, gateway) || !self.zones.lineage(gateway).contains(&point) {
            self.reader.error(
                element.span_of(gateway_name),
                format!("a gateway must be a host or a router inside the zone that `{name}` names"),
            );
            return None;
        }
        Some((point, gateway))
    }

    fn step(&mut self, element: Element<'_>) -> Option<Step> {
        self.reader.kind(element, &["link_ctn", "route_element"])?;
        let step = self.link_named(element, spelling(element, "id", "name"))?;
        let down = self
            .reader
            .value(element, "direction", "UP, DOWN or NONE", |_, text, _| {
                ["UP", "NONE", "DOWN"]
                    .into_iter()
                    .find(|word| text.eq_ignore_ascii_case(word))
            });
        Some(if down == Some("DOWN") {
            self.opposite(step)
        } else {
            step
        })
    }
}
