//! What holds for the page of every command that writes one.

use std::process::Command;

use serde_json::Value;

use crate::help::commands;
use crate::support::Scratch;

/// These say where results go or how they are got, and change none.
const WITHOUT_EFFECT: &str = "--help --json --quiet --details --report --outcomes --timeline \
    --output --runs --save --save-trace --store --no-store --fresh --shard --threads";

/// These select or change the input's data, which a page must say under its title.
const FILTERS: &str = "--merge --since --until --user --partition --account --cluster --status \
    --sort --first --pseudonyms --drop-unusable --rebase --intensity --class-intensity --where";

/// Between them, the lines of each command that takes `--report` have all its other flags.
const EXAMPLES: &[&str] = &[
    "trace info jobs.csv TRACE --intensity 1.3",
    "grid grid.iconic --policy workqueue,own.gsx --seed 77 --network flow --intensity 2 --first 200",
    "grid sites.xml --trace jobs.csv TRACE --master solo --submit-to top --result-size 2 \
        --data-size 3 --whole-work --max-tasks 900",
    "grid sites.xml --deployment roles.xml --mega-units",
    "batch jobs.csv TRACE POOL --nodes 48 --policy fcfs --by width --timeline-steps 64",
    "batch classes.csv CLASSES --nodes 64 --seed 77",
    "batch trace.swf --site site.toml --first 300 --energy-price 0.25 --lifetime 900d",
    "capacity jobs.csv TRACE POOL --sla mean:1h --policy fcfs --by width --confidence 90% --what-if",
    "capacity one-class.csv CLASSES --nodes 3 --seed 77 --precision 20% --max-replications 2",
    "capacity trace.swf --site site.toml --sla mean:1h --first 300 --budget 12000 --replications 2 \
        --energy-price 0.25 --lifetime 900d",
    "capacity trace.swf --site lab.toml --first 60 --sla mean:10m --buy cpu=6000 --change add:cpu=1 \
        --compare site.toml --growth 20% --replications 2",
    "workload classes jobs.csv TRACE --intensity 1.3 --class-count 3 --max-classes 4 \
        --features elapsed,processors --scaling range --start scrambled-midpoints --restarts 2 \
        --seed 77 --peak all --weekdays --rates count --weighted-widths --empirical-service \
        --cores-per-node 2 --date-order day-first",
    "latency jobs.csv JOBS --resamples 0",
    "latency probes.csv --by weekday --where broker~synthetic --timeout 1h --weeks \
        --classes-of date --class-count 2 --class-test paper --strategies --split-work 1h --fit \
        --cost 30s --retry-failures --cut-off 2h --min-group 20 --resamples 20 --seed 77 --unit s \
        --completed fine --failed broken --cancelled late --date-order day-first --decimal point",
    "workflow workflow.json diamond.dax --model grid.iconic --policy heft,own.gsx --copies 2 --gap 5 \
        --seed 77 --network store-and-forward --run-time-factor 1.5 --storage front \
        --host-memory 64 --one-core --reference-speed 500 --default-run-time 1m",
    "workflow diamond.dax --model sites.xml --master solo --mega-units",
    "workflow diamond.dax --model sites.xml --deployment roles.xml",
    "study run study.xml --replications 2 --seed 77 --confidence 90% --metric mean_wait_s",
    "study run --trace jobs.csv READING POOL --reference-speed 50 --nodes 2,32,64 \
        --policy fcfs,easy --intensity 1,1.5 --name Pools",
    "study run --classes classes.csv CLASSES --nodes 64 --replications 2",
    "study run --lublin 50 --replications 2",
    "study run --model grid.iconic --trace jobs.csv READING --network flow --submit-to top --replications 2",
    "study run --workflow workflow.json --model grid.iconic --policy heft,list \
        --run-time-factor 1.5 --replications 2",
    "study run --site lab.toml --trace jobs.csv READING --change add:cpu=1 --replications 2",
];

