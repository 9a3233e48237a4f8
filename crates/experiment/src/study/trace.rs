//! The traces that a study names.

use std::path::{Path, PathBuf};

use gridloom_study::xml::{COUNT, Element};
use gridloom_text::units::{format_exact_duration, parse_duration};
use gridloom_text::xml::Writer;
use gridloom_trace::{ReadOptions, Transform};

use super::file::{file, open_file, positive};
use super::kind::{file_input, path_text};
use super::settings::Settings;
use super::{Error, Level};
#[cfg(feature = "batch")]
use crate::batch::{GroupBy, TraceFile};
use crate::given::Given;

/// A trace in any format, and how it is read.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TraceInput {
    /// Where it is, relative to the study's folder.
    pub file: PathBuf,
    /// What results call it; by default, its path.
    pub name: Option<String>,
    /// Whether malformed records are skipped and counted.
    pub lenient: bool,
    /// The columns of a `sacct` dump that has no header.
    pub columns: Vec<String>,
    /// The roles of the columns of a CSV table, each with the name of its column.
    pub roles: Vec<(String, String)>,
    /// The time zone of a `sacct` dump.
    pub time_zone: Option<String>,
    /// The `strftime` pattern of a `sacct` dump's times.
    pub time_format: Option<String>,
    /// The MFlop/s that turn run times into work, and back.
    pub reference_speed: Option<f64>,
    /// Keeps the jobs submitted this many seconds after the first, or later.
    pub since: Option<f64>,
    /// Keeps the jobs submitted less than this many seconds after the first.
    pub until: Option<f64>,
    /// Keeps the jobs of these partitions; with none, all.
    pub partitions: Vec<String>,
    /// Keeps the jobs of these accounts; with none, all.
    pub accounts: Vec<String>,
    /// Keeps the jobs of these clusters; with none, all.
    pub clusters: Vec<String>,
    /// Keeps only this many jobs.
    pub first: Option<usize>,
    /// What makes the classes of a batch run.
    #[cfg(feature = "batch")]
    pub group_by: GroupBy,
}

impl TraceInput {
    /// The whole trace at `file`, read strictly.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self {
            file: file.into(),
            name: None,
            lenient: false,
            columns: Vec::new(),
            time_zone: None,
            time_format: None,
            reference_speed: None,
            since: None,
            until: None,
            roles: Vec::new(),
            partitions: Vec::new(),
            accounts: Vec::new(),
            clusters: Vec::new(),
            first: None,
            #[cfg(feature = "batch")]
            group_by: GroupBy::default(),
        }
    }

    pub(super) fn level_name(&self) -> String {
        self.name.clone().unwrap_or_else(|| path_text(&self.file))
    }

    fn settings(&self) -> Settings {
        let roles = self
            .roles
            .iter()
            .map(|(role, name)| format!("{role}={name}"));
        let settings = Settings::default()
            .with_changed("lenient", self.lenient)
            .with_changed("sacct-columns", self.columns.join(","))
            .with("time-zone", self.time_zone.as_ref())
            .with("time-format", self.time_format.as_ref())
            .with("reference-speed", self.reference_speed)
            .with("since", self.since.map(format_exact_duration))
            .with("until", self.until.map(format_exact_duration))
            .with("first", self.first)
            .with_changed("column", Vec::from_iter(roles).join(","))
            .with_changed("partition", self.partitions.join(","))
            .with_changed("account", self.accounts.join(","))
            .with_changed("cluster", self.clusters.join(","));
        #[cfg(feature = "batch")]
        let settings = settings.with_changed("by", self.group_by);
        settings
    }

    /// What selects its jobs, if anything does.
    pub(super) fn describe_filters(&self) -> Option<String> {
        let names = ["since", "until", "first", "partition", "account", "cluster"];
        let filters = self.settings().describe(&names);
        (!filters.is_empty()).then(|| format!("{}: {filters}", self.level_name()))
    }

    pub(super) fn options(&self) -> ReadOptions {
        let transform = Transform::new()
            .with_partitions(self.partitions.iter().map(String::as_str))
            .with_accounts(self.accounts.iter().map(String::as_str))
            .with_clusters(self.clusters.iter().map(String::as_str))
            .given(self.since, Transform::with_since)
            .given(self.until, Transform::with_until)
            .given(self.first, Transform::with_first);
        ReadOptions::new()
            .with_transform(transform)
            .with_lenient(self.lenient)
            .with_columns(&self.columns)
            .given(&self.time_zone, ReadOptions::with_time_zone)
            .given(&self.time_format, ReadOptions::with_time_format)
            .given(self.reference_speed, ReadOptions::with_reference_speed)
            .given(&self.roles, |all, (role, name)| all.with_column(role, name))
    }

    #[cfg(feature = "batch")]
    pub(super) fn trace_file(&self, folder: &Path) -> TraceFile {
        TraceFile::new(folder.join(&self.file))
            .with_options(self.options())
            .with_group_by(self.group_by)
    }

    /// Its level, once the file has been hashed and its header read.
    pub(super) fn level(&self, folder: &Path) -> Result<Level, Error> {
        let name = self.level_name();
        let level = Level::new(&name).with_input(file_input(folder, &self.file)?);
        self.options()
            .open(folder.join(&self.file))
            .map_err(Error::invalid)?;
        let settings = self.settings().input(&format!("settings of {name}"));
        Ok(level.given(settings, Level::with_input))
    }

    pub(super) fn parse(mut element: Element<'_>) -> Self {
        Self {
            file: file(&mut element),
            name: element.text("name"),
            lenient: element.flag("lenient").unwrap_or(false),
            columns: names(&mut element, "sacct-columns"),
            roles: element.with("column", roles).unwrap_or_default(),
            partitions: names(&mut element, "partition"),
            accounts: names(&mut element, "account"),
            clusters: names(&mut element, "cluster"),
            time_zone: element.text("time-zone"),
            time_format: element.text("time-format"),
            reference_speed: positive(&mut element, "reference-speed"),
            since: element.with("since", parse_duration),
            until: element.with("until", parse_duration),
            first: element.checked("first", COUNT, |&count| count > 0),
            #[cfg(feature = "batch")]
            group_by: element.value("by").unwrap_or_default(),
        }
    }

    pub(super) fn print(&self, xml: &mut Writer) {
        self.settings()
            .print(open_file(xml, "trace", &self.file).set_optional("name", self.name.as_ref()));
        xml.close();
    }
}

/// An attribute that lists names, separated by commas.
fn names(element: &mut Element<'_>, attribute: &'static str) -> Vec<String> {
    let list = element.text(attribute).unwrap_or_default();
    let names = list
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty());
    names.map(str::to_owned).collect()
}

/// `ROLE=NAME` pairs, separated by commas. A name may hold commas itself.
fn roles(list: &str) -> Result<Vec<(String, String)>, &'static str> {
    let mut roles: Vec<(String, String)> = Vec::new();
    for part in list.split(',') {
        match (part.split_once('='), roles.last_mut()) {
            (Some((role, name)), _) => roles.push((role.trim().to_owned(), name.to_owned())),
            (None, Some((_, name))) => *name = format!("{name},{part}"),
            (None, None) => {
                return Err("expected roles and names, such as submit=Queued,run_time=Used");
            }
        }
    }
    Ok(roles)
}
