//! No chart or headline suggests something that the data does not show.
#![cfg(feature = "default")]

use gridloom_core::{Execution, Fate, Job, JobOutcome, Observer, PreemptedRun};
use gridloom_experiment::batch::{GroupBy, Scenario, Trace};
use gridloom_experiment::capacity::Planner;
use gridloom_latency::ProbeLog;
use gridloom_latency::analysis::{Analysis, Questions};
use gridloom_report::chart::Svg;
use gridloom_report::{batch, capacity, classes, latency, study, trace};
use gridloom_study::{Measures, Metric, Plan, Runner, Sweep};
use gridloom_trace::{Reader, Summary};
use gridloom_workload::classes::{Finder, Log};
use roxmltree::Document;

/// The labels of a chart's upright axis.
fn scale(chart: &Svg) -> Vec<String> {
    let document = Document::parse(chart.as_str()).unwrap();
    let labels = document.descendants().filter(|node| {
        node.attribute("text-anchor") == Some("end") || node.has_attribute("transform")
    });
    labels
        .filter_map(|node| Some(node.text()?.to_owned()))
        .collect()
}

#[test]
fn a_steady_load_is_level_to_its_end_wherever_the_trace_stops() {
    // A job comes every 10 min, and the bins are 6 h long.
    for jobs in [1441, 1445, 1460, 1475] {
        let line = |id: u32| {
            format!(
                "{id} {} 0 600 4 -1 -1 4 600 -1 1 1 1 -1 1 -1 -1 -1\n",
                600 * id
            )
        };
        let log: String = (1..=jobs).map(line).collect();
        let summary = Summary::of(Reader::new(log.as_bytes()).unwrap()).unwrap();
        for chart in [trace::arrivals(&summary), trace::offered_load(&summary)] {
            let document = Document::parse(chart.as_str()).unwrap();
            let bars = document
                .descendants()
                .find(|node| node.has_attribute("fill-opacity"));
            // Each bar is `Mx topHxVbottomHxz`.
            let height = |bar: &str| {
                let parts = Vec::from_iter(bar.split(['M', ' ', 'H', 'V']));
                parts[4].parse::<f64>().unwrap() - parts[2].parse::<f64>().unwrap()
            };
            let bars = bars.unwrap().attribute("d").unwrap().split_terminator('z');
            let heights: Vec<_> = bars.map(height).collect();
            assert!(
                heights.len() >= 40
                    && heights
                        .iter()
                        .all(|it| (it / heights[0] - 1.0).abs() < 0.06),
                "{jobs}: {heights:?}"
            );
        }
    }
}

#[test]
fn the_charts_of_one_metric_in_a_study_share_their_scale() {
    for ratio in [3, 120] {
        let sweep = Sweep::new("s")
            .with_factor("ratio", [1, ratio])
            .with_factor("nodes", [1, 2, 3])
            .with_factor("policy", ["a", "b"]);
        let outcome = Runner::new().run(&Plan::new("s", [sweep]).unwrap(), |run| {
            let wait = 21_600.0 * run.parse::<f64>("ratio")? / run.parse::<f64>("nodes")?;
            Ok(Measures::new().with("wait_s", wait))
        });
        let results = outcome.unwrap().results;
        let charts = study::means(&results, &results.simulations[0], Metric::new("wait_s"));
        assert_eq!(scale(&charts[0]), scale(&charts[1]));
        assert_eq!(charts[0].as_str().contains("log scale"), ratio == 120);
    }
}

#[test]
fn the_what_ifs_of_a_plan_share_their_scale_and_name_the_classes_that_they_draw() {
    let job = |id: u64| {
        Job::new(id, id as f64 * 60.0)
            .with_run_time(300.0)
            .with_processors(2)
            .with_class(id % 70)
    };
    let mut planner = Planner::new(&Scenario::new(Trace::new((0..280).map(job)))).unwrap();
    let answer = planner.check(10, None).unwrap();
    let page = capacity::page(&answer, &planner.what_ifs(&answer).unwrap());
    let charts: Vec<_> = page.charts().collect();
    assert_eq!(scale(charts[0]), scale(charts[1]));
    for chart in &charts[..2] {
        assert!(
            chart.as_str().contains("The 7 of 70 classes") && chart.as_str().contains(">class 0<")
        );
    }
}

#[test]
fn a_headline_waits_for_the_verdict_on_the_fit() {
    // No job waits in the replay, so the fit depends on what the log recorded.
    for (recorded, start) in [
        (0.0, "200 jobs"),
        (36_000.0, "The model fits the log poorly"),
    ] {
        let job = |id: u64| {
            let job = Job::new(id, id as f64 * 600.0).with_run_time(60.0);
            job.with_processors(1).with_wait(recorded)
        };
        let run = Scenario::new(Trace::new((0..200).map(job)))
            .with_nodes(2)
            .run();
        let html = batch::page(&run.unwrap(), &batch::Schedule::new()).render();
        assert!(
            html.contains(&format!("class=\"answer\">{start}")),
            "{recorded}"
        );
    }
}

#[test]
fn a_run_that_was_cut_short_is_not_drawn_as_idle_nodes() {
    let job = Job::new(7, 0.0).with_run_time(60.0).with_processors(1);
    let mut outcome = JobOutcome::new(&job, Fate::Completed);
    let (mut first, mut last) = (PreemptedRun::new(0.0, 30.0), Execution::new(40.0, 100.0));
    first.nodes.push(0..=0);
    last.nodes.push(0..=0);
    (outcome.preempted, outcome.execution) = (vec![first], Some(last));
    let mut schedule = batch::Schedule::new();
    (&mut schedule).observe(&outcome);
    let run = Scenario::new(Trace::new([job]))
        .with_nodes(1)
        .run()
        .unwrap();
    let chart = batch::gantt(&run, &schedule);
    assert_eq!(chart.as_str().matches("<title>job 7<").count(), 2);
}

#[test]
fn a_class_of_widths_is_not_named_after_a_width_that_no_job_had() {
    let job = |id: u64| Job::new(id, 0.0).with_run_time(60.0).with_processors(100);
    let jobs = Trace::new((0..3).map(|id| job(id).with_class(128)));
    let mut run = Scenario::new(jobs).with_nodes(100).run().unwrap();
    run.group_by = GroupBy::Width;
    assert!(
        batch::waits_by_class(&run)
            .as_str()
            .contains(">width 65–128<")
    );
}

#[test]
fn a_headline_does_not_lead_with_a_figure_that_its_warning_distrusts() {
    // Ten jobs a second apart each day: their gaps suggest 3,600 an hour, and the count one.
    let job = |id: u64| {
        Job::new(id, (id / 10 * 86_400 + 36_000 + id % 10) as f64)
            .with_run_time(3600.0)
            .with_processors(1)
    };
    let found = Finder::new()
        .find(&Log::from_jobs((0..300).map(job)).unwrap())
        .unwrap();
    let html = classes::page(&found).render();
    let (_, answer) = html.split_once("class=\"answer\">").unwrap();
    let (answer, _) = answer.split_once('<').unwrap();
    assert!(
        found.offered_load_nodes > 3000.0
            && answer.contains("a load of 1")
            && answer.contains("do not reproduce"),
        "{answer}"
    );

    let log = ProbeLog::read("latency\n210\n250\n300\n2900\n".as_bytes()).unwrap();
    let findings = Analysis::new(&log).findings(&Questions::new()).unwrap();
    assert!(
        latency::page(&findings)
            .render()
            .contains(">These probes do not settle")
    );
}
