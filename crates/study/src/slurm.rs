//! Job-array scripts for Slurm.

use std::ffi::OsStr;
use std::fmt::Write;

use gridloom_text::quote_for_shell;

use crate::{Error, Plan};

/// A script for `sbatch` that runs one shard of a plan in each task of a job array.
///
/// Each task runs your command with `--shard i/n` added.
///
/// ```
/// use gridloom_study::{Plan, SlurmScript, Sweep};
///
/// let plan = Plan::new("demo", [Sweep::new("all").with_replications(40)])?;
/// let script = SlurmScript::new(["gridloom", "study", "run", "my study.xml"])
///     .with_shards(8)
///     .with_option("time", "30")
///     .print(&plan)?;
/// assert!(script.contains("#SBATCH --array=1-8\n"));
/// assert!(script.contains("run 'my study.xml' --shard"));
/// # Ok::<(), gridloom_study::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SlurmScript {
    command: Vec<std::ffi::OsString>,
    shards: usize,
    max_running: Option<usize>,
    options: Vec<(String, String)>,
}

impl SlurmScript {
    /// A script of up to 100 tasks, each of which runs `command`: a program and its arguments.
    pub fn new(command: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        Self {
            command: command
                .into_iter()
                .map(|word| word.as_ref().to_owned())
                .collect(),
            shards: 100,
            max_running: None,
            options: Vec::new(),
        }
    }

    /// Sets the number of tasks. There are never more tasks than runs.
    #[must_use]
    pub fn with_shards(mut self, shards: usize) -> Self {
        self.shards = shards;
        self
    }

    /// Lets at most this many tasks run at once.
    #[must_use]
    pub fn with_max_running(mut self, tasks: usize) -> Self {
        self.max_running = Some(tasks);
        self
    }

    /// Adds the line `#SBATCH --name=value`, or `#SBATCH --name` if `value` is empty.
    #[must_use]
    pub fn with_option(mut self, name: impl Into<String>, value: impl ToString) -> Self {
        self.options.push((name.into(), value.to_string()));
        self
    }

    /// The number of tasks for `plan`.
    pub fn shards(&self, plan: &Plan) -> usize {
        self.shards.clamp(1, plan.run_count())
    }

    /// The text of the script.
    ///
    /// # Errors
    /// If the command is empty or not Unicode, or an option holds what an `#SBATCH` line cannot.
    pub fn print(&self, plan: &Plan) -> Result<String, Error> {
        if self.command.is_empty() {
            return Err(Error::Setting("a Slurm script needs a command".into()));
        }
        let shards = self.shards(plan);
        let throttle = self
            .max_running
            .map(|tasks| format!("%{tasks}"))
            .unwrap_or_default();
        let name = job_name(plan.name());
        let mut script = format!(
            "#!/bin/sh\n\
             #SBATCH --job-name={name}\n\
             #SBATCH --array=1-{shards}{throttle}\n\
             #SBATCH --output={name}-%A_%a.log\n"
        );
        for (name, value) in &self.options {
            script += &directive(name, value)?;
        }
        let words = self.command.iter().map(|word| quote(word));
        let command = words.collect::<Result<Vec<_>, _>>()?.join(" ");
        let runs = plan.run_count();
        let _ = write!(
            script,
            "\n# {runs} runs in {shards} shards. Submitting this again makes only the missing runs.\n\
             exec {command} --shard \"${{SLURM_ARRAY_TASK_ID:?submit this script with sbatch}}/{shards}\"\n"
        );
        Ok(script)
    }
}

/// The study's name in characters that mean nothing to Slurm, a shell or a file system.
fn job_name(name: &str) -> String {
    let words = name
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let mut name = ["gridloom"]
        .into_iter()
        .chain(words)
        .collect::<Vec<_>>()
        .join("-");
    name.truncate(48);
    name
}

fn directive(name: &str, value: &str) -> Result<String, Error> {
    let name = name.trim_start_matches('-');
    let refuse = |why: &str| Err(Error::Setting(format!("the Slurm option {name:?} {why}")));
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        return refuse("must be a long option of sbatch, such as `partition`");
    }
    if name == "array" {
        return refuse("follows from the number of shards");
    }
    // sbatch reads these lines itself, by rules of its own.
    if value.contains(|c: char| c.is_control() || matches!(c, '"' | '\\')) {
        return refuse("cannot hold a line break, a double quote or a backslash");
    }
    Ok(match value {
        "" => format!("#SBATCH --{name}\n"),
        _ if quote_for_shell(value) == value => format!("#SBATCH --{name}={value}\n"),
        _ => format!("#SBATCH --{name}=\"{value}\"\n"),
    })
}

/// One word for a POSIX shell.
fn quote(word: &OsStr) -> Result<String, Error> {
    // sbatch refuses a script with a null or a DOS line break in it.
    match word.to_str().filter(|word| !word.contains(['\0', '\r'])) {
        None => Err(Error::Setting(format!(
            "a Slurm script cannot hold the name {word:?}; rename it"
        ))),
        Some(word) => Ok(quote_for_shell(word).into_owned()),
    }
}
