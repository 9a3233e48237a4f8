//! What holds for the page of every command that writes one.

use std::collections::BTreeSet;
use std::process::Command;

use crate::support::Scratch;

/// For each command that takes `--report`, at least one line with many of its flags.
const EXAMPLES: &[&str] = &[
    "trace info trace.swf --merge copy.swf --since 1h --until 30d --first 900 --intensity 1.3 --lenient",
    "grid grid.iconic --policy workqueue,round-robin --seed 77 --network flow --intensity 2",
    "grid grid.iconic --trace trace.swf --first 200 --reference-speed 50 --submit-to top",
    "batch trace.swf --nodes 48 --policy fcfs --by width --until 30d --overrun extend",
    "batch classes.csv --nodes 64 --horizon 10h --seed 77 --rounding up --intensity 1.3",
    "capacity trace.swf --sla mean:1h --first 300 --by width --confidence 90%",
    "batch trace.swf --site site.toml --first 300 --energy-price 0.25",
    "capacity trace.swf --site site.toml --sla mean:1h --first 300 --budget 12000 --replications 2",
    "workload classes trace.swf --class-count 3 --rates count --weighted-widths --seed 77 --first 900",
    "latency probes.csv --by weekday --weeks --strategies --fit --cost 30s --seed 77",
    "workflow workflow.json --model grid.iconic --policy heft,list --copies 2 --gap 5 --seed 77",
    "study run --workflow workflow.json --model grid.iconic --policy heft,list --replications 2",
    "batch trace.swf --site lab.toml --first 200 --policy fcfs",
    "capacity trace.swf --site lab.toml --first 60 --sla mean:10m --buy cpu=6000 --change add:cpu=1",
    "study run --site lab.toml --trace short.swf --change add:cpu=1 --replications 2",
    "study run study.xml --replications 2 --seed 77",
    "study merge study.xml --replications 2 --seed 77 --partial",
    "study run --trace trace.swf --nodes 4,32,64 --policy fcfs,easy --intensity 1,1.5 --overrun extend",
];

fn starter_files() -> Scratch {
    let scratch = Scratch::new();
    scratch.run(&["init", "."]).success();
    scratch.write("copy.swf", scratch.read("trace.swf"));
    scratch.write(
        "short.swf",
        String::from_iter(scratch.read("trace.swf").split_inclusive('\n').take(100)),
    );
    scratch.write(
        "lab.toml",
        "version = 1\nname = \"lab\"\n[[node_types]]\nname = \"cpu\"\ncount = 4\ncores = 16\n",
    );
    scratch
}

fn page(scratch: &Scratch, example: &str) -> String {
    let words: Vec<_> = example
        .split(' ')
        .chain(["--report", "page.html"])
        .collect();
    scratch.run(&words).success();
    scratch.read("page.html")
}

fn commands_with_reports(scratch: &Scratch, command: &[&str]) -> BTreeSet<String> {
    let help = scratch.run(&[command, &["-h"]].concat()).success();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.take_while(|line| !line.is_empty());
    let names = names.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names
        .filter(|name| !["", "help"].contains(name))
        .flat_map(|name| commands_with_reports(scratch, &[command, &[name]].concat()))
        .chain(help.contains("--report <").then(|| command.join(" ")))
        .collect()
}

#[test]
fn every_command_with_a_report_has_an_example_here() {
    let commands = commands_with_reports(&Scratch::new(), &[]);
    assert!(commands.contains("study merge"), "{commands:?}");
    for command in commands {
        assert!(
            EXAMPLES.iter().any(|line| line.starts_with(&command)),
            "{command}"
        );
    }
}

#[test]
fn a_page_names_each_input_and_flag_and_the_command_that_makes_it_again() {
    let scratch = starter_files();
    for example in EXAMPLES {
        let html = page(&scratch, example);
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
            .split(' ')
            .filter(|word| scratch.path(word).is_file())
        {
            let named = format!("<dd>{file}<div class=\"detail\">SHA-256 ");
            assert!(block.contains(&named), "{example}: {file}");
        }
        for flag in example.split(" --").skip(1) {
            let expected = match flag.split_once(' ').unwrap_or((flag, "")) {
                ("seed", seed) => format!("<dt>Seed</dt><dd>{seed}</dd>"),
                ("merge" | "since" | "until" | "first" | "intensity", _) => {
                    assert!(top.contains(&format!("--{flag}")), "{example}: {flag}");
                    for claim in ["whole trace", "whole log", "log&#39;s own", "measured"] {
                        assert!(!html.contains(claim), "{example}: {claim}");
                    }
                    format!("--{flag}")
                }
                _ => format!("--{flag}"),
            };
            assert!(block.contains(&expected), "{example}: {flag}");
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
    let mut frames = String::new();
    for example in EXAMPLES {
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
    let expected = format!("{} pages, faults: []", 3 * EXAMPLES.len());
    assert!(body.starts_with(&expected), "{body:.4000}");
}
