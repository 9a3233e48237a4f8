use gridloom_core::Status;
use gridloom_swf::Job;

use crate::{LINE, read};

#[test]
fn a_record_gives_its_job() {
    let records = read(format!("{LINE}\n-1 -1 -1 -1\n")).unwrap();
    let whole = Job::new(7, 30.0)
        .with_wait(5.0)
        .with_run_time(120.0)
        .with_processors(16)
        .with_requested_processors(32)
        .with_requested_time(600.0)
        .with_status(Status::Completed)
        .with_user(3);
    let jobs: Vec<_> = records.into_iter().map(Job::from).collect();
    assert_eq!(jobs, [whole, Job::new("-1", 0.0)]);
}