/// What the words in capitals stand for, in the examples and in each other.
const SHARED_FLAGS: [(&str, &str); 5] = [
    (
        "TRACE",
        "JOBS --reference-speed 50 --wms-kind swf --wms-megabytes --drop-unusable --rebase",
    ),
    (
        "JOBS",
        "READING --input-format csv --merge more.csv --since 1h --until 30d --user ada,bob \
         --partition main --account physics --cluster lab --status completed --sort --first 150 --pseudonyms",
    ),
    (
        "READING",
        "--lenient --column submit=queued --sacct-columns JobID --time-zone Europe/Oslo --time-format %s",
    ),
    (
        "POOL",
        "--width requested --overrun extend --cores-per-node 2 --allocation-delay 5s --release-delay 7s",
    ),
    (
        "CLASSES",
        "--horizon 10h --rounding up --intensity 1.3 --class-intensity synthetic-small=1.5",
    ),
];

/// The command lines. Each study is run into a store, and then merged from it.
fn examples() -> Vec<String> {
    let spelt_out = |line: &&str| {
        let shared = SHARED_FLAGS.iter();
        shared.fold(line.to_string(), |line, (name, flags)| {
            line.replace(name, flags)
        })
    };
    let with_merge = |line: String| match line.strip_prefix("study run") {
        Some(study) => vec![
            format!("study run{study} --store kept"),
            format!("study merge{study} --store kept --partial"),
        ],
        None => vec![line],
    };
    EXAMPLES
        .iter()
        .map(spelt_out)
        .flat_map(with_merge)
        .collect()
}

fn is_among(flags: &str, flag: &str) -> bool {
    flags.split(' ').any(|word| word == flag)
}

fn starter_files() -> Scratch {
    let scratch = Scratch::new();
    scratch.run(&["init", "."]).success();
    for (from, to) in [
        ("rules/least-work.gsx", "own.gsx"),
        ("models/two-sites.xml", "sites.xml"),
        ("models/two-sites_deployment.xml", "roles.xml"),
        ("workflow/diamond.dax", "diamond.dax"),
    ] {
        scratch.write(to, scratch.read(&format!("fixtures/{from}")));
    }
    for (name, first) in [("jobs.csv", 1_709_542_800), ("more.csv", 1_709_543_100)] {
        let job = |n: u32| {
            let (submit, wait, run_time, width) = (
                first + 600 * n,
                n * 7 % 90,
                60 + n * 397 % 3000,
                1 << (n % 4),
            );
            format!("{submit},{wait},{run_time},{width},{width},completed,ada,main,physics,lab\n")
        };
        let header = "queued,wait,run_time,processors,requested_processors,status,user,partition,account,cluster\n";
        scratch.write(
            name,
            header.to_owned() + &String::from_iter((0..100).map(job)),
        );
    }
    scratch.write(
        "one-class.csv",
        "class,arrivals_per_hour,services_per_hour,nodes\nsynthetic-small,0.1,1,1\n",
    );
    scratch.write(
        "lab.toml",
        "version = 1\nname = \"lab\"\n[[node_types]]\nname = \"cpu\"\ncount = 4\ncores = 16\n",
    );
    scratch
}

#[track_caller]
fn page_and_result(scratch: &Scratch, example: &str) -> (String, Value) {
    let line = format!("{example} --report page.html --json");
    let run = scratch.run(&Vec::from_iter(line.split(' ')));
    assert_eq!(run.code, Some(0), "{example}: {}", run.stderr);
    let result = serde_json::from_str(&run.stdout).unwrap();
    (scratch.read("page.html"), result)
}

#[track_caller]
fn page(scratch: &Scratch, example: &str) -> String {
    page_and_result(scratch, example).0
}

/// The page without the causes of its verdict, which rightly set the whole log against a part.
fn without_causes(html: &str, result: &Value) -> String {
    let causes = result["fidelity"]["causes"]
        .as_array()
        .into_iter()
        .flatten();
    let sentences = causes.flat_map(|cause| ["finding", "advice"].map(|key| cause[key].as_str()));
    (sentences.flatten()).fold(html.to_owned(), |html, sentence| html.replace(sentence, ""))
}

#[test]
fn every_flag_of_a_command_with_a_report_is_in_an_example_or_has_no_effect() {
    let (examples, mut checked) = (examples(), 0);
    for command in commands(&Scratch::new()) {
        let flags = command.flags.iter().map(|flag| flag.name.as_str());
        if flags.clone().any(|flag| flag == "--report") {
            let own = || {
                examples
                    .iter()
                    .filter(|line| line.starts_with(&command.name))
            };
            let untried: Vec<_> = flags
                .filter(|flag| {
                    !is_among(WITHOUT_EFFECT, flag) && !own().any(|line| is_among(line, flag))
                })
                .collect();
            assert_eq!(untried, [""; 0], "`{}` needs an example", command.name);
            checked += 1;
        }
    }
    assert!(checked >= 9);
}

