//! The sentence that leads a summary, and the tables in CSV.

use gridloom_study::{Measures, Metric, Plan, Results, Runner, Sweep};

/// Three replications of each policy's values, at each of `sizes`.
fn results(sizes: &[u32], values: &[(&str, [f64; 3])]) -> Results {
    let sweep = Sweep::new("s")
        .with_factor("size", sizes)
        .with_factor("policy", values.iter().map(|(name, _)| name));
    let plan = Plan::new("study", [sweep.with_replications(3)]).unwrap();
    let outcome = Runner::new().run(&plan, |run| {
        let value = values[run.index("policy")?].1[run.replication() as usize - 1];
        Ok(Measures::new().with("wait_s", (value - run.parse::<f64>("size")?).abs()))
    });
    outcome.unwrap().results
}

fn finding(sizes: &[u32], values: &[(&str, [f64; 3])]) -> String {
    let results = results(sizes, values);
    results.finding(&results.simulations[0])
}

#[test]
fn a_lead_is_judged_against_the_runner_up_not_the_baseline() {
    let slow = ("slow", [90.0, 91.0, 92.0]);
    assert_eq!(
        finding(
            &[0],
            &[slow, ("a", [10.0, 11.0, 12.0]), ("b", [13.0, 10.0, 13.0])]
        ),
        "a has the lowest wait: 11.0 ± 2.5 s, against 12.0 ± 4.3 s for b. The difference is small enough to be chance; more replications may settle it."
    );
    assert!(
        finding(
            &[0],
            &[slow, ("a", [10.0, 11.0, 12.0]), ("b", [11.0, 12.0, 13.0])]
        )
        .ends_with("for b.")
    );
}

#[test]
fn every_shape_of_sweep_gets_a_true_sentence() {
    let (a, b) = (("a", [10.0; 3]), ("b", [20.0; 3]));
    assert_eq!(
        finding(&[0, 18, 19], &[a, b]),
        "b has the lowest wait in 2 of 3 settings, a in 1."
    );
    assert_eq!(
        finding(&[0, 4], &[a]),
        "The wait ranges from 6 s (size 4) to 10 s (size 0)."
    );
    assert_eq!(finding(&[15], &[a, b]), "The wait is 5 s throughout.");
    assert_eq!(finding(&[0], &[a]), "The wait is 10 s.");
    assert_eq!(
        finding(&[0], &[("a", [f64::NAN; 3])]),
        "No run gave a wait."
    );
}

#[test]
fn the_tables_are_tidy_and_keep_formulas_as_text() {
    let results = results(&[0], &[("=1+1", [2.0; 3]), ("b", [1.5; 3])]);
    let (mut table, mut runs) = (Vec::new(), Vec::new());
    results.write_csv(&mut table).unwrap();
    results.write_runs_csv(&mut runs).unwrap();
    let version = env!("CARGO_PKG_VERSION");
    assert_eq!(
        String::from_utf8(table).unwrap(),
        format!(
            "simulation,size,policy,class,metric,runs,mean,low,high,baseline,pairs,difference,\
             difference_low,difference_high,confidence,seed,gridloom_version,inputs\n\
             s,0,'=1+1,,wait_s,3,2,2,2,,,,,,0.95,1,{version},\n\
             s,0,b,,wait_s,3,1.5,1.5,1.5,'=1+1,3,-0.5,-0.5,-0.5,0.95,1,{version},\n"
        )
    );
    let runs = String::from_utf8(runs).unwrap();
    assert_eq!(
        runs.lines().nth(1),
        Some(&*format!("s,0,'=1+1,1,,wait_s,2,1,{version},"))
    );
    assert_eq!(runs.lines().count(), 7);
}

#[test]
fn a_mean_has_the_digits_that_its_interval_supports() {
    // Three values a step apart have an interval of 2.484 steps either side.
    for (middle, step, expected) in [
        (59.1, 9e-6, "59.100 ± 0.001%"),
        (59.123, 0.1, "59.12 ± 0.25%"),
        (12.25, 5.0, "12 ± 12%"),
        (1234.5, 40.0, "1,234 ± 99%"),
        (0.004, 0.001, "0.0040 ± 0.0025%"),
    ] {
        let results = results(&[0], &[("a", [middle - step, middle, middle + step])]);
        assert_eq!(
            Metric::new("x_pct").format_estimate(&results.rows[0].estimate),
            expected
        );
    }
}

/// The finding for pools that each reject so many of 100 usable jobs, and wait as long as they are large.
fn finding_with_rejections(rejected: &[(u32, f64)], policies: &[&str]) -> String {
    let sweep = Sweep::new("s")
        .with_factor("nodes", rejected.iter().map(|pool| pool.0))
        .with_factor("policy", policies);
    let outcome = Runner::new().run(&Plan::new("study", [sweep]).unwrap(), |run| {
        let (nodes, rejected) = rejected[run.index("nodes")?];
        let wait = f64::from(nodes) + run.index("policy")? as f64;
        Ok(Measures::new()
            .with("wait_s", wait)
            .with("read", 300.0)
            .with("skipped", 200.0)
            .with("rejected", rejected))
    });
    let mut results = outcome.unwrap().results;
    // Neither a choice of metrics nor a trip through a file may hide the rejections.
    results.select(&["wait_s"], true);
    let mut json = Vec::new();
    results.write_json(&mut json).unwrap();
    let results = Results::read_json(&json[..]).unwrap();
    results.finding(&results.simulations[0])
}

#[test]
fn a_pool_that_rejected_many_jobs_does_not_win() {
    let pools = [(4, 99.0), (16, 30.0), (32, 2.0), (64, 0.0)];
    assert_eq!(
        finding_with_rejections(&pools, &["a"]),
        "The wait ranges from 32 s with 2% of the jobs rejected (nodes 32) to 64 s (nodes 64). This \
         leaves out 2 combinations that rejected too many jobs to be compared: nodes 4 rejected 99%."
    );
    // Two policies that lack the same 30% can be compared with each other.
    let compared = finding_with_rejections(&pools, &["a", "b"]);
    assert!(
        compared.starts_with("a has the lowest wait in 3 of 3 settings. This leaves out 2"),
        "{compared}"
    );
    assert_eq!(
        finding_with_rejections(&[(4, 99.0)], &["a"]),
        "No combination ran enough of its jobs to give a wait. It rejected 99% of them."
    );
}
