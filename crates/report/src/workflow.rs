//! Charts and a page for workflow runs: one, or several policies side by side.
//!
//! Each run comes with the outcomes of its tasks, which an observer collects.

use std::collections::{BTreeMap, HashSet};

use gridloom_core::units::{
    format_count, format_counted, format_duration, format_fixed_percent, format_number, or_dash,
    percent_of,
};
use gridloom_experiment::workflow::Results;
use gridloom_workflow::{Activity, TaskOutcome};

use crate::chart::{Axis, Bars, Gantt, Span, Svg};
use crate::lanes::{Lanes, in_turn};
use crate::{Page, Table};

/// More lanes than this would be too thin to name.
const MOST_LANES: usize = 50;
/// Only the best few runs get a Gantt chart.
const MOST_GANTTS: usize = 4;
/// A table shows this many hosts, the busiest.
const MOST_HOSTS: usize = 20;
const GROUPS: [&str; 4] = [
    "task",
    "task on the critical chain",
    "transfer on the chain",
    "wait on the chain",
];

/// A page that compares `runs` of the same workflows on the same platform.
pub fn page<'a>(
    title: &str,
    runs: impl IntoIterator<Item = (&'a Results, &'a [TaskOutcome])>,
) -> Page {
    let mut runs: Vec<_> = runs.into_iter().collect();
    runs.sort_by(|(a, _), (b, _)| a.summary.makespan_s.total_cmp(&b.summary.makespan_s));
    let Some(&(best, _)) = runs.first() else {
        return Page::new(title);
    };
    let (summary, graph) = (&best.summary, &best.description);
    let [makespan, bound] = [summary.makespan_s, summary.lower_bound_s].map(format_duration);
    let among = if runs.len() > 1 {
        ", the quickest here,"
    } else {
        ""
    };
    let mut page = Page::new(title)
        .with_answer(format!(
            "Under {}{among} the work takes {makespan}. No schedule could take less than {bound}.",
            best.policy
        ))
        .with_key_figure("Makespan", makespan)
        .with_detailed_key_figure("Lower bound", bound, "without transfers or failures")
        .with_detailed_key_figure(
            "Speed-up",
            speed_up(best),
            "over one task at a time on the fastest host",
        )
        .with_key_figure("Data moved", mbit(summary.data_moved_mbit))
        .with_detailed_key_figure(
            "Tasks",
            format_count(summary.tasks),
            format!(
                "{} deep, and at most {} wide",
                format_counted(graph.levels as u64, "level"),
                format_count(graph.width as u64)
            ),
        );
    page = best.warnings.iter().fold(page, Page::with_warning);
    if runs.len() > 1 {
        let results: Vec<_> = runs.iter().map(|&(results, _)| results).collect();
        page = page
            .with_section("Policies")
            .with_chart(makespans(&results))
            .with_table(comparison(&results));
    }
    let shown = &runs[..runs.len().min(MOST_GANTTS)];
    let ends = shown.iter().map(|(results, _)| results.summary.makespan_s);
    let time = Axis::duration("Time").with_room_for(ends);
    let mut meaning = Some(
        "The critical chain is what set the makespan: each of its steps could start only when the one before had ended, because it needed that step's data or its core. ",
    );
    for &(results, tasks) in shown {
        let [running, moving, waiting] = results.chain_parts().map(format_duration);
        page = page
            .with_section(format!("The schedule under {}", results.policy))
            .with_chart(gantt_on(time.clone(), results, tasks))
            .with_text(format!(
                "{}The chain spent {running} in tasks, {moving} in transfers and {waiting} waiting for hosts.",
                meaning.take().unwrap_or_default()
            ))
            .with_table(chain(results));
    }
    if shown.len() < runs.len() {
        page = page.with_note(format!(
            "Only the schedules of the {MOST_GANTTS} quickest policies are shown."
        ));
    }
    page.with_section(format!("Hosts under {}", best.policy))
        .with_table(hosts(best))
}

fn mbit(size: f64) -> String {
    format!("{} Mbit", format_number(size, 4))
}

fn speed_up(results: &Results) -> String {
    or_dash(results.summary.speed_up, |factor| format_number(factor, 3))
}

/// Each run's makespan, beside the lower bound.
pub fn makespans(runs: &[&Results]) -> Svg {
    let bound = runs.first().map_or(0.0, |run| run.summary.lower_bound_s);
    Bars::new(
        "Makespan by policy",
        Axis::duration("Makespan"),
        runs.iter().map(|run| &*run.policy),
    )
    .with_series("", runs.iter().map(|run| run.summary.makespan_s))
    .with_reference(bound, "lower bound")
    .render()
}

fn comparison(runs: &[&Results]) -> Table {
    let row = |run: &&Results| {
        let summary = &run.summary;
        let busy = or_dash(summary.utilisation_pct, |share| {
            format_fixed_percent(share, 1)
        });
        [
            run.policy.clone(),
            format_duration(summary.makespan_s),
            speed_up(run),
            mbit(summary.data_moved_mbit),
            busy,
        ]
    };
    Table::new(["Policy", "Makespan", "Speed-up", "Data moved", "Cores busy"])
        .with_rows(runs.iter().map(row))
}

