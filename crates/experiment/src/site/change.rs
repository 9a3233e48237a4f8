//! What-ifs: changes to a site or to its jobs.

use std::fmt;
use std::str::FromStr;

use gridloom_cluster::{Closure, ClosureKind, Moment, Site};
use gridloom_core::units::{
    format_counted, format_duration, format_number, format_percent, parse_duration,
};
use gridloom_random::Seed;

use super::{Error, Factory, Scenario, Selection};

const FORMS: &str = "add:TYPE=COUNT, retire:TYPE=COUNT, merge:PARTITION,PARTITION, set:KEY=VALUE, \
    maintenance:START=LENGTH, time-limits:FACTOR, grow:[GROUP=]PERCENT, policy:NAME or power-down:IDLE_TIME";

/// One change to a [`Scenario`]. Each variant begins with an example of its text.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Change {
    /// `add:gpu=2`: more nodes of a type, in all of its partitions.
    Add(String, u32),
    /// `retire:cpu=8`: fewer nodes of a type.
    Retire(String, u32),
    /// `merge:short,long`: these partitions become one, under the first one's name.
    Merge(Vec<String>),
    /// `set:priority.age=1000`: any key of the site file gets a value, as by [`Site::set`].
    Set(String, String),
    /// `maintenance:30d=7d`: the whole site is reserved from so many seconds after the first
    /// submission, for so many seconds.
    Maintenance(f64, f64),
    /// `time-limits:1.5`: no job asks for more than this many times its run time.
    TimeLimits(f64),
    /// `grow:20%` or `grow:account/physics=50%`: all the jobs, or some, grow in number by a share.
    Grow(Option<Selection>, f64),
    /// `policy:easy`: another policy.
    Policy(Factory),
    /// `power-down:10m`: a node is switched off after so many idle seconds.
    PowerDown(f64),
    /// Another site altogether, such as an edited copy. It has no text form.
    Site(Box<Site>),
}

impl Change {
    fn apply(&self, scenario: &mut Scenario) -> Result<(), Error> {
        let at_least = |value: f64, least: f64| match value >= least && value.is_finite() {
            true => Ok(value),
            false => Err(Error::Setting(format!(
                "cannot try {self}: the value must be at least {least}"
            ))),
        };
        let (site, jobs) = (&mut scenario.site, &mut scenario.jobs);
        match self {
            Self::Add(node_type, count) => site.add_nodes(node_type, *count)?,
            Self::Retire(node_type, count) => site.retire_nodes(node_type, *count)?,
            Self::Merge(names) => {
                site.merge_partitions(names, names.first().map_or("", String::as_str))?
            }
            Self::Set(key, value) => site.set(key, value)?,
            Self::Maintenance(start, length) => {
                let (first, last) = jobs.submits().unwrap_or_default();
                let span = (last - first) / scenario.intensity;
                if at_least(*start, 0.0)? > span {
                    let span = format_duration(span);
                    return Err(Error::Setting(format!(
                        "cannot try {self}: the last job is submitted after {span}"
                    )));
                }
                let [start, end] = [0.0, at_least(*length, 1.0)?]
                    .map(|offset| Some(Moment::Trace(first + start + offset)));
                site.calendar
                    .push(Closure::new(ClosureKind::Reservation, start, end));
            }
            Self::TimeLimits(factor) => *jobs = jobs.with_limits_within(at_least(*factor, 1.0)?),
            Self::Grow(group, growth) => {
                *jobs = jobs.grown(
                    at_least(*growth, 0.0)?,
                    group.as_ref(),
                    Seed::new(scenario.seed).child(scenario.replication),
                )?
            }
            Self::Policy(policy) => scenario.policy = Some(policy.clone()),
            Self::PowerDown(idle) => scenario.tariff.power_down_after = Some(at_least(*idle, 0.0)?),
            Self::Site(other) => site.clone_from(other),
        }
        Ok(())
    }
}

