//! From bytes in either format to a workflow.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use gridloom_core::Diagnostics;
use gridloom_core::text::read_to_string;

use crate::{Error, Workflow};

/// The longest text that is read, after decompression.
pub const MAX_TEXT_BYTES: u64 = 512 << 20;

/// How a workflow's file is read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ReadOptions {
    pub(super) reference_speed: f64,
    pub(super) default_run_time: Option<f64>,
}

impl ReadOptions {
    /// The MFlop/s at which run times are taken to have been measured, unless told otherwise.
    pub const DEFAULT_REFERENCE_SPEED: f64 = 1000.0;

    /// The default reference speed, and no run time for tasks that lack one.
    pub fn new() -> Self {
        Self {
            reference_speed: Self::DEFAULT_REFERENCE_SPEED,
            default_run_time: None,
        }
    }

    /// Sets the MFlop/s of a host on which each task takes the time that the file gives.
    #[must_use]
    pub fn with_reference_speed(self, mflops: f64) -> Self {
        Self {
            reference_speed: mflops,
            ..self
        }
    }

    /// Gives tasks without a run time this one, where they would be an error.
    #[must_use]
    pub fn with_default_run_time(self, seconds: f64) -> Self {
        Self {
            default_run_time: Some(seconds),
            ..self
        }
    }

    /// The reference speed, in MFlop/s.
    pub fn reference_speed(&self) -> f64 {
        self.reference_speed
    }
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self::new()
    }
}

/// A workflow, with what its reader noticed.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Parsed {
    /// The workflow.
    pub workflow: Workflow,
    /// The format and its version, such as `WfFormat 1.5`.
    pub format: String,
    /// The dependencies that the file states. The workflow also has those that its files imply.
    pub stated_dependencies: usize,
    /// What was assumed, or may not be meant.
    pub warnings: Vec<String>,
}

/// Reads a workflow in any format whose feature is on, gzipped or not.
///
/// # Errors
/// If reading fails, the text is longer than [`MAX_TEXT_BYTES`], or as [`parse`].
pub fn read(mut reader: impl BufRead, options: ReadOptions) -> Result<Parsed, Error> {
    let mut text = || -> io::Result<String> {
        let mut magic = Vec::new();
        reader.by_ref().take(2).read_to_end(&mut magic)?;
        let whole = magic.as_slice().chain(reader.by_ref());
        if magic == [0x1f, 0x8b] {
            read_to_string(BufReader::new(MultiGzDecoder::new(whole)), MAX_TEXT_BYTES)
        } else {
            read_to_string(whole, MAX_TEXT_BYTES)
        }
    };
    parse(
        &text().map_err(|error| Error::Read(error.to_string()))?,
        options,
    )
}

/// Parses a workflow in any format whose feature is on.
///
/// # Errors
/// If the text is in no such format, breaks its format's rules, or describes no workflow.
pub fn parse(text: &str, options: ReadOptions) -> Result<Parsed, Error> {
    match text.trim_start().chars().next() {
        #[cfg(feature = "wfformat")]
        Some('{') => super::wfformat::parse(text, options),
        #[cfg(feature = "dax")]
        Some('<') => super::dax::parse(text, options),
        first => {
            let found = if first.is_some() {
                "neither"
            } else {
                "an empty file"
            };
            let error = super::listing::fault(
                format!(
                    "expected a workflow in WfFormat (JSON) or Pegasus DAX (XML), found {found}"
                ),
                0..0,
            );
            Err(Diagnostics::new(text, [error]).into())
        }
    }
}
