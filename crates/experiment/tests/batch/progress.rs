use std::cell::RefCell;

use gridloom_experiment::batch::{Scenario, Source, TraceFile};

use crate::fixture;

/// The last count of each replay, without an observer and with one.
fn ends(scenario: &Scenario) -> [Vec<u64>; 2] {
    [false, true].map(|is_observed| {
        let counts = RefCell::new(Vec::new());
        let progress = |done| counts.borrow_mut().push(done);
        match is_observed {
            true => scenario.run_observed_with_progress((), progress).unwrap(),
            false => scenario.run_with_progress(progress).unwrap(),
        };
        let counts = counts.into_inner();
        let replays = counts.chunk_by(|earlier, later| earlier < later);
        replays.map(|replay| replay[replay.len() - 1]).collect()
    })
}

#[test]
fn the_progress_of_each_replay_nears_the_expected_jobs() {
    let open = |name, horizon: &str| {
        Scenario::new(Source::open(TraceFile::new(fixture(name)), horizon.parse().ok()).unwrap())
    };
    let trace = open("traces/cluster.swf", "");
    let loaded = Scenario::new(trace.source.loaded().unwrap());
    assert_eq!(
        [trace.expected_jobs(), loaded.expected_jobs()],
        [Some(1500); 2]
    );
    for (scenario, replays) in [
        (trace.clone(), 1),
        (loaded, 1),
        // The verdict takes a second replay, of the machine as it was.
        (trace.with_nodes(256), 2),
        (
            open("classes/lu-2006.csv", "steady:300h:100h").with_nodes(120),
            1,
        ),
    ] {
        let expected = scenario.expected_jobs().unwrap() as f64;
        for ends in ends(&scenario) {
            assert_eq!(ends.len(), replays);
            let is_near = |&end: &u64| (0.8..1.05).contains(&(end as f64 / expected));
            assert!(ends.iter().all(is_near), "{ends:?} of {expected}");
        }
    }
}
