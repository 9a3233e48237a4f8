//! Jobs in CSV, and class tables.

use super::{NIGHTS, assert_figures, assert_says, json, run};
use crate::support::{Scratch, shared};

#[test]
fn tables_give_their_true_figures() {
    let scratch = Scratch::new();
    let hourly = "workload classes -k 1 @compact-dates.csv --peak all";
    assert_figures(&scratch, hourly, &[("/classes/0/arrivals_per_hour", 1.0)]);
    assert_figures(
        &scratch,
        "batch @float-users.csv --nodes 4 --user 4",
        &[("/completed", 2.0)],
    );
    let totals = run(&scratch, "batch @total-row.csv --nodes 4").failure(1);
    assert!(totals.contains("a row of totals"), "{totals}");
}

#[test]
fn a_sites_own_table_is_read_by_every_command() {
    let scratch = Scratch::new();
    let rows = "1709542800,5,60,2\n1709546400,15,90,4\n";
    scratch.write("site.csv", format!("queued,waited,used,width\n{rows}"));
    let refusal = run(&scratch, "batch site.csv --nodes 4").failure(1);
    assert!(
        refusal.contains("`queued`, `waited`, `used`, `width`") && refusal.contains("--column"),
        "{refusal}"
    );
    let roles = "--column submit=queued --column wait=waited --column run_time=used --column processors=width";
    for (command, pointer, value) in [
        ("trace info site.csv", "/processor_time_s", 480.0),
        ("trace convert site.csv site.swf", "/records", 2.0),
        ("batch site.csv --nodes 4", "/completed", 2.0),
        ("capacity site.csv --sla mean:10m", "/nodes", 4.0),
        (
            "workload classes site.csv -k 1",
            "/classes/0/mean_run_time_s",
            75.0,
        ),
        (
            "workload classes site.csv -k 1 --first 2",
            "/classes/0/width",
            3.0,
        ),
        ("latency site.csv", "/probes", 2.0),
        (
            "grid fixtures/grid/campus.iconic --trace site.csv",
            "/completed",
            2.0,
        ),
    ] {
        assert_figures(&scratch, &format!("{command} {roles}"), &[(pointer, value)]);
    }
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn the_shared_table_of_theta_is_read_by_its_roles() {
    let roles = "--column submit=submit_time --column processors=node_num --column requested_time=wall_time";
    let command = format!(
        "trace info {} {roles}",
        shared("data/traces/theta-2023.csv.gz")
    );
    let figures = [
        ("/records", 14_374.0),
        ("/run_time_sum_s", 74_050_086.46),
        ("/wait_s/mean", 29_601.67),
    ];
    assert_figures(&Scratch::new(), &command, &figures);
}

#[test]
fn a_log_whose_rows_resemble_swf_is_still_a_log() {
    let scratch = Scratch::new();
    let log = scratch
        .read("fixtures/classes/accounting.csv")
        .replace(',', "\t");
    scratch.write("log.txt", log);
    assert_figures(
        &scratch,
        "workload classes log.txt -k 1 --max-classes 1",
        &[("/read", 914.0)],
    );
}

#[test]
fn a_class_table_with_a_fraction_of_its_logs_load_says_so_wherever_it_is_used() {
    let scratch = Scratch::new();
    scratch.write("nights.sacct", NIGHTS);
    for command in [
        "workload classes nights.sacct -k 1 --rates count -o classes.csv",
        "batch classes.csv --nodes 4 --horizon 10h",
        "capacity classes.csv --sla mean:10m --horizon steady:1000h --max-replications 4",
        "study run --classes classes.csv --nodes 4 --horizon 10h --replications 2",
    ] {
        assert_says(&scratch, command, &["the class table holds only 0.8%"]);
    }
    let generated = json(&scratch, "workload generate a.swf --classes classes.csv");
    assert!(generated["notes"].to_string().contains("holds only 0.8%"));
}

#[test]
fn a_row_of_totals_in_any_language_is_refused_in_every_kind_of_table() {
    let scratch = Scratch::new();
    for (table, command) in [
        (
            "id,submit,elapsed,nodes\n1,0,60,2\n2,50,90,2\nSumme,50,150,4",
            "workload classes t.csv --peak all",
        ),
        ("id,latency_s\n1,20\n2,35\nИтого,55", "latency t.csv"),
        (
            "class,arrivals_per_hour,services_per_hour,nodes\nA,1,2,1\nB,3,4,2\nTotaal,4,6,3",
            "batch t.csv --nodes 9 --horizon 1h",
        ),
    ] {
        scratch.write("t.csv", table);
        let refusal = run(&scratch, command).failure(1);
        assert!(
            refusal.contains("line 4") && refusal.contains("a row of totals"),
            "{refusal}"
        );
    }
}
