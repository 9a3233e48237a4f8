//! `gridloom workload generate`.

mod args;
mod text;

pub(crate) use args::Args;

use crate::flags::Files;
use crate::ui::Ui;

pub(crate) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    let ui = Files::new()
        .reads(&args.classes)
        .writes([&args.output])
        .check(ui)?;
    let generator = args.generator()?;
    let bar = ui.progress("records", Some(args.count));
    let show = move |done| bar.set(done, Some(args.count));
    let summary = generator.save(&args.output, args.format(&generator)?, show)?;
    ui.note(&summary.notes);
    ui.result(&summary, || text::describe(&summary))
}
