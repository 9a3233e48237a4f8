//! Positions for icons that have none.

use std::collections::{HashMap, HashSet};

use gridloom::model::{Model, Point};
use gridloom::report::layout::Layout;
use serde::Deserialize;

use crate::refusal::Refusal;

/// The pixels between neighbouring icons.
const SPACING: f64 = 120.0;

#[derive(Deserialize)]
pub(super) struct Request {
    model: Model,
}

/// A position for each host, then each cluster, then each internet node.
pub(super) fn arrange(request: Request) -> Result<Vec<Point>, Refusal> {
    Ok(positions(&request.model))
}

fn positions(model: &Model) -> Vec<Point> {
    let names: Vec<&String> = (model.hosts.iter().map(|host| &host.name))
        .chain(model.clusters.iter().map(|cluster| &cluster.name))
        .chain(model.internets.iter().map(|internet| &internet.name))
        .collect();
    let index: HashMap<&String, usize> = names.iter().copied().zip(0..).collect();
    let masters = || {
        model
            .hosts
            .iter()
            .filter_map(|host| Some((&host.name, host.master.as_ref()?)))
    };
    let slaves: HashSet<&String> = masters().flat_map(|(_, master)| &master.slaves).collect();
    let roots = masters()
        .filter(|(name, _)| !slaves.contains(name))
        .map(|(name, _)| index[name]);

    let mut pairs: Vec<_> = model
        .links
        .iter()
        .flat_map(|link| &link.ends)
        .map(|ends| (&ends.from, &ends.to))
        .collect();
    if pairs.is_empty() {
        pairs.extend(model.routes.iter().map(|route| (&route.from, &route.to)));
    }
    let edges = pairs
        .into_iter()
        .filter_map(|(from, to)| Some((*index.get(from)?, *index.get(to)?)));
    let pixel = |unit: f64| (unit * SPACING / 10.0).round() as i32 * 10 + 80;
    let places = Layout::new(names.len(), edges)
        .with_roots(roots)
        .positions();
    places
        .into_iter()
        .map(|(x, y)| Point {
            x: pixel(x),
            y: pixel(y),
        })
        .collect()
}

fn places(model: &mut Model) -> impl Iterator<Item = &mut Option<Point>> {
    (model.hosts.iter_mut().map(|host| &mut host.position))
        .chain(
            model
                .clusters
                .iter_mut()
                .map(|cluster| &mut cluster.position),
        )
        .chain(
            model
                .internets
                .iter_mut()
                .map(|internet| &mut internet.position),
        )
}

/// Places the icons that have no position, under those that have one. Converters put every icon
/// at the same spot, which counts as none. Returns whether any icon had a position.
pub(super) fn complete(model: &mut Model) -> bool {
    let given: Vec<Point> = places(model).filter_map(|place| *place).collect();
    let heaped = given.len() > 1 && given.iter().all(|point| *point == given[0]);
    if !heaped && given.len() == places(model).count() {
        return true;
    }
    let floor = given.iter().map(|point| point.y).max().filter(|_| !heaped);
    let below = floor.map_or(0, |y| y.saturating_add(SPACING as i32));
    let laid_out = positions(model);
    for (place, Point { x, y }) in places(model)
        .zip(laid_out)
        .filter(|(place, _)| heaped || place.is_none())
    {
        *place = Some(Point {
            x,
            y: y.saturating_add(below),
        });
    }
    floor.is_some()
}

/// Removes every position.
pub(super) fn forget(model: &mut Model) {
    places(model).for_each(|place| *place = None);
}
