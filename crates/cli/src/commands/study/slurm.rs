//! The flags that describe a Slurm job array.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use gridloom::experiment::study::SlurmScript;

use crate::flags::Given;
use crate::flags::values::count;

const SLURM: &str = "Slurm";

#[derive(Debug, clap::Args)]
pub(super) struct SlurmArgs {
    /// Write a job-array script for sbatch
    #[arg(long, help_heading = SLURM)]
    pub(super) slurm: bool,

    /// Where the script goes [default: standard output]
    #[arg(long, short, value_name = "SCRIPT", requires = "slurm", visible_alias = "out", help_heading = SLURM)]
    pub(super) output: Option<PathBuf>,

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
}

impl SlurmArgs {
    /// A script whose tasks run the study in `file`, with `flags`. Its paths are absolute, so that
    /// it can be submitted from any folder.
    pub(super) fn script(
        &self,
        file: &Path,
        store: &Path,
        flags: impl Iterator<Item = String>,
    ) -> anyhow::Result<SlurmScript> {
        let program = match &self.program {
            Some(program) if program.components().count() > 1 => path::absolute(program)?,
            Some(program) => program.clone(),
            None => std::env::current_exe()?,
        };
        let mut command: Vec<OsString> = vec![program.into(), "study".into(), "run".into()];
        command.push(path::absolute(file)?.into());
        command.extend(["--store".into(), path::absolute(store)?.into()]);
        command.extend(["--threads".into(), self.cpus_per_task.to_string().into()]);
        command.extend(flags.map(OsString::from));

        Ok(SlurmScript::new(command)
            .with_option("cpus-per-task", self.cpus_per_task)
            .given(self.shards, |script, shards| {
                script.with_shards(shards as usize)
            })
            .given(self.max_running, |script, tasks| {
                script.with_max_running(tasks as usize)
            })
            .given(&self.time, |script, time| script.with_option("time", time))
            .given(&self.partition, |script, name| {
                script.with_option("partition", name)
            })
            .given(&self.account, |script, name| {
                script.with_option("account", name)
            })
            .given(&self.sbatch, |script, option| {
                let (name, value) = option.split_once('=').unwrap_or((option, ""));
                script.with_option(name, value)
            }))
    }
}
