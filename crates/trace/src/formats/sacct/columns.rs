//! What each column of a dump means, and what its values look like.

use gridloom_core::text::fold_name;

use super::clock::Clock;
use super::values;
use crate::Label;

const MOST_COLUMNS: usize = 512;

/// A column that a record is made from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Id,
    RawId,
    Submit,
    Start,
    End,
    Elapsed,
    ElapsedRaw,
    Limit,
    LimitRaw,
    Cpus,
    RequestedCpus,
    Nodes,
    RequestedMemory,
    TotalCpu,
    User,
    Group,
    Partition,
    Qos,
    Name,
    // From here on, a column says more than the record's fields keep.
    State,
    Cluster,
    Account,
    Uid,
    Eligible,
    Suspended,
    NodeList,
    AllocatedResources,
    RequestedResources,
    Tasks,
    MaxRss,
}

const ROLES: usize = Role::MaxRss as usize + 1;

/// What a column's values look like. Only free text can hold a bar or a line break.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Id,
    Time,
    Duration,
    /// Anything that starts with a digit, or no value.
    Numeric,
    /// A number that Slurm always prints.
    Count,
    State,
    Resources,
    Word,
    /// What follows the last bar of `--parsable`.
    Empty,
    Free,
}

impl Shape {
    pub(super) fn fits(self, cell: &str, clock: &Clock) -> bool {
        if self != Self::Free && cell.contains('\n') {
            return false;
        }
        let cell = cell.trim();
        match self {
            Self::Id => values::is_job_id(cell),
            Self::Time => clock.parse(cell).is_ok(),
            Self::Duration => values::duration(cell).is_ok(),
            Self::Numeric => {
                cell.starts_with(|c: char| c.is_ascii_digit()) || values::is_blank(cell)
            }
            Self::Count => cell.starts_with(|c: char| c.is_ascii_digit()),
            Self::State => cell.is_empty() || values::state(cell).is_some(),
            Self::Resources => cell.is_empty() || cell.contains('='),
            Self::Empty => cell.is_empty(),
            Self::Word | Self::Free => true,
        }
    }
}

fn meaning(name: &str) -> (Option<Role>, Shape) {
    let (role, shape) = match name {
        "jobid" => (Role::Id, Shape::Id),
        "jobidraw" => (Role::RawId, Shape::Id),
        "submit" => (Role::Submit, Shape::Time),
        "start" => (Role::Start, Shape::Time),
        "end" => (Role::End, Shape::Time),
        "eligible" => (Role::Eligible, Shape::Time),
        "elapsed" => (Role::Elapsed, Shape::Duration),
        "elapsedraw" => (Role::ElapsedRaw, Shape::Numeric),
        "timelimit" => (Role::Limit, Shape::Duration),
        "timelimitraw" => (Role::LimitRaw, Shape::Numeric),
        "suspended" => (Role::Suspended, Shape::Duration),
        "totalcpu" => (Role::TotalCpu, Shape::Duration),
        "ncpus" | "alloccpus" => (Role::Cpus, Shape::Count),
        "reqcpus" => (Role::RequestedCpus, Shape::Numeric),
        "nnodes" | "allocnodes" => (Role::Nodes, Shape::Count),
        "ntasks" => (Role::Tasks, Shape::Numeric),
        "reqmem" => (Role::RequestedMemory, Shape::Numeric),
        "maxrss" => (Role::MaxRss, Shape::Numeric),
        "uid" => (Role::Uid, Shape::Numeric),
        "alloctres" => (Role::AllocatedResources, Shape::Resources),
        "reqtres" => (Role::RequestedResources, Shape::Resources),
        "state" => (Role::State, Shape::State),
        "user" => (Role::User, Shape::Word),
        "group" => (Role::Group, Shape::Word),
        "account" => (Role::Account, Shape::Word),
        "cluster" => (Role::Cluster, Shape::Word),
        "partition" => (Role::Partition, Shape::Word),
        "qos" => (Role::Qos, Shape::Word),
        "nodelist" => (Role::NodeList, Shape::Word),
        "jobname" => (Role::Name, Shape::Free),
        other => return (None, shape_of_other(other)),
    };
    (Some(role), shape)
}

fn shape_of_other(name: &str) -> Shape {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    match name {
        "" => Shape::Empty,
        "cputime" | "usercpu" | "systemcpu" | "reserved" | "planned" | "resvcpu" | "plannedcpu" => {
            Shape::Duration
        }
        "exitcode" | "derivedexitcode" | "gid" | "priority" | "associd" | "dbindex"
        | "reqnodes" | "wckeyid" | "reservationid" | "restarts" => Shape::Numeric,
        "layout" | "flags" | "reason" | "reservation" | "wckey" | "blockid" | "mcslabel"
        | "failednode" => Shape::Word,
        _ if name.ends_with("raw") => Shape::Numeric,
        _ if starts(&["tresusage"]) => Shape::Resources,
        _ if starts(&["ave", "max", "min", "req", "alloc", "consumed"]) => Shape::Word,
        // Comments, constraints, paths, and whatever a later Slurm adds.
        _ => Shape::Free,
    }
}

#[derive(Debug, Clone)]
pub(super) struct Column {
    pub(super) name: Label,
    pub(super) role: Option<Role>,
    pub(super) shape: Shape,
}

#[derive(Debug, Clone)]
pub(super) struct Columns {
    pub(super) all: Vec<Column>,
    by_role: [Option<usize>; ROLES],
}

impl Columns {
    /// Columns by name, as a header or `--format` spells them.
    pub(super) fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let (mut all, mut by_role) = (Vec::new(), [None; ROLES]);
        for (index, name) in names.into_iter().enumerate() {
            if index == MOST_COLUMNS {
                return Err(format!(
                    "there are more than the limit of {MOST_COLUMNS} columns"
                ));
            }
            // `JobName%30` sets a width.
            let name = name.split('%').next().unwrap_or_default();
            let name = name.trim().trim_matches('"');
            let (role, shape) = meaning(&fold_name(name));
            if let Some(role) = role {
                by_role[role as usize].get_or_insert(index);
            }
            let name = name.into();
            all.push(Column { name, role, shape });
        }
        let columns = Self { all, by_role };
        let has = |role| columns.index(role).is_some();
        if has(Role::Elapsed) || has(Role::ElapsedRaw) || has(Role::Start) && has(Role::End) {
            return Ok(columns);
        }
        Err("the columns give no run time; add Elapsed, or Start and End".into())
    }

    /// Whether a line is a row of column names.
    pub(super) fn is_header(line: &str) -> bool {
        let is_role = |name: &&str| meaning(&fold_name(name.trim_matches('"'))).0.is_some();
        let is_value = |cell: &str| cell.trim_start().starts_with(|c: char| c.is_ascii_digit());
        !line.split('|').any(is_value) && line.split('|').filter(is_role).count() >= 2
    }

    pub(super) fn index(&self, role: Role) -> Option<usize> {
        self.by_role[role as usize]
    }

    /// The columns whose values go into [`Record::others`](crate::Record::others).
    pub(super) fn others(&self) -> impl Iterator<Item = (usize, &Label)> {
        let is_other = |column: &Column| match column.role {
            Some(Role::RawId) => self.index(Role::Id).is_some(),
            Some(role) => role as usize >= Role::State as usize,
            None => column.shape != Shape::Empty,
        };
        let others = self
            .all
            .iter()
            .enumerate()
            .filter(move |(_, c)| is_other(c));
        others.map(|(index, column)| (index, &column.name))
    }
}
