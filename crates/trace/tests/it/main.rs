//! Traces of every format, through the public interface.
#![cfg(all(feature = "sacct", feature = "batsim"))]

mod assumptions;
mod batsim;
mod conversion;
mod detection;
mod pieces;
mod round_trip;
mod sacct;
mod sacct_forms;
mod shared;
mod summary;
mod transforms;
mod variants;

use gridloom_trace::{Converter, Error, Format, Job, ReadOptions, Record, Summary, WarningKind};

fn records_with(options: &ReadOptions, text: impl AsRef<[u8]>) -> Result<Vec<Record>, Error> {
    options.read(text.as_ref())?.records().collect()
}

#[track_caller]
fn records(text: impl AsRef<[u8]>) -> Vec<Record> {
    records_with(&ReadOptions::new(), text).unwrap()
}

#[track_caller]
fn jobs(text: &str) -> Vec<Job> {
    let reader = ReadOptions::new().read(text.as_bytes()).unwrap();
    reader.jobs().map(Result::unwrap).collect()
}

#[track_caller]
fn error(text: impl AsRef<[u8]>) -> String {
    records_with(&ReadOptions::new(), text)
        .unwrap_err()
        .to_string()
}

#[track_caller]
fn summary(text: &str) -> Summary {
    Summary::of(ReadOptions::new().read(text.as_bytes()).unwrap()).unwrap()
}

fn count(summary: &Summary, kind: WarningKind) -> u64 {
    let warning = summary.warnings.iter().find(|warning| warning.kind == kind);
    warning.map_or(0, |warning| warning.count)
}

/// An SWF line from `(id, submit, run time, width, status, user)`.
fn swf_line([id, submit, run, width, status, user]: [i64; 6]) -> String {
    format!("{id} {submit} 0 {run} {width} -1 -1 {width} -1 -1 {status} {user} -1 -1 -1 -1 -1 -1\n")
}

fn swf(lines: &[[i64; 6]]) -> String {
    lines.iter().copied().map(swf_line).collect()
}

fn fixture(name: &str) -> String {
    let path = format!("{}/../../fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap()
}

/// The converted text, and the notes on what was lost.
#[track_caller]
fn convert_with(converter: Converter, text: &str) -> (String, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("in"), folder.path().join("out"));
    std::fs::write(&input, text).unwrap();
    let notes = converter.convert(input, &output).unwrap().written.notes();
    (std::fs::read_to_string(output).unwrap(), notes)
}

#[track_caller]
fn convert(text: &str, format: Format) -> String {
    convert_with(Converter::new().with_format(format), text).0
}

const WRITABLE: [Format; 5] = [
    Format::Swf,
    Format::Gwf,
    Format::Wms,
    Format::Batsim,
    Format::Csv,
];