fn chain(results: &Results) -> Table {
    let steps = results.longest_steps(15);
    let title = match results.critical_chain.len() {
        all if all > steps.len() => format!(
            "The {} longest of the critical chain's {} steps",
            steps.len(),
            format_count(all as u64)
        ),
        _ => "The critical chain".to_owned(),
    };
    let rows = steps.into_iter().map(|it| {
        [
            it.describe(),
            it.place.clone(),
            format_duration(it.step.start_s),
            format_duration(it.duration()),
        ]
    });
    Table::new(["Step", "Where", "Start", "Length"])
        .with_title(title)
        .with_rows(rows)
}

fn hosts(results: &Results) -> Table {
    let summary = &results.summary;
    let mut hosts: Vec<_> = (summary.hosts.iter())
        .map(|host| {
            (
                host,
                percent_of(host.busy_core_s, f64::from(host.cores) * summary.makespan_s),
            )
        })
        .collect();
    let mut table = Table::new(["Host", "Cores", "Tasks", "Cores busy"]);
    if hosts.len() > MOST_HOSTS {
        let all = format_count(hosts.len() as u64);
        table = table.with_title(format!("The busiest {MOST_HOSTS} of {all} hosts"));
        hosts.sort_by(|a, b| b.1.unwrap_or(0.0).total_cmp(&a.1.unwrap_or(0.0)));
        hosts.truncate(MOST_HOSTS);
    }
    table.with_rows(hosts.into_iter().map(|(host, busy)| {
        [
            host.name.to_string(),
            host.cores.to_string(),
            format_count(host.tasks),
            or_dash(busy, |share| format_fixed_percent(share, 1)),
        ]
    }))
}

/// Each task with the lane that it gets on its host, where no two overlap; and the number of lanes.
fn pack(mut tasks: Vec<&TaskOutcome>) -> (Vec<(&TaskOutcome, usize)>, usize) {
    tasks.sort_by_key(|task| in_turn(task.start, task.end));
    let mut lanes = Lanes::default();
    let placed: Vec<_> = (tasks.into_iter())
        .map(|task| (task, lanes.take_one(task.start, task.end)))
        .collect();
    let count = placed.iter().map(|(_, lane)| lane + 1).max().unwrap_or(0);
    (placed, count)
}

/// What ran on each host, with the critical chain marked there and laid out in a lane of its own.
///
/// A host has a lane for each task that it ran at once, as far as 50 lanes in all allow; beyond
/// that, bars overlap. More than 50 hosts are numbered rather than named.
pub fn gantt(results: &Results, tasks: &[TaskOutcome]) -> Svg {
    gantt_on(Axis::duration("Time"), results, tasks)
}

fn gantt_on(time: Axis, results: &Results, tasks: &[TaskOutcome]) -> Svg {
    let (mut critical, mut chain) = (HashSet::new(), Vec::new());
    for it in &results.critical_chain {
        let group = match it.step.activity {
            Activity::Task { task, .. } => {
                critical.insert((results.critical_workflow, task));
                1
            }
            Activity::Transfer { .. } => 2,
            _ => 3,
        };
        chain.push(
            Span::in_lane(0, it.step.start_s, it.step.end_s)
                .with_group(group)
                .with_label(it.describe()),
        );
    }
    let mut by_host: BTreeMap<_, Vec<_>> = BTreeMap::new();
    tasks
        .iter()
        .for_each(|task| by_host.entry(task.host).or_default().push(task));
    let packed: Vec<_> = by_host
        .into_iter()
        .map(|(host, tasks)| (host, pack(tasks)))
        .collect();
    let fits = |most: &usize| {
        packed
            .iter()
            .map(|(_, (_, lanes))| lanes.min(most))
            .sum::<usize>()
            <= MOST_LANES
    };
    let most = (1..=MOST_LANES).rev().find(fits);
    let overlaps = packed
        .iter()
        .any(|(_, (_, lanes))| *lanes > most.unwrap_or(1));
    let subtitle = [
        most.is_none().then_some("The lowest row is the critical chain."),
        overlaps.then_some("There is no room for a row for each core, so tasks that ran together on a host may hide each other."),
    ];

    let (mut names, mut plain, mut marked) =
        (vec!["critical chain".to_owned()], Vec::new(), Vec::new());
    for (host, (tasks, lanes)) in packed {
        let (first, lanes) = (names.len(), lanes.min(most.unwrap_or(1)));
        names.push(
            results
                .summary
                .hosts
                .get(host)
                .map(|host| host.name.to_string())
                .unwrap_or_default(),
        );
        names.resize(first + lanes, String::new());
        for (task, lane) in tasks {
            let span = Span::in_lane(first + lane % lanes, task.start, task.end)
                .with_label(&task.task().id);
            if critical.contains(&(task.id.workflow, task.id.task)) {
                marked.push(span.with_group(1));
            } else {
                plain.push(span);
            }
        }
    }
    let title = format!("Tasks by host under {}", results.policy);
    let chart = match most {
        Some(_) => Gantt::lanes(title, time, names),
        None => Gantt::nodes(title, time, Axis::count("Hosts in use"), names.len()),
    };
    let has_waits = results.chain_parts()[2] > 0.0;
    chart
        .with_subtitle(Vec::from_iter(subtitle.into_iter().flatten()).join(" "))
        .with_groups(GROUPS.into_iter().take(3 + usize::from(has_waits)))
        .with_spans(plain)
        .with_spans(marked)
        .with_spans(chain)
        .render()
}
