//! Against DSLab, SimGrid and the published workflows.

use std::fs::{self, File};
use std::io::BufReader;
use std::process::Command;

use gridloom_workflow::formats::{Parsed, ReadOptions, parse, read, wfformat};
use gridloom_workflow::policy::Factory;
use gridloom_workflow::{Outcome, Simulator};

use crate::simgrid_case::{Case, case};
use crate::{fixture, platform};

fn shared(name: &str, [tasks, dependencies, run_time]: [f64; 3]) -> Parsed {
    let path = format!(
        "{}/data/workflows/{name}",
        std::env::var("GRIDLOOM_SHARED").unwrap()
    );
    let parsed = read(
        BufReader::new(File::open(path).unwrap()),
        ReadOptions::new(),
    )
    .unwrap();
    let again = parse(
        &wfformat::print(&parsed.workflow, 1000.0).unwrap(),
        ReadOptions::new(),
    )
    .unwrap();
    for Parsed {
        workflow,
        stated_dependencies,
        ..
    } in [&parsed, &again]
    {
        assert_eq!(
            [workflow.tasks().len(), *stated_dependencies].map(|count| count as f64),
            [tasks, dependencies],
            "{name}"
        );
        assert!(
            (workflow
                .tasks()
                .iter()
                .map(|task| task.work / 1000.0)
                .sum::<f64>()
                - run_time)
                .abs()
                < 1e-3,
            "{name}"
        );
    }
    parsed
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn shared_workflows_in_older_formats_have_their_counts() {
    shared("srasearch-10a-v1.4.json", [22.0, 30.0, 6996.779]);
    shared("1000genome-16ch-v1.3.json.gz", [656.0, 848.0, 40_407.45]);
    shared("cybershake-100.dax", [100.0, 192.0, 2236.61]);
    shared("inspiral-100.dax", [100.0, 119.0, 21_023.96]);
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn heft_is_within_a_hundredth_of_dslab_on_the_shared_workflows() {
    let (platform, table, mut worst) = (
        platform(&fixture("eight.iconic")),
        fixture("dslab.tsv"),
        Vec::new(),
    );
    for (name, figures) in table
        .lines()
        .skip(1)
        .filter_map(|line| line.split_once('\t'))
    {
        let figures: Vec<f64> = figures
            .split('\t')
            .map(|figure| figure.parse().unwrap())
            .collect();
        let [tasks, dependencies, run_time, path, bytes, heft, peft, _] = figures[..] else {
            panic!("{name}")
        };
        let workflow = shared(&format!("{name}.gz"), [tasks, dependencies, run_time]).workflow;
        assert!(
            (workflow.critical_path().1 / 1000.0 - path).abs() < 1e-3,
            "{name}"
        );
        assert!(
            (workflow
                .files()
                .iter()
                .map(|file| file.size * 125_000.0)
                .sum::<f64>()
                - bytes)
                .abs()
                < 0.5,
            "{name}"
        );
        let makespan = |policy| {
            Simulator::new(&platform)
                .run(
                    [(0.0, workflow.clone())],
                    Factory::named(policy).unwrap().build(),
                    (),
                )
                .unwrap()
                .makespan_s
        };
        println!(
            "{name}: heft {:.3} against {heft}, peft {:.3} against {peft}",
            makespan("heft"),
            makespan("peft")
        );
        worst.push((makespan("heft") / heft - 1.0).abs());
    }
    assert!(
        worst.len() == 12 && worst.iter().all(|&error| error < 0.01),
        "{worst:?}"
    );
}

/// The largest difference between the ends of the tasks and those that SimGrid `printed`.
fn difference(case: &Case, printed: &str) -> f64 {
    let ends: Vec<f64> = printed
        .lines()
        .filter_map(|line| line.parse().ok())
        .collect();
    assert_eq!(ends.len(), case.workflow.tasks().len());
    let mut worst: f64 = 0.0;
    let compare = |outcome: &Outcome| {
        if let Outcome::Task(task) = outcome {
            worst = worst.max((task.end - ends[task.id.task]).abs());
        }
    };
    Simulator::new(&case.platform)
        .run([(0.0, case.workflow.clone())], case.policy.clone(), compare)
        .unwrap();
    worst
}

#[test]
fn a_fixed_placement_ends_as_it_did_in_simgrid() {
    assert!(difference(&case(0, 3, 5, 8, true), &fixture("simgrid-ends.txt")) < 1e-6);
}

#[test]
#[ignore = "needs SimGrid and a C++ compiler"]
fn random_placements_on_contended_links_match_simgrid() {
    let [program, file] =
        ["simgrid_workflow", "case"].map(|name| format!("{}/{name}", env!("CARGO_TARGET_TMPDIR")));
    let source = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../bench/peers/simgrid_workflow.cpp"
    );
    assert!(
        Command::new("c++")
            .args(["-std=c++17", source, "-lsimgrid", "-o", &program])
            .status()
            .unwrap()
            .success()
    );
    let mut worst: f64 = 0.0;
    for seed in (0..30).rev() {
        let case = case(seed, 3 + seed as usize % 6, 5, 8, seed % 2 == 0);
        fs::write(&file, format!("{}print\n", case.text)).unwrap();
        let printed = Command::new(&program).arg(&file).output().unwrap().stdout;
        worst = worst.max(difference(&case, &String::from_utf8(printed).unwrap()));
    }
    println!("the largest difference is {worst:e} s");
    assert!(worst < 1e-6);
}
