//! `gridloom edit`.

use std::path::PathBuf;

use gridloom_editor::Editor;

use crate::flags::Given;
use crate::ui::Ui;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The model to open, or to start if there is no such file
    model: Option<PathBuf>,
    /// The only folder that the editor may read and write [default: the model's, or this one]
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// The port on loopback; 0 is any free one [default: 47430, or any free one if that is taken]
    #[arg(long)]
    port: Option<u16>,
}

pub(crate) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    let editor = match (args.folder, args.model) {
        (Some(folder), Some(model)) => Editor::new(folder).with_model(model),
        (None, Some(model)) if !model.is_dir() => Editor::for_model(model),
        (Some(folder), None) | (None, Some(folder)) => Editor::new(folder),
        (None, None) => Editor::new("."),
    };
    let server = editor.given(args.port, Editor::with_port).bind()?;
    let (url, folder) = (server.url(), server.folder().to_string_lossy());
    ui.result(&serde_json::json!({ "url": url, "folder": folder }), || {
        format!("Open this address in a browser:\n\n    {url}\n\nThe editor works in {folder}. Ctrl+C stops it.")
    })?;
    Ok(server.serve()?)
}
