//! Studies of sites and their what-ifs.

use std::fs;
use std::path::Path;

use gridloom_experiment::study::{Error, Prepared, Runner, Shard, Study};

use crate::simulators::{folder_with, mean};

const SITE: &str = r#"version = 1
name = "lab"
[scheduler]
policy = "fcfs"
[[node_types]]
name = "cpu"
count = 1
cores = 4
idle_watts = 0
busy_watts = 1000
"#;

/// Three jobs at time 0, each of which needs a whole node for an hour.
const TRACE: &str = "1 0 -1 3600 4 -1 -1 4 7200 -1 1 1 1 1 1 1 -1 -1
2 0 -1 3600 4 -1 -1 4 7200 -1 1 1 1 1 1 1 -1 -1
3 0 -1 3600 4 -1 -1 4 7200 -1 1 1 1 1 1 1 -1 -1
";

fn prepare(folder: &Path, replications: u32, what_ifs: &str) -> Result<Prepared, Error> {
    let study = format!(
        r#"<study version="1" replications="{replications}"><cluster energy-price="0.5">
           <site file="site.toml"/><trace file="t.swf"/>{what_ifs}</cluster></study>"#
    );
    Study::parse(&study)?.with_folder(folder).prepare()
}

const WHAT_IFS: &str = r#"<what-if changes="add:cpu=1"/><what-if name="big" changes="add:cpu=2"/>"#;

#[test]
fn what_ifs_are_compared_with_the_unchanged_site() {
    let folder = folder_with(&[("site.toml", SITE), ("t.swf", TRACE)]);
    let results = prepare(folder.path(), 1, WHAT_IFS)
        .unwrap()
        .run(&Runner::new())
        .unwrap()
        .results;
    // The jobs wait 0, 1 and 2 h; then 0, 0 and 1 h; then not at all.
    for (what_if, wait) in [("no change", 3600.0), ("add:cpu=1", 1200.0), ("big", 0.0)] {
        let levels = [("what-if", what_if)];
        assert_eq!(mean(&results, "mean_wait_s", &levels), Some(wait));
        assert_eq!(mean(&results, "energy_cost", &levels), Some(1.5));
        let difference = &results.row("mean_wait_s", &levels).unwrap().difference;
        assert_eq!(
            difference.as_ref().and_then(|it| it.estimate.mean),
            (wait < 3600.0).then_some(wait - 3600.0)
        );
    }
}

#[test]
fn jittered_replications_give_intervals_and_shards_give_the_same() {
    let folder = folder_with(&[("site.toml", SITE), ("t.swf", TRACE)]);
    let prepared = prepare(folder.path(), 4, WHAT_IFS).unwrap();
    let whole = prepared.run(&Runner::new()).unwrap().results;
    let row = whole
        .row("mean_wait_s", &[("what-if", "add:cpu=1")])
        .unwrap();
    assert!(
        row.estimate
            .half_width()
            .is_some_and(|half| half > 0.0 && half < 100.0),
        "{row:?}"
    );

    let runner = Runner::new().with_store(folder.path().join("runs"));
    for index in 1..=5 {
        prepared
            .run(&runner.clone().with_shard(Shard::new(index, 5).unwrap()))
            .unwrap();
    }
    assert_eq!(prepared.merge(&runner).unwrap(), whole);

    let stored = |what_ifs: &str| {
        runner
            .preview(prepare(folder.path(), 4, what_ifs).unwrap().plan())
            .unwrap()
            .stored
    };
    assert_eq!(stored(&WHAT_IFS.replace("cpu=2", "cpu=3")), 8);
    fs::write(
        folder.path().join("site.toml"),
        SITE.replace("cores = 4", "cores = 8"),
    )
    .unwrap();
    assert_eq!(stored(WHAT_IFS), 0);
}

#[test]
fn a_what_if_that_names_no_part_of_the_site_stops_the_study_before_its_runs() {
    let folder = folder_with(&[("site.toml", SITE), ("t.swf", TRACE)]);
    let error = prepare(folder.path(), 1, r#"<what-if changes="add:gpu=1"/>"#).unwrap_err();
    assert!(
        error.to_string().starts_with("add:gpu=1 on site.toml: "),
        "{error}"
    );
}
