//! `gridloom model`.

mod text;

use std::path::PathBuf;

use gridloom::core::Diagnostics;
use gridloom::experiment::grid;
use gridloom::experiment::model::{Format, Language, Summary, WriteOptions};

use crate::flags::{Files, ImportArgs};
use crate::ui::{Ui, usage_error};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// List a model's errors, or what it holds
    Check(CheckArgs),
    /// Write a model in another format, and say what that format cannot hold
    Convert(ConvertArgs),
}

#[derive(Debug, clap::Args)]
pub(crate) struct CheckArgs {
    /// Iconic or queueing text, .imsx, a SimGrid platform or GridSim source; - is standard input
    model: PathBuf,
    #[command(flatten)]
    import: ImportArgs,
}

#[derive(Debug, clap::Args)]
pub(crate) struct ConvertArgs {
    /// The model, in any format; - is standard input
    input: PathBuf,
    /// The file to write: .iconic, .queueing, .imsx, .xml (SimGrid) or .java (GridSim); - is
    /// standard output
    output: PathBuf,
    /// The format to write, whatever the extension: iconic, queueing, imsx, simgrid or gridsim
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
    /// Write text with the Portuguese keywords, which are the ones that iSPD reads
    #[arg(long)]
    portuguese: bool,
    #[command(flatten)]
    import: ImportArgs,
}

impl ConvertArgs {
    fn options(&self) -> anyhow::Result<WriteOptions> {
        let Some(format) = self.to.or(Format::from_path(&self.output)) else {
            return Err(usage_error(format!(
                "cannot tell the format of `{}` from its extension; add --to iconic, queueing, \
                 imsx, simgrid or gridsim",
                self.output.display()
            )));
        };
        Ok(
            WriteOptions::new(format).with_language(match self.portuguese {
                true => Language::Portuguese,
                false => Language::English,
            }),
        )
    }
}

pub(crate) fn run(command: Command, ui: &Ui) -> anyhow::Result<()> {
    match command {
        Command::Check(args) => check(&args, ui),
        Command::Convert(args) => convert(&args, ui),
    }
}

fn check(args: &CheckArgs, ui: &Ui) -> anyhow::Result<()> {
    let document = args.import.options().open(&args.model)?;
    let (platform, warnings) = document.check()?;
    ui.diagnostics(&warnings);
    let mut faults = grid::check(&document, &platform);
    let last_error = faults.iter().rposition(Diagnostics::has_errors);
    let failure = last_error.map(|last| faults.remove(last));
    faults.iter().for_each(|fault| ui.diagnostics(fault));
    failure.map_or(Ok(()), Err)?;
    let summary = Summary::new(&document, &platform);
    ui.result(&summary, || text::describe(&summary))
}

fn convert(args: &ConvertArgs, ui: &Ui) -> anyhow::Result<()> {
    // A model may be converted in place.
    let ui = Files::new().writes([&args.output]).check(ui)?;
    let options = args.options()?;
    let document = args.import.options().open(&args.input)?;
    ui.diagnostics(&document.check()?.1);
    let saved = options.convert(&document, &args.output)?;
    ui.warn(&saved.losses);
    ui.result(&saved, || text::saved(&saved))
}
