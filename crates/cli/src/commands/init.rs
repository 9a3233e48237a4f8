//! `gridloom init`.

use std::path::PathBuf;

use gridloom::experiment::starter;

use crate::ui::{Ui, facts};

const NEXT_STEPS: &str = "\
In that folder, try:
  gridloom grid grid.iconic --policy round-robin,workqueue,network-aware
  gridloom workflow workflow.json --model grid.iconic --policy heft,list
  gridloom batch trace.swf --policy easy --report batch.html
  gridloom capacity classes.csv --policy easy --horizon 10h --sla mean:10m
  gridloom capacity trace.swf --site site.toml --sla mean:1h --report plan.html
  gridloom latency probes.csv --by broker
  gridloom study run study.xml
  gridloom edit grid.iconic";

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The folder, which is made if need be. No file in it is overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(crate) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    let files = starter::write(&args.folder)?;
    ui.result(&serde_json::json!({ "files": files }), || {
        let listing = facts(
            files
                .iter()
                .map(|file| (file.path.display(), file.description)),
        );
        format!("{listing}\nAll of it is synthetic. {NEXT_STEPS}")
    })
}
