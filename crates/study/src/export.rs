//! Results as CSV.

use std::collections::BTreeMap;
use std::io::{self, Write};

use gridloom_text::table::Writer;

use crate::{Estimate, Results};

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
pub(crate) fn is_column(name: &str) -> bool {
    name == "simulation" || ROW_COLUMNS.contains(&name) || RUN_COLUMNS.contains(&name)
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
}
