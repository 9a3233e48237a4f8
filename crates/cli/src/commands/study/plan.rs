//! `gridloom study plan`.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::{self, Path, PathBuf};

use gridloom::core::output;
use gridloom::core::units::format_count;
use gridloom::experiment::study::{Plan, Prepared, Runner, SlurmScript};
use serde_json::json;

use super::definition::{Definition, store_beside};
use crate::ui::{Ui, facts, usage_error};

const SLURM: &str = "Slurm";

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// Write the study as a study file
    #[arg(long, value_name = "XML")]
    save: Option<PathBuf>,

    /// The folder of stored runs, which every node must reach [default: NAME.runs beside the
    /// study file]
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,

    /// Write a job-array script for sbatch
    #[arg(long, help_heading = SLURM)]
    slurm: bool,

    /// Where the script goes [default: standard output]
    #[arg(long, short, value_name = "SCRIPT", requires = "slurm", visible_alias = "out", help_heading = SLURM)]
    output: Option<PathBuf>,

    /// The number of tasks in the array [default: one for each run, up to 100]
    #[arg(long, value_name = "N", requires = "slurm", value_parser = count(), help_heading = SLURM)]
    shards: Option<u32>,

    /// Let at most this many tasks run at once
    #[arg(long, value_name = "N", requires = "slurm", value_parser = count(), help_heading = SLURM)]
    max_running: Option<u32>,

    /// The cores of each task, which makes as many runs at a time
    #[arg(long, value_name = "N", default_value_t = 1, requires = "slurm", value_parser = clap::value_parser!(u16).range(1..), help_heading = SLURM)]
    cpus_per_task: u16,

    /// The time limit of each task, as sbatch writes it, such as 1:30:00
    #[arg(long, requires = "slurm", help_heading = SLURM)]
    time: Option<String>,

    /// The partition
    #[arg(long, requires = "slurm", help_heading = SLURM)]
    partition: Option<String>,

    /// The account to charge
    #[arg(long, requires = "slurm", help_heading = SLURM)]
    account: Option<String>,

    /// Any other long option of sbatch, such as mem=2G; may be repeated
    #[arg(long, value_name = "NAME=VALUE", requires = "slurm", allow_hyphen_values = true, help_heading = SLURM)]
    sbatch: Vec<String>,

    /// The gridloom program on the nodes [default: this one]
    #[arg(long, value_name = "PATH", requires = "slurm", help_heading = SLURM)]
    program: Option<PathBuf>,

    #[command(flatten)]
    definition: Definition,
}

fn count() -> clap::builder::RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..)
}

pub(super) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    let is_stdout = |path: &Path| path == Path::new("-");
    let file = args
        .save
        .as_deref()
        .filter(|path| !is_stdout(path))
        .or(args.definition.file());
    if args.slurm && file.is_none() {
        return Err(usage_error(
            "a job array needs a study file; write one with --save",
        ));
    }
    let real = |path: &Path| path.canonicalize().ok().or(path::absolute(path).ok());
    if args
        .output
        .as_deref()
        .zip(file)
        .is_some_and(|(script, file)| real(script) == real(file))
    {
        return Err(usage_error("the script would overwrite the study file"));
    }
    let study = args.definition.study()?;
    let prepared = study.prepare()?;
    let store = args.store.clone().or(file.map(store_beside));
    let script = match (file, &store) {
        (Some(file), Some(store)) if args.slurm => Some(args.script(file, store)?),
        _ => None,
    };
    let text = script
        .as_ref()
        .map(|script| script.print(prepared.plan()))
        .transpose()
        .map_err(usage_error)?;
    if let Some(path) = &args.save {
        output::write(path, study.as_seen_from(path).print())?;
        if is_stdout(path) {
            return Ok(());
        }
    }
    let mut object = overview(&prepared, store.as_deref())?;
    let (Some(script), Some(text)) = (script, text) else {
        return ui.result(&object, || {
            describe(prepared.plan(), object["stored"].as_u64().unwrap_or(0))
        });
    };
    let shards = script.shards(prepared.plan());
    (object["shards"], object["script"]) = (shards.into(), text.as_str().into());
    match args.output.as_deref().filter(|path| !is_stdout(path)) {
        Some(path) => {
            output::write(path, &text)?;
            let runs = format_count(prepared.plan().run_count() as u64);
            ui.result(&object, || format!("{}: {runs} runs in {shards} tasks; submit it with sbatch, then use `study merge`", path.display()))
        }
        None if ui.wants_json() => ui.result(&object, String::new),
        None => ui.print(&text),
    }
}

impl Args {
    /// Its paths are absolute, so that it can be submitted from any folder.
    fn script(&self, file: &Path, store: &Path) -> anyhow::Result<SlurmScript> {
        let program = match &self.program {
            Some(program) if program.components().count() > 1 => path::absolute(program)?,
            Some(program) => program.clone(),
            None => std::env::current_exe()?,
        };
        let mut command: Vec<OsString> = vec![
            program.into(),
            "study".into(),
            "run".into(),
            path::absolute(file)?.into(),
        ];
        command.extend(["--store".into(), path::absolute(store)?.into()]);
        command.extend(["--threads".into(), self.cpus_per_task.to_string().into()]);
        command.extend(self.definition.overrides().map(OsString::from));

        let mut script = SlurmScript::new(command).with_option("cpus-per-task", self.cpus_per_task);
        script = self.shards.iter().fold(script, |script, &shards| {
            script.with_shards(shards as usize)
        });
        script = self.max_running.iter().fold(script, |script, &tasks| {
            script.with_max_running(tasks as usize)
        });
        let named = [
            ("time", &self.time),
            ("partition", &self.partition),
            ("account", &self.account),
        ];
        let named = named
            .into_iter()
            .filter_map(|(name, value)| Some((name, value.as_deref()?)));
        let others = self
            .sbatch
            .iter()
            .map(|option| option.split_once('=').unwrap_or((option, "")));
        Ok(named.chain(others).fold(script, |script, (name, value)| {
            script.with_option(name, value)
        }))
    }
}

fn overview(prepared: &Prepared, store: Option<&Path>) -> anyhow::Result<serde_json::Value> {
    let stored = match store.filter(|store| store.is_dir()) {
        Some(store) => prepared.merge(&Runner::new().with_store(store))?.runs.len(),
        None => 0,
    };
    let plan = prepared.plan();
    let simulations = plan.sweeps().iter().map(|sweep| {
        let factors: Vec<_> = sweep.factors().map(|(name, levels)| json!({"name": name, "levels": levels})).collect();
        json!({"name": sweep.name(), "factors": factors, "replications": sweep.replications(), "runs": sweep.run_count()})
    });
    Ok(
        json!({"name": plan.name(), "runs": plan.run_count(), "stored": stored, "simulations": Vec::from_iter(simulations)}),
    )
}

fn describe(plan: &Plan, stored: u64) -> String {
    let runs = |count: usize| format_count(count as u64);
    let mut text = format!(
        "{}: {} runs, {} stored\n",
        plan.name(),
        runs(plan.run_count()),
        format_count(stored)
    );
    for sweep in plan.sweeps() {
        let factors = sweep
            .factors()
            .map(|(name, levels)| (format!("  {name}"), levels.join(", ")));
        let lines = facts(factors.chain([(
            "  replications".to_owned(),
            sweep.replications().to_string(),
        )]));
        let _ = write!(
            text,
            "\n{}: {} runs\n{lines}",
            sweep.name(),
            runs(sweep.run_count())
        );
    }
    text
}
