//! The grid report. With `GRIDLOOM_GALLERY` set to a folder, each page is saved there too.
#![cfg(feature = "grid")]

use gridloom_core::Task;
use gridloom_grid::Simulator;
use gridloom_model::{Cluster, Duplex, Host, Internet, Link, Model, Outage, Platform};
use gridloom_report::Page;
use gridloom_report::grid::{self, Run, Timeline};

fn campus(name: &str, nodes: u64) -> Model {
    let link = |at: u8, from: &str, to: &str, bandwidth| {
        Link::new(format!("link{at}"), bandwidth, 0.01)
            .with_ends(from, to)
            .with_duplex(Duplex::Split)
    };
    Model::new()
        .with_host(Host::new("front", 100.0).with_master("workqueue", [name, "desk", "rack"]))
        .with_host(Host::new(name, 400.0).with_cores(2))
        .with_host(Host::new("desk", 100.0))
        .with_cluster(Cluster::new("rack", nodes, 200.0, 1e6, 0.0))
        .with_internet(Internet::new("wan", 1e6, 0.0))
        .with_link(link(1, "front", name, 100.0))
        .with_link(link(2, "front", "wan", 1e6))
        .with_link(link(3, "wan", "desk", 10.0))
        .with_link(link(4, "wan", "rack", 20.0 * nodes as f64))
        .with_outage(Outage::listed("desk", [(20.0, 40.0)]))
}

fn tasks(count: u64, gap: f64, users: &[&str]) -> Vec<Task> {
    let task = |id: u64| {
        let (work, data) = (200 + id * 7919 % 3000, 1 + id * 104_729 % 60);
        let submit =
            gap * (id as f64 + count as f64 / 20.0 * (12.0 * id as f64 / count as f64).sin());
        Task::new(id, submit, work as f64, data as f64).with_user(users[id as usize % users.len()])
    };
    (0..count).map(task).collect()
}

fn page(name: &str, model: &Model, policies: &[&str], tasks: &[Task]) -> Page {
    let play = |policy: &&str| {
        let mut model = model.clone();
        model.hosts[0].master.as_mut().unwrap().policy = Some(policy.to_string());
        let platform = Platform::new(&model).unwrap();
        let mut timeline = Timeline::new(&platform);
        (
            Simulator::new(&platform)
                .run(tasks.to_vec(), &mut timeline)
                .unwrap(),
            timeline,
        )
    };
    let played: Vec<_> = policies.iter().map(play).collect();
    let runs: Vec<_> = (policies.iter().zip(&played))
        .map(|(policy, (summary, timeline))| Run::new(policy, summary, timeline))
        .collect();
    let page = grid::page(name, model, &Platform::new(model).unwrap(), &runs);
    let html = page.render();
    assert!(!html.contains("NaN") && !html.contains(">inf"));
    page.charts()
        .for_each(|svg| drop(roxmltree::Document::parse(svg.as_str()).unwrap()));
    if let Ok(folder) = std::env::var("GRIDLOOM_GALLERY") {
        std::fs::write(format!("{folder}/grid-{name}.html"), html).unwrap();
    }
    page
}

#[test]
fn one_run_has_every_chart() {
    let page = page(
        "one",
        &campus("big", 4),
        &["workqueue"],
        &tasks(60, 1.0, &["ana", "bo"]),
    );
    let titles: Vec<_> = page.charts().map(|svg| svg.title()).collect();
    for title in [
        "Topology",
        "Work per host",
        "Use over time",
        "Tasks on hosts: workqueue",
    ] {
        assert!(titles.contains(&title), "{titles:?}");
    }
    assert!(page.render().contains("big core 2"));
}

#[test]
fn a_single_task_leads_with_its_own_times() {
    // 10 Mbit at 100 Mbit/s and 800 MFlop at 400 MFlop/s, with 0.01 s of latency each way.
    let html = page(
        "single",
        &campus("big", 2),
        &["workqueue"],
        &[Task::new(1, 0.0, 800.0, 10.0)],
    )
    .render();
    assert!(html.contains(
        "1 task finished in 2.12 s. The mean turnaround was 2.12 s, 94% of it processing."
    ));
}

#[test]
fn policies_are_ranked_and_ties_are_named() {
    let model = campus("big", 4);
    let load = tasks(300, 1.2, &["ana"]);
    let html = page(
        "policies",
        &model,
        &["round-robin", "wqr", "network-aware", "dynamic-fpltf"],
        &load,
    )
    .render();
    assert!(html.contains("under network-aware, against"));
    let html = page("tie", &model, &["round-robin", "workqueue"], &load[..1]).render();
    assert!(html.contains("Every policy gives the same mean turnaround"));
}

#[test]
fn nothing_and_no_work_still_make_a_page() {
    let model = campus("big", 2);
    assert!(
        page("empty", &model, &["workqueue"], &[])
            .render()
            .contains("No task ran")
    );
    assert!(
        page("no-runs", &model, &[], &[])
            .render()
            .contains("No task ran")
    );
    let html = page(
        "no-work",
        &model,
        &["workqueue"],
        &[Task::new(1, 5.0, 0.0, 0.0)],
    )
    .render();
    assert!(html.contains("No work was done"));
}

#[test]
fn names_stay_text() {
    let load = tasks(9, 1.0, &["<script>", "=1+1"]);
    let html = page("names", &campus("a<script>&", 2), &["workqueue"], &load).render();
    assert!(!html.contains("<script") && html.contains("&lt;script&gt;"));
}

#[test]
#[ignore = "slow"]
fn huge_runs_make_small_pages() {
    let policies = ["round-robin", "workqueue", "random", "least-work"];
    for (name, nodes, count, gap) in [
        ("long", 6, 450_000, 1.2),
        ("wide", 20_000, 450_000, 6e-4),
        ("middle", 100, 2900, 0.1),
    ] {
        let load = tasks(count, gap, &["ana", "bo", "cy"]);
        let bytes = page(name, &campus("big", nodes), &policies, &load)
            .render()
            .len();
        assert!(bytes < 2_500_000, "{name}: {bytes} bytes");
    }
}
