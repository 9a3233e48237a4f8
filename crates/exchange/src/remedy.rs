//! The settings that get past a reader's error or warning.

use gridloom_core::Diagnostic;

/// A setting of the reader that would get past an error or a warning. A program can add its own
/// name for that setting, such as a flag, to the message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Remedy {
    /// Name the master, as [`with_master`](crate::simgrid::ReadOptions::with_master) does.
    Master,
    /// Name the master, or give a deployment that does.
    MasterOrDeployment,
    /// Give this file to [`with_deployment`](crate::simgrid::ReadOptions::with_deployment).
    Deployment,
    /// Read with [`with_mega_units`](crate::simgrid::ReadOptions::with_mega_units).
    MegaUnits,
}

impl Remedy {
    /// The remedy for something that a reader of this crate has said, if there is one.
    pub fn of(diagnostic: &Diagnostic) -> Option<Self> {
        [
            Self::Master,
            Self::MasterOrDeployment,
            Self::Deployment,
            Self::MegaUnits,
        ]
        .into_iter()
        .find(|remedy| diagnostic.help.as_deref() == Some(remedy.help()))
    }

    pub(crate) fn help(self) -> &'static str {
        match self {
            Self::Master => "choose one user, or a resource of one machine, as the master",
            Self::MasterOrDeployment => "choose the master, or give a deployment that names it",
            Self::Deployment => {
                "this is a deployment: open the platform, and give this file with it"
            }
            Self::MegaUnits => "if iSPD wrote the file, read its numbers as MFlop/s and Mbit/s",
        }
    }
}
