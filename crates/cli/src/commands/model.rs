//! `gridloom model`.

use std::path::{Path, PathBuf};

use gridloom::core::Diagnostics;
use gridloom::core::units::{format_count, format_number};
use gridloom::experiment::grid;
use gridloom::experiment::model::{Format, Language, ReadOptions, Summary, WriteOptions};

use crate::ui::{Table, Ui, facts, usage_error};

/// Longer lists are cut short in the table. `--json` has all of them.
const MOST_LISTED: usize = 20;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// List a model's errors, or what it holds
    Check {
        /// Iconic or queueing text, .imsx, a SimGrid platform or GridSim source; - is standard input
        model: PathBuf,
        #[command(flatten)]
        import: ImportArgs,
    },
    /// Write a model in another format, and say what that format cannot hold
    Convert {
        /// The model, in any format; - is standard input
        input: PathBuf,
        /// The file to write: .iconic, .queueing, .imsx, .xml (SimGrid) or .java (GridSim); - is standard output
        output: PathBuf,
        /// The format to write, whatever the extension: iconic, queueing, imsx, simgrid or gridsim
        #[arg(long, value_name = "FORMAT")]
        to: Option<Format>,
        /// Write text with the Portuguese keywords, which are the ones that iSPD reads
        #[arg(long)]
        portuguese: bool,
        #[command(flatten)]
        import: ImportArgs,
    },
}

#[derive(Debug, clap::Args)]
pub(crate) struct ImportArgs {
    /// Make this host of a SimGrid platform, or this GridSim user, the master of all the others
    #[arg(long, value_name = "HOST", help_heading = "Import")]
    master: Option<String>,
    /// Take the masters, workers and tasks of a SimGrid platform from this deployment file
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "master",
        help_heading = "Import"
    )]
    deployment: Option<PathBuf>,
    /// Read a SimGrid file's bare numbers as MFlop and Mbit, as iSPD writes them
    #[arg(long, help_heading = "Import")]
    mega_units: bool,
}

impl ImportArgs {
    pub(crate) fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::new().with_mega_units(self.mega_units);
        if let Some(master) = &self.master {
            options = options.with_master(master);
        }
        if let Some(deployment) = &self.deployment {
            options = options.with_deployment(deployment);
        }
        options
    }
}

pub(crate) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    match args.command {
        Command::Check { model, import } => check(&model, &import, ui),
        Command::Convert {
            input,
            output,
            to,
            portuguese,
            import,
        } => {
            let format = to.or_else(|| Format::from_path(&output)).ok_or_else(|| {
                let output = output.display();
                usage_error(format!("cannot tell the format of `{output}` from its extension; add --to iconic, queueing, imsx, simgrid or gridsim"))
            })?;
            let language = if portuguese {
                Language::Portuguese
            } else {
                Language::English
            };
            convert(
                &input,
                &output,
                &WriteOptions::new(format).with_language(language),
                &import,
                ui,
            )
        }
    }
}

fn check(path: &Path, import: &ImportArgs, ui: &Ui) -> anyhow::Result<()> {
    let document = import.options().open(path)?;
    let (platform, warnings) = document.check()?;
    ui.diagnostics(&warnings);
    let mut faults = grid::check(&document, &platform);
    let failure = faults
        .iter()
        .rposition(Diagnostics::has_errors)
        .map(|last| faults.remove(last));
    faults.iter().for_each(|fault| ui.diagnostics(fault));
    if let Some(failure) = failure {
        return Err(failure.into());
    }
    let summary = Summary::new(&document, &platform);
    ui.result(&summary, || describe(&summary))
}

fn describe(summary: &Summary) -> String {
    let count = |count: usize| format_count(count as u64);
    let mut rows = vec![
        ("Format", summary.format.to_string()),
        ("Hosts", count(summary.hosts)),
        ("Workers", count(summary.workers)),
        ("Cores", format_count(summary.cores)),
        (
            "Power",
            format!("{} MFlop/s", format_number(summary.power_mflops, 4)),
        ),
    ];
    let optional = [
        ("Clusters", summary.clusters),
        ("Internet nodes", summary.internet_nodes),
        ("Links", summary.links),
        ("Given routes", summary.given_routes),
        ("Workers with outages", summary.workers_with_outages),
        ("Owners", summary.owners.len()),
    ];
    rows.extend(
        optional
            .into_iter()
            .filter(|row| row.1 > 0)
            .map(|(name, value)| (name, count(value))),
    );
    rows.push((
        "Load",
        summary
            .load
            .clone()
            .unwrap_or_else(|| "none; run it with --trace".to_owned()),
    ));
    let mut masters = Table::new(["Master", "Policy", "Slaves"]);
    for master in summary.masters.iter().take(MOST_LISTED) {
        masters.row([&master.name, &master.policy, &count(master.slaves)]);
    }
    let rest = match summary.masters.len().saturating_sub(MOST_LISTED) {
        0 => String::new(),
        more => format!("and {} more", count(more)),
    };
    format!("{}\n{masters}{rest}", facts(rows))
}

fn convert(
    input: &Path,
    path: &Path,
    output: &WriteOptions,
    import: &ImportArgs,
    ui: &Ui,
) -> anyhow::Result<()> {
    let to_stdout = path == Path::new("-");
    if to_stdout && ui.wants_json() {
        return Err(usage_error(
            "--json needs standard output, so the model must go to a file",
        ));
    }
    let document = import.options().open(input)?;
    let (_, warnings) = document.check()?;
    ui.diagnostics(&warnings);
    let saved = output.convert(&document, path)?;
    saved.losses.iter().for_each(|loss| ui.warn(loss));
    if to_stdout {
        return Ok(());
    }
    ui.result(&saved, || {
        saved
            .files
            .iter()
            .map(|file| format!("Wrote {}\n", file.display()))
            .collect()
    })
}
