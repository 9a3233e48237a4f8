//! Dispatch policies against `mct`, against themselves on ten times the hosts and tasks, and forks.

use std::path::Path;

use anyhow::Result;
use gridloom::core::Task;
use gridloom::grid::{Simulation, Simulator};
use gridloom::model::{Cluster, Model, Platform};
use gridloom::policy::dispatch::{Factory, Workqueue};
use gridloom_bench::{
    Target, command_seconds, cpu_seconds, gridloom, report_against, shared, side_by_side,
};

const POLLING_RULE: &str = "SCHEDULER Polling DYNAMIC TIME INTERVAL 15
    TASK SCHEDULER: FIFO RESOURCE SCHEDULER: CRESCENT([MFE] / [PP])";

pub fn policies() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let rule = folder.path().join("polling.gsx");
    std::fs::write(&rule, POLLING_RULE)?;
    let rule = rule.to_string_lossy();
    let policies = Factory::names()
        .map(String::from)
        .chain([rule.into_owned()]);

    let model = |name: &str| {
        anyhow::Ok(
            shared(&format!("cases/growth/{name}.iconic"))?
                .display()
                .to_string(),
        )
    };
    let log = |name: &str| {
        anyhow::Ok(
            shared(&format!("data/traces/{name}.swf.gz"))?
                .display()
                .to_string(),
        )
    };
    let (star100, star1000) = (model("star100")?, model("star1000")?);
    let (bag1000, bag10000) = (model("bag1000")?, model("bag10000")?);
    let (nasa, lcg) = (log("NASA-iPSC-1993-3.1-cln")?, log("LCG-2005")?);
    let cases: [(&str, &[&str]); 4] = [
        (
            "star1000 with NASA",
            &[&star1000, "--trace", &nasa, "--first", "1824"],
        ),
        (
            "star100 with LCG",
            &[&star100, "--trace", &lcg, "--first", "30000"],
        ),
        ("bag10000", &[&bag10000]),
        ("bag10000 with flows", &[&bag10000, "--network", "flow"]),
    ];
    for policy in policies {
        let policy = policy.as_str();
        let name = Path::new(policy).file_name().unwrap_or_default().display();
        for (case, arguments) in cases.into_iter().filter(|_| policy != "mct") {
            let ratio = ratio((arguments, policy), (arguments, "mct"))?;
            report_against(
                &format!("{name} on {case}"),
                ratio,
                "x mct",
                Target::AtMost(20.0),
            );
        }
        for network in ["store-and-forward", "flow"] {
            let [large, small] =
                [&bag10000, &bag1000].map(|bag| [bag.as_str(), "--network", network]);
            let ratio = ratio((&large, policy), (&small, policy))?;
            let what = format!("{name} on bag10000, {network}");
            report_against(&what, ratio, "x bag1000", Target::AtMost(25.0));
        }
    }
    Ok(())
}

/// The CPU time of one whole `grid` command against another's, each with its arguments and policy.
fn ratio(first: (&[&str], &str), second: (&[&str], &str)) -> Result<f64> {
    let [first, second] = side_by_side(3, [&mut || seconds(first), &mut || seconds(second)])?;
    Ok(first / second)
}

fn seconds((arguments, policy): (&[&str], &str)) -> Result<f64> {
    command_seconds(
        gridloom()
            .args(["grid", "--quiet", "--policy", policy])
            .args(arguments),
    )
}

/// A fork should cost the same however many tasks have finished.
pub fn forks() -> Result<()> {
    let cluster = Cluster::new("c", 100, 100.0, 1e4, 0.0).with_head("workqueue");
    let platform = Platform::new(&Model::new().with_cluster(cluster))?;
    let after = |count: u64| {
        let mut simulation = Simulator::new(&platform).start([Workqueue::new()])?;
        for id in 0..count {
            simulation.submit(Task::new(id, id as f64, 9000.0, 1.0))?;
            simulation.run_until(id as f64, ())?;
        }
        anyhow::Ok(simulation)
    };
    let seconds = |simulation: &Simulation| {
        let (seconds, forked) =
            cpu_seconds(|| (0..1000).try_for_each(|_| simulation.fork().map(drop)));
        anyhow::Ok(forked.map(|()| seconds)?)
    };
    let (early, late) = (after(10_000)?, after(1_000_000)?);
    let [early, late] = side_by_side(5, [&mut || seconds(&early), &mut || seconds(&late)])?;
    let what = "a grid fork after a million tasks, against 10,000";
    report_against(what, late / early, "x the time", Target::AtMost(2.0));
    Ok(())
}
