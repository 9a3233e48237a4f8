//! Dumps of sacct, and SWF.

use super::{NIGHTS, assert_figures, json, run};
use crate::support::Scratch;

#[test]
fn dumps_give_their_true_figures() {
    let scratch = Scratch::new();
    let (records, run_time) = ("/records", "/run_time_sum_s");
    for (command, figures) in [
        (
            "@compact-dates.sacct",
            &[("/wait_s/mean", 3600.0), ("/span_s", 86_400.0)][..],
        ),
        (
            "@serial-dates.sacct",
            &[("/span_s", 86_400.0), ("/offered_load_processors", 7.204)],
        ),
        ("@caret.sacct", &[(records, 1.0), (run_time, 600.0)]),
        ("@commas.sacct", &[(records, 5.0), (run_time, 12_510.0)]),
        (
            "@sacct-2311.json",
            &[
                ("/processor_time_s", 3000.0),
                (run_time, 900.0),
                ("/wait_s/mean", 120.0),
            ],
        ),
        ("@two-parents.swf", &[(records, 3.0), (run_time, 180.0)]),
        (
            "@array-range.sacct",
            &[("/statuses/completed", 2.0), ("/never_ran", 6.0)],
        ),
        // 19 tasks before the list is cut, and every second one of 99.
        (
            "@array-dots.sacct",
            &[("/statuses/completed", 1.0), ("/statuses/cancelled", 69.0)],
        ),
        (
            "@repeated-hour.sacct --time-zone Europe/Berlin",
            &[("/wait_s/mean", 6600.0)],
        ),
        (
            "@resized.sacct",
            &[("/statuses/unknown", 0.0), (run_time, 660.0)],
        ),
    ] {
        assert_figures(&scratch, &format!("trace info {command}"), figures);
    }
    let classes = "workload classes -k 1";
    let local = json(
        &scratch,
        &format!("{classes} @office-hours.sacct --rates count --time-zone America/Los_Angeles"),
    );
    assert_eq!(
        local["offered_load_nodes"].as_f64().map(f64::round),
        Some(24.0)
    );
}

#[test]
fn a_job_waits_until_it_is_eligible_and_holds_its_nodes() {
    let scratch = Scratch::new();
    scratch.write(
        "nodes.sacct",
        "JobID|Submit|Elapsed|NNodes\n1|1700000000|10:00:00|3\n2|1700000001|10:00:00|3",
    );
    for (command, nodes) in [
        ("@chain.sacct", 8.0),
        ("@gpu.sacct --cores-per-node 32", 8.0),
        ("nodes.sacct --cores-per-node 8", 6.0),
    ] {
        assert_figures(
            &scratch,
            &format!("capacity {command} --sla mean:10m"),
            &[("/nodes", nodes)],
        );
    }
}

#[test]
fn a_dump_without_dates_gets_the_whole_command_and_its_fields_are_read() {
    let scratch = Scratch::new();
    scratch.write(
        "relative.sacct",
        "JobID|Submit|Elapsed|NCPUS\n1|Ystday 14:05|01:00|1\n",
    );
    let command = gridloom::trace::SACCT_COMMAND;
    assert!(
        run(&scratch, "trace info relative.sacct")
            .failure(1)
            .contains(command)
    );
    let page = std::fs::read_to_string(crate::support::repository("docs/traces.md")).unwrap();
    assert!(page.replace(" \\\n  ", " ").contains(command));
}

#[test]
fn the_offered_load_is_the_same_in_every_command() {
    let scratch = Scratch::new();
    scratch.write("nights.sacct", NIGHTS);
    for (window, load) in [("", 1202.0 / 48.0), (" --since 9h", 602.0 / 39.0)] {
        for (command, pointer) in [
            ("trace info nights.sacct", "/offered_load_processors"),
            ("batch nights.sacct --nodes 64", "/offered_load_nodes"),
            (
                "capacity nights.sacct --sla mean:10m",
                "/offered_load_nodes",
            ),
            ("workload classes nights.sacct", "/log_load_nodes"),
        ] {
            assert_figures(&scratch, &format!("{command}{window}"), &[(pointer, load)]);
        }
    }
}

#[test]
fn the_offered_load_lasts_until_the_last_job_is_eligible() {
    // Three jobs of 80 processor-hours each, of which the last is eligible after 20 hours.
    for (command, pointer) in [
        ("trace info", "/offered_load_processors"),
        ("workload classes --peak all", "/log_load_nodes"),
    ] {
        assert_figures(
            &Scratch::new(),
            &format!("{command} @chain.sacct"),
            &[(pointer, 12.0)],
        );
    }
}
