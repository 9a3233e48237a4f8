use crate::support::Scratch;

const TABLE_1: &str = "fixtures/classes/lu-2006.csv";

#[test]
fn a_spreadsheets_table_gives_erlangs_answer_and_a_page() {
    let scratch = Scratch::new();
    scratch.write(
        "mine.csv",
        "Our classes\r\nClass;Arrivals per hour;Services per hour;Nodes\r\nserial;1,5;1;1\r\n",
    );
    let args = "capacity mine.csv --policy fcfs --horizon steady:500h --sla mean:15m --class-intensity serial=2 --max-replications 6 --what-if --report plan.html";
    let answer = scratch.json(&args.split(' ').collect::<Vec<_>>());
    assert_eq!(
        (&answer["nodes"], &answer["unit"], &answer["limiting_class"]),
        (&5.into(), &"nodes".into(), &"serial".into())
    );
    assert!((answer["offered_load_nodes"].as_f64().unwrap() - 3.0).abs() < 1e-9);
    assert_eq!(
        answer["what_ifs"]["against_intensity"][13]["status"],
        "overloaded"
    );
    assert!(
        scratch
            .read("plan.html")
            .contains("A pool of 5 nodes is the smallest")
    );
}

#[test]
fn an_overloaded_pool_prints_no_waits() {
    let scratch = Scratch::new();
    let args = [
        "capacity",
        TABLE_1,
        "--horizon",
        "steady",
        "--intensity",
        "2",
        "--nodes",
        "120",
    ];
    let text = scratch.run(&args).success();
    assert!(
        text.contains("overloaded") && !text.contains("wait"),
        "{text}"
    );
    assert!(scratch.json(&args)["overall"].is_null());
}

#[test]
fn a_trace_answers_in_its_own_unit() {
    let scratch = Scratch::new();
    let args = ["capacity", "fixtures/traces/cluster.swf", "--sla", "p95:1h"];
    assert_eq!(scratch.json(&args)["unit"], "processors");
    assert_eq!(
        scratch.json(&[&args[..], &["--cores-per-node", "8"]].concat())["unit"],
        "nodes"
    );
}

#[test]
fn faults_name_their_cause() {
    let scratch = Scratch::new();
    assert!(
        scratch
            .run(&["capacity", TABLE_1, "--sla", "mean:10m"])
            .failure(2)
            .contains("--horizon")
    );
    assert!(
        scratch
            .run(&["capacity", TABLE_1, "--horizon", "10h"])
            .failure(2)
            .contains("--sla")
    );
    for (table, cause) in [
        (
            "class,arrivals_per_hour,services_per_hour,nodes\nA,1,x,1\n",
            "line 2",
        ),
        (
            "class,services_per_hour,nodes\nA,1,1\n",
            "arrivals_per_hour",
        ),
    ] {
        scratch.write("bad.csv", table);
        let message = scratch
            .run(&[
                "capacity",
                "bad.csv",
                "--horizon",
                "10h",
                "--sla",
                "mean:1m",
            ])
            .failure(1);
        assert!(
            message.contains("bad.csv") && message.contains(cause),
            "{message}"
        );
    }
}
