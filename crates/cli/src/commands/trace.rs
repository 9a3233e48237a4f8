//! `gridloom trace`.

mod convert;
mod info;

use gridloom::trace::{Error, ErrorKind};

use crate::ui::Ui;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Sum a trace up: size, load, distributions, and what is missing or odd
    Info(info::Args),
    /// Write a trace in another format, filtered or rescaled if you wish
    Convert(convert::Args),
}

pub(crate) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    match args.command {
        Command::Info(args) => info::run(&args, ui),
        Command::Convert(args) => convert::run(&args, ui),
    }
}

/// The error, with the flag that would help.
fn explain(error: Error) -> anyhow::Error {
    let text = error.to_string();
    let hint = match error.kind() {
        ErrorKind::Io(cause) if cause.kind() == std::io::ErrorKind::BrokenPipe => {
            return std::io::Error::from(cause.kind()).into();
        }
        ErrorKind::Malformed(_) if text.contains("time format") => "--time-format takes a pattern",
        ErrorKind::Malformed(_) => "--lenient skips and counts malformed records",
        _ if text.contains("give its columns") => "--columns takes them, as sacct's --format did",
        _ => return error.into(),
    };
    anyhow::anyhow!("{text} ({hint})")
}
