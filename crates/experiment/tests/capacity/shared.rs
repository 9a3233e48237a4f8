use gridloom_core::PoolUnit;
use gridloom_experiment::batch::{ClassLoad, Scenario};
use gridloom_experiment::capacity::{Planner, Sla, Status};
use gridloom_experiment::classes;
use gridloom_policy::batch::Builtin;
use gridloom_trace::ReadOptions;

use crate::{rows, table_1};

fn shared(name: &str) -> String {
    format!("{}/{name}", std::env::var("GRIDLOOM_SHARED").unwrap())
}

fn horizon(name: &str) -> &str {
    if name == "window" { "10h" } else { name }
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn waits_match_the_reference_simulation() {
    let mut reference = rows(shared("reference/capacity/capacity.tsv"));
    let variants = rows(shared("reference/capacity/capacity-variants.tsv"));
    reference.extend(variants.into_iter().filter(|row| row["horizon"] == "daily"));
    for case in [
        ["window", "SFCFS", "70", "1.0"],
        ["window", "FCFS-fillin", "80", "1.0"],
        ["window", "FCFS-fillin", "120", "2.0"],
        ["steady", "SFCFS", "100", "1.0"],
        ["steady", "FCFS-fillin", "90", "1.0"],
        ["daily", "SFCFS", "120", "1.5"],
    ] {
        let scenario = table_1(horizon(case[0]), case[1]).with_intensity(case[3].parse().unwrap());
        let mut planner = Planner::new(&scenario)
            .unwrap()
            .with_precision(0.0)
            .with_max_replications(20);
        let pool = planner.check(case[2].parse().unwrap(), None).unwrap().pool;
        let rows: Vec<_> = reference
            .iter()
            .filter(|row| ["horizon", "policy", "pool", "intensity"].map(|name| &row[name]) == case)
            .collect();
        assert_eq!(rows.len(), 6, "{case:?}");
        for (row, waits) in rows
            .into_iter()
            .zip(pool.classes.iter().chain(&pool.overall))
        {
            for (name, found) in [("mean", waits.mean), ("p95", waits.percentile)] {
                let [value, half] = ["wait_min", "hw95"]
                    .map(|column| 60.0 * row[&format!("{name}_{column}")].parse::<f64>().unwrap());
                assert!(
                    (found.value_s - value).abs() <= 2.0 * half.hypot(found.half_width()),
                    "{name}: {found:?} {row:?}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn the_smallest_pools_for_table_1_match_the_reference() {
    let reference = rows(shared("reference/capacity/capacity-sla.tsv"));
    for case in [
        ["window", "SFCFS"],
        ["window", "FCFS-fillin"],
        ["steady", "SFCFS"],
        ["steady", "FCFS-fillin"],
    ] {
        // Fewer replications than by default, to keep the test short. That leaves a steady size
        // uncertain by two nodes or more, so its plausible range is judged. The benchmark
        // `capacity` holds the sizes themselves to the reference, with the default settings.
        let cap = if case[0] == "window" { 50 } else { 20 };
        let mut planner = Planner::new(&table_1(horizon(case[0]), case[1]))
            .unwrap()
            .with_max_replications(cap);
        let key = [case[0], case[1], "nearest", "1.0"];
        let rows: Vec<_> = reference
            .iter()
            .filter(|row| {
                ["horizon", "policy", "rounding", "intensity"].map(|name| &row[name]) == key
            })
            .collect();
        assert_eq!(rows.len(), 4);
        for row in rows {
            let answer = planner
                .search(
                    &format!("{}:{}m", row["metric"], row["limit_min"])
                        .parse()
                        .unwrap(),
                )
                .unwrap();
            let [low, high] =
                ["pool_low", "pool_high"].map(|name| row[name].parse::<u32>().unwrap());
            println!(
                "{case:?} {}: {} in {low}..={high}",
                answer.sla.unwrap(),
                answer.pool.nodes
            );
            let (least, most) = if case[0] == "window" {
                (answer.pool.nodes, answer.pool.nodes)
            } else {
                answer.plausible_nodes.unwrap()
            };
            assert!(
                least <= high + 1 && most >= low - 1 && most - least < 10,
                "{least} to {most}: {row:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn real_logs_go_through_classes_to_a_node_count() {
    let columns = "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,Start,End,Elapsed,\
                   ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,JobName";
    for (name, options) in [
        ("RICC-2010-2.swf.gz", ReadOptions::new()),
        (
            "xdmod-phillips.sacct.gz",
            ReadOptions::new().with_columns(columns.split(',')),
        ),
    ] {
        let found = classes::Scenario::new()
            .with_trace_options(options)
            .run(shared(&format!("data/traces/{name}")))
            .unwrap();
        let scenario = Scenario::new(ClassLoad::new(
            found.table,
            "daily:10h:100d:30d".parse().unwrap(),
        ))
        .with_policy(Builtin::FillIn);
        let answer = Planner::new(&scenario)
            .unwrap()
            .with_max_replications(4)
            .search(&Sla::mean(600.0))
            .unwrap();
        println!("{name}: {}", answer.describe());
        let (load, nodes) = (
            answer.pool.offered_load_nodes.unwrap(),
            f64::from(answer.pool.nodes),
        );
        assert_eq!(
            (answer.pool.status, answer.unit),
            (Status::Ok, PoolUnit::Processors)
        );
        assert!(
            load < nodes && nodes < 4.0 * load,
            "{name}: {nodes} for a load of {load}"
        );
    }
}
