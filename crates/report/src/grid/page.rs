//! The report of one run, or of several side by side.

use gridloom_core::units::{
    format_count, format_counted, format_duration, format_fixed_percent, format_number, or_dash,
};
use gridloom_grid::Summary;
use gridloom_model::{Model, Platform};

use super::charts::parts;
use super::{
    Run, gantt, tasks_over_time, topology, turnaround, turnaround_parts, use_over_time,
    work_per_host,
};
use crate::{Page, Table};

/// The runs that the charts of hosts and of time hold; more would repeat colours.
const MOST_DETAILED: usize = 8;
/// The hosts, links or users in a table.
const MOST_ROWS: usize = 20;

/// The report of `runs` of one workload on `model`, of which `platform` is the checked form.
///
/// Several runs are ranked by mean turnaround. The topology and the tables of hosts, links and
/// users then describe the best, and the charts over time the best eight.
pub fn page(title: &str, model: &Model, platform: &Platform, runs: &[Run]) -> Page {
    let mut ranked = runs.to_vec();
    let mean = |run: &Run| run.mean_turnaround().unwrap_or(f64::INFINITY);
    ranked.sort_by(|a, b| mean(a).total_cmp(&mean(b)));
    let Some(best) = ranked.first().filter(|run| run.summary.completed > 0) else {
        return Page::new(title)
            .with_answer("No task ran: the workload is empty.")
            .with_chart(topology(model, platform, None));
    };
    let detailed = &ranked[..ranked.len().min(MOST_DETAILED)];
    let mut page = key_figures(
        Page::new(title).with_answer(answer(&ranked)),
        best,
        ranked.len() > 1,
    );
    if ranked.len() > 1 {
        page = page
            .with_section("Policies side by side")
            .with_table(comparison(&ranked));
    } else {
        page = page
            .with_section("Turnaround")
            .with_table(durations(best.summary));
    }
    page = page
        .with_charts([turnaround_parts(&ranked), turnaround(&ranked)])
        .with_section("Over time")
        .with_charts([use_over_time(detailed), tasks_over_time(detailed)])
        .with_charts(gantt::side_by_side(detailed));
    if ranked.len() > detailed.len() {
        page = page.with_note(format!(
            "The charts over time and of hosts show the best {MOST_DETAILED} policies."
        ));
    }
    if detailed
        .iter()
        .any(|run| run.summary.wasted_work_mflop > 0.0)
    {
        page = page.with_note("Copies that were cancelled, preempted or lost are not drawn.");
    }
    page.with_section("The grid")
        .with_charts([
            topology(model, platform, Some(best)),
            work_per_host(detailed),
        ])
        .with_table(hosts(best))
        .with_table(links(best))
        .with_table(users(best))
        .with_note("Satisfaction is the time that a task would take on an average host, as a share of the time from its submission to the end of its processing. It is averaged over each user's tasks, and then over the users.")
}

fn duration(seconds: Option<f64>) -> String {
    or_dash(seconds, format_duration)
}

fn percent(value: Option<f64>) -> String {
    or_dash(value, |value| format_fixed_percent(value, 1))
}

fn answer(ranked: &[Run]) -> String {
    let Run { name, summary, .. } = ranked[0];
    let least = ranked[0].mean_turnaround().unwrap_or(0.0);
    let mean = format_duration(least);
    let Some(worst) = ranked[1..].last() else {
        let shares = parts(summary).map(|(name, part)| (name, part.map_or(0.0, |part| part.mean)));
        let (part, seconds) = shares
            .into_iter()
            .fold(("", 0.0), |a, b| if b.1 > a.1 { b } else { a });
        let cause = match part {
            "" => String::new(),
            _ => format!(", {:.0}% of it {part}", 100.0 * seconds / least),
        };
        let (tasks, makespan) = (
            format_counted(summary.completed, "task"),
            duration(summary.makespan_s),
        );
        return format!(
            "Under {name}, {tasks} finished in {makespan}. The mean turnaround was {mean}{cause}."
        );
    };
    let tied = |run: &&Run| {
        run.mean_turnaround()
            .is_some_and(|other| other <= least * (1.0 + 1e-9))
    };
    let winners: Vec<_> = ranked.iter().take_while(tied).map(|run| run.name).collect();
    let Some(next) = ranked.get(winners.len()) else {
        return format!("Every policy gives the same mean turnaround, {mean}.");
    };
    let rival = |run: &Run| format!("{} for {}", duration(run.mean_turnaround()), run.name);
    let rivals = match ranked.len() - winners.len() {
        1 => rival(next),
        _ => format!("{} and, at worst, {}", rival(next), rival(worst)),
    };
    let winners = winners.join(" and ");
    format!(
        "The least mean turnaround on this workload is {mean}, under {winners}, against {rivals}."
    )
}

