//! `gridloom model`.

mod text;

use std::io::ErrorKind;
use std::path::PathBuf;

use gridloom::core::Diagnostics;
use gridloom::core::files::is_same_file;
use gridloom::experiment::grid;
use gridloom::experiment::model::{Error, Format, Language, Summary, WriteOptions};

use crate::flags::{Files, ImportArgs};
use crate::ui::{Ui, usage_error};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// List a model's errors, or what it holds
    Check(CheckArgs),
    /// Write a model in another format, and say what is lost on the way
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
    /// Replace the NAME_deployment.xml beside a SimGrid platform, even if Gridloom did not write it
    #[arg(long)]
    replace_deployment: bool,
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
    let (platform, warnings) = document.check_allowing_no_master()?;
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
    let options = args.options()?;
    let (deployment, companion) = (&args.import.deployment, options.companion(&args.output));
    // A platform that is converted in place takes its deployment with it.
    let pair = deployment
        .as_ref()
        .zip(companion.as_ref())
        .filter(|(old, new)| is_same_file(&args.input, &args.output) && is_same_file(old, new));
    let files = Files::new().rewrites(&args.input, &args.output);
    let files = match pair {
        Some((old, new)) => files.rewrites(old, new),
        None => files.reads(deployment).writes(&companion),
    };
    files.clone().check(ui)?;
    let document = args.import.options().open(&args.input)?;
    let ui = files.reads(document.named_files()).check(ui)?;
    ui.diagnostics(&document.check_allowing_no_master()?.1);
    let options = options.with_replace_deployment(args.replace_deployment || pair.is_some());
    let saved = options
        .convert(&document, &args.output)
        .map_err(|error| match error {
            Error::Write(cause) if cause.kind() == ErrorKind::AlreadyExists => usage_error(
                format!("{cause}; choose another name, or add --replace-deployment"),
            ),
            error => error.into(),
        })?;
    ui.warn(&saved.losses);
    ui.result(&saved, || text::saved(&saved))
}
