//! Refusing at once a drawn load that would pile up beyond the limit on tasks.

use std::collections::BTreeSet;

use gridloom_model::{Arrivals, Load, Platform, Tasks};

/// A low estimate of the most tasks that the platform's own load puts in the grid at once. It lets
/// every core and every link that leaves a master work without a pause, under any policy.
pub(super) fn least_backlog(platform: &Platform, intensity: f64) -> f64 {
    let loads = match platform.load() {
        Some(Load::Random(tasks)) => vec![tasks],
        Some(Load::Machine(loads)) => loads.iter().map(|load| &load.tasks).collect(),
        _ => return 0.0,
    };
    let cores = platform.workers().iter();
    let capacity: f64 = cores.map(|host| host.speed() * f64::from(host.cores)).sum();
    let slaves = platform.masters().iter().flat_map(|master| &master.slaves);
    let exits: BTreeSet<_> = slaves.map(|slave| platform.route(slave.down)[0]).collect();
    let bandwidth: f64 = (exits
        .iter()
        .map(|&exit| &platform.elements()[exit as usize]))
    .map(|link| {
        if link.contended {
            link.speed()
        } else {
            f64::INFINITY
        }
    })
    .sum();

    let backlog = |tasks: &Tasks| {
        let count = tasks.count as f64;
        let (arrived, seconds) = match tasks.arrivals {
            // Within three times their mean, 95% of exponential instants have come.
            Arrivals::Burst { mean } => (0.95 * count, 3.0 * mean),
            Arrivals::Poisson { mean_gap } => (count, count * mean_gap),
            _ => return 0.0,
        };
        let per_second = (capacity / tasks.work.mean()).min(bandwidth / tasks.data.mean());
        match seconds > 0.0 {
            true => (arrived - per_second * seconds / intensity).max(0.0),
            false => count,
        }
    };
    loads.into_iter().map(backlog).fold(0.0, f64::max)
}
