//! `gridloom study`.

mod definition;
mod merge;
mod outputs;
mod plan;
mod run;
mod slurm;
mod text;

use gridloom::experiment::study::Study;

use crate::ui::Ui;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Run a study, or the part of it that is not stored yet
    Run(Box<run::Args>),
    /// Show what a study would run, or write a Slurm job array or a study file for it
    Plan(Box<plan::Args>),
    /// Join the runs that shards have stored, and name any that is missing or damaged
    Merge(Box<merge::Args>),
    /// Print the XML Schema of study files
    Schema,
}

pub(crate) fn run(command: Command, ui: &Ui) -> anyhow::Result<()> {
    match command {
        Command::Run(args) => run::run(&args, ui),
        Command::Plan(args) => plan::run(&args, ui),
        Command::Merge(args) => merge::run(&args, ui),
        Command::Schema => ui.print(Study::SCHEMA),
    }
}
