//! Results that a release printed as JSON.

use gridloom_experiment::grid::Results;

use crate::fixture;

/// Two tasks of 5 s, sent at once to one host over a link that takes 1 s for each.
#[test]
fn stored_results_open() {
    let text = std::fs::read_to_string(fixture("compat/v1/grid-results.json")).unwrap();
    let Results {
        policy,
        read,
        summary,
        ..
    } = serde_json::from_str(&text).unwrap();
    assert_eq!((&*policy, read, summary.completed), ("round-robin", 2, 2));
    assert_eq!(summary.simulated_time_s, 11.0);
    assert_eq!(summary.turnaround_s.unwrap().mean, 8.5);
    assert_eq!(
        (summary.hosts[0].busy_s, summary.links[0].busy_s),
        (10.0, 2.0)
    );
    assert_eq!(summary.users[0].work_mflop, 1000.0);
}
