//! Class tables in CSV.

use std::collections::HashMap;
use std::io::{self, BufRead, Write};

use gridloom_core::table::{Error, Reader, Row, Totalling, Totals, Writer};
use gridloom_core::units::HOUR;
use gridloom_core::{Law, PoolUnit, suggest};

use super::{Class, ClassTable};

const CLASS: &[&str] = &["class", "classes", "job_class", "name"];
const ARRIVALS: &[&str] = &[
    "arrivals_per_hour",
    "arrival_rate",
    "arrival_rate_jobs_hour",
];
const SERVICES: &[&str] = &[
    "services_per_hour",
    "service_rate",
    "service_rate_jobs_hour",
];
const NODES: &[&str] = &["nodes", "nodes_required", "width"];
const PROCESSORS: &[&str] = &["processors", "cores", "cpus"];
const OPTIONAL: [&str; 5] = ["unit", "intensity", "gap_law", "service_law", "log_load"];
const VERSION: f64 = 1.0;
const TOTALS: &str = "a row of totals would count as one more class; remove or rename it";

struct Columns {
    class: usize,
    arrivals: usize,
    services: usize,
    width: usize,
    unit: Option<usize>,
    intensity: Option<usize>,
    gap_law: Option<usize>,
    service_law: Option<usize>,
    version: Option<usize>,
    log_load: Option<usize>,
}

impl Columns {
    fn of(reader: &Reader<impl BufRead>) -> Result<Self, Error> {
        // Other columns are the user's own notes, unless they look meant for us.
        let optional = |names: &[&str], hint: &str| {
            let found = reader.find(names)?;
            let near = |name: &&String| {
                name.to_lowercase().contains(hint) && suggest(name, [names[0]]).is_some()
            };
            match reader.names().iter().find(near).filter(|_| found.is_none()) {
                Some(name) => Err(Error::new(format!(
                    "unknown column `{name}`; did you mean `{}`?",
                    names[0]
                ))),
                None => Ok(found),
            }
        };
        Ok(Self {
            class: reader.require(CLASS)?,
            arrivals: reader.require(ARRIVALS)?,
            services: reader.require(SERVICES)?,
            width: reader.require(&[NODES, PROCESSORS].concat())?,
            unit: reader.find(&["unit", "units"])?,
            intensity: optional(&["intensity", "intensity_factor"], "")?,
            gap_law: optional(&["gap_law", "arrival_law"], "law")?,
            service_law: optional(&["service_law"], "law")?,
            version: reader.find(&["version"])?,
            log_load: reader.find(&["log_load"])?,
        })
    }

    fn class(&self, row: &Row<'_>) -> Result<Class, Error> {
        let filled = |column: Option<usize>| column.filter(|&column| !row.is_missing(column));
        if let Some(column) = filled(self.version)
            && row.required_number(column)? > VERSION
        {
            let message = "this table is newer than version 1; upgrade Gridloom to read it";
            return Err(row.error(column, message));
        }
        let law = |column: Option<usize>| {
            let parse = |column| {
                row.text(column)
                    .parse::<Law>()
                    .map_err(|error| row.error(column, error))
            };
            filled(column).map(parse).transpose()
        };
        let rate = |column, law: &Option<Law>| match law {
            Some(law) if row.is_missing(column) => Ok(HOUR / law.mean()),
            _ => row.required_number(column),
        };
        let (gap_law, service_law) = (law(self.gap_law)?, law(self.service_law)?);
        let class = Class {
            name: row.text(self.class).as_ref().into(),
            arrivals_per_hour: rate(self.arrivals, &gap_law)?,
            services_per_hour: rate(self.services, &service_law)?,
            width: row.required_number(self.width)?,
            intensity: filled(self.intensity)
                .map_or(Ok(1.0), |column| row.required_number(column))?,
            gap_law,
            service_law,
        };
        class
            .validate()
            .map_err(|error| row.error(usize::MAX, error))?;
        Ok(class)
    }
}

fn read_unit(row: &Row<'_>, column: usize) -> Result<PoolUnit, Error> {
    let text = row.text(column);
    match text.to_lowercase().trim_end_matches('s') {
        "node" => Ok(PoolUnit::Nodes),
        "processor" | "core" | "cpu" => Ok(PoolUnit::Processors),
        _ => Err(row.error(
            column,
            format!("expected `nodes` or `processors`, found `{text}`"),
        )),
    }
}

impl ClassTable {
    /// Whether the text that begins with `start` has a header that names a class table's rates.
    pub fn recognises(start: &[u8]) -> bool {
        let rates = [ARRIVALS, SERVICES].concat();
        Reader::new(start, &rates).is_ok_and(|reader| !matches!(reader.find(&rates), Ok(None)))
    }

