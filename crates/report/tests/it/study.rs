//! The pages of studies and job classes.
#![cfg(all(feature = "classes", feature = "study"))]

use gridloom_core::Job;
use gridloom_report::{Page, classes, study};
use gridloom_study::{Input, Measures, Plan, Results, Runner, Sweep};
use gridloom_workload::classes::{Finder, Log};

fn results(sweep: Sweep, classes: u32) -> Results {
    let outcome = Runner::new().run(
        &Plan::new(sweep.name().to_owned(), [sweep]).unwrap(),
        |run| {
            let wait =
                f64::from(run.replication()) + 10.0 * run.index("policy").unwrap_or(0) as f64;
            let class =
                |all: Measures, class| all.with_class(class, "wait_s", wait + f64::from(class));
            Ok((0..classes).fold(Measures::new().with("wait_s", wait), class))
        },
    );
    outcome.unwrap().results
}

/// Each chart's title, once the chart has been checked to be sound XML.
fn titles(page: &Page) -> Vec<&str> {
    assert!(!page.render().contains("NaN"));
    page.charts()
        .inspect(|chart| drop(roxmltree::Document::parse(chart.as_str()).unwrap()))
        .map(|chart| chart.title())
        .collect()
}

#[test]
fn the_charts_follow_the_shape_of_the_sweep() {
    let sweep = || Sweep::new("s").with_replications(3);
    let policies = || sweep().with_factor("policy", ["a", "b"]);
    let difference = "Wait: paired difference from a";
    for (sweep, classes, expected) in [
        (sweep(), 0, &[][..]),
        (sweep(), 2, &["Wait by class"]),
        (policies(), 0, &["Wait", difference]),
        (sweep().with_factor("site", ["x", "y"]), 0, &["Wait"]),
        (
            policies().with_factor("nodes", [1, 2]),
            2,
            &[
                "Wait against nodes",
                difference,
                "Wait by class",
                "Wait by class",
            ],
        ),
    ] {
        assert_eq!(titles(&study::page(&results(sweep, classes))), expected);
    }
}

#[test]
fn a_large_study_makes_a_small_page_that_says_what_it_leaves_out() {
    let sweep = Sweep::new("s")
        .with_factor("policy", ["a", "b"])
        .with_factor("nodes", 1..20)
        .with_factor("load", 1..16);
    let html = study::page(&results(sweep, 30)).render();
    assert!(
        html.len() < 1_000_000
            && html.contains("setting 6 of 15")
            && html.contains("the 8 highest of 30 classes")
    );
}

#[test]
fn names_stay_text() {
    let name = "<script>";
    let sweep = Sweep::new(name)
        .with_factor("policy", [name, "b"])
        .with_factor(name, [1, 2])
        .with_input(Input::new(name, ""));
    let outcome = Runner::new().run(
        &Plan::new(name, [sweep.with_replications(2)]).unwrap(),
        |run| match run.replication() {
            1 => Ok(Measures::new()
                .with(name, 1.0)
                .with_class(name, name, 2.0)
                .with_note(name)),
            _ => Err(name.into()),
        },
    );
    let page = study::page(&outcome.unwrap().results);
    assert!(!titles(&page).is_empty());
    let html = page.render();
    assert!(
        !html.contains("<script")
            && html.contains("&lt;script&gt;")
            && html.contains("lack 4 of the planned runs")
    );
}

#[test]
fn a_study_without_results_says_so() {
    let outcome = Runner::new().run(&Plan::new("x", [Sweep::new("s")]).unwrap(), |_| {
        Err("no luck".into())
    });
    let html = study::page(&outcome.unwrap().results).render();
    assert!(html.contains("No run gave a result.") && html.contains("no luck"));
}

#[test]
fn two_alike_jobs_that_took_no_time_still_make_a_page() {
    let job = |id: u64| {
        Job::new(id, 36_000.0 + id as f64)
            .with_run_time(0.0)
            .with_processors(1)
    };
    let page = classes::page(
        &Finder::new()
            .find(&Log::from_jobs([job(1), job(2)]).unwrap())
            .unwrap(),
    );
    assert_eq!(titles(&page).len(), 4);
    assert!(page.render().contains("1 class describes"));
}
