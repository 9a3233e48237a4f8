//! What each column of a dump means, and what its values look like.

use gridloom_core::text::fold_name;

use super::layout::Layout;
use super::row::bare;
use super::values;
use crate::Label;
use crate::error::NO_RUN_TIME;
use crate::formats::times::Clock;

const MOST_COLUMNS: usize = 512;

/// A column that a record is made from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Submit,
    Start,
    Elapsed,
    ElapsedRaw,
    Limit,
    LimitRaw,
    Cpus,
    Nodes,
    TotalCpu,
    User,
    Group,
    Partition,
    Name,
    // From here on, a column is also kept under its own name.
    Id,
    RawId,
    End,
    Qos,
    RequestedCpus,
    RequestedNodes,
    RequestedMemory,
    State,
    Cluster,
    Account,
    Uid,
    Eligible,
    Suspended,
    NodeList,
    AllocatedTres,
    RequestedTres,
    AllocatedGres,
    RequestedGres,
    Tasks,
    MaxRss,
}

const ROLES: usize = Role::MaxRss as usize + 1;

/// What a column's values look like. Only free text can hold a separator or a line break.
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
    /// Words with commas between them. It becomes `Free` or `Word`, by the dump's delimiter.
    List,
    /// What follows the last bar of `--parsable`.
    Empty,
    Free,
}

impl Shape {
    pub(super) fn fits(self, cell: &str, clock: &Clock) -> bool {
        if self != Self::Free && cell.contains('\n') {
            return false;
        }
        let cell = bare(cell);
        let is_number = cell.starts_with(|c: char| c.is_ascii_digit());
        match self {
            Self::Id => values::is_job_id(cell),
            Self::Time => values::is_blank(cell) || clock.read(cell).is_ok(),
            Self::Duration => values::duration(cell).is_ok(),
            Self::Numeric => is_number || values::is_blank(cell),
            Self::Count => is_number,
            Self::State => cell.is_empty() || values::state(cell).is_some(),
            Self::Resources => cell.is_empty() || cell.contains('='),
            Self::Empty => cell.is_empty(),
            Self::Word | Self::List | Self::Free => true,
        }
    }
}

