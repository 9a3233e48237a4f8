//! `gridloom site`.

mod draft;
mod import;
mod text;

use clap::Subcommand;

use crate::ui::Ui;

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Write a site file from a slurm.conf or a folder of Slurm's exports
    Import(import::Args),
    /// Infer a site file from a log with recorded waits
    Draft(Box<draft::Args>),
}

pub(crate) fn run(command: Command, ui: &Ui) -> anyhow::Result<()> {
    match command {
        Command::Import(args) => import::run(args, ui),
        Command::Draft(args) => draft::run(*args, ui),
    }
}
