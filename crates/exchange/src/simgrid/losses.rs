//! What a platform file says that its model does not hold, though no result depends on it.

use super::reader::PlatformReader;
use super::writer::ZONE;
use super::zones::{Kind, Routing};
use crate::xml::Element;

pub(super) fn note(platform: &mut PlatformReader<'_>, root: Element<'_>) {
    let (zones, draft) = (&platform.zones, &mut platform.reader.draft);
    if platform.version != 4.1 {
        draft.lose("the file is of an older version, and only version 4.1 is written");
    }
    // Only a route that a `Full` zone declares from one host to another is kept as it stands.
    let is_host = |point: usize| matches!(zones.points[point].kind, Kind::Host(_));
    let computes_routes = zones.zones.iter().any(|zone| {
        zone.routing != Routing::Full
            || !zone.bypasses.is_empty()
            || zone
                .legs
                .iter()
                .any(|leg| !is_host(leg.from) || !is_host(leg.to))
    });
    if computes_routes {
        draft.lose("routes between workers are dropped: only those between a master and its slaves are worked out");
    }
    let mut pending: Vec<_> = root.children().collect();
    while let Some(element) = pending.pop() {
        pending.extend(element.children());
        let is = |names: &[&str]| names.iter().any(|name| element.is(name));
        let has = |names: &[&str]| names.iter().any(|name| element.get(name).is_some());
        let id = element.get("id");
        let is_master_role = id == Some("role") && element.get("value") == Some("master");
        for (applies, loss) in [
            (
                is(&["zone", "AS"]) && id != Some(ZONE),
                "zones are dropped, with their names and their routing",
            ),
            (
                is(&["cluster", "cabinet"]),
                "clusters are spelt out as single hosts and links",
            ),
            (is(&["router"]), "routers are dropped"),
            (is(&["prop"]) && !is_master_role, "properties are dropped"),
            (is(&["random"]), "random generators are dropped"),
            (
                is(&["actor", "process"]),
                "the actors are taken out of the platform's file",
            ),
            (
                is(&["route"]) && element.get("src") == element.get("dst"),
                "routes from a host to itself are dropped",
            ),
            (
                has(&["loopback_bw", "loopback_lat"]),
                "the loopback links of clusters are dropped",
            ),
            (has(&["coordinates"]), "coordinates are dropped"),
            (
                has(&["impact_on_src", "impact_on_dst"]),
                "the load that routes put on their ends is dropped",
            ),
        ] {
            if applies {
                draft.lose(loss);
            }
        }
    }
}
