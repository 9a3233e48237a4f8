//! Which cores of a site each job held.

use std::ops::Range;

use gridloom_cluster::{Outcome, Site};
use gridloom_core::units::format_count;
use gridloom_core::{Label, Observer};
use gridloom_experiment::site::Results;

use crate::batch::{self, Bar};
use crate::chart::{Axis, Svg};
use crate::lanes::{Lanes, in_turn};

/// A chart cannot show more nodes apart, so beyond this many, neighbours pool their cores.
const MOST_BANDS: u32 = 128;
const MOST_TICKS: u32 = 12;

/// The same number of cores on each of some nodes.
#[derive(Debug, Clone)]
struct Stay {
    job: Label,
    bar: Bar,
    cores: u32,
}

#[derive(Debug, Clone)]
struct Kind {
    name: String,
    nodes: Range<u32>,
    cores: u32,
}

/// Gathers a replay's outcomes for its Gantt chart and its distribution of waits.
///
/// `&mut Schedule` is an observer.
#[derive(Debug, Clone)]
pub struct Schedule {
    kinds: Vec<Kind>,
    stays: Vec<Stay>,
    /// The jobs' classes and waits. It has no bars.
    pub(super) jobs: batch::Schedule,
}

impl Observer<Outcome> for &mut Schedule {
    fn observe(&mut self, job: &Outcome) {
        let class = self.jobs.count(&job.base);
        for attempt in &job.attempts {
            let shares = || attempt.shares.iter();
            let width = shares().map(|share| share.count * share.cores).sum();
            self.stays.extend(shares().map(|share| Stay {
                job: job.base.id.clone(),
                bar: Bar {
                    start: attempt.start,
                    end: attempt.end,
                    nodes: share.nodes(),
                    class,
                    width,
                },
                cores: share.cores,
            }));
        }
    }
}

impl Schedule {
    /// A schedule with no jobs, for one replay on `site`.
    pub fn new(site: &Site) -> Self {
        let mut kinds: Vec<Kind> = Vec::new();
        for kind in site.node_types.iter().filter(|kind| kind.count > 0) {
            let first = kinds.last().map_or(0, |last| last.nodes.end);
            kinds.push(Kind {
                name: kind.name.clone(),
                nodes: first..first.saturating_add(kind.count),
                cores: kind.cores,
            });
        }
        Self {
            kinds,
            stays: Vec::new(),
            jobs: batch::Schedule::new(),
        }
    }

    fn node_count(&self) -> u32 {
        self.kinds.last().map_or(0, |last| last.nodes.end)
    }

    fn cores_below(&self, node: u32) -> u32 {
        let cores = |kind: &Kind| {
            let nodes = node.min(kind.nodes.end).saturating_sub(kind.nodes.start);
            nodes.saturating_mul(kind.cores)
        };
        self.kinds.iter().map(cores).fold(0, u32::saturating_add)
    }

    /// The same jobs on one pool of all the site's cores, numbered through the nodes in order.
    fn on_cores(&self) -> batch::Schedule {
        let size = self.node_count().div_ceil(MOST_BANDS).max(1);
        let firsts = (0..self.node_count()).step_by(size as usize);
        let mut bands: Vec<_> = firsts
            .map(|first| (first, self.cores_below(first), Lanes::default()))
            .collect();
        let mut stays = Vec::from_iter(&self.stays);
        stays.sort_by_key(|stay| in_turn(stay.bar.start, stay.bar.end));
        let mut pool = self.jobs.clone();
        for Stay { job, bar, cores } in stays {
            let mut held: Vec<Range<u32>> = Vec::new();
            let touched = bands.iter_mut().skip((bar.nodes.start / size) as usize);
            for (first, floor, lanes) in touched.take_while(|band| band.0 < bar.nodes.end) {
                let nodes = bar.nodes.end.min(*first + size) - bar.nodes.start.max(*first);
                for run in lanes.take(bar.start, bar.end, nodes * cores) {
                    match held.last_mut() {
                        Some(last) if last.end == *floor + run.start => last.end = *floor + run.end,
                        _ => held.push(*floor + run.start..*floor + run.end),
                    }
                }
            }
            for nodes in held {
                pool.add_bar(job, Bar { nodes, ..*bar });
            }
        }
        pool
    }

    /// An axis of cores whose ticks count nodes.
    fn axis(&self) -> Axis {
        let nodes = self.node_count();
        let step = (0..9)
            .flat_map(|power| [1, 2, 5].map(|factor| factor * 10_u32.pow(power)))
            .find(|step| nodes / step <= MOST_TICKS);
        let tick = |node: u32| (self.cores_below(node).into(), format_count(node.into()));
        let ticks = (0..=nodes).step_by(step.unwrap_or(nodes) as usize);
        Axis::count("Node of the site").with_ticks(ticks.map(tick))
    }
}

/// Which job held which cores of which nodes, coloured by class or, with no classes, by width.
/// Attempts that were cut short are drawn too.
pub fn gantt(run: &Results, schedule: &Schedule) -> Svg {
    let describe = |Kind { name, nodes, .. }: &Kind| {
        let [first, end] = [nodes.start, nodes.end].map(|node| format_count(node.into()));
        format!("{name} from {first} to {end}")
    };
    let kinds = Vec::from_iter(schedule.kinds.iter().map(describe)).join(", ");
    let subtitle =
        format!("A bar's height is the cores that its job held. Types of node: {kinds}.");
    batch::gantt_of(
        &run.pool,
        &schedule.on_cores(),
        ("Jobs on the site", &subtitle),
        schedule.axis(),
    )
}

#[cfg(test)]
mod tests {
    use gridloom_cluster::NodeType;
    use gridloom_core::Job;
    use gridloom_experiment::site::{Scenario, Workload};

    use super::*;

    #[test]
    fn jobs_that_share_a_node_have_cores_of_their_own() {
        for nodes in [2, 300] {
            let site = Site::new("lab")
                .with_node_type(NodeType::new("small", nodes, 4))
                .with_node_type(NodeType::new("large", 1, 16));
            let size = |id: u64| (10.0 + (id * 7 % 50) as f64, 1 + (id * 5 % 11) as u32);
            let job = |id: u64| {
                let job = Job::new(id, (id / 8) as f64).with_run_time(size(id).0);
                job.with_processors(size(id).1)
            };
            let mut schedule = Schedule::new(&site);
            let scenario = Scenario::new(Workload::new((0..200).map(job)), site);
            scenario.run_observed(&mut schedule).unwrap();

            let bars = schedule.on_cores().bars;
            let area = |bar: &Bar| (bar.end - bar.start) * bar.nodes.len() as f64;
            let work = |id| size(id).0 * f64::from(size(id).1);
            let (drawn, done): (f64, f64) = (bars.iter().map(area).sum(), (0..200).map(work).sum());
            assert!((drawn - done).abs() < 1e-6, "{drawn} and {done}");
            for (index, a) in bars.iter().enumerate() {
                assert!(a.nodes.end <= 4 * nodes + 16);
                for b in &bars[..index] {
                    let together = a.start < b.end && b.start < a.end;
                    let apart = a.nodes.end <= b.nodes.start || b.nodes.end <= a.nodes.start;
                    assert!(apart || !together, "{a:?} and {b:?}");
                }
            }
        }
    }
}