impl FromStr for Change {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (kind, rest) = text.trim().split_once(':').unwrap_or_default();
        let pair = rest
            .split_once('=')
            .map(|(left, right)| (left.trim(), right.trim()));
        let count = || pair.and_then(|(name, count)| Some((name.to_owned(), count.parse().ok()?)));
        let time = |text| parse_duration(text).ok();
        let change = match kind {
            "add" => count().map(|(name, count)| Self::Add(name, count)),
            "retire" => count().map(|(name, count)| Self::Retire(name, count)),
            "merge" if rest.contains(',') => Some(Self::Merge(
                rest.split(',').map(|name| name.trim().into()).collect(),
            )),
            "set" => pair.map(|(key, value)| Self::Set(key.into(), value.into())),
            "maintenance" => pair
                .and_then(|(start, length)| Some(Self::Maintenance(time(start)?, time(length)?))),
            "time-limits" => rest.trim().parse().ok().map(Self::TimeLimits),
            "grow" => {
                let group = pair.map(|(group, _)| group.parse()).transpose()?;
                let percent = pair.map_or(rest, |(_, percent)| percent).strip_suffix('%');
                percent.and_then(|percent| {
                    Some(Self::Grow(
                        group,
                        percent.trim().parse::<f64>().ok()? / 100.0,
                    ))
                })
            }
            "policy" => Some(Self::Policy(rest.parse()?)),
            "power-down" => time(rest).map(Self::PowerDown),
            _ => None,
        };
        change.ok_or_else(|| {
            Error::Setting(format!("expected a change such as {FORMS}, found `{text}`"))
        })
    }
}

/// The change in words.
impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nodes =
            |count: u32, what: String| format_counted(count.into(), &format!("{what} node"));
        let percent = |share: f64| format_percent(100.0 * share, 3);
        match self {
            Self::Add(name, count) => f.write_str(&nodes(*count, format!("more {name}"))),
            Self::Retire(name, count) => f.write_str(&nodes(*count, format!("fewer {name}"))),
            Self::Merge(names) => write!(f, "{} merged", names.join(" and ")),
            Self::Set(key, value) => write!(f, "{key} at {value}"),
            Self::Maintenance(start, length) => write!(
                f,
                "{} of maintenance after {}",
                format_duration(*length),
                format_duration(*start)
            ),
            Self::TimeLimits(factor) => write!(
                f,
                "time limits within {} times the run time",
                format_number(*factor, 3)
            ),
            Self::Grow(None, growth) => write!(f, "{} more jobs", percent(*growth)),
            Self::Grow(Some(group), growth) => {
                write!(f, "{} more jobs of {group}", percent(*growth))
            }
            Self::Policy(policy) => write!(f, "the policy {policy}"),
            Self::PowerDown(idle) => write!(f, "nodes off after {} idle", format_duration(*idle)),
            Self::Site(site) => write!(f, "the site {}", site.name),
        }
    }
}

/// Changes that are made together, under a name. As text, they are joined by `+`.
///
/// ```
/// use gridloom_experiment::site::Variant;
///
/// let variant: Variant = "add:gpu=1+grow:20%".parse()?;
/// assert_eq!(variant.name, "1 more gpu node, 20% more jobs");
/// # Ok::<(), gridloom_experiment::site::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Variant {
    /// What results call it.
    pub name: String,
    /// The changes, in the order in which they are made.
    pub changes: Vec<Change>,
}

impl Variant {
    /// A variant that is named after its changes.
    pub fn new(changes: impl IntoIterator<Item = Change>) -> Self {
        let changes: Vec<_> = changes.into_iter().collect();
        let names: Vec<_> = changes.iter().map(Change::to_string).collect();
        Self {
            name: names.join(", "),
            changes,
        }
    }

    /// Sets [`name`](Self::name).
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// A changed copy of `scenario`.
    ///
    /// # Errors
    /// If a change names something that the site or the jobs lack, or a value is out of range.
    pub fn of(&self, scenario: &Scenario) -> Result<Scenario, Error> {
        let mut changed = scenario.clone();
        self.changes
            .iter()
            .try_for_each(|change| change.apply(&mut changed))?;
        changed.site.validate()?;
        Ok(changed)
    }
}

impl FromStr for Variant {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let changes: Result<Vec<_>, _> = text.split('+').map(str::parse).collect();
        changes.map(Self::new)
    }
}
