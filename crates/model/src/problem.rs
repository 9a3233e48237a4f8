//! What can be wrong with a model, and where.

use std::fmt;

use gridloom_core::Severity;

use crate::Model;

/// The part of a [`Model`] that a problem concerns. Each number indexes the model's list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(
    feature = "serde",
    serde(rename_all = "snake_case", tag = "kind", content = "index")
)]
#[non_exhaustive]
pub enum Subject {
    /// The model as a whole.
    Model,
    /// A host.
    Host(u32),
    /// A cluster.
    Cluster(u32),
    /// An internet node.
    Internet(u32),
    /// A link.
    Link(u32),
    /// A given route.
    Route(u32),
    /// An outage.
    Outage(u32),
    /// One set of a machine load, or with 0 any other load.
    Load(u32),
    /// The list of masters that receive the load.
    Receivers,
}

impl Subject {
    /// The name of this host, cluster, internet node or link of `model`.
    pub fn icon(self, model: &Model) -> Option<&str> {
        Some(match self {
            Self::Host(index) => &model.hosts.get(index as usize)?.name,
            Self::Cluster(index) => &model.clusters.get(index as usize)?.name,
            Self::Internet(index) => &model.internets.get(index as usize)?.name,
            Self::Link(index) => &model.links.get(index as usize)?.name,
            _ => return None,
        })
    }

    /// How a message refers to it.
    pub(crate) fn describe(self, model: &Model) -> String {
        let name = self.icon(model).unwrap_or_default();
        let name = &name[..name.floor_char_boundary(80)];
        match self {
            Self::Model => "the model".to_owned(),
            Self::Host(_) => format!("host `{name}`"),
            Self::Cluster(_) => format!("cluster `{name}`"),
            Self::Internet(_) => format!("internet node `{name}`"),
            Self::Link(_) => format!("link `{name}`"),
            Self::Route(index) => {
                let route = &model.routes[index as usize];
                format!("the route from `{}` to `{}`", route.from, route.to)
            }
            Self::Outage(index) => {
                format!("the outage of `{}`", model.outages[index as usize].target)
            }
            Self::Load(_) | Self::Receivers => "the load".to_owned(),
        }
    }
}

/// The value of a [`Subject`] that a problem concerns.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(
    feature = "serde",
    serde(rename_all = "snake_case", tag = "kind", content = "index")
)]
#[non_exhaustive]
pub enum Field {
    /// Its name, which also stands for the subject as a whole. For an outage or a load, the
    /// name of its target, master or file.
    Name,
    /// The power.
    Power,
    /// The background load.
    Load,
    /// The number of cores.
    Cores,
    /// The number of nodes or tasks.
    Count,
    /// The bandwidth.
    Bandwidth,
    /// The latency.
    Latency,
    /// The owner.
    Owner,
    /// The policy.
    Policy,
    /// Where a link or a route starts.
    From,
    /// Where a link or a route ends.
    To,
    /// One of its slaves, hops, windows or receivers. For a random outage, 0 is the failure
    /// law and 1 the repair law.
    Item(u32),
    /// The law of the tasks' work.
    Work,
    /// The law of the tasks' data.
    Data,
    /// The tasks' arrivals.
    Arrivals,
}

/// One error or warning about a model.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Problem {
    /// Whether it stops the model from running.
    pub severity: Severity,
    /// The part of the model concerned.
    pub subject: Subject,
    /// The value concerned.
    pub field: Field,
    /// The subject's name, if it is an icon.
    pub icon: Option<String>,
    /// What is wrong.
    pub message: String,
    /// How to put it right.
    pub help: Option<String>,
}

impl Problem {
    /// An error that another check has found in `model`, such as an unknown policy.
    pub fn error(
        model: &Model,
        subject: Subject,
        field: Field,
        message: impl Into<String>,
    ) -> Self {
        Self {
            severity: Severity::Error,
            subject,
            field,
            icon: subject.icon(model).map(str::to_owned),
            message: message.into(),
            help: None,
        }
    }

    /// Whether it stops the model from running.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, " ({help})"))
    }
}

/// A model that cannot run. It prints one line for each error.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.lines())]
#[non_exhaustive]
pub struct Error {
    /// Its errors and warnings.
    pub problems: Vec<Problem>,
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self {
            problems: vec![problem],
        }
    }
}

impl Error {
    fn lines(&self) -> String {
        let errors = self.problems.iter().filter(|problem| problem.is_error());
        errors
            .map(Problem::to_string)
            .collect::<Vec<_>>()
            .join("\n")
    }
}