type Field = (&'static str, Option<Role>, Shape);

/// sacct takes the beginning of a name for the first of its fields that begins so. The order
/// therefore matters, and a field of no use to us is listed if it comes before one that is.
const FIELDS: &[Field] = &[
    ("Account", Some(Role::Account), Shape::Word),
    ("AllocCPUS", Some(Role::Cpus), Shape::Count),
    ("AllocGRES", Some(Role::AllocatedGres), Shape::List),
    ("AllocNodes", Some(Role::Nodes), Shape::Count),
    ("AllocTRES", Some(Role::AllocatedTres), Shape::Resources),
    ("Cluster", Some(Role::Cluster), Shape::Word),
    ("Comment", None, Shape::Free),
    ("Constraints", None, Shape::Free),
    ("CPUTime", None, Shape::Duration),
    ("Elapsed", Some(Role::Elapsed), Shape::Duration),
    ("ElapsedRaw", Some(Role::ElapsedRaw), Shape::Numeric),
    ("Eligible", Some(Role::Eligible), Shape::Time),
    ("End", Some(Role::End), Shape::Time),
    ("ExitCode", None, Shape::Numeric),
    ("Flags", None, Shape::List),
    ("GID", None, Shape::Numeric),
    ("Group", Some(Role::Group), Shape::Word),
    ("JobID", Some(Role::Id), Shape::Id),
    ("JobIDRaw", Some(Role::RawId), Shape::Id),
    ("JobName", Some(Role::Name), Shape::Free),
    ("MaxDiskRead", None, Shape::Word),
    ("MaxRSS", Some(Role::MaxRss), Shape::Numeric),
    ("NCPUS", Some(Role::Cpus), Shape::Count),
    ("NNodes", Some(Role::Nodes), Shape::Count),
    ("NodeList", Some(Role::NodeList), Shape::List),
    ("NTasks", Some(Role::Tasks), Shape::Numeric),
    ("Partition", Some(Role::Partition), Shape::Word),
    ("Priority", None, Shape::Numeric),
    ("QOS", Some(Role::Qos), Shape::Word),
    ("Reason", None, Shape::Word),
    ("ReqCPUFreq", None, Shape::Word),
    ("ReqCPUS", Some(Role::RequestedCpus), Shape::Numeric),
    ("ReqGRES", Some(Role::RequestedGres), Shape::List),
    ("ReqMem", Some(Role::RequestedMemory), Shape::Numeric),
    ("ReqNodes", Some(Role::RequestedNodes), Shape::Numeric),
    ("ReqTRES", Some(Role::RequestedTres), Shape::Resources),
    ("Reservation", None, Shape::Word),
    ("Start", Some(Role::Start), Shape::Time),
    ("State", Some(Role::State), Shape::State),
    ("Submit", Some(Role::Submit), Shape::Time),
    ("SubmitLine", None, Shape::Free),
    ("Suspended", Some(Role::Suspended), Shape::Duration),
    ("Timelimit", Some(Role::Limit), Shape::Duration),
    ("TimelimitRaw", Some(Role::LimitRaw), Shape::Numeric),
    ("TotalCPU", Some(Role::TotalCpu), Shape::Duration),
    ("UID", Some(Role::Uid), Shape::Numeric),
    ("User", Some(Role::User), Shape::Word),
];

/// A name without the width that `JobName%30` sets.
fn plain(name: &str) -> &str {
    bare(name).split('%').next().unwrap_or_default().trim()
}

/// The field that `name` spells or abbreviates.
fn field(name: &str) -> Option<Field> {
    let name = fold_name(plain(name));
    let begins = |(full, ..): &&Field| {
        let start = full.get(..name.len()).filter(|start| !start.is_empty());
        start.is_some_and(|start| start.eq_ignore_ascii_case(&name))
    };
    FIELDS.iter().find(begins).copied()
}

fn shape_of_other(name: &str) -> Shape {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    match name {
        "" => Shape::Empty,
        "usercpu" | "systemcpu" | "reserved" | "planned" | "resvcpu" | "plannedcpu" => {
            Shape::Duration
        }
        "derivedexitcode" | "associd" | "dbindex" | "wckeyid" | "reservationid" | "restarts" => {
            Shape::Numeric
        }
        "layout" | "wckey" | "blockid" | "mcslabel" | "failednode" => Shape::Word,
        _ if name.ends_with("raw") => Shape::Numeric,
        _ if starts(&["tresusage"]) => Shape::Resources,
        _ if starts(&["ave", "max", "min", "req", "alloc", "consumed"]) => Shape::Word,
        // Comments, paths, and whatever a later Slurm adds.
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
    pub(super) fn new<'a>(
        names: impl IntoIterator<Item = &'a str>,
        layout: &Layout,
    ) -> Result<Self, String> {
        let has_commas = matches!(layout, Layout::Delimited(delimiter) if delimiter == ",");
        let (mut all, mut by_role) = (Vec::new(), [None; ROLES]);
        for (index, name) in names.into_iter().enumerate() {
            if index == MOST_COLUMNS {
                return Err(format!(
                    "there are more than the limit of {MOST_COLUMNS} columns"
                ));
            }
            let unknown = || (plain(name), None, shape_of_other(&fold_name(plain(name))));
            let known: Option<(&str, _, _)> = field(name);
            let (name, role, shape) = known.unwrap_or_else(unknown);
            if let Some(role) = role {
                by_role[role as usize].get_or_insert(index);
            }
            let shape = match shape {
                Shape::List if has_commas => Shape::Free,
                Shape::List => Shape::Word,
                shape => shape,
            };
            let name = name.into();
            all.push(Column { name, role, shape });
        }
        let columns = Self { all, by_role };
        let has = |role| columns.index(role).is_some();
        if has(Role::Elapsed) || has(Role::ElapsedRaw) || has(Role::Start) && has(Role::End) {
            return Ok(columns);
        }
        Err(NO_RUN_TIME.into())
    }

    /// Whether these cells are names of columns, and not a job's values or a title's words.
    pub(super) fn is_header<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> bool {
        let is_value = |cell| bare(cell).starts_with(|c: char| c.is_ascii_digit());
        let is_role = |name: &&str| {
            let is_spelt_out = |full: &str| plain(name).len() >= full.len();
            field(name).is_some_and(|(full, role, _)| role.is_some() && is_spelt_out(full))
        };
        !cells.clone().any(is_value) && cells.filter(is_role).nth(1).is_some()
    }

    /// Whether a header is sacct's. Other tables use commas and spaces too, so without bars it
    /// takes sacct's own spelling of the identifier, and a majority of its fields.
    pub(super) fn are_sacct(names: &[String], layout: &Layout) -> bool {
        let spells =
            |name: &String, full: &str| plain(name).replace(' ', "").eq_ignore_ascii_case(full);
        if *layout == Layout::Bars {
            let is_telling = |name| ["jobid", "jobidraw", "elapsed"].contains(&&*fold_name(name));
            return names.iter().map(|name| plain(name)).any(is_telling);
        }
        let is_field = |name: &&String| {
            field(name).is_some() || shape_of_other(&fold_name(plain(name))) != Shape::Free
        };
        (names.iter()).any(|name| spells(name, "JobID") || spells(name, "JobIDRaw"))
            && Self::is_header(names.iter().map(String::as_str))
            && 3 * names.iter().filter(is_field).count() > 2 * names.len()
    }

    pub(super) fn index(&self, role: Role) -> Option<usize> {
        self.by_role[role as usize]
    }

    /// The columns whose values go into [`Record::others`](crate::Record::others).
    pub(super) fn others(&self) -> impl Iterator<Item = (usize, &Column)> {
        let is_other = |(_, column): &(usize, &Column)| match column.role {
            Some(role) => role as usize >= Role::Id as usize,
            None => column.shape != Shape::Empty,
        };
        self.all.iter().enumerate().filter(is_other)
    }

    /// The names in [`Record::others`](crate::Record::others), where GRES also count as TRES.
    pub(super) fn other_names(&self) -> Vec<Label> {
        let own = self.others().map(|(_, column)| column.name.clone());
        let is_added = |(_, tres, gres): &(_, Role, Role)| {
            self.index(*tres).is_none() && self.index(*gres).is_some()
        };
        let added = RESOURCE_LISTS.into_iter().filter(is_added);
        own.chain(added.map(|(name, ..)| name.into())).collect()
    }
}

/// Each list of trackable resources, with the column in which releases before 20.11 gave GPUs.
pub(super) const RESOURCE_LISTS: [(&str, Role, Role); 2] = [
    ("ReqTRES", Role::RequestedTres, Role::RequestedGres),
    ("AllocTRES", Role::AllocatedTres, Role::AllocatedGres),
];