#[test]
fn a_page_names_each_input_and_flag_and_the_command_that_makes_it_again() {
    let scratch = starter_files();
    for example in &examples() {
        let (html, result) = page_and_result(&scratch, example);
        assert!(!html.contains("the setting `"), "{example}: name the flag");
        let html = without_causes(&html, &result);
        let (top, _) = html.split_once("</header>").unwrap();
        let (_, block) = html.split_once("What was run").expect(example);
        let (block, command) = block.split_once("<dt>Command</dt>").expect(example);
        let unquoted = command.replace("&#39;", "");
        assert!(
            unquoted.contains(&format!("gridloom {example} --report report.html\n")),
            "{command}"
        );
        assert!(block.contains(concat!("Gridloom ", env!("CARGO_PKG_VERSION"))));
        for file in example
            .split([' ', ','])
            .filter(|word| scratch.path(word).is_file())
        {
            let named = format!("<dd>{file}<div class=\"detail\">SHA-256 ");
            assert!(block.contains(&named), "{example}: {file}");
        }
        for typed in example.split(" --").skip(1).map(|rest| format!("--{rest}")) {
            let (flag, value) = typed.split_once(' ').unwrap_or((&typed, ""));
            let is_named = |part: &str| {
                [";", "<", ". "]
                    .iter()
                    .any(|end| part.contains(&format!("{typed}{end}")))
            };
            match flag {
                "--seed" => assert!(block.contains(&format!("<dt>Seed</dt><dd>{value}</dd>"))),
                _ => assert!(is_named(block), "{example}: {flag}"),
            }
            if is_among(FILTERS, flag) {
                assert!(is_named(top), "{example}: {flag}");
                for claim in ["whole trace", "whole log", "log&#39;s own", "measured"] {
                    assert!(!html.contains(claim), "{example}: {claim}");
                }
            }
        }
    }
}

#[test]
fn a_page_names_what_a_study_file_or_a_model_reads() {
    let scratch = starter_files();
    scratch.write(
        "cut.xml",
        r#"<study version="1"><batch overrun="extend"><trace file="trace.swf" first="50"/></batch></study>"#,
    );
    let html = page(&scratch, "study run cut.xml");
    let (top, rest) = html.split_once("</header>").unwrap();
    assert!(
        top.contains("filtered or changed: trace.swf: first 50"),
        "{top}"
    );
    assert!(rest.contains("<dd>trace.swf<") && rest.contains("overrun=&quot;extend&quot;"));
}

#[test]
#[ignore = "needs Chromium"]
fn nothing_is_cut_off_or_too_small_on_a_phone_or_on_a4() {
    let scratch = starter_files();
    let (mut examples, mut frames) = (examples(), String::new());
    examples.retain(|line| !line.starts_with("study merge"));
    for example in &examples {
        let html = page(&scratch, example);
        // A4 is 703 px between the page's margins.
        let printed = html.replace("@media print", "@media all");
        for (width, html) in [(390, &html), (703, &printed), (1280, &html)] {
            let html = html.replace('&', "&amp;").replace('"', "&quot;");
            frames +=
                &format!("<iframe title=\"{example}\" width={width} srcdoc=\"{html}\"></iframe>");
        }
    }
    let script = include_str!("reports/inspect.js");
    scratch.write(
        "frames.html",
        format!("<!doctype html><meta charset=utf-8><body>{frames}<script>{script}</script>"),
    );
    let output = Command::new(std::env::var_os("GRIDLOOM_CHROMIUM").unwrap_or("chromium".into()))
        .args([
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--hide-scrollbars",
        ])
        .args([
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
        ])
        .arg(format!(
            "--user-data-dir={}",
            scratch.path("profile").display()
        ))
        .arg("--dump-dom")
        .arg(format!("file://{}", scratch.path("frames.html").display()))
        .output()
        .expect("chromium runs");
    let dom = String::from_utf8_lossy(&output.stdout);
    let body = dom.split_once("<body>").map_or("", |(_, body)| body);
    let expected = format!("{} pages, faults: []", 3 * examples.len());
    assert!(body.starts_with(&expected), "{body:.4000}");
}