    /// Reads a table as any spreadsheet saves it.
    ///
    /// It needs the columns `class`, `arrivals_per_hour`, `services_per_hour` and `nodes` (or
    /// `processors`), and may have `unit`, `intensity`, `gap_law` and `service_law`. A rate may
    /// be left empty beside a law, which is then in seconds.
    ///
    /// ```
    /// use gridloom_workload::classes::ClassTable;
    ///
    /// let saved = "Class;Arrivals per hour;Services per hour;Nodes\nA;1,5;0,5;4\n";
    /// assert_eq!(ClassTable::read(saved.as_bytes())?.offered_load(), 12.0);
    /// # Ok::<(), gridloom_core::table::Error>(())
    /// ```
    ///
    /// # Errors
    /// Names the line and the cause of the first fault.
    pub fn read(input: impl BufRead) -> Result<Self, Error> {
        let expected = [CLASS, ARRIVALS, SERVICES, NODES, PROCESSORS].concat();
        let mut reader = Reader::new(input, &expected)?;
        let columns = Columns::of(&reader)?;
        let mut unit = reader
            .find(NODES)?
            .is_none()
            .then_some(PoolUnit::Processors);
        let mut classes = Vec::new();
        let mut lines = HashMap::new();
        let (mut totals, mut last_if_totals, mut log_load) = (Totals::new(), None, None);
        while let Some(row) = reader.read_row()? {
            if classes.len() == Self::MAX_CLASSES {
                return Err(row.error(usize::MAX, Self::too_many()));
            }
            let name = row.text(columns.class).to_lowercase();
            if ["total", "totals", "sum", "grand total"].contains(&name.as_str()) {
                return Err(row.error(columns.class, TOTALS));
            }
            let class = columns.class(&row)?;
            let values = [
                class.arrivals_per_hour,
                class.services_per_hour,
                class.width,
            ];
            // Classes have any names, so only the numbers can show a total in another language.
            let is_sum = totals.add("0", values.map(Some)) != Totalling::No;
            last_if_totals = is_sum.then(|| row.error(columns.class, TOTALS));
            log_load = log_load.or(columns.log_load.map_or(Ok(None), |at| row.number(at))?);
            if let Some(line) = lines.insert(class.name.clone(), row.line()) {
                return Err(row.error(
                    columns.class,
                    format!("`{}` is on line {line} too", class.name),
                ));
            }
            if let Some(column) = columns.unit.filter(|&column| !row.is_missing(column)) {
                let own = read_unit(&row, column)?;
                if let Some(other) = unit.replace(own).filter(|&other| other != own) {
                    return Err(row.error(
                        column,
                        format!("the table counts {other}, and this row {own}"),
                    ));
                }
            }
            classes.push(class);
        }
        last_if_totals.map_or(Ok(()), Err)?;
        let table = Self::new(classes).map_err(|error| Error::new(error.to_string()))?;
        let table = log_load.into_iter().fold(table, Self::with_log_load);
        Ok(table.with_unit(unit.unwrap_or(PoolUnit::Nodes)))
    }

    /// Writes the four usual columns, and those of the others that the table needs.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write(&self, output: impl Write) -> io::Result<()> {
        let any = |has: fn(&Class) -> bool| self.classes().iter().any(has);
        let needed = [
            self.unit() != PoolUnit::Nodes,
            any(|class| class.intensity != 1.0),
            any(|class| class.gap_law.is_some()),
            any(|class| class.service_law.is_some()),
            self.log_load.is_some(),
        ];
        let mut names = vec![CLASS[0], ARRIVALS[0], SERVICES[0], NODES[0]];
        names.extend(
            OPTIONAL
                .into_iter()
                .zip(needed)
                .filter_map(|(name, needed)| needed.then_some(name)),
        );
        let mut writer = Writer::new(output, &names)?;
        for class in self.classes() {
            writer.text(&class.name)?.number(class.arrivals_per_hour)?;
            writer
                .number(class.services_per_hour)?
                .number(class.width)?;
            let law = |law: &Option<Law>| law.as_ref().map(Law::to_string);
            let cells = [
                Some(self.unit().to_string()),
                Some(class.intensity.abs().to_string()),
                law(&class.gap_law),
                law(&class.service_law),
                self.log_load.map(|load| load.to_string()),
            ];
            for (cell, _) in cells.into_iter().zip(needed).filter(|(_, needed)| *needed) {
                writer.optional_text(cell)?;
            }
            writer.end_row()?;
        }
        writer.finish()?.flush()
    }
}
