//! `gridloom study merge`.

use std::path::PathBuf;

use gridloom::experiment::study::Runner;

use super::definition::{Definition, no_store};
use super::outputs::{OutputArgs, publish, refuse_problems};
use super::text;
use crate::flags::Given;
use crate::ui::Ui;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A folder of stored runs; may be repeated [default: NAME.runs beside the study file]
    #[arg(long, value_name = "DIR")]
    store: Vec<PathBuf>,

    /// Sum up the runs that there are, even if others are missing or damaged
    #[arg(long)]
    partial: bool,

    #[command(flatten)]
    outputs: OutputArgs,

    #[command(flatten)]
    definition: Definition,
}

pub(super) fn run(args: &Args, ui: &Ui) -> anyhow::Result<()> {
    let (study, ui) = &args.outputs.study(&args.definition, ui)?;
    let runner = match args.store.is_empty() {
        true => Runner::new().with_store(args.definition.default_store().ok_or_else(no_store)?),
        false => Runner::new().given(&args.store, Runner::with_store),
    };
    let results = study.prepare()?.merge(&runner)?;
    if args.partial {
        publish(study, &results, ui)?;
        ui.warn(text::problems(&results));
        Ok(())
    } else if results.is_finished() {
        publish(study, &results, ui)?;
        refuse_problems(&results, "")
    } else {
        if ui.wants_json() {
            ui.result(&results, String::new)?;
        }
        refuse_problems(
            &results,
            "; `study run` makes them, and --partial does without them",
        )
    }
}
