//! `gridloom trace convert`.

use std::path::{Path, PathBuf};

use gridloom::core::units::format_count;
use gridloom::trace::{BatsimVersion, Converter, Format};

use super::explain;
use crate::commands::trace_input::TraceArgs;
use crate::ui::{Ui, usage_error};

#[derive(Debug, clap::Args)]
#[group(id = "convert")]
pub(super) struct Args {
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
    trace: TraceArgs,
}

pub(super) fn run(args: &Args, ui: &Ui) -> anyhow::Result<()> {
    let is_piped = args.output == Path::new("-");
    if is_piped && ui.wants_json() {
        return Err(usage_error(
            "--json and the trace cannot share standard output",
        ));
    }
    let format = args.to.or_else(|| Format::from_path(&args.output));
    let Some(format) = format.filter(|format| format.is_writable()) else {
        return Err(usage_error(
            "name a format that can be written: end the output in .swf, .gwf, .wmsx, .json or \
             .csv, or give --to swf, gwf, wms, batsim or csv",
        ));
    };
    let mut converter = Converter::new()
        .with_options(args.trace.options()?)
        .with_format(format)
        .with_gzip(args.gzip);
    if let Some(release) = args.batsim_version {
        let version = if release == 4 {
            BatsimVersion::V4
        } else {
            BatsimVersion::V5
        };
        converter = converter.with_batsim_version(version);
    }
    let bar = ui.progress("per cent", Some(100));
    let show = move |share: f64| bar.set((share * 100.0) as u64, Some(100));
    let conversion = converter.convert_with_progress(&args.input, &args.output, show);
    let conversion = conversion.map_err(explain)?;

    conversion
        .warnings
        .iter()
        .for_each(|warning| ui.warn(warning));
    conversion
        .written
        .notes()
        .iter()
        .for_each(|note| ui.note(note));
    if is_piped {
        return Ok(());
    }
    ui.result(&conversion, || {
        let count = conversion.written.records;
        format!(
            "Wrote {} {} to {} ({} to {format})",
            format_count(count),
            if count == 1 { "record" } else { "records" },
            args.output.display(),
            conversion.input_format,
        )
    })
}
