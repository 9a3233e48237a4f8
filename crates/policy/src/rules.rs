//! The rule language: dispatch policies without Rust.
//!
//! A rule file says which waiting task goes next, and which slave gets it.
//!
//! ```
//! use gridloom_policy::dispatch::Factory;
//! use gridloom_policy::rules::{self, Expression, Rule, Rules, Scope};
//!
//! let parsed = rules::parse(
//!     "SCHEDULER LeastWork STATIC
//!      TASK SCHEDULER: FIFO
//!      RESOURCE SCHEDULER: CRESCENT([MFE] / [PP])",
//! )?;
//!
//! let backlog = Expression::parse("[MFE] / [PP]", Scope::Resource)?;
//! let built = Rules::new("LeastWork", Rule::Fifo, Rule::Crescent(backlog))?;
//! assert_eq!(parsed, built);
//! assert_eq!(rules::parse(&rules::print(&built))?, built);
//!
//! let policy = Factory::from(built);
//! assert_eq!(policy.name(), "LeastWork");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backlog;
mod expression;
mod parser;
mod policy;
mod resources;
mod tokens;
mod variable;

use std::fmt;
use std::io::{self, BufRead};

use gridloom_core::Diagnostics;

pub use expression::Expression;
pub use variable::{Scope, Variable};

/// The longest rule file, in bytes.
pub const MAX_BYTES: usize = 1 << 20;
/// The deepest nesting of parentheses in an expression.
pub const MAX_NESTING: usize = 64;
/// The most variables and constants in one expression.
pub const MAX_OPERANDS: usize = 1000;
/// The shortest period of polling, in seconds.
pub const MIN_INTERVAL: f64 = 0.001;

/// Reads the text of a rule file.
///
/// # Errors
/// The first fault of each clause, with its place.
pub fn parse(text: &str) -> Result<Rules, Diagnostics> {
    parser::file(text)
}

/// Reads a rule file in UTF-8, UTF-16 or Latin-1, with any line ends.
///
/// # Errors
/// If reading fails, the file is longer than [`MAX_BYTES`], or [`parse`] refuses it.
pub fn read(reader: impl BufRead) -> Result<Rules, Error> {
    let text = gridloom_core::text::read_to_string(reader, MAX_BYTES as u64)?;
    Ok(parse(&text)?)
}

/// The text of a rule file, in iSPD's own spelling. [`parse`] gives the same rules back.
pub fn print(rules: &Rules) -> String {
    rules.to_string()
}

/// Rules that cannot be read or built.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The text has faults.
    #[error(transparent)]
    Text(#[from] Diagnostics),
    /// A value given to [`Rules`] is not one that the language allows.
    #[error("{0}")]
    Setting(String),
}

/// How to choose one of several tasks, or one of several slaves.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Rule {
    /// `FIFO`: the oldest task, or the next slave in turn.
    Fifo,
    /// `RANDOM`: any, all equally likely.
    Random,
    /// `CRESCENT`: the one with the least value. The first wins a tie.
    Crescent(Expression),
    /// `DECREASING`: the one with the greatest value. The first wins a tie.
    Decreasing(Expression),
}

impl Rule {
    /// The expression by which it ranks, if it has one.
    pub fn expression(&self) -> Option<&Expression> {
        match self {
            Self::Fifo | Self::Random => None,
            Self::Crescent(expression) | Self::Decreasing(expression) => Some(expression),
        }
    }

    /// The steps of the value that it minimises.
    fn cost(&self) -> Option<Vec<expression::Step>> {
        let mut steps = self.expression()?.steps.clone();
        if matches!(self, Self::Decreasing(_)) {
            steps.push(expression::Step::Negate);
        }
        Some(steps)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fifo => f.write_str("FIFO"),
            Self::Random => f.write_str("RANDOM"),
            Self::Crescent(expression) => write!(f, "CRESCENT({expression})"),
            Self::Decreasing(expression) => write!(f, "DECREASING({expression})"),
        }
    }
}

/// When the master asks its slaves what they hold.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub enum Update {
    /// `STATIC`: never. The master counts what it has sent and what has come back.
    #[default]
    Static,
    /// `DYNAMIC TASK ENTRY`: when a task reaches the master.
    TaskEntry,
    /// `DYNAMIC TASK DISPACTH`: when the master sends a task.
    TaskDispatch,
    /// `DYNAMIC TASK COMPLETED`: when a result comes back.
    TaskCompleted,
    /// `DYNAMIC TIME INTERVAL`: with this period, in seconds.
    Interval(f64),
}

