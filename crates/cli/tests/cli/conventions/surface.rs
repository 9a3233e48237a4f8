//! Examples of every command. The tests of what all commands must do start from here, so a new
//! command or input flag needs an example.

use std::collections::BTreeSet;
use std::fs;
use std::sync::LazyLock;

use crate::help::{Command, Flag, commands};
use crate::support::Scratch;

/// Each example is a command line that succeeds in [`workshop`], and then the files that it reads
/// without naming them. `OUT.*` is an output that is not a flag's. The first file named in a
/// command's first example must be one that may come from standard input.
const EXAMPLES: &[(&str, &[&str])] = &[
    ("trace info trace.swf --merge more.swf", &[]),
    (
        "trace convert trace.swf OUT.swf --to swf --merge more.swf",
        &[],
    ),
    ("model check grid.iconic", &["trace.swf", "own.gsx"]),
    ("model check sites.xml --deployment roles.xml", &[]),
    (
        "model convert grid.iconic OUT.iconic --to iconic",
        &["trace.swf", "own.gsx"],
    ),
    (
        "model convert sites.xml OUT.xml --to simgrid --deployment roles.xml",
        &[],
    ),
    ("grid grid.iconic", &["trace.swf", "own.gsx"]),
    (
        "grid grid.iconic --policy rules.gsx --merge more.swf",
        &["trace.swf"],
    ),
    (
        "grid sites.xml --deployment roles.xml --trace trace.swf",
        &[],
    ),
    (
        "workflow workflow.json --model grid.iconic",
        &["trace.swf", "own.gsx"],
    ),
    (
        "workflow workflow.json --model sites.xml --deployment roles.xml --policy rules.gsx",
        &[],
    ),
    ("batch trace.swf --merge more.swf --nodes 64", &[]),
    ("batch classes.csv --horizon 1h --nodes 64", &[]),
    ("capacity trace.swf --merge more.swf --nodes 64", &[]),
    (
        "capacity classes.csv --horizon 1h --nodes 64 --max-replications 2",
        &[],
    ),
    ("batch trace.swf --site slurm.conf", &["nodes.conf"]),
    (
        "capacity trace.swf --site slurm.conf --compare other.conf --replications 2",
        &["nodes.conf"],
    ),
    ("site draft waits.swf OUT.toml --merge more.swf", &[]),
    ("site import slurm.conf OUT.toml", &["nodes.conf"]),
    ("site import . OUT.toml", &["slurm.conf", "nodes.conf"]),
    ("latency probes.csv --resamples 0", &[]),
    (
        "latency probes.csv --resamples 0 --classes-of ce_queue",
        &[],
    ),
    ("latency waits.swf --merge more.swf --resamples 0", &[]),
    (
        "workload classes trace.swf --merge more.swf --peak all --restarts 1",
        &[],
    ),
    (
        "workload generate OUT.swf --to swf --classes classes.csv --count 20",
        &[],
    ),
    ("workload generate OUT.swf --count 20", &[]),
    ("workload generate OUT.swf --count 20 --run-time 60", &[]),
    ("workload generate OUT.wmsx --count 20 --work 60", &[]),
    ("study run study.xml", STUDIED),
    (
        "study run --trace trace.swf --classes classes.csv --horizon 1h --nodes 64 --replications 2",
        &[],
    ),
    (
        "study run --model grid.iconic --policy rules.gsx --replications 2",
        &["trace.swf"],
    ),
    ("study plan study.xml", STUDIED),
    (
        "study plan study.xml --slurm --program gridloom --store study.runs",
        STUDIED,
    ),
    (
        "study plan --trace trace.swf --classes classes.csv --horizon 1h --nodes 64",
        &[],
    ),
    (
        "study plan --model grid.iconic --policy rules.gsx",
        &["trace.swf"],
    ),
    (
        "study merge study.xml --store study.runs --partial",
        STUDIED,
    ),
    (
        "study merge --trace trace.swf --classes classes.csv --horizon 1h --nodes 64 --replications 2 --store study.runs",
        &[],
    ),
    (
        "study merge --model grid.iconic --policy rules.gsx --replications 2 --store study.runs",
        &["trace.swf"],
    ),
    (
        "study run --workflow workflow.json --model grid.iconic --replications 2",
        &[],
    ),
    (
        "study plan --workflow workflow.json --model grid.iconic",
        &[],
    ),
    (
        "study merge --workflow workflow.json --model grid.iconic --replications 2 --store study.runs",
        &[],
    ),
    (
        "study run --site slurm.conf --trace trace.swf --replications 2",
        &["nodes.conf"],
    ),
    (
        "study plan --site slurm.conf --trace trace.swf",
        &["nodes.conf"],
    ),
    (
        "study merge --site slurm.conf --trace trace.swf --replications 2 --store study.runs",
        &["nodes.conf"],
    ),
];

