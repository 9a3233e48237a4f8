//! `gridloom study plan`.

use std::path::{Path, PathBuf};

use gridloom::core::output;
use gridloom::experiment::study::{Runner, Study};
use serde_json::json;

use super::definition::Definition;
use super::slurm::SlurmArgs;
use super::text;
use crate::flags::{Files, Given, is_standard_stream};
use crate::ui::{Ui, usage_error};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Write the study as a study file
    #[arg(long, value_name = "XML")]
    save: Option<PathBuf>,

    /// The folder of stored runs, which every node must reach [default: NAME.runs beside the
    /// study file]
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,

    #[command(flatten)]
    slurm: SlurmArgs,

    #[command(flatten)]
    definition: Definition,
}

impl Args {
    /// The file that holds the study once this command has run.
    fn study_file(&self) -> Option<&Path> {
        let saved = self
            .save
            .as_deref()
            .filter(|path| !is_standard_stream(path));
        saved.or(self.definition.file())
    }

    /// Under `--json`, a script that has no file is only in the object.
    fn script_file(&self, ui: &Ui) -> Option<&Path> {
        let path = self.slurm.output.as_deref().unwrap_or(Path::new("-"));
        Some(path).filter(|path| self.slurm.slurm && !(ui.wants_json() && is_standard_stream(path)))
    }
}

pub(super) fn run(args: &Args, ui: &Ui) -> anyhow::Result<()> {
    let (file, script_file) = (args.study_file(), args.script_file(ui));
    let study = args.definition.study()?;
    let files = match (args.definition.file(), &args.save) {
        (Some(file), Some(saved)) => Files::new()
            .reads(study.input_paths())
            .rewrites(file, saved),
        _ => args.definition.inputs(&study).writes(&args.save),
    };
    let ui = files.writes(script_file).check(ui)?;
    let store = args.store.clone().or(file.map(Study::store_beside));
    let script = match file.zip(store.as_deref()) {
        _ if !args.slurm.slurm => None,
        Some((file, store)) => Some(
            args.slurm
                .script(file, store, args.definition.overrides())?,
        ),
        None => {
            return Err(usage_error(
                "a job array needs a study file; write one with --save",
            ));
        }
    };

    let prepared = study.prepare()?;
    let plan = prepared.plan();
    let preview = Runner::new()
        .given(store, Runner::with_store)
        .preview(plan)?;
    let printed = script
        .as_ref()
        .map(|script| script.print(plan))
        .transpose()
        .map_err(usage_error)?;
    if let Some(path) = &args.save {
        study.save(path)?;
    }
    let Some((script, printed)) = script.zip(printed) else {
        return ui.result(&preview, || text::preview(&preview));
    };
    if let Some(path) = script_file {
        output::write(path, &printed)?;
    }
    let (mut object, shards) = (json!(preview), script.shards(plan));
    (object["shards"], object["script"]) = (shards.into(), printed.into());
    ui.result(&object, || {
        text::job_array(
            script_file.unwrap_or(Path::new("-")),
            preview.planned,
            shards,
        )
    })
}
