//! The flow network against an installed SimGrid.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use gridloom_grid::{Network, Simulator};
use gridloom_model::{Duplex, Link};
use gridloom_random::Seed;

use crate::flows::routed;
use crate::{run, tasks};

#[test]
#[ignore = "needs SimGrid and a C++ compiler"]
fn random_platforms_with_unequal_latencies_match_simgrid() {
    let folder = tempfile::tempdir().unwrap();
    let (program, case_file) = (folder.path().join("peer"), folder.path().join("case"));
    let source = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../bench/peers/simgrid_workqueue.cpp"
    );
    let built = Command::new("c++")
        .args(["-std=c++17", source, "-lsimgrid", "-o"])
        .arg(&program)
        .status();
    assert!(built.unwrap().success());

    let (mut worst, mut delayed): (f64, u32) = (0.0, 0);
    for seed in 0..60 {
        let mut random = Seed::new(seed).stream("platform");
        let mut case = String::new();
        let links: Vec<_> = (0..2 + random.index(6))
            .map(|k| {
                let (bandwidth, latency) =
                    (random.between(5.0, 200.0), random.between(0.0001, 0.05));
                let (sharing, duplex) = [
                    ("shared", Duplex::Shared),
                    ("split", Duplex::Split),
                    ("fatpipe", Duplex::Shared),
                ][random.index(5) / 2];
                // SimGrid weighs flows by latency even in a fat pipe, so ours are never the limit.
                let bandwidth = if sharing == "fatpipe" { 1e6 } else { bandwidth };
                writeln!(case, "link {bandwidth} {latency} {sharing}").unwrap();
                Link::new(format!("l{k}"), bandwidth, latency)
                    .with_duplex(duplex)
                    .with_contended(sharing != "fatpipe")
            })
            .collect();
        let slaves: Vec<_> = (0..2 + random.index(7))
            .map(|_| {
                let mut hops: Vec<_> = (0..links.len()).collect();
                random.shuffle(&mut hops);
                hops.truncate(1 + random.index(3));
                let power = random.between(50.0, 500.0);
                let listed: String = hops.iter().map(|hop| format!(" {hop}")).collect();
                writeln!(case, "worker {power} {}{listed}", hops.len()).unwrap();
                (power, hops.iter().map(|hop| format!("l{hop}")).collect())
            })
            .collect();
        // SimGrid moves whole bytes, of which an Mbit has 125,000.
        let mut mbit = |most: usize| (1 + random.index(most * 125_000)) as f64 / 125_000.0;
        let load: Vec<_> = (0..40).map(|_| (0.0, mbit(300), mbit(60))).collect();
        let result = mbit(20);
        load.iter()
            .for_each(|(_, work, data)| writeln!(case, "task {work} {data}").unwrap());
        writeln!(case, "result {result}\nprint").unwrap();
        fs::write(&case_file, case).unwrap();

        let platform = routed("workqueue", links, &slaves);
        let (_, outcomes) = run(
            &Simulator::new(&platform)
                .with_network(Network::Flow)
                .with_result_size(result),
            tasks(&load),
        );
        let output = Command::new(&program).arg(&case_file).output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let printed = String::from_utf8(output.stdout).unwrap();
        let lines: Vec<Vec<_>> = printed
            .lines()
            .filter(|line| line.starts_with("task"))
            .map(|line| line.split(' ').collect())
            .collect();
        assert_eq!(lines.len(), load.len());
        for words in lines {
            let outcome = &outcomes[words[1].parse::<usize>().unwrap()];
            assert_eq!(outcome.host.to_string(), words[2], "seed {seed}: {words:?}");
            worst = worst.max((outcome.finish - words[3].parse::<f64>().unwrap()).abs());
            assert!(
                worst < 1e-6,
                "seed {seed}: {words:?}, against {}",
                outcome.finish
            );
            delayed += u32::from(outcome.communication_wait > 0.0);
        }
    }
    println!("largest difference: {worst:e} s; {delayed} tasks met other traffic");
    assert!(delayed > 1000);
}
