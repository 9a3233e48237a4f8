//! `gridloom model`.

use crate::support::Scratch;

const LAB: &str = "fixtures/models/lab.iconic";

#[test]
fn check_counts_the_same_hosts_after_each_conversion() {
    let scratch = Scratch::new();
    assert_eq!(scratch.json(&["model", "check", LAB])["hosts"], 10);
    // SimGrid has a host for the cluster's head too.
    for (file, format, hosts) in [
        ("a.queueing", "queueing", 10),
        ("a.IMSX", "imsx", 10),
        ("a.xml", "simgrid", 11),
        ("a.java", "gridsim", 10),
    ] {
        assert_eq!(
            scratch.json(&["model", "convert", LAB, file])["files"][0],
            file
        );
        let summary = scratch.json(&["model", "check", file]);
        assert_eq!(
            (&summary["format"], &summary["hosts"]),
            (&format.into(), &hosts.into())
        );
    }
}

#[test]
fn errors_show_their_lines_and_nothing_is_written() {
    let scratch = Scratch::new();
    let errors = scratch
        .run(&[
            "model",
            "convert",
            "fixtures/models/faulty.iconic",
            "a.imsx",
        ])
        .failure(1);
    for expected in [
        "faulty.iconic:2:19",
        "HOST desktop 3000 130 SLAVE",
        "^^^",
        "did you mean `rack`?",
        "did you mean `CONNECTS`?",
    ] {
        assert!(errors.contains(expected), "{errors}");
    }
    assert!(!scratch.path("a.imsx").exists());
}

#[test]
fn check_knows_the_policies() {
    let run =
        Scratch::new().run_with_input(&["model", "check", "-"], b"CLUSTER c 2 1 1 0 RoundRobn");
    assert!(run.failure(1).contains("RoundRobn"));
}

#[test]
fn convert_works_in_a_pipe_and_warns_of_losses() {
    let text = b"VERSION 1 CLUSTER c 2 1 1 0 RR CORES 2";
    let run = Scratch::new().run_with_input(
        &[
            "model",
            "convert",
            "-",
            "-",
            "--to",
            "queueing",
            "--portuguese",
        ],
        text,
    );
    assert_eq!(
        run.stderr,
        "warning: the nodes of clusters get one core each (`c`)\n"
    );
    assert!(run.success().starts_with("MODELO\n"));
}

#[test]
fn an_unknown_format_is_bad_usage() {
    let scratch = Scratch::new();
    assert!(
        scratch
            .run(&["model", "convert", LAB, "a.txt"])
            .failure(2)
            .contains("--to")
    );
    scratch
        .run(&["model", "convert", LAB, "a.txt", "--to", "word"])
        .failure(2);
}

#[test]
fn a_simgrid_platform_takes_a_master_or_a_deployment() {
    let scratch = Scratch::new();
    let check = |flags: &[&str]| {
        scratch.json(&[&["model", "check", "fixtures/models/two-sites.xml"], flags].concat())["masters"][0].clone()
    };
    assert_eq!(
        check(&["--master", "solo"]),
        serde_json::json!({"name": "solo", "policy": "RoundRobin", "slaves": 8})
    );
    assert_eq!(
        check(&["--deployment", "fixtures/models/two-sites_deployment.xml"])["slaves"],
        4
    );
}

#[test]
fn a_platform_of_one_host_is_checked_and_converted_but_not_run() {
    let (scratch, model) = (Scratch::new(), "fixtures/models/exchange/one-host.xml");
    assert_eq!(scratch.json(&["model", "check", model])["hosts"], 1);
    for file in ["a.iconic", "a.queueing", "a.imsx", "a.xml", "a.java"] {
        scratch.json(&["model", "convert", model, file]);
        assert_eq!(scratch.json(&["model", "check", file])["workers"], 1);
    }
    assert!(
        scratch
            .run(&["grid", model])
            .failure(1)
            .contains("has no master")
    );
}

#[test]
fn a_readers_remedy_is_given_as_a_flag() {
    let run = Scratch::new().run(&[
        "model",
        "check",
        "fixtures/models/exchange/simgrid-zeta.xml",
    ]);
    assert!(run.stderr.contains("--master"), "{}", run.stderr);
}

#[test]
fn a_conversion_replaces_the_deployment_of_an_earlier_one_and_says_so() {
    let scratch = Scratch::new();
    let convert = |model| scratch.run(&["model", "convert", model, "a.xml", "-q"]);
    assert_eq!(
        convert(LAB).success(),
        "Wrote a.xml\nWrote a_deployment.xml\n"
    );
    let released = scratch.read("fixtures/compat/v1/model_deployment.xml");
    scratch.write("a_deployment.xml", &released);
    for model in [
        "fixtures/models/everything.iconic",
        "fixtures/models/exchange/one-host.xml",
        "fixtures/models/Campus.java",
        LAB,
    ] {
        assert_eq!(
            convert(model).success(),
            "Wrote a.xml\nReplaced a_deployment.xml\n"
        );
    }
    let again = scratch.json(&["model", "convert", LAB, "a.xml"]);
    assert_eq!(again["replaced_deployment"], "a_deployment.xml");

    for theirs in [
        scratch.read("fixtures/models/two-sites_deployment.xml"),
        released.replace("</platform>", "</platform><!-- mine -->"),
        released.replace("\"worker\"", "\"my_worker\""),
        released.replace("id=\"policy\"", "id=\"mine\""),
        String::new(),
    ] {
        scratch.write("a_deployment.xml", &theirs);
        assert!(convert(LAB).failure(2).contains("--replace-deployment"));
        assert_eq!(scratch.read("a_deployment.xml"), theirs);
    }
}

#[test]
fn a_conversion_lists_what_the_reader_and_the_writer_lose() {
    let scratch = Scratch::new();
    let convert = [
        "model",
        "convert",
        "fixtures/models/two-sites.xml",
        "a.imsx",
    ];
    for said in [
        scratch.run(&convert).stderr,
        scratch.json(&convert)["losses"].to_string(),
    ] {
        let of_reader = said.find("zones are dropped").expect(&said);
        assert!(
            said[of_reader..].contains("hosts with several cores get one"),
            "{said}"
        );
    }
}
