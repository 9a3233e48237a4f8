//! `gridloom latency`.

mod args;
mod text;

use gridloom::core::output;
use gridloom::report::latency::page;

pub(crate) use args::Args;

use crate::ui::Ui;

pub(crate) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    let ui = args.files().check(ui)?;
    let findings = args.scenario()?.run(&args.file)?;
    ui.warn(&findings.warnings);
    if let Some(path) = &args.report {
        output::write(path, crate::report::render(page(&findings)))?;
    }
    ui.result(&findings, || text::describe(&findings))
}
