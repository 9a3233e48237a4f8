//! Verdicts, drafts and purchases, from a log to the director's page.

use crate::support::Scratch;

const SITE: &str = "\
version = 1
[[node_types]]
name = 'cpu'
count = 1
cores = 4
idle_watts = 100
busy_watts = 300
";

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// Each day two partitions of four cores get three one-hour jobs each, twelve hours apart, and run
/// them one after another. Every third job fails.
fn scratch() -> Scratch {
    let mut log =
        "JobID|Partition|Account|Submit|Start|Elapsed|Timelimit|NCPUS|NNodes|State\n".to_owned();
    for id in 0..60 {
        let (burst, place) = (id / 3, id % 3);
        let (name, submit) = (["a", "b"][burst % 2], 1_700_000_000 + 43_200 * burst);
        let (start, state) = (
            submit + 3600 * place,
            ["COMPLETED", "COMPLETED", "FAILED"][place],
        );
        log += &format!("{id}|{name}|{name}|{submit}|{start}|01:00:00|02:00:00|4|1|{state}\n");
    }
    let scratch = Scratch::new();
    scratch.write("jobs.sacct", log);
    scratch.write("site.toml", SITE);
    scratch
}

#[test]
fn a_size_from_a_replay_that_is_unlike_the_machine_comes_with_that_verdict() {
    let scratch = scratch();
    // The log's jobs waited for two hours in which the machine stood idle.
    let held = (0..30).map(|id| {
        format!(
            "{id}|{}|{}|01:00:00|4\n",
            1_700_000_000 + 86_400 * id,
            1_700_007_200 + 86_400 * id
        )
    });
    scratch.write(
        "held.sacct",
        "JobID|Submit|Start|Elapsed|NCPUS\n".to_owned() + &held.collect::<String>(),
    );
    for command in [
        "capacity held.sacct --sla mean:10m",
        "batch held.sacct --nodes 40",
        "capacity held.sacct --site site.toml --sla mean:10m",
    ] {
        assert_eq!(
            scratch.json(&words(command))["fidelity"]["verdict"],
            "poor",
            "{command}"
        );
        let text = scratch
            .run(&words(&format!("{command} --report page.html")))
            .success();
        for place in [text, scratch.read("page.html")] {
            assert!(
                place.contains("The fit to the log is poor") && place.contains("became eligible"),
                "{command}: {place:.3000}"
            );
        }
    }
}

#[test]
fn jobs_that_failed_in_the_log_are_not_called_completed() {
    let scratch = scratch();
    for command in [
        "batch jobs.sacct --nodes 2000",
        "batch jobs.sacct --site site.toml",
    ] {
        let text = scratch
            .run(&words(&format!("{command} --report page.html")))
            .success();
        for place in [text, scratch.read("page.html")] {
            assert!(
                place.contains("20 had failed") && !place.to_lowercase().contains("60 completed"),
                "{place:.3000}"
            );
        }
        assert_eq!(scratch.json(&words(command))["completed"], 60);
    }
}

#[test]
fn a_draft_is_a_site_and_its_verdict_says_where_it_came_from() {
    let scratch = scratch();
    let draft = scratch.json(&words("site draft jobs.sacct drafted.toml"));
    assert_eq!(
        [&draft["nodes"], &draft["cores"], &draft["gpus"]],
        [1, 4, 0]
    );
    assert!(scratch.read("drafted.toml").contains("inferred = "));
    let run = scratch.json(&words("batch jobs.sacct --site drafted.toml"));
    assert_eq!(
        (&run["fidelity"]["verdict"], &run["mean_wait_s"]),
        (&"close".into(), &3600.0.into())
    );
    assert!(run["fidelity"]["caveats"].to_string().contains("drafted"));
    scratch
        .run(&words("site draft jobs.sacct jobs.sacct"))
        .failure(2);
}

#[test]
fn the_purchase_is_the_one_worked_out_by_hand_and_the_page_has_it_in_order() {
    let scratch = scratch();
    let ask = |flags: &str| {
        scratch.json(&words(&format!(
            "capacity jobs.sacct --site site.toml --buy cpu=9000 {flags}"
        )))
    };
    // On one, two and three nodes the mean wait is 60, 20 and 0 minutes.
    for (flags, count) in [
        ("--sla mean:2h", 0),
        ("--sla mean:30m", 1),
        ("--budget 17000", 1),
        ("--sla p95:5m --by account --report plan.html", 2),
    ] {
        let plan = ask(flags);
        assert_eq!(
            (&plan["add"]["cpu"], &plan["price"]),
            (&count.into(), &(9000.0 * f64::from(count)).into()),
            "{flags}"
        );
    }
    let page = scratch.read("plan.html");
    let parts = [
        "cheapest addition",
        "Buy 2 cpu nodes for 18,000",
        "How far to trust it",
        "What was assumed",
        "users who would submit more",
    ];
    assert!(parts.map(|part| page.find(part).expect(part)).is_sorted());
}

#[test]
fn the_schedule_of_a_site_is_drawn_on_its_nodes() {
    let scratch = scratch();
    scratch.json(&words(
        "batch jobs.sacct --site site.toml --report page.html",
    ));
    let page = scratch.read("page.html");
    assert!(page.contains("Node of the site") && !page.contains("Place in the pool"));
}

#[test]
fn energy_is_that_of_the_busy_and_the_idle_hours() {
    let run = scratch().json(&words(
        "batch jobs.sacct --site site.toml --energy-price 0.5",
    ));
    // The last burst begins after 228 hours and lasts three; 60 of those hours are busy.
    let kwh = 60.0 * 0.3 + 171.0 * 0.1;
    let found = |key: &str| run["energy"]["total"][key].as_f64().unwrap();
    assert!(
        (found("energy_kwh") - kwh).abs() < 1e-9 && (found("energy_cost") - kwh / 2.0).abs() < 1e-9
    );
}

#[test]
fn a_mistake_in_the_question_or_the_site_is_named_and_nothing_is_written() {
    let scratch = scratch();
    scratch.write("bad.toml", SITE.replace("count = 1", "count = 'one'"));
    for (flags, code, cause) in [
        ("--site site.toml --sla mean:1m --buy cup=1", 1, "`cpu`"),
        (
            "--site site.toml --buy cpu=9,000 --sla mean:1m",
            2,
            "thousands",
        ),
        ("--site site.toml --change add:cpu", 2, "add:TYPE=COUNT"),
        ("--site site.toml --nodes 4", 2, "--nodes"),
        ("--site bad.toml --sla mean:1m", 1, "bad.toml: line 4"),
        ("--sla mean:1m --policy slurm", 2, "--site"),
    ] {
        let message = scratch
            .run(&words(&format!(
                "capacity jobs.sacct {flags} --report plan.html"
            )))
            .failure(code);
        assert!(
            message.contains(cause) && !scratch.path("plan.html").exists(),
            "{flags}: {message}"
        );
    }
}
