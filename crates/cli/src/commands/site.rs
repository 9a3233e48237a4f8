//! `gridloom site`.

mod import;
mod text;

use clap::Subcommand;

use crate::ui::Ui;

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Write a site file from a slurm.conf or a folder of Slurm's exports
    Import(import::Args),
}

pub(crate) fn run(command: Command, ui: &Ui) -> anyhow::Result<()> {
    match command {
        Command::Import(args) => import::run(args, ui),
    }
}
