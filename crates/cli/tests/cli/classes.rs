//! `gridloom workload classes`.

use crate::support::Scratch;

const LOG: &str = "fixtures/classes/accounting.csv";
const QUICK: [&str; 6] = [
    "workload",
    "classes",
    "--max-classes",
    "6",
    "--restarts",
    "2",
];

#[test]
fn a_log_becomes_a_class_table_and_a_page() {
    let scratch = Scratch::new();
    let found = scratch.json(
        &[
            &QUICK[..],
            &[LOG, "-k", "4", "-o", "c.csv", "--report", "c.html"],
        ]
        .concat(),
    );
    assert_eq!(
        (&found["read"], &found["unit"]),
        (&914.into(), &"nodes".into())
    );
    let table = scratch.read("c.csv");
    assert!(
        table.starts_with("class,arrivals_per_hour,services_per_hour,nodes\nA,"),
        "{table}"
    );
    assert!(scratch.read("c.html").contains("4 classes describe"));
    let piped = scratch.run_with_input(
        &[&QUICK[..], &["-", "-k", "4", "-o", "-"]].concat(),
        scratch.read(LOG).as_bytes(),
    );
    assert_eq!(piped.success(), table);
}

#[test]
fn peak_hours_follow_the_traces_own_clock() {
    let scratch = Scratch::new();
    // Midnight UTC is 09:00 in Tokyo.
    let job = |id: u32| {
        format!(
            "{id} {} 0 60 16 -1 -1 16 90 -1 1 1 1 1 1 1 -1 -1\n",
            id * 600
        )
    };
    scratch.write(
        "t.swf",
        format!(
            "; UnixStartTime: 1706659200\n; TimeZoneString: Asia/Tokyo\n{}{}",
            job(0),
            job(1)
        ),
    );
    let table = |more: &[&str]| scratch.run(&[&QUICK[..], &["t.swf", "-o", "-"], more].concat());
    assert!(
        table(&[])
            .success()
            .ends_with(",nodes,unit\nA,6,60,16,processors\n")
    );
    assert!(
        table(&["--cores-per-node", "12"])
            .success()
            .ends_with(",nodes\nA,6,60,2\n")
    );
    assert!(
        table(&["--time-zone", "UTC"])
            .failure(1)
            .contains("within the peak hours")
    );
}

#[test]
fn a_log_whose_header_resembles_a_traces_keeps_its_own_columns() {
    let scratch = Scratch::new();
    for header in [
        "Job ID,Submission time,Execution time,Nodes,Records",
        "JobID,Submit,Elapsed,NNodes,Records",
        "JobID,SubmitTime,RunTime,NProcs,Records",
        "id,submit_time,run_time,processors,records",
    ] {
        scratch.write(
            "log.csv",
            format!("{header}\n1,36000,60,2,5\n2,37000,60,2,500\n"),
        );
        let found = scratch.json(&[&QUICK[..], &["log.csv"]].concat());
        assert_eq!(
            found["features"],
            serde_json::json!(["records"]),
            "{header}"
        );
    }
}

#[test]
fn faults_name_the_file_and_leave_no_output() {
    let scratch = Scratch::new();
    scratch.write("bad.csv", "submit,elapsed,nodes\n1,2,3\n4,x,6\n");
    scratch.write("other.csv", "when,elapsed,nodes\n1,2,3\n");
    let run = |args: &[&str]| scratch.run(&[&QUICK[..], args].concat());
    assert!(
        run(&["bad.csv", "-o", "c.csv"])
            .failure(1)
            .contains("bad.csv: line 3, column `elapsed`")
    );
    assert!(
        run(&["other.csv"])
            .failure(1)
            .contains("expected a column `submit`")
    );
    assert!(
        run(&[LOG, "--features", "colour"])
            .failure(1)
            .contains("no feature `colour`")
    );
    assert!(
        run(&[LOG, "--first", "5"])
            .failure(1)
            .contains("only traces can be filtered")
    );
    assert!(
        run(&[LOG, "-o", LOG])
            .failure(2)
            .contains("overwrite the input")
    );
    assert!(!scratch.path("c.csv").exists());
}

mod shared {
    use crate::support::{Scratch, shared};

    const PHILLIPS_COLUMNS: &str = "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,\
        Eligible,Start,End,Elapsed,ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,JobName";

    #[test]
    #[ignore = "needs GRIDLOOM_SHARED"]
    fn real_logs_give_tables_with_the_load_that_pandas_finds() {
        // Each load is the work submitted from 08:00 to 18:00 local time, over those hours.
        for (file, flags, jobs, load) in [
            ("RICC-2010-2.swf.gz", &[][..], 447_794, 10136.87),
            (
                "xdmod-phillips.sacct.gz",
                &["--sacct-columns", PHILLIPS_COLUMNS],
                4285,
                1.26602,
            ),
        ] {
            let (scratch, log) = (Scratch::new(), shared(&format!("data/traces/{file}")));
            let command = [
                "workload",
                "classes",
                &log,
                "--rates",
                "count",
                "--weighted-widths",
                "--report",
                "c.html",
            ];
            let found = scratch.json(&[&command, flags].concat());
            assert_eq!(found["read"], jobs);
            for key in ["offered_load_nodes", "measured_load_nodes"] {
                assert!(
                    (found[key].as_f64().unwrap() / load - 1.0).abs() < 1e-4,
                    "{file}: {}",
                    found[key]
                );
            }
            assert!(scratch.read("c.html").len() < 1_000_000);
        }
    }
}