fn key_figures(page: Page, run: &Run, among_others: bool) -> Page {
    let (summary, detail) = (
        run.summary,
        if among_others {
            &format!("under {}", run.name)
        } else {
            ""
        },
    );
    let figures = [
        ("Mean turnaround", duration(run.mean_turnaround())),
        ("Makespan", duration(summary.makespan_s)),
        ("Processors idle", percent(summary.processor_idle_pct)),
        ("Network idle", percent(summary.network_idle_pct)),
    ];
    let page = page.with_key_figure("Tasks", format_count(summary.completed));
    let page = (figures.into_iter()).fold(page, |page, (name, value)| {
        page.with_detailed_key_figure(name, value, detail)
    });
    match summary.wasted_work_pct.filter(|wasted| *wasted > 0.0) {
        Some(wasted) => {
            let Summary {
                replicas,
                preempted,
                lost,
                ..
            } = *summary;
            let [replicas, preempted, lost] = [replicas, preempted, lost].map(format_count);
            let causes = format!("replicas {replicas}, preempted {preempted}, lost {lost}");
            page.with_detailed_key_figure("Wasted work", percent(Some(wasted)), causes)
        }
        None => page,
    }
}

fn comparison(ranked: &[Run]) -> Table {
    let row = |&Run { name, summary, .. }: &Run| {
        let times = summary.turnaround_s.as_ref();
        [
            name.to_owned(),
            duration(times.map(|times| times.mean)),
            duration(times.map(|times| times.p95)),
            duration(summary.makespan_s),
            percent(summary.processor_idle_pct),
            percent(summary.network_idle_pct),
            percent(summary.wasted_work_pct),
            percent(summary.satisfaction_pct),
        ]
    };
    let header = [
        "Policy",
        "Mean turnaround",
        "95th percentile",
        "Makespan",
        "Processors idle",
        "Network idle",
        "Wasted work",
        "Satisfaction",
    ];
    Table::new(header)
        .with_highlighted_row(row(&ranked[0]))
        .with_rows(ranked[1..].iter().map(row))
}

fn durations(summary: &Summary) -> Table {
    let rows = parts(summary)
        .into_iter()
        .chain([("turnaround", summary.turnaround_s.as_ref())]);
    Table::new(["Per task", "Mean", "Median", "95th percentile", "Longest"]).with_rows(
        rows.filter_map(|(name, times)| {
            let figures = times.map(|times| [times.mean, times.p50, times.p95, times.max])?;
            Some(
                [name.to_owned()]
                    .into_iter()
                    .chain(figures.map(format_duration)),
            )
        }),
    )
}

/// A table of the `items` with the greatest `weight`.
fn top<T, const N: usize>(
    (noun, run): (&str, &Run),
    items: &[T],
    weight: impl Fn(&T) -> f64,
    header: [&str; N],
    row: impl Fn(&T) -> [String; N],
) -> Table {
    let mut sorted: Vec<_> = items.iter().collect();
    sorted.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    let all = format_counted(items.len() as u64, noun);
    let title = match items.len() {
        ..=MOST_ROWS => format!("{all} under {}", run.name),
        _ => format!("The busiest {MOST_ROWS} of {all} under {}", run.name),
    };
    Table::new(header)
        .with_title(title)
        .with_rows(sorted.into_iter().take(MOST_ROWS).map(row))
}

fn hosts(run: &Run) -> Table {
    let header = ["Host", "Cores", "Tasks", "Work (MFlop)", "Busy", "Down"];
    top(
        ("host", run),
        &run.summary.hosts,
        |host| host.utilisation_pct.unwrap_or(0.0),
        header,
        |host| {
            [
                host.name.to_string(),
                format_count(host.cores.into()),
                format_count(host.tasks),
                format_number(host.work_mflop, 3),
                percent(host.utilisation_pct),
                format_duration(host.down_s),
            ]
        },
    )
}

fn links(run: &Run) -> Table {
    let header = [
        "Link, switch or internet node",
        "Transfers",
        "Data (Mbit)",
        "Busy",
    ];
    top(
        ("network element", run),
        &run.summary.links,
        |link| link.utilisation_pct.unwrap_or(0.0),
        header,
        |link| {
            [
                link.name.to_string(),
                format_count(link.transfers),
                format_number(link.data_mbit, 3),
                percent(link.utilisation_pct),
            ]
        },
    )
}

fn users(run: &Run) -> Table {
    let header = [
        "User",
        "Tasks",
        "Work (MFlop)",
        "Mean turnaround",
        "Satisfaction",
    ];
    top(
        ("user", run),
        &run.summary.users,
        |user| user.work_mflop,
        header,
        |user| {
            [
                user.name.to_string(),
                format_count(user.tasks),
                format_number(user.work_mflop, 3),
                duration(user.mean_turnaround_s),
                percent(user.satisfaction_pct),
            ]
        },
    )
}