/// These read no file, or serve until they are stopped.
pub(super) const WITHOUT_EXAMPLES: [&str; 4] = ["init", "completions", "study schema", "edit"];

const STUDIED: &[&str] = &[
    "classes.csv",
    "more.swf",
    "grid.iconic",
    "trace.swf",
    "own.gsx",
    "rules.gsx",
];
const STUDY: &str = r#"<study version="1" name="all" replications="2">
  <batch name="drawn" horizon="1h"><classes file="classes.csv"/><nodes values="64"/></batch>
  <batch name="replayed"><trace file="more.swf"/></batch>
  <grid name="own"><model file="grid.iconic"/></grid>
  <grid name="other"><model file="grid.iconic"/><policy file="rules.gsx"/></grid>
</study>"#;

/// A folder with small inputs for every example.
pub(super) fn workshop() -> Scratch {
    let scratch = Scratch::new();
    let run = |line: &str| scratch.run(&line.split(' ').collect::<Vec<_>>()).success();
    run("init .");
    run("workload generate trace.swf -n 30 --nodes 64");
    run("workload generate more.swf -n 30 --nodes 64 --seed 2");
    run("trace convert fixtures/traces/cluster.swf waits.swf --first 100");
    for (from, to) in [
        ("rules/least-work.gsx", "rules.gsx"),
        ("rules/round-robin.gsx", "own.gsx"),
        ("models/two-sites.xml", "sites.xml"),
        ("models/two-sites_deployment.xml", "roles.xml"),
    ] {
        fs::copy(scratch.path("fixtures").join(from), scratch.path(to)).unwrap();
    }
    let probes = scratch.read("fixtures/latency/probes.csv");
    scratch.write(
        "probes.csv",
        probes.split_inclusive('\n').take(1500).collect::<String>(),
    );
    scratch.write(
        "grid.iconic",
        scratch.read("grid.iconic").replace("workqueue", "own.gsx"),
    );
    scratch.write("study.xml", STUDY);
    scratch.write("slurm.conf", "SelectType=select/cons_tres\nInclude nodes.conf\nPartitionName=all Nodes=ALL Default=YES\n");
    scratch.write("other.conf", scratch.read("slurm.conf"));
    scratch.write("nodes.conf", "NodeName=n[1-8] CPUs=8\n");
    for (line, _) in EXAMPLES
        .iter()
        .filter(|(line, _)| line.starts_with("study run"))
    {
        run(&format!("{line} --store study.runs"));
    }
    scratch
}

#[derive(Debug, Clone)]
pub(super) struct Example {
    pub(super) words: Vec<String>,
    pub(super) also_reads: &'static [&'static str],
}

impl Command {
    pub(super) fn examples(&self) -> Vec<Example> {
        let own = EXAMPLES
            .iter()
            .filter(|(line, _)| line.starts_with(&format!("{} ", self.name)));
        let examples: Vec<_> = own
            .map(|&(line, also_reads)| Example {
                words: line.split(' ').map(str::to_owned).collect(),
                also_reads,
            })
            .collect();
        let is_exempt = WITHOUT_EXAMPLES.contains(&&*self.name);
        assert!(
            is_exempt || !examples.is_empty(),
            "`{}` needs an example",
            self.name
        );
        examples
    }
}

