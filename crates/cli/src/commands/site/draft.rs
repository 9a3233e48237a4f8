//! `gridloom site draft`.

use std::path::PathBuf;

use gridloom::experiment::batch::TraceFile;
use gridloom::experiment::site::draft;

use super::text;
use crate::flags::{Files, TraceArgs};
use crate::ui::Ui;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A log with recorded waits, in any format; - is standard input
    #[arg(value_name = "TRACE")]
    input: PathBuf,

    /// The file to write, in TOML
    #[arg(value_name = "OUTPUT")]
    output: PathBuf,

    #[command(flatten)]
    trace: TraceArgs,
}

pub(super) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    let files = Files::new()
        .reads([&args.input])
        .reads(&args.trace.jobs.merge);
    let ui = files.writes([&args.output]).check(ui)?;
    let site = draft(&TraceFile::new(&args.input).with_options(args.trace.options()?))?;
    text::save(&site, &args.output, &ui)
}
