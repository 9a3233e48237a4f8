//! `gridloom model`.

use crate::ui::Ui;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args, _ui: &Ui) -> anyhow::Result<()> {
    anyhow::bail!("this command is not built yet")
}
