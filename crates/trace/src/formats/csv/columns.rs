//! Finds the column for each role in a table of jobs.

use std::io::BufRead;

use gridloom_core::table::{self, Column};
use gridloom_core::text::{excerpt, fold_name};

use super::{ROLES, Role};
use crate::error::COLUMN_MISSING;
use crate::{ErrorKind, Format, Label, Log, ReadOptions, WarningKind};

/// The names in a line that may be a table's header, as they are compared.
fn names_in(line: &str, separators: &[char]) -> Vec<String> {
    let names = line.split(separators).take(1024);
    names.map(table::fold).collect()
}

/// The kind of table that has `line` as its header, if it is one.
pub(crate) fn knows(line: &str, separators: &[char]) -> Option<Format> {
    let names = names_in(line, separators);
    let has_name = |name: &&str| names.contains(&table::fold(name));
    if has_name(&"job_id") && has_name(&"submission_time") {
        return Some(Format::BatsimOutput);
    }
    // Batsim's names alone could be any site's, with another meaning.
    let has = |role: Role| role.names().iter().take(2).any(has_name);
    (has(Role::Submit) && (has(Role::RunTime) || has(Role::Work))).then_some(Format::Csv)
}

/// Whether `line` has the name of a column to which the user gave a role.
pub(crate) fn has_given_name(line: &str, options: &ReadOptions) -> bool {
    let names = [&[',', ';', '\t', '|'][..], &[' ']].map(|marks| names_in(line, marks));
    let is_named = |(_, name): &(String, String)| names.concat().contains(&table::fold(name));
    options.roles.iter().any(is_named)
}

/// The roles that a column can be given.
pub(crate) fn role_names() -> impl Iterator<Item = &'static str> {
    let roles = ROLES[..Role::Allocation as usize].iter();
    let offered = roles.filter(|role| !matches!(role, Role::StatusCode | Role::Version));
    offered.map(|role| role.name())
}

/// The role that a user calls `name`, which may also be the usual name of such a column.
pub(crate) fn role_called(name: &str) -> Option<&'static str> {
    let name = fold_name(name);
    let is_called = |role: &&Role| {
        let mut names = [role.name()].into_iter().chain(role.all_names());
        names.any(|known| fold_name(known) == name)
    };
    ROLES.iter().find(is_called).map(|role| role.name())
}

/// The names that tell a table's header from its title.
pub(super) fn expected(options: &ReadOptions) -> Vec<&str> {
    let given = options.roles.iter().map(|(_, name)| name.as_str());
    let usual = ROLES.iter().flat_map(|role| role.all_names());
    given.chain(usual.map(|name| -> &str { name })).collect()
}

/// Where everything is in one table.
pub(super) struct Columns {
    by_role: Vec<Option<Column>>,
    pub(super) headings: Vec<String>,
    /// The columns that go into [`Record::others`](crate::Record::others), and their names there.
    pub(super) others: Vec<(usize, Label)>,
}

impl Columns {
    pub(super) fn find(
        table: &table::Reader<impl BufRead>,
        format: Format,
        options: &ReadOptions,
        log: &Log,
    ) -> Result<Self, ErrorKind> {
        let invalid = |error: table::Error| ErrorKind::Invalid(error.to_string());
        // Our tables and Batsim's have further columns, whose names must not be taken for roles.
        let is_ours = table
            .find(Role::Version.names())
            .map_err(invalid)?
            .is_some();
        let is_foreign = !is_ours && format == Format::Csv;
        let mut by_role = Vec::new();
        for role in ROLES {
            let plays = |(given, _): &&(String, String)| role_called(given) == Some(role.name());
            let given = options.roles.iter().rfind(plays).map(|(_, name)| &**name);
            // A column that was given a role plays no other.
            let is_free = |name: &&str| {
                let mut given = options.roles.iter();
                !given.any(|(_, given)| table::fold(given) == table::fold(name))
            };
            let count = if is_foreign {
                usize::MAX
            } else {
                role.names().len()
            };
            let usual: Vec<_> = role.all_names().take(count).filter(is_free).collect();
            by_role.push(match role.is_time() {
                true => table.choose_times(role.name(), given, &usual),
                false => table.choose(role.name(), given, &usual),
            });
        }
        let by_role: Result<Vec<_>, _> = by_role.into_iter().collect();
        let mut columns = Self {
            by_role: by_role.map_err(invalid)?,
            headings: table.names().to_vec(),
            others: Vec::new(),
        };
        columns.check(options)?;
        if is_foreign {
            let durations = [Role::Wait, Role::RunTime, Role::RequestedTime];
            let unit = table.unit_assumption(durations.iter().filter_map(|&it| columns.get(it)));
            let rivals = columns.by_role.iter().flatten();
            for assumption in rivals.filter_map(|it| it.assumption.clone()).chain(unit) {
                log.state(WarningKind::Assumed, assumption);
            }
        }
        columns.others = columns.find_others(is_foreign);
        Ok(columns)
    }

    pub(super) fn get(&self, role: Role) -> Option<&Column> {
        self.by_role[role as usize].as_ref()
    }

    pub(super) fn index(&self, role: Role) -> Option<usize> {
        self.get(role).map(|column| column.index)
    }

    /// Batsim's times are seconds of simulated time, however much they look like dates.
    pub(super) fn count_times_in_seconds(&mut self) {
        for column in self.by_role.iter_mut().flatten() {
            column.unit_s.get_or_insert(1.0);
        }
    }

    fn check(&self, options: &ReadOptions) -> Result<(), ErrorKind> {
        let has = |role| self.get(role).is_some();
        let has_size = has(Role::RunTime) || has(Role::Work) || has(Role::Start) && has(Role::End);
        let missing = match () {
            () if !has(Role::Submit) => Role::Submit,
            () if !has_size && !options.roles.is_empty() => Role::RunTime,
            () => return Ok(()),
        };
        Err(ErrorKind::Invalid(format!(
            "{COLUMN_MISSING} {}; the table has {}",
            missing.name(),
            listed(&self.headings)
        )))
    }

    fn find_others(&self, is_foreign: bool) -> Vec<(usize, Label)> {
        let plays = |roles: &[Role], index| roles.iter().any(|&it| self.index(it) == Some(index));
        let name = |(index, heading): (usize, &String)| {
            let name = match () {
                () if heading.is_empty() || plays(&ROLES[..=Role::Eligible as usize], index) => {
                    None
                }
                () if is_foreign && plays(&[Role::Account], index) => Some("Account"),
                () if is_foreign && plays(&[Role::Cluster], index) => Some("Cluster"),
                () => Some(heading.as_str()),
            };
            Some((index, name?.into()))
        };
        self.headings.iter().enumerate().filter_map(name).collect()
    }
}

/// The names of a table's columns, for a message.
pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    const MOST: usize = 100;
    let named = names.iter().map(|name| name.as_ref().trim());
    let named = named.filter(|name| !name.is_empty()).take(MOST);
    let quoted: Vec<_> = named.map(|name| format!("`{}`", excerpt(name))).collect();
    quoted.join(", ") + if names.len() > MOST { " and more" } else { "" }
}
