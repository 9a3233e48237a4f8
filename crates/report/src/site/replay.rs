//! One replay on a site.

use gridloom_cluster::{Cause, Group};
use gridloom_core::units::{
    format_count, format_counted, format_duration, format_number, format_percent, or_dash,
    percent_of,
};
use gridloom_experiment::site::{Consumption, Energy, Results};

use super::{Schedule, gantt};
use crate::chart::{Axis, Bars, Svg};
use crate::{Page, Table};

/// A table shows this many groups, those with the most work. The JSON has them all.
const MOST_ROWS: usize = 20;
/// A bar chart has this many colours.
const MOST_SERIES: usize = 8;

fn percent(value: Option<f64>) -> String {
    or_dash(value, |value| format_percent(value, 3))
}

fn main_cause(group: &Group) -> Option<Cause> {
    let waited = group.causes.iter().filter(|(_, seconds)| *seconds > 0.0);
    waited
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(cause, _)| cause)
}

/// The first column's heading for `all`, and those of them that are shown, in their own order.
fn largest<'a, T>(kind: &str, all: &'a [T], size: impl Fn(&T) -> f64) -> (String, Vec<&'a T>) {
    let mut shown: Vec<_> = all.iter().collect();
    if shown.len() <= MOST_ROWS {
        return (kind.to_owned(), shown);
    }
    shown.sort_by(|a, b| size(b).total_cmp(&size(a)));
    shown.truncate(MOST_ROWS);
    (
        format!(
            "{kind} (largest {MOST_ROWS} of {})",
            format_count(all.len() as u64)
        ),
        shown,
    )
}

/// The causes for which jobs waited, with the seconds of each, the longest first.
fn ranked_causes(run: &Results) -> Vec<(Cause, f64)> {
    let causes = run.site.overall.causes;
    let mut waited = Vec::from_iter(causes.iter().filter(|(_, seconds)| *seconds > 0.0));
    waited.sort_by(|a, b| b.1.total_cmp(&a.1));
    waited
}

/// What those names of the run's causes mean that do not say it themselves.
fn glossary(run: &Results) -> String {
    let explain = |(cause, _)| {
        let meaning = match cause {
            Cause::Priority => "there was room, but jobs ahead came first",
            Cause::Limit => "the job would have passed a limit of its account, user, QOS or array",
            Cause::Dependency => "it waited for another job",
            Cause::Hold => "it was held, or was not yet eligible",
            Cause::Outage => "the nodes that it needed were down",
            Cause::Preemption => "it was stopped and had to queue again",
            _ => return None,
        };
        Some(format!("“{cause}” means that {meaning}."))
    };
    Vec::from_iter(ranked_causes(run).into_iter().filter_map(explain)).join(" ")
}

/// How the mean wait divides among its causes.
pub fn causes(run: &Results) -> Table {
    let causes = run.site.overall.causes;
    let row = |(cause, seconds): (Cause, f64)| {
        [
            cause.to_string(),
            format_duration(seconds),
            percent(percent_of(seconds, causes.total())),
        ]
    };
    Table::new(["Waited for", "A job", "Share"]).with_rows(ranked_causes(run).into_iter().map(row))
}

/// Waits and use by partition, account, QOS and size. The first table has the whole site too, and
/// a division with only one group is left out.
pub fn breakdowns(run: &Results) -> Vec<Table> {
    let site = &run.site;
    let row = |group: &Group| {
        [
            group.name.clone(),
            format_count(group.jobs),
            or_dash(group.wait_s, |wait| format_duration(wait.mean)),
            or_dash(group.measured_mean_wait_s, format_duration),
            or_dash(group.wait_s, |wait| format_duration(wait.p95)),
            or_dash(main_cause(group), |cause| cause.to_string()),
            percent(group.cores_pct),
            percent(group.memory_pct),
            percent(group.gpus_pct),
        ]
    };
    let table = |kind, groups: &[Group]| {
        let (heading, shown) = largest(kind, groups, |group| group.core_hours);
        let header = [
            &heading,
            "Jobs",
            "Mean wait",
            "In the log",
            "p95 wait",
            "Mostly for",
            "Cores",
            "Memory",
            "GPUs",
        ];
        Table::new(header).with_rows(shown.into_iter().filter(|_| groups.len() > 1).map(row))
    };
    let others = [
        ("Account", &site.accounts),
        ("QOS", &site.qos),
        ("Cores a job", &site.sizes),
    ];
    let others = others
        .map(|(kind, groups)| table(kind, groups))
        .into_iter()
        .filter(|table| !table.is_empty());
    let first = table("Partition", &site.partitions).with_highlighted_row(row(&site.overall));
    std::iter::once(first).chain(others).collect()
}

