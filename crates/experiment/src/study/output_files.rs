//! Checking and writing the files that a study's outputs name.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gridloom_text::files::{FileSet, is_standard_stream};
use gridloom_text::output::OutputFile;

use super::outputs::check_metric;
use super::{Error, OutputKind, Results, Study};
use crate::files::folder_of;

impl Study {
    /// Where its outputs go.
    pub fn output_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.outputs
            .files
            .iter()
            .map(|(_, file)| match is_standard_stream(file) {
                true => file.clone(),
                false => self.folder.join(file),
            })
    }

    /// Writes the files of its outputs, each whole or not at all. `report` renders a page, as
    /// `gridloom_report::study::page` can; it is called only if one is wanted. Results without
    /// any run write nothing, so that they do not replace earlier ones.
    ///
    /// # Errors
    /// The first file that cannot be written, or would be too long to be read back. The others
    /// are written all the same.
    pub fn write_outputs(
        &self,
        results: &Results,
        report: impl Fn(&Results) -> String,
    ) -> io::Result<()> {
        if results.runs.is_empty() {
            return Ok(());
        }
        let write = |((kind, _), path): (&(OutputKind, _), PathBuf)| {
            let mut file = OutputFile::create(&path)?;
            match kind {
                OutputKind::Csv => results.write_csv(&mut file)?,
                OutputKind::RunsCsv => results.write_runs_csv(&mut file)?,
                OutputKind::Json => results.write_json(&mut file)?,
                OutputKind::Xml => {
                    // Running this copy must not write over the files of this run, or itself.
                    let mut copy = self.as_seen_from(&path);
                    copy.outputs.files.clear();
                    let text = copy.print_with(results);
                    if text.len() as u64 > Self::MAX_BYTES {
                        let refusal = "the results are longer than the limit of 256 MiB of XML; write JSON, or keep fewer metrics";
                        return Err(io::Error::new(io::ErrorKind::FileTooLarge, refusal));
                    }
                    file.write_all(text.as_bytes())?;
                }
                OutputKind::Report => file.write_all(report(results).as_bytes())?,
            }
            file.commit()
        };
        let files = self.outputs.files.iter().zip(self.output_paths());
        let written: Vec<_> = files.map(write).collect();
        written.into_iter().collect()
    }

    /// Finds before the runs what would otherwise fail after them.
    pub(super) fn check_outputs(&self) -> Result<(), Error> {
        for metric in &self.outputs.metrics {
            check_metric(metric, &self.simulations).map_err(Error::Setting)?;
        }
        let is_writable =
            |path: &PathBuf| Path::new(".").join(folder_of(path)).is_dir() && !path.is_dir();
        if let Some(path) = self.output_paths().find(|path| !is_writable(path)) {
            let path = path.display();
            return Err(Error::Setting(format!(
                "cannot write {path}: it is not a file in an existing folder"
            )));
        }
        let files = FileSet::new()
            .with_inputs(self.input_paths())
            .with_outputs(self.output_paths());
        files.check().map_err(Error::invalid)
    }
}
