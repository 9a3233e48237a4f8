//! `gridloom latency`.

mod args;
mod text;

use gridloom::core::output;
use gridloom::report::latency::page;

pub(crate) use args::Args;

use crate::flags::display_name;
use crate::ui::Ui;

pub(crate) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    let ui = args.files().check(ui)?;
    let findings = args.scenario()?.run(&args.file)?;
    ui.warn(&findings.warnings);
    if let Some(path) = &args.report {
        let page = page(&findings).with_subtitle(display_name(&args.file));
        output::write(path, page.render())?;
    }
    ui.result(&findings, || text::describe(&findings))
}
