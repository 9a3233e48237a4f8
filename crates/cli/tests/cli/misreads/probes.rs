//! Probe logs, and the logs of load tests.

use super::{assert_figures, assert_says, run};
use crate::support::Scratch;

#[test]
fn the_logs_of_load_testing_tools_are_read_in_their_own_terms() {
    let scratch = Scratch::new();
    let mut k6 = "metric_name,timestamp,metric_value,error,expected_response,status\n".to_owned();
    let requests = [["120,,true,200"; 4], ["200,,true,200"; 4]].concat();
    for request in requests
        .into_iter()
        .chain(["5,,false,503", "10000,request timeout,false,0"])
    {
        k6 += &format!("http_req_duration,1714986000,{request}\nvus,1714986000,1,,,\n");
    }
    scratch.write("k6.csv", k6);
    for (file, tool) in [("@jmeter.csv", "JMeter"), ("k6.csv", "k6")] {
        let command = format!("latency {file}");
        assert_figures(
            &scratch,
            &command,
            &[("/timeout_s", 0.2), ("/expected_latency_s", 0.21)],
        );
        assert_says(&scratch, &command, &[tool, "in milliseconds"]);
    }
}

#[test]
fn a_row_that_a_filter_leaves_out_is_not_checked() {
    let scratch = Scratch::new();
    scratch.write(
        "probes.csv",
        "site,latency_s,status\na,5,completed\nb,-1,skipped\na,7,completed\n",
    );
    run(&scratch, "latency probes.csv").failure(1);
    assert_figures(
        &scratch,
        "latency probes.csv --where site=a",
        &[("/probes", 2.0)],
    );
}

#[test]
fn a_table_of_jobs_with_a_named_submit_time_can_be_filtered_as_a_trace() {
    let scratch = Scratch::new();
    let jobs = "queued,wait,run_time,processors\n0,10,60,1\n5,30,60,1\n9,800,60,1\n";
    scratch.write("jobs.csv", jobs);
    let command = "latency jobs.csv --column submit=queued --first 2";
    assert_figures(&scratch, command, &[("/probes", 2.0), ("/mean_s", 20.0)]);
}