/// Energy and cost by partition, and by account if there are several.
pub fn energy(energy: &Energy) -> Vec<Table> {
    let row = |used: &Consumption| {
        let [kwh, power, hardware] = [used.energy_kwh, used.energy_cost, used.hardware_cost]
            .map(|value| or_dash(value, |value| format_number(value, 4)));
        [used.name.clone(), kwh, power, hardware]
    };
    let table = |kind, groups: &[Consumption]| {
        let (heading, shown) = largest(kind, groups, |used| {
            used.energy_kwh.or(used.hardware_cost).unwrap_or(0.0)
        });
        Table::new([
            &heading,
            "Energy (kWh)",
            "Cost of energy",
            "Cost of hardware",
        ])
        .with_rows(shown.into_iter().map(row))
    };
    let partitions = table("Partition", &energy.partitions)
        .with_row(row(&energy.idle))
        .with_highlighted_row(row(&energy.total));
    let accounts = (energy.accounts.len() > 1).then(|| table("Account", &energy.accounts));
    std::iter::once(partitions).chain(accounts).collect()
}

/// Each partition's mean wait, divided among its causes.
pub fn causes_by_partition(run: &Results) -> Svg {
    let (heading, groups) = largest("partition", &run.site.partitions, |group| group.core_hours);
    let names = groups.iter().map(|group| group.name.clone());
    let bars = Bars::new(
        format!("Causes of waits, by {heading}"),
        Axis::duration("Mean wait"),
        names,
    )
    .with_width(960)
    .with_horizontal_bars()
    .with_stacking();
    // A cause that was left out would shorten the bars.
    let causes = ranked_causes(run);
    let named = if causes.len() > MOST_SERIES {
        MOST_SERIES - 1
    } else {
        causes.len()
    };
    let (named, others) = causes.split_at(named);
    let series = named.chunks(1).map(|one| (one[0].0.name(), one));
    let series = series.chain((!others.is_empty()).then_some(("others", others)));
    let add = |bars: Bars, (name, causes): (&str, &[(Cause, f64)])| {
        let seconds = |group: &&Group| {
            causes
                .iter()
                .map(|&(cause, _)| group.causes[cause])
                .sum::<f64>()
        };
        bars.with_series(name, groups.iter().map(seconds))
    };
    series
        .fold(bars, add)
        .with_empty_message("No job waited.")
        .render()
}

/// The page of a batch run, with why jobs waited, who used the site, and its energy.
pub fn page(run: &Results, schedule: &Schedule) -> Page {
    let sizes = [
        (run.site.nodes, "node"),
        (run.site.cores, "core"),
        (run.site.gpus, "GPU"),
    ];
    let [nodes, cores, gpus] = sizes.map(|(count, noun)| format_counted(count, noun));
    let page = crate::batch::page_of("site", &run.pool, &schedule.jobs, gantt(run, schedule))
        .with_subtitle(format!(
            "{} on a site of {nodes}, {cores} and {gpus}",
            run.pool.policy
        ));
    if run.site.overall.jobs == 0 {
        return page;
    }
    let page = page
        .with_section("Why jobs waited")
        .with_table(causes(run))
        .with_note(glossary(run))
        .with_chart(causes_by_partition(run))
        .with_section("Who waited, and who used the site");
    let page = (breakdowns(run).into_iter().fold(page, Page::with_table))
        .with_note("Cores, memory and GPUs are the shares that the jobs held over the whole replay: of its own nodes for a partition, and of the whole site for the others.");
    match &run.energy {
        Some(used) => (energy(used).into_iter().fold(page.with_section("Energy and cost"), Page::with_table))
            .with_note("A job is charged for the share of each node's cores that it held. Cooling is not counted."),
        None => page,
    }
}
