//! `gridloom workload classes`.

mod args;
mod text;

use gridloom::core::output::{self, OutputFile};
use gridloom::report::classes::page;

pub(crate) use args::Args;

use crate::ui::Ui;

pub(crate) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    let ui = args.files().check(ui)?;
    let found = args.scenario()?.run(&args.log)?;
    ui.warn(&found.warnings);
    if let Some(path) = &args.output {
        let mut file = OutputFile::create(path)?;
        found.table.write(&mut file)?;
        file.commit()?;
    }
    if let Some(path) = &args.report {
        output::write(path, crate::report::render(page(&found)))?;
    }
    ui.result(&found, || text::describe(&found))
}
