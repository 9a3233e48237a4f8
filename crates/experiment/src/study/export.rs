//! Results as CSV and JSON.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};

use gridloom_core::table::Writer;
use serde::{Deserialize, Serialize, Serializer};

use super::error::too_new;
use super::{Error, Estimate, Results};

const FORMAT: &str = "gridloom-study-results";
const FORMAT_VERSION: u64 = 1;
const MAX_JSON_BYTES: u64 = 4 << 30;

const ROW_COLUMNS: [&str; 15] = [
    "class",
    "metric",
    "runs",
    "mean",
    "low",
    "high",
    "baseline",
    "pairs",
    "difference",
    "difference_low",
    "difference_high",
    "confidence",
    "seed",
    "gridloom_version",
    "inputs",
];
const RUN_COLUMNS: [&str; 7] = [
    "replication",
    "class",
    "metric",
    "value",
    "seed",
    "gridloom_version",
    "inputs",
];

/// Whether the tables have a column of this name, beside those of the factors.
pub(super) fn is_column(name: &str) -> bool {
    name == "simulation" || ROW_COLUMNS.contains(&name) || RUN_COLUMNS.contains(&name)
}

/// Opens the results in JSON, so that a reader can refuse a format that it does not know.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) struct Stamp;

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
}

impl Serialize for Stamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let header = Header {
            format: FORMAT.to_owned(),
            version: FORMAT_VERSION,
        };
        header.serialize(serializer)
    }
}

fn inputs_cell(inputs: &BTreeMap<String, String>) -> String {
    let pairs = inputs.iter().map(|(name, hash)| format!("{name}={hash}"));
    pairs.collect::<Vec<_>>().join("; ")
}

fn write_estimate(writer: &mut Writer<impl Write>, estimate: Option<Estimate>) -> io::Result<()> {
    writer.optional_text(estimate.map(|estimate| estimate.runs))?;
    for value in estimate.map_or([None; 3], |estimate| {
        [estimate.mean, estimate.low, estimate.high]
    }) {
        writer.number(value)?;
    }
    Ok(())
}

fn write_levels(
    writer: &mut Writer<impl Write>,
    simulation: &str,
    factors: &[&str],
    levels: &BTreeMap<String, String>,
) -> io::Result<()> {
    writer.text(simulation)?;
    factors
        .iter()
        .try_for_each(|factor| writer.optional_text(levels.get(*factor)).map(drop))
}

impl Results {
    /// Writes the table: a row for each combination of levels, class and metric.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_csv(&self, output: impl Write) -> io::Result<()> {
        let factors = self.factors();
        let mut writer = Writer::new(
            output,
            &[&["simulation"], &factors[..], &ROW_COLUMNS].concat(),
        )?;
        for row in &self.rows {
            write_levels(&mut writer, &row.simulation, &factors, &row.levels)?;
            writer
                .optional_text(row.class.as_ref())?
                .text(&row.metric)?;
            write_estimate(&mut writer, Some(row.estimate))?;
            let difference = row.difference.as_ref();
            writer.optional_text(difference.map(|difference| &difference.baseline))?;
            write_estimate(
                &mut writer,
                difference.map(|difference| difference.estimate),
            )?;
            writer
                .number(self.confidence)?
                .text(row.seed)?
                .text(&row.gridloom_version)?;
            writer.text(inputs_cell(&row.inputs))?.end_row()?;
        }
        writer.finish()?.flush()
    }

    /// Writes the values behind the table: a row for each run, class and metric.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_runs_csv(&self, output: impl Write) -> io::Result<()> {
        let factors = self.factors();
        let mut writer = Writer::new(
            output,
            &[&["simulation"], &factors[..], &RUN_COLUMNS].concat(),
        )?;
        for run in &self.runs {
            let inputs = inputs_cell(&run.inputs);
            for measure in &run.measures.values {
                write_levels(&mut writer, &run.id.simulation, &factors, &run.id.levels)?;
                writer
                    .text(run.id.replication)?
                    .optional_text(measure.class.as_ref())?;
                writer
                    .text(&measure.metric)?
                    .number(measure.value)?
                    .text(run.seed)?;
                writer
                    .text(&run.gridloom_version)?
                    .text(&inputs)?
                    .end_row()?;
            }
        }
        writer.finish()?.flush()
    }

    /// Writes everything, as [`read_json`](Self::read_json) reads it.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_json(&self, mut output: impl Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut output, self)?;
        writeln!(output)?;
        output.flush()
    }

    /// Reads results that this or an earlier release wrote.
    ///
    /// # Errors
    /// If reading fails, or the text is not such results.
    pub fn read_json(input: impl Read) -> Result<Self, Error> {
        let unlike = |cause: &dyn std::fmt::Display| {
            Error::Setting(format!("cannot read a study's results: {cause}"))
        };
        let mut bytes = Vec::new();
        input
            .take(MAX_JSON_BYTES)
            .read_to_end(&mut bytes)
            .map_err(|error| unlike(&error))?;
        let header: Header = serde_json::from_slice(&bytes).map_err(|error| unlike(&error))?;
        if header.format != FORMAT {
            return Err(unlike(&format_args!("the format is `{}`", header.format)));
        }
        if header.version > FORMAT_VERSION {
            return Err(Error::Setting(too_new(
                "file of results",
                header.version,
                FORMAT_VERSION,
            )));
        }
        serde_json::from_slice(&bytes).map_err(|error| unlike(&error))
    }
}
