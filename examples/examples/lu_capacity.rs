//! Redoes the study of Lu et al., "A case study on grid performance modeling" (2006), and writes
//! its figures.
//!
//! `cargo run --release --example lu_capacity [TRACE [PROCESSORS]]`
//!
//! The paper's log is not public. By default, classes are found and the simulator is validated on a
//! synthetic trace, and the predictions use the paper's Table 1. Given a trace, all three use it.
//! The figures and a page go to `target/figures/lu`.

use std::path::Path;

use anyhow::Result;
use gridloom::core::output;
use gridloom::core::units::{HOUR, MINUTE, format_duration};
use gridloom::experiment::batch::{ClassLoad, Horizon, Scenario, TraceFile};
use gridloom::experiment::capacity::{Planner, Sla};
use gridloom::experiment::classes;
use gridloom::policy::batch::Builtin;
use gridloom::report::chart::{Axis, Plot, Series, Svg};
use gridloom::report::{self, Page, capacity};
use gridloom::workload::classes::ClassTable;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const TABLE_1: &str = include_str!("../../fixtures/classes/lu-2006.csv");

/// Each figure with its file name, which gives its number in the paper.
type Figures = Vec<(String, Svg)>;

fn main() -> Result<()> {
    let given = std::env::args().nth(1);
    let processors = std::env::args()
        .nth(2)
        .map(|count| count.parse::<u32>())
        .transpose()?;
    let trace = given
        .clone()
        .unwrap_or(format!("{ROOT}/fixtures/traces/cluster.swf"));

    // Sections 3 and 5: the classes, and the simulation against the measurements.
    let found = classes::Scenario::new().run(&trace)?;
    let replay = Scenario::new(TraceFile::new(&trace))
        .with_nodes(processors)
        .with_policy(Builtin::FillIn)
        .run()?;
    let mut figures: Figures = vec![
        ("02-jobs".into(), report::classes::jobs(&found)),
        ("03-fit".into(), report::classes::fit_curve(&found)),
        ("06-free-nodes".into(), report::batch::free_nodes(&replay)),
        (
            "09-running-jobs".into(),
            report::batch::running_jobs(&replay),
        ),
    ];

    // Section 6. The paper's pools are stretched in proportion to another table's load.
    let paper = ClassTable::read(TABLE_1.as_bytes())?;
    let table = if given.is_some() {
        found.table
    } else {
        paper.clone()
    };
    let pool =
        |nodes: u32| (f64::from(nodes) * table.offered_load() / paper.offered_load()).ceil() as u32;
    let scenario = Scenario::new(ClassLoad::new(table.clone(), Horizon::window(10.0 * HOUR)))
        .with_policy(Builtin::FillIn);
    against_pool(&scenario, pool, &mut figures)?;
    against_intensity(&scenario, &table, pool(120), &mut figures)?;
    smallest_pools(&scenario, &mut figures)?;

    // The paper gives no run length. Its figures fit one peak day; the long run is another matter.
    let steady =
        Scenario::new(ClassLoad::new(table.clone(), Horizon::steady())).with_intensity(2.0);
    println!(
        "At double intensity, in the long run: {}",
        planner(&steady)?.check(pool(120), None)?.describe()
    );

    let folder = Path::new("target/figures/lu");
    std::fs::create_dir_all(folder)?;
    figures.sort_by(|a, b| a.0.cmp(&b.0));
    for (name, figure) in &figures {
        output::write(folder.join(format!("{name}.svg")), figure)?;
    }
    let source =
        given.unwrap_or("A synthetic trace, then the classes of the paper's Table 1".to_owned());
    let page = Page::new("A case study on grid performance modeling").with_subtitle(source);
    output::write(
        folder.join("index.html"),
        page.with_charts(figures.into_iter().map(|figure| figure.1))
            .render(),
    )?;
    println!("The figures are in target/figures/lu.");
    Ok(())
}

fn planner(scenario: &Scenario) -> Result<Planner> {
    Ok(Planner::new(scenario)?.with_max_replications(20))
}

