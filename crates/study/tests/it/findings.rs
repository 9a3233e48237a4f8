//! The sentence that leads a summary, and the tables in CSV.

use gridloom_study::{Measures, Plan, Results, Runner, Sweep};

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
        "a has the lowest wait: 11 ± 2.5 s, against 12 ± 4.3 s for b. The difference is small enough to be chance; more replications may settle it."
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
