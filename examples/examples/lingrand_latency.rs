//! Redoes the study of Lingrand, Glatard and Montagnat, "Modeling the latency on production grids
//! with respect to the execution context" (2009), and writes its figures.
//!
//! `cargo run --release --example lingrand_latency [PROBES [BROKER_COLUMN QUEUE_COLUMN]]`
//!
//! The default log is synthetic: the paper's probes are not bundled. A trace works too, as in
//! `... KTH.swf.gz group user`. The figures and a page go to `target/figures/lingrand`.

use std::path::Path;

use anyhow::{Context, Result};
use gridloom::core::output;
use gridloom::experiment::latency::Loader;
use gridloom::latency::Factor;
use gridloom::latency::analysis::{Analysis, ClassSearch, Group, Method, Questions};
use gridloom::report::latency as charts;

const BUNDLED: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../fixtures/latency/probes.csv"
);

fn main() -> Result<()> {
    let argument = |index, default: &str| std::env::args().nth(index).unwrap_or(default.to_owned());
    let (file, broker, queue) = (
        argument(1, BUNDLED),
        argument(2, "broker"),
        argument(3, "ce_queue"),
    );
    let source = if file == BUNDLED {
        "Synthetic probes"
    } else {
        &file
    };
    let log = Loader::new().open(&file).context(file.clone())?.log;
    let analysis = Analysis::new(&log);

    // Section 6 is the weeks, 7.1 the broker, 7.2 the queues, 7.3 and 7.4 the time of submission.
    let search = ClassSearch::new(Factor::column(queue));
    let factors = [
        Factor::Week,
        Factor::column(broker),
        Factor::Weekday,
        Factor::Period,
        Factor::Hour,
        Factor::WorkingHours,
    ];
    let questions = Questions::new()
        .with_weeks(true)
        .with_classes(search.clone().with_method(Method::Paper).with_classes(3));
    let findings =
        analysis.findings(&factors.into_iter().fold(questions, Questions::with_factor))?;
    let (validity, classes) = findings
        .validity
        .as_ref()
        .zip(findings.classes.as_ref())
        .context("both were asked for")?;

    println!("{source}. {}\n", findings.recommendation);
    println!("The most that a group gains from its own timeout, and whether latencies differ:");
    let largest_delta = |groups: &[&Group]| {
        groups
            .iter()
            .filter_map(|group| group.overall?.delta_pct)
            .fold(0.0, f64::max)
    };
    let groups = |index: usize| findings.contexts[index].groups.iter().collect::<Vec<_>>();
    let class_groups: Vec<&Group> = classes.classes.iter().map(|class| &class.group).collect();
    let row = |name: &str, groups: &[&Group], p_value: Option<f64>| {
        println!(
            "  {name:<16}{:>6.1}%   ANOVA p = {}",
            largest_delta(groups),
            p_value.map_or("-".to_owned(), |p| format!("{p:.1e}"))
        );
    };
    for (index, context) in findings.contexts.iter().enumerate() {
        row(
            &context.factor,
            &groups(index),
            context.anova.map(|test| test.p_value),
        );
    }
    row("class of queue", &class_groups, classes.p_value);
    let (paper, sound) = (
        classes.classes.len(),
        analysis.classes(&search)?.classes.len(),
    );
    println!(
        "\nClasses of queues: {paper} by the paper's test, {sound} when tested on held-out probes."
    );

    let retry = findings.retry;
    let figures = [
        ("02-latency", charts::fitted_laws(&findings.summary, &[])),
        (
            "03-expected-latency",
            charts::expected_latency(&findings.summary, retry),
        ),
        ("04-latency-by-week", charts::cdfs("week", &groups(0))),
        (
            "05-expected-latency-by-week",
            charts::group_curves("week", &groups(0), retry),
        ),
        ("06-weekly-optimum", charts::weekly_optimum(validity)),
        ("07-latency-by-broker", charts::cdfs("broker", &groups(1))),
        (
            "08-expected-latency-by-broker",
            charts::group_curves("broker", &groups(1), retry),
        ),
        ("09-latency-by-class", charts::cdfs("class", &class_groups)),
        ("10-timeouts-by-class", charts::class_timeouts(classes)),
        (
            "13-expected-latency-by-class",
            charts::group_curves("class", &class_groups, retry),
        ),
        (
            "14-expected-latency-by-weekday",
            charts::group_curves("weekday", &groups(2), retry),
        ),
        (
            "15-timeouts-by-weekday",
            charts::weekly_timeouts(&findings.contexts[2]),
        ),
        (
            "18-timeouts-by-period",
            charts::weekly_timeouts(&findings.contexts[3]),
        ),
        ("19-latency-by-hour", charts::boxes("hour", &groups(4))),
    ];
    let folder = Path::new("target/figures/lingrand");
    std::fs::create_dir_all(folder)?;
    for (name, figure) in &figures {
        output::write(folder.join(format!("figure-{name}.svg")), figure)?;
    }
    output::write(
        folder.join("study.html"),
        charts::page(&findings).with_subtitle(source).render(),
    )?;
    println!(
        "{} figures and study.html are in {}.",
        figures.len(),
        folder.display()
    );
    Ok(())
}
