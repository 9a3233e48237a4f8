//! Which host ran what, and when.

use std::collections::BTreeMap;

use super::Run;
use super::timeline::{Kept, Timeline};
use crate::chart::{Axis, Gantt, Span, Svg};
use crate::lanes::{Lanes, in_turn};

/// More rows than this have no room for names.
const MOST_NAMED: usize = 50;
/// More users than this would repeat colours.
const MOST_COLOURED: usize = 8;

/// The processing of each finished task, on a row for each core and coloured by user. A run of
/// more than 100,000 tasks shows how busy each host was instead.
pub fn gantt(run: &Run) -> Svg {
    over(run, run.timeline.extent)
}

/// A chart for each run, all with the same time axis.
pub(super) fn side_by_side<'a>(runs: &'a [Run]) -> impl Iterator<Item = Svg> + 'a {
    let extents = runs.iter().filter_map(|run| run.timeline.extent);
    let extent = extents.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    runs.iter().map(move |run| over(run, extent))
}

fn over(run: &Run, extent: Option<(f64, f64)>) -> Svg {
    let Run {
        timeline, summary, ..
    } = *run;
    let title = format!("Tasks on hosts: {}", run.name);
    let time = match extent {
        Some((first, last)) if first < last => Axis::duration("Time").with_range(first, last),
        _ => Axis::duration("Time"),
    };
    let hosts = summary.hosts.iter();
    let chart = |rows: usize, what, names: &mut dyn Iterator<Item = String>| match rows {
        ..=MOST_NAMED => Gantt::lanes(title, time, names),
        _ => Gantt::nodes(title, time, Axis::count(what), rows),
    };
    let Some(tasks) = &timeline.tasks else {
        let mut names = hosts.map(|host| host.name.to_string());
        return chart(timeline.cores.len(), "Host", &mut names)
            .with_subtitle("Each bar is the busy part of a slice of time, not one task")
            .with_spans(busy_slices(timeline))
            .render();
    };
    let mut names = hosts.flat_map(|host| {
        (1..=host.cores).map(|core| match host.cores {
            1 => host.name.to_string(),
            _ => format!("{} core {core}", host.name),
        })
    });
    let users = summary
        .users
        .iter()
        .filter(|user| user.tasks > 0)
        .map(|user| &user.name);
    let mut users: Vec<_> = users.collect();
    if !(2..=MOST_COLOURED).contains(&users.len()) {
        users.clear();
    }
    let span = |(row, task): (usize, &Kept)| {
        let user = users
            .iter()
            .position(|&user| Some(user) == task.user.as_ref());
        Span::in_lane(row, task.start, task.end)
            .with_group(user.unwrap_or(0))
            .with_label(task.id.to_string())
    };
    chart(
        timeline.cores_of(0..timeline.cores.len()),
        "Core",
        &mut names,
    )
    .with_groups(users.iter().map(ToString::to_string))
    .with_spans(on_cores(tasks, &timeline.cores).into_iter().map(span))
    .with_empty_message("No task ran")
    .render()
}

/// Gives each task the row of a core of its host. The simulator does not tell cores apart.
fn on_cores<'a>(tasks: &'a [Kept], cores: &[u32]) -> Vec<(usize, &'a Kept)> {
    let mut rows = 0;
    let first_rows: Vec<usize> = (cores.iter())
        .map(|&count| (rows, rows += count as usize).0)
        .collect();
    let mut order: Vec<_> = tasks.iter().collect();
    order.sort_by_key(|task| in_turn(task.start, task.end));
    let mut lanes = BTreeMap::<usize, Lanes>::new();
    let place = |task: &'a Kept| {
        let lane = lanes
            .entry(task.host)
            .or_default()
            .take_one(task.start, task.end);
        (
            first_rows[task.host] + lane % cores[task.host] as usize,
            task,
        )
    };
    order.into_iter().map(place).collect()
}

fn busy_slices(timeline: &Timeline) -> impl Iterator<Item = Span> {
    (0..timeline.bands()).flat_map(|band| {
        let hosts = timeline.hosts_of(band);
        let cores = timeline.cores_of(hosts.clone()) as f64;
        let levels = timeline.running(band..band + 1, 1).into_iter();
        levels.filter(|level| level.mean > 0.0).map(move |level| {
            let busy = (level.end - level.start) * level.mean / cores;
            Span::on_nodes(hosts.clone(), level.start, level.start + busy)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_tasks_get_different_cores_and_freed_cores_are_reused() {
        let spans = [
            (1, 0.0, 5.0),
            (1, 1.0, 2.0),
            (1, 2.0, 9.0),
            (0, 3.0, 4.0),
            (1, 4.0, 6.0),
        ];
        let tasks = spans.map(|(host, start, end)| Kept {
            id: 0.into(),
            user: None,
            host,
            start,
            end,
        });
        let rows = on_cores(&tasks, &[2, 4]).into_iter().map(|(row, _)| row);
        assert!(rows.eq([2, 3, 3, 0, 4]));
    }
}
