//! `gridloom trace`.

mod convert;
mod info;
mod text;

use crate::ui::Ui;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Sum a trace up: size, load, distributions, and what is missing or odd
    Info(info::Args),
    /// Write a trace in another format, filtered or rescaled if you wish
    Convert(convert::Args),
}

pub(crate) fn run(command: Command, ui: &Ui) -> anyhow::Result<()> {
    match command {
        Command::Info(args) => info::run(&args, ui),
        Command::Convert(args) => convert::run(&args, ui),
    }
}
