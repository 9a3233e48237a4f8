use crate::support::Scratch;

const TRACE: &str = "fixtures/traces/cluster.swf";
const CLASSES: &str = "fixtures/classes/lu-2006.csv";

/// One job of 100 s and a limit of 30 s on 8 processors, which asked for 16, then one of 5 s.
const TWO_JOBS: &str =
    "1 0 -1 100 8 -1 -1 16 30 -1 1 1 1 1 1 1 -1 -1\n2 0 -1 5 8 -1 -1 8 -1 -1 1 1 1 1 1 1 -1 -1\n";

#[test]
fn json_has_the_promised_keys_and_the_flags_have_their_effect() {
    let scratch = Scratch::new();
    scratch.write("two.swf", TWO_JOBS);
    let run = |flags: &str| {
        scratch.json(&[vec!["batch", "two.swf"], flags.split(' ').collect()].concat())
    };
    let plain = run("--nodes 8 --policy Fill_In");
    let keys = [
        "read",
        "completed",
        "killed",
        "rejected",
        "skipped",
        "makespan_s",
        "mean_wait_s",
        "mean_bounded_slowdown",
    ];
    assert_eq!(
        keys.map(|key| plain[key].as_f64().unwrap()),
        [2.0, 1.0, 1.0, 0.0, 0.0, 35.0, 15.0, 2.25]
    );
    assert_eq!(run("--nodes 8 --overrun extend")["makespan_s"], 105.0);
    assert_eq!(run("--nodes 8 --width requested")["rejected"], 1);
    assert_eq!(
        run("--nodes 8 --allocation-delay 1m --release-delay 10s")["makespan_s"],
        165.0
    );
    let packed = run("--nodes 2 --cores-per-node 8");
    assert_eq!(
        (&plain["unit"], &packed["unit"], &packed["mean_wait_s"]),
        (&"processors".into(), &"nodes".into(), &0.0.into())
    );
    assert!(run("--nodes 1")["mean_wait_s"].is_null());
}

#[test]
fn standard_input_is_a_trace_or_a_class_table() {
    let scratch = Scratch::new();
    for (file, flags) in [
        (TRACE, &[][..]),
        (CLASSES, &["--horizon", "10h", "--nodes", "70"]),
    ] {
        let piped = scratch.run_with_input(
            &[&["batch", "-"], flags].concat(),
            scratch.read(file).as_bytes(),
        );
        assert_eq!(
            piped.success(),
            scratch.run(&[&["batch", file], flags].concat()).success()
        );
    }
}

#[test]
fn outputs_appear_whole_or_not_at_all() {
    let scratch = Scratch::new();
    let outputs = [
        "--outcomes",
        "jobs.csv",
        "--timeline",
        "time.csv",
        "--report",
        "page.html",
    ];
    scratch.write("two.swf", TWO_JOBS);
    assert!(
        scratch
            .run(&[&["batch", "two.swf"], &outputs[..]].concat())
            .failure(1)
            .contains("--nodes")
    );
    assert!(!scratch.path("jobs.csv").exists());
    scratch
        .run(&[&["batch", TRACE], &outputs[..]].concat())
        .success();
    assert_eq!(scratch.read("jobs.csv").lines().count(), 1501);
    assert!(scratch.read("time.csv").starts_with("time_s,queued,"));
    assert!(
        scratch
            .read("page.html")
            .contains("Simulated against recorded")
    );
}

#[test]
fn bad_usage_says_what_to_do() {
    let scratch = Scratch::new();
    for (args, advice) in [
        (&[TRACE, "--policy", "eazy"][..], "did you mean `easy`"),
        (&[TRACE, "--nodes", "0"], "--nodes"),
        (&[TRACE, "--class-intensity", "A=2"], "needs a class table"),
        (&[CLASSES, "--nodes", "70"], "--horizon"),
        (
            &[CLASSES, "--horizon", "10h", "--by", "user"],
            "this is a class table",
        ),
    ] {
        let message = scratch.run(&[&["batch"], args].concat()).failure(2);
        assert!(message.contains(advice), "{message}");
    }
}