/// Figures 10 and 11.
fn against_pool(
    scenario: &Scenario,
    pool: impl Fn(u32) -> u32,
    figures: &mut Figures,
) -> Result<()> {
    for (number, policy) in [(10, Builtin::Fcfs), (11, Builtin::FillIn)] {
        let mut planner = planner(&scenario.clone().with_policy(policy))?;
        let answer = planner.search(&Sla::mean(10.0 * MINUTE))?;
        println!("{}", answer.describe());
        let points = planner.against_pool((60..=130).step_by(5).map(&pool), answer.sla.as_ref())?;
        figures.push((
            format!("{number}-pool-{policy}"),
            capacity::against_pool(&answer, &points),
        ));
    }
    Ok(())
}

/// Figures 12, 13 and 16 to 20.
fn against_intensity(
    scenario: &Scenario,
    table: &ClassTable,
    nodes: u32,
    figures: &mut Figures,
) -> Result<()> {
    let mut planner = planner(scenario)?;
    let factors = || (10..=20).map(|tenths| f64::from(tenths) / 10.0);
    for (number, sla) in [
        (12, Sla::mean(15.0 * MINUTE)),
        (13, Sla::percentile(95.0, 100.0 * MINUTE)),
    ] {
        let answer = planner.check(nodes, Some(&sla))?;
        let points = planner.against_intensity(nodes, factors(), Some(&sla))?;
        if let Some(worst) = points.last().and_then(|doubled| doubled.worst(&sla)) {
            let wait = format_duration(worst.of(sla.metric).value_s);
            println!(
                "At double intensity on {}, the worst {} wait is {wait}.",
                answer.size(nodes),
                sla.metric
            );
        }
        figures.push((
            format!("{number}-intensity-{}", sla.metric),
            capacity::against_intensity(&answer, &points),
        ));
    }
    let answer = planner.check(nodes, None)?;
    for (number, class) in (16..).zip(table.classes()) {
        let curve = planner.against_class(nodes, &class.name, factors().step_by(2), None)?;
        figures.push((
            format!("{number}-class-{}", class.name),
            capacity::against_class(&answer, &curve),
        ));
    }
    Ok(())
}

/// Figures 14 and 15.
fn smallest_pools(scenario: &Scenario, figures: &mut Figures) -> Result<()> {
    let planners = [1.0, 1.5, 2.0].map(|factor| planner(&scenario.clone().with_intensity(factor)));
    let mut planners = planners.into_iter().collect::<Result<Vec<_>>>()?;
    for (number, limit) in [(14, 10.0 * MINUTE), (15, 5.0 * MINUTE)] {
        let (mut lines, mut unit) = (Vec::new(), String::new());
        for sla in [Sla::mean(limit), Sla::percentile(95.0, limit)] {
            let answers = planners
                .iter_mut()
                .map(|planner| planner.search(&sla))
                .collect::<Result<Vec<_>, _>>()?;
            let sizes: Vec<_> = answers.iter().map(|answer| answer.pool.nodes).collect();
            println!(
                "For {} at intensities 1, 1.5 and 2: {sizes:?}",
                sla.describe()
            );
            let points = answers
                .iter()
                .map(|answer| (answer.pool.intensity, f64::from(answer.pool.nodes)));
            let ranges = answers.iter().filter_map(|answer| {
                answer
                    .plausible_nodes
                    .map(|(low, high)| (answer.pool.intensity, low.into(), high.into()))
            });
            lines.push(
                Series::line(format!("{} wait", sla.metric), points)
                    .with_markers()
                    .with_band(ranges),
            );
            unit = answers[0].unit.to_string();
        }
        let title = format!("Smallest pool for a limit of {}", format_duration(limit));
        let plot = Plot::new(
            title,
            Axis::new("Factor on all arrival rates"),
            Axis::count("Pool size").with_unit(unit),
        );
        figures.push((
            format!("{number}-smallest-pool"),
            plot.with_subtitle("With the range of plausible pools")
                .with_all_series(lines)
                .render(),
        ));
    }
    Ok(())
}
