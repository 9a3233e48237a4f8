//! The charts and the page of a capacity plan.
//!
//! ```
//! use gridloom_core::Job;
//! use gridloom_experiment::batch::{Scenario, Trace};
//! use gridloom_experiment::capacity::Planner;
//!
//! let job = |id| Job::new(id, id as f64 * 60.0).with_run_time(300.0).with_processors(2);
//! let mut planner = Planner::new(&Scenario::new(Trace::new((0..100).map(job))))?;
//! let answer = planner.search(&"mean:1m".parse()?)?;
//! let page = gridloom_report::capacity::page(&answer, &planner.what_ifs(&answer)?);
//! assert!(page.render().contains("10 processors is the smallest"));
//! # Ok::<(), gridloom_experiment::capacity::Error>(())
//! ```

mod charts;

use gridloom_core::units::{format_count, format_duration, format_number, format_percent, or_dash};
use gridloom_experiment::capacity::{Answer, Estimate, Evaluation, Metric, Waits, WhatIfs};

pub use charts::{against_class, against_intensity, against_pool, waits_by_class};

use crate::{Page, Table, fidelity, wording};

fn class_name(answer: &Answer, waits: &Waits) -> String {
    wording::class_name(answer.group_by, waits.class.as_ref())
}

fn cells(estimate: &Estimate) -> [String; 2] {
    [
        format_duration(estimate.value_s),
        or_dash(estimate.describe_interval(), String::from),
    ]
}

fn class_table(answer: &Answer, overall: &Waits) -> Table {
    let interval = format!("{} interval", format_percent(100.0 * answer.confidence, 4));
    let percentile = format!("{} wait", Metric::Percentile(answer.percentile));
    let row = |name: String, waits: &Waits| {
        let counts = [
            name,
            format_count(waits.jobs),
            format_percent(waits.waited_pct, 3),
        ];
        counts
            .into_iter()
            .chain(cells(&waits.mean))
            .chain(cells(&waits.percentile))
    };
    let table = Table::new([
        &wording::capitalised(&answer.group_by.to_string()),
        "Jobs simulated",
        "Had to wait",
        "Mean wait",
        &format!("{interval} of the mean"),
        &percentile,
        &format!(
            "{interval} of the {}",
            Metric::Percentile(answer.percentile)
        ),
    ]);
    let table = answer.pool.classes.iter().fold(table, |table, waits| {
        let cells = row(
            wording::class_cell(answer.group_by, waits.class.as_ref()),
            waits,
        );
        match waits.class == answer.limiting_class {
            true => table.with_highlighted_row(cells),
            false => table.with_row(cells),
        }
    });
    table.with_row(row("all".to_owned(), overall))
}

fn tried_table(answer: &Answer) -> Option<Table> {
    let sla = answer.sla.filter(|_| answer.tried.len() > 1)?;
    let row = |pool: &Evaluation| {
        let verdict = if pool.meets_sla == Some(true) {
            "kept"
        } else {
            "missed"
        };
        let worst = pool.worst(&sla);
        let class = worst
            .filter(|waits| waits.class.is_some())
            .map_or_else(|| "all".to_owned(), |waits| class_name(answer, waits));
        let [wait, interval] = worst.map_or_else(
            || [pool.status.to_string(), "-".to_owned()],
            |waits| cells(waits.of(sla.metric)),
        );
        [
            answer.size(pool.nodes),
            verdict.to_owned(),
            class,
            wait,
            interval,
        ]
    };
    let table = Table::new([
        "Pool",
        "Limit",
        "Worst class",
        &format!("Its {} wait", sla.metric),
        "Interval",
    ])
    .with_title("The pools tried");
    Some(
        answer
            .tried
            .iter()
            .fold(table, |table, pool| match pool.nodes == answer.pool.nodes {
                true => table.with_highlighted_row(row(pool)),
                false => table.with_row(row(pool)),
            }),
    )
}

/// The page: the size and how sure it is, the waits there, and the what-ifs.
pub fn page(answer: &Answer, what_ifs: &WhatIfs) -> Page {
    let pool = &answer.pool;
    let horizon = answer.horizon.map_or_else(
        || "a replay of the trace".to_owned(),
        |horizon| horizon.describe(),
    );
    let plausible = answer.plausible_nodes.map(|(low, high)| {
        format!(
            "plausible: {} to {}",
            format_count(low.into()),
            format_count(high.into())
        )
    });
    let mut page = Page::new("Capacity plan")
        .with_subtitle(format!(
            "{}, {horizon}, intensity {}",
            answer.policy,
            format_number(pool.intensity, 4)
        ))
        .with_answer(fidelity::qualified(
            answer.describe(),
            answer.fidelity.as_ref(),
        ))
        .with_detailed_key_figure(
            "Pool",
            answer.size(pool.nodes),
            plausible.unwrap_or_else(|| "as given".to_owned()),
        );
    if let Some(load) = pool.offered_load_nodes {
        let share = format!(
            "{} of the pool",
            format_percent(100.0 * load / f64::from(pool.nodes.max(1)), 3)
        );
        page = page.with_detailed_key_figure(
            "Offered load",
            format!("{} {}", format_number(load, 3), answer.unit),
            share,
        );
    }
    if let Some((sla, worst)) = answer.sla.and_then(|sla| Some((sla, pool.worst(&sla)?))) {
        let [wait, interval] = cells(worst.of(sla.metric));
        page = page.with_detailed_key_figure(format!("Worst {} wait", sla.metric), wait, interval);
    }
    if let Some(class) = &answer.limiting_class {
        page = page.with_key_figure(
            "Limiting class",
            wording::class_name(answer.group_by, Some(class)),
        );
    }
    page = answer.fidelity.iter().fold(page, fidelity::with_verdict);
    page = answer.warnings.iter().fold(page, Page::with_warning);

    let (sizes, loads) = (&what_ifs.against_pool, &what_ifs.against_intensity);
    let neighbours: Vec<_> = sizes.iter().chain(loads).collect();
    let curves = [
        (!sizes.is_empty()).then(|| charts::pool_curves(answer, sizes, &neighbours)),
        (!loads.is_empty()).then(|| charts::intensity_curves(answer, loads, &neighbours)),
    ];
    if curves.iter().any(Option::is_some) {
        page = page
            .with_section("What if the pool or the load changed?")
            .with_charts(curves.into_iter().flatten());
    }
    if let Some(overall) = &pool.overall {
        page = page
            .with_section(format!("Waits on {}", answer.size(pool.nodes)))
            .with_table(class_table(answer, overall))
            .with_note(format!(
                "From {}; seed {}.",
                answer.describe_replications(),
                answer.seed
            ));
    }
    if let Some(table) = tried_table(answer) {
        page = page.with_table(table);
    }
    if pool.overall.is_some() && !what_ifs.against_class.is_empty() {
        let curves = &what_ifs.against_class;
        let neighbours: Vec<_> = curves.iter().flat_map(|curve| &curve.points).collect();
        page = page
            .with_section("What if one class grew?")
            .with_chart(waits_by_class(answer))
            .with_charts(
                curves
                    .iter()
                    .map(|curve| charts::class_curves(answer, curve, &neighbours)),
            );
    }
    answer.fidelity.iter().fold(page, fidelity::with_grounds)
}
