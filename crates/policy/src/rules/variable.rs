//! The variables of the two rules.

use std::fmt;

/// Which of a file's two rules an expression belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scope {
    /// `TASK SCHEDULER`.
    Task,
    /// `RESOURCE SCHEDULER`.
    Resource,
}

impl Scope {
    /// The variables that this rule may use.
    pub fn variables(self) -> impl Iterator<Item = Variable> {
        (Variable::ALL.iter().copied()).filter(move |variable| variable.scope() == self)
    }

    pub(super) fn clause(self) -> &'static str {
        match self {
            Self::Task => "TASK SCHEDULER",
            Self::Resource => "RESOURCE SCHEDULER",
        }
    }
}

macro_rules! variables {
    ($($variant:ident, $code:literal, $scope:ident, $meaning:literal;)*) => {
        /// A quantity that an expression may use.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Variable {
            $(#[doc = concat!("`[", $code, "]`: ", $meaning, ".")] $variant,)*
        }

        impl Variable {
            pub(super) const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in a rule file, without the brackets.
            pub fn code(self) -> &'static str {
                match self { $(Self::$variant => $code,)* }
            }

            /// The rule that may use it.
            pub fn scope(self) -> Scope {
                match self { $(Self::$variant => Scope::$scope,)* }
            }

            /// What it stands for, with its unit.
            pub fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning,)* }
            }
        }
    };
}

variables! {
    Work, "TCP", Task, "the task's work, in MFlop";
    Data, "TC", Task, "the task's data, in Mbit";
    Submit, "TCR", Task, "the task's submit time, in seconds";
    UserSubmitted, "NTS", Task, "how many tasks its user has submitted";
    UserCompleted, "NTC", Task, "how many of its user's tasks are complete";
    UserPower, "PCU", Task, "the power of the slaves that its user owns, in MFlop/s";
    Power, "PP", Resource, "the slave's nominal power, in MFlop/s";
    Bandwidth, "LC", Resource, "the mean bandwidth along the route to the slave, in Mbit/s";
    ChosenWork, "TCT", Resource, "the chosen task's work, in MFlop";
    ChosenData, "TCMT", Resource, "the chosen task's data, in Mbit";
    OutstandingTasks, "NTE", Resource, "the tasks outstanding at the slave";
    OutstandingWork, "MFE", Resource, "the work outstanding at the slave, in MFlop";
}

impl Variable {
    /// The message for finding it in the other rule.
    pub(super) fn misplaced(self) -> String {
        let (meaning, clause) = (self.meaning(), self.scope().clause());
        format!("`{self}` ({meaning}) belongs in the {clause} rule")
    }
}

impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}]", self.code())
    }
}
