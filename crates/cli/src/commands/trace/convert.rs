//! `gridloom trace convert`.

use std::path::PathBuf;

use gridloom::trace::{BatsimVersion, Converter, Format};

use super::text;
use crate::flags::{Files, Given, IntensityArgs};
use crate::ui::{Ui, usage_error};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The trace to read, in any format, gzipped or not; `-` is standard input
    input: PathBuf,

    /// The file to write: .swf, .gwf, .wmsx, .json (Batsim) or .csv, and .gz to compress;
    /// `-` is standard output
    output: PathBuf,

    /// Write this format, whatever the extension: swf, gwf, wms, batsim or csv
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,

    /// Compress the output, whatever the extension
    #[arg(long)]
    gzip: bool,

    /// The release of Batsim to write for [default: the input's, or 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(4..=5))]
    batsim_version: Option<u8>,

    #[command(flatten)]
    trace: IntensityArgs,
}

impl Args {
    fn converter(&self) -> anyhow::Result<Converter> {
        let format = self.to.or(Format::from_path(&self.output));
        let Some(format) = format.filter(|format| format.is_writable()) else {
            return Err(usage_error(
                "name a format that can be written: end the output in .swf, .gwf, .wmsx, .json or \
                 .csv, or give --to swf, gwf, wms, batsim or csv",
            ));
        };
        let version = self.batsim_version.map(|release| match release {
            4 => BatsimVersion::V4,
            _ => BatsimVersion::V5,
        });
        Ok(Converter::new()
            .with_options(self.trace.options()?)
            .with_format(format)
            .with_gzip(self.gzip)
            .given(version, Converter::with_batsim_version))
    }
}

pub(super) fn run(args: &Args, ui: &Ui) -> anyhow::Result<()> {
    // A trace may be converted in place.
    let files = Files::new().rewrites(&args.input, &args.output);
    let ui = files.reads(&args.trace.jobs().merge).check(ui)?;
    let converter = args.converter()?;
    let bar = ui.progress("per cent", Some(100));
    let show = move |share: f64| bar.set((share * 100.0) as u64, Some(100));
    let conversion = converter.convert_with_progress(&args.input, &args.output, show)?;
    ui.warn(&conversion.warnings);
    ui.note(conversion.written.notes());
    ui.result(&conversion, || text::converted(&conversion, &args.output))
}
