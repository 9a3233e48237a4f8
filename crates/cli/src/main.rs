//! The `gridloom` command: arguments, printing and progress over the `gridloom` crate.

mod commands;
mod flags;
mod report;
#[cfg(unix)]
mod signals;
mod ui;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::ui::Ui;

/// Simulate grids and clusters, plan capacity, and tune timeouts.
///
/// New here? `gridloom init demo` writes starter files and says what to try.
#[derive(Debug, Parser)]
#[command(name = "gridloom", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print one JSON object instead of tables
    #[arg(long, global = true, help_heading = "Output")]
    json: bool,

    /// Show no progress, notes or warnings
    #[arg(long, short, global = true, help_heading = "Output")]
    quiet: bool,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let ui = Ui::new(cli.json, cli.quiet);
    #[cfg(unix)]
    if let Err(error) = signals::watch() {
        ui.warn([format!(
            "an interrupt may leave unfinished files behind: {error}"
        )]);
    }
    match cli.command.run(&ui) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => ui::report_failure(&error),
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_flags_of_every_command_fit_together() {
        super::Cli::command().debug_assert();
    }
}
