//! The WfFormat and DAX readers. Whatever they read can be planned, and is read again once written.
#![no_main]

use gridloom::workflow::formats::{ReadOptions, dot, read, wfformat};
use gridloom::workflow::plan::{Heft, Host, Hosts, Link, Planner, Problem};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = ReadOptions::new().with_reference_speed(1.0);
    let Ok(parsed) = read(bytes, options) else {
        return;
    };
    let workflow = parsed.workflow;
    dot::print(&workflow);
    let again = wfformat::parse(&wfformat::print(&workflow, 1.0).unwrap(), options).unwrap();
    assert_eq!(again.workflow.levels(), workflow.levels());
    let hosts = vec![Host::new("a", 1.0).with_cores(4), Host::new("b", 2.0)];
    let hosts = Hosts::new(hosts, Link::new(100.0, 0.1)).unwrap();
    if let Ok(problem) = Problem::new(&workflow, &hosts) {
        assert!(Heft.plan(&problem).unwrap().makespan() >= problem.lower_bound() * (1.0 - 1e-9));
    }
});
