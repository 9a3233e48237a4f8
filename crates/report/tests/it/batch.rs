//! The pages of batch runs and capacity plans.
#![cfg(all(feature = "batch", feature = "capacity"))]

use gridloom_core::Job;
use gridloom_experiment::batch::{ClassLoad, Scenario, Trace, TraceFile};
use gridloom_experiment::capacity::{Planner, Sla};
use gridloom_report::batch::Schedule;
use gridloom_report::{Page, batch, capacity};
use gridloom_workload::classes::{Class, ClassTable};

fn batch_page(scenario: Scenario) -> Page {
    let mut schedule = Schedule::new();
    let run = scenario
        .with_node_ids(true)
        .run_observed(&mut schedule)
        .unwrap();
    batch::page(&run, &schedule)
}

fn capacity_page(nodes: Option<u32>) -> Page {
    let table = ClassTable::new([
        Class::new("<script>", 3.0, 1.0, 1.0),
        Class::new("B", 1.0, 1.0, 2.0),
    ])
    .unwrap();
    let scenario = Scenario::new(ClassLoad::new(table, "steady:100h:10h".parse().unwrap()));
    let (mut planner, sla) = (
        Planner::new(&scenario).unwrap().with_max_replications(3),
        Sla::mean(600.0),
    );
    let answer = match nodes {
        Some(nodes) => planner.check(nodes, Some(&sla)),
        None => planner.search(&sla),
    };
    let answer = answer.unwrap();
    capacity::page(&answer, &planner.what_ifs(&answer).unwrap())
}

/// The page's text, once every chart has been parsed.
fn checked(page: &Page, charts: usize) -> String {
    assert_eq!(
        page.charts()
            .map(|chart| drop(roxmltree::Document::parse(chart.as_str()).unwrap()))
            .count(),
        charts
    );
    let html = page.render();
    assert!(!html.contains("NaN") && !html.contains("<script>"));
    html
}

fn job(id: u64) -> Job {
    Job::new(id, 0.0).with_run_time(60.0).with_processors(1)
}

#[test]
fn no_job_and_one_job_make_sensible_pages() {
    assert!(
        checked(&batch_page(Scenario::new(Trace::new([])).with_nodes(2)), 0)
            .contains("No job ran.")
    );
    let one = checked(
        &batch_page(Scenario::new(Trace::new([job(1)])).with_nodes(2)),
        5,
    );
    assert!(
        one.contains("The one job waited 0 s. The pool was 50% used.")
            && !one.contains("recorded wait, ")
    );
}

#[test]
fn classes_and_measured_waits_are_shown_as_text() {
    let jobs = (0..20).map(|id| {
        job(id)
            .with_wait(5.0)
            .with_class(format!("<script>{}", id % 10))
    });
    let html = checked(
        &batch_page(Scenario::new(Trace::new(jobs)).with_nodes(2)),
        6,
    );
    assert!(
        [
            "&lt;script&gt;9",
            "Simulated against recorded",
            "others",
            "The 7 heaviest of 10 classes"
        ]
        .iter()
        .all(|text| html.contains(text))
    );
}

#[test]
fn a_plan_leads_with_its_answer_and_draws_the_limit() {
    let html = checked(&capacity_page(None), 5);
    assert!(
        [
            "is the smallest that keeps",
            "limit: 10 min",
            "Wait as class &lt;script&gt; grows"
        ]
        .iter()
        .all(|text| html.contains(text))
    );
}

#[test]
fn an_overloaded_pool_shows_no_waits_of_its_own() {
    let html = checked(&capacity_page(Some(5)), 2);
    assert!(html.contains("no steady state") && !html.contains("Waits on 5 nodes"));
}

mod shared {
    use super::*;

    #[test]
    #[ignore = "needs GRIDLOOM_SHARED"]
    fn the_ricc_page_is_under_five_megabytes() {
        let path = std::env::var("GRIDLOOM_SHARED").unwrap() + "/data/traces/RICC-2010-2.swf.gz";
        let html = checked(&batch_page(Scenario::new(TraceFile::new(path))), 6);
        assert!(html.contains("447,794 jobs") && html.len() < 5_000_000);
    }
}