impl fmt::Display for Update {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Static => f.write_str("STATIC"),
            Self::TaskEntry => f.write_str("DYNAMIC TASK ENTRY"),
            Self::TaskDispatch => f.write_str("DYNAMIC TASK DISPACTH"),
            Self::TaskCompleted => f.write_str("DYNAMIC TASK COMPLETED"),
            Self::Interval(seconds) => write!(f, "DYNAMIC TIME INTERVAL {seconds}"),
        }
    }
}

/// The checked content of a rule file.
#[derive(Debug, Clone, PartialEq)]
pub struct Rules {
    name: String,
    tasks_per_resource: Option<u32>,
    tasks_per_user: Option<u32>,
    update: Update,
    task_rule: Rule,
    resource_rule: Rule,
}

impl Rules {
    /// Static rules without a restriction.
    ///
    /// # Errors
    /// If `name` is not a word, or a rule uses a variable of the other one.
    pub fn new(name: &str, task_rule: Rule, resource_rule: Rule) -> Result<Self, Error> {
        if !tokens::is_word(name) {
            return Err(Error::Setting(format!(
                "a scheduler's name is a letter followed by letters, digits, `_` or `-`, \
                 found `{name}`"
            )));
        }
        for (rule, scope) in [(&task_rule, Scope::Task), (&resource_rule, Scope::Resource)] {
            let mut variables = rule
                .expression()
                .into_iter()
                .flat_map(Expression::variables);
            if let Some(stray) = variables.find(|variable| variable.scope() != scope) {
                return Err(Error::Setting(stray.misplaced()));
            }
        }
        Ok(Self {
            name: name.to_owned(),
            tasks_per_resource: None,
            tasks_per_user: None,
            update: Update::Static,
            task_rule,
            resource_rule,
        })
    }

    /// `RESTRICT limit TASKPER RESOURCE`: no slave has more tasks outstanding.
    ///
    /// # Errors
    /// If `limit` is 0.
    pub fn with_tasks_per_resource(mut self, limit: u32) -> Result<Self, Error> {
        self.tasks_per_resource = Some(check_limit(limit).map_err(Error::Setting)?);
        Ok(self)
    }

    /// `RESTRICT limit TASKPER USER`: no user has more tasks outstanding.
    ///
    /// # Errors
    /// If `limit` is 0.
    pub fn with_tasks_per_user(mut self, limit: u32) -> Result<Self, Error> {
        self.tasks_per_user = Some(check_limit(limit).map_err(Error::Setting)?);
        Ok(self)
    }

    /// Says when slaves are polled.
    ///
    /// # Errors
    /// If an interval is shorter than [`MIN_INTERVAL`], or not finite.
    pub fn with_update(mut self, update: Update) -> Result<Self, Error> {
        if let Update::Interval(seconds) = update {
            check_interval(seconds).map_err(Error::Setting)?;
        }
        self.update = update;
        Ok(self)
    }

    /// The scheduler's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The most tasks outstanding at one slave.
    pub fn tasks_per_resource(&self) -> Option<u32> {
        self.tasks_per_resource
    }

    /// The most tasks outstanding for one user.
    pub fn tasks_per_user(&self) -> Option<u32> {
        self.tasks_per_user
    }

    /// When slaves are polled.
    pub fn update(&self) -> Update {
        self.update
    }

    /// How the next task is chosen.
    pub fn task_rule(&self) -> &Rule {
        &self.task_rule
    }

    /// How its slave is chosen.
    pub fn resource_rule(&self) -> &Rule {
        &self.resource_rule
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "SCHEDULER {}", self.name)?;
        if let Some(limit) = self.tasks_per_resource {
            writeln!(f, "RESTRICT {limit} TASKPER RESOURCE")?;
        }
        if let Some(limit) = self.tasks_per_user {
            writeln!(f, "RESTRICT {limit} TASKPER USER")?;
        }
        writeln!(f, "{}", self.update)?;
        writeln!(f, "TASK SCHEDULER: {}", self.task_rule)?;
        writeln!(f, "RESOURCE SCHEDULER: {}", self.resource_rule)
    }
}

fn check_limit(limit: u32) -> Result<u32, String> {
    match limit {
        0 => Err("a restriction to 0 tasks lets nothing run".to_owned()),
        _ => Ok(limit),
    }
}

fn check_interval(seconds: f64) -> Result<f64, String> {
    if seconds.is_finite() && seconds >= MIN_INTERVAL {
        Ok(seconds)
    } else {
        Err(format!(
            "expected an interval of at least {MIN_INTERVAL} s, found {seconds}"
        ))
    }
}
