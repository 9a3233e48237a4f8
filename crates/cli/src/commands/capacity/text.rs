//! A capacity plan, for people.

use gridloom::core::units::{
    format_count, format_duration, format_number, format_percent, or_dash,
};
use gridloom::experiment::capacity::{
    Answer, ClassCurve, Estimate, Evaluation, Metric, Waits, WhatIfs,
};

use crate::ui::{Table, class_name, known_facts, verdict};

pub(super) fn describe(answer: &Answer, what_ifs: Option<&WhatIfs>) -> String {
    let mut parts = vec![answer.describe() + "\n"];
    parts.extend(answer.fidelity.iter().map(|fit| verdict(fit, false)));
    parts.push(summary(answer));
    let overall = answer.pool.overall.iter();
    parts.extend(overall.map(|overall| waits(answer, overall).to_string()));
    let unit = answer.unit.to_string();
    let size = |pool: &Evaluation| format_count(pool.nodes.into());
    let factor = |pool: &Evaluation| format_number(pool.intensity, 4);
    if answer.plausible_nodes.is_some() {
        let near = answer
            .tried
            .iter()
            .filter(|pool| pool.nodes.abs_diff(answer.pool.nodes) <= 2);
        parts.push(curve(answer, &unit, near, size));
    }
    if let Some(what_ifs) = what_ifs {
        let table = curve(answer, &unit, &what_ifs.against_pool, size);
        parts.push(format!("Against pool size\n{table}"));
        let table = curve(answer, "factor", &what_ifs.against_intensity, factor);
        parts.push(format!("Against intensity\n{table}"));
        for ClassCurve { class, points, .. } in &what_ifs.against_class {
            let table = curve(answer, "factor", points, factor);
            parts.push(format!("Against the intensity of class {class}\n{table}"));
        }
    }
    parts.join("\n")
}

fn summary(answer: &Answer) -> String {
    let pool = &answer.pool;
    let percent = |value| format_percent(value, 3);
    let load = |load: f64| {
        let (unit, share) = (answer.unit, percent(100.0 * load / f64::from(pool.nodes)));
        format!("{} {unit}, {share} of the pool", format_number(load, 4))
    };
    let sizes =
        |(low, high): (u32, u32)| format!("{} to {}", format_count(low.into()), answer.size(high));
    let limiting = answer.limiting_class.as_ref().map(ToString::to_string);
    let replications = (pool.replications > 0).then(|| answer.describe_replications());
    let confidence = format_percent(100.0 * answer.confidence, 4);
    let precision = |precision| format!("{} at {confidence} confidence", percent(precision));
    known_facts([
        ("plausible pools", answer.plausible_nodes.map(sizes)),
        ("limiting class", limiting),
        ("offered load", pool.offered_load_nodes.map(load)),
        ("replications", replications),
        ("precision", answer.precision_pct.map(precision)),
    ])
}

fn cells(estimate: &Estimate) -> [String; 2] {
    [
        format_duration(estimate.value_s),
        or_dash(estimate.describe_interval(), String::from),
    ]
}

fn waits(answer: &Answer, overall: &Waits) -> Table {
    let percentile = format!("{} wait", Metric::Percentile(answer.percentile));
    let mut table = Table::new([
        "class",
        "jobs",
        "mean wait",
        "interval",
        &percentile,
        "interval",
    ]);
    let classes = answer.pool.classes.iter();
    let named = classes.map(|waits| (class_name(&waits.class, "(none)"), waits));
    for (name, waits) in named.chain([("all".to_owned(), overall)]) {
        table.row(
            [name, format_count(waits.jobs)]
                .into_iter()
                .chain(cells(&waits.mean))
                .chain(cells(&waits.percentile)),
        );
    }
    table
}

/// For each point, the wait that the limit applies to, or the overall mean.
fn curve<'a>(
    answer: &Answer,
    name: &str,
    points: impl IntoIterator<Item = &'a Evaluation>,
    x: impl Fn(&Evaluation) -> String,
) -> String {
    let metric = answer.sla.map_or(Metric::Mean, |sla| sla.metric);
    let mut table = Table::new([name, "class", &format!("{metric} wait"), "interval", ""]);
    for point in points {
        let worst = answer
            .sla
            .map_or(point.overall.as_ref(), |sla| point.worst(&sla));
        let class = worst.map(|waits| class_name(&waits.class, "all"));
        let [wait, interval] = worst
            .map(|waits| cells(waits.of(metric)))
            .unwrap_or_default();
        let verdict = match point.meets_sla {
            _ if worst.is_none() => point.status.to_string(),
            Some(true) => "keeps the limit".to_owned(),
            Some(false) => "misses it".to_owned(),
            None => String::new(),
        };
        table.row([x(point), class.unwrap_or_default(), wait, interval, verdict]);
    }
    table.to_string()
}