impl Example {
    pub(super) fn args(&self) -> Vec<&str> {
        self.words.iter().map(String::as_str).collect()
    }

    /// The same with `value` for a flag, or in place of any other word.
    pub(super) fn with(&self, word: &str, value: &str) -> Self {
        let mut words = self.words.clone();
        match words.iter().position(|own| own == word) {
            Some(at) => words[at + usize::from(word.starts_with("--"))] = value.to_owned(),
            None => words.extend([word, value].map(str::to_owned)),
        }
        Self { words, ..*self }
    }

    /// The files that it reads, first those that it names.
    pub(super) fn inputs(&self, scratch: &Scratch) -> Vec<&str> {
        let is_input = |word: &&str| !word.starts_with("OUT.") && scratch.path(word).is_file();
        let named = self.args().into_iter().filter(is_input);
        named.chain(self.also_reads.iter().copied()).collect()
    }
}

/// Whether a flag takes a path. The completions for zsh know that of all but those, named `FILE`,
/// whose values have a parser of their own.
fn takes_path(flag: &Flag, completions: &str) -> bool {
    flag.value_name.as_ref().is_some_and(|value| {
        let (start, end) = (format!("{}=[", flag.name), format!("]:{value}:_files"));
        value == "FILE"
            || completions
                .lines()
                .any(|line| line.contains(&start) && line.contains(&end))
    })
}

/// A way to make an example write to a path of our choice.
#[derive(Debug)]
pub(super) struct Output {
    pub(super) command: String,
    pub(super) example: Example,
    /// A flag, or the word `OUT.*`.
    pub(super) place: String,
    /// One that the output accepts.
    extension: String,
}

impl Output {
    pub(super) fn file_name(&self, stem: &str) -> String {
        format!("{stem}.{}", self.extension)
    }
}

/// Every output of every example. A flag is an output if a file appears at the path that it is
/// given. Any other flag that takes a path is an input, and must be in an example.
pub(super) static OUTPUTS: LazyLock<Vec<Output>> = LazyLock::new(|| outputs(&workshop()));

fn outputs(scratch: &Scratch) -> Vec<Output> {
    let completions = scratch.run(&["completions", "zsh"]).success();
    let is_path = |flag: &&Flag| takes_path(flag, &completions);
    let mut outputs = Vec::new();
    for command in commands(scratch) {
        let examples = command.examples();
        let mut unexplained: BTreeSet<_> = command
            .flags
            .iter()
            .filter(is_path)
            .map(|flag| &flag.name)
            .collect();
        let flags = unexplained.clone();
        for example in &examples {
            scratch.run(&example.args()).success();
            unexplained.retain(|flag| !example.words.contains(flag));
            let positional = example.words.iter().filter(|word| word.starts_with("OUT."));
            for place in positional.chain(flags.iter().copied()) {
                let own = place.strip_prefix("OUT.");
                let extension = own.into_iter().chain(["csv", "json"]).find(|extension| {
                    let fresh = format!("fresh{}.{extension}", outputs.len());
                    scratch.run(&example.with(place, &fresh).args());
                    scratch.path(&fresh).exists()
                });
                if let Some(extension) = extension {
                    unexplained.remove(place);
                    outputs.push(Output {
                        command: command.name.clone(),
                        example: example.clone(),
                        place: place.clone(),
                        extension: extension.to_owned(),
                    });
                }
            }
        }
        assert!(
            examples.is_empty() || unexplained.is_empty(),
            "`{}` needs an example with {unexplained:?}",
            command.name
        );
    }
    assert!(outputs.len() > 50, "{outputs:?}");
    outputs
}
