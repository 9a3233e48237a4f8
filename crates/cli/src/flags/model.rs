//! The flags that say how to read a model.

use std::path::PathBuf;

use gridloom::experiment::model::ReadOptions;

use super::Given;

#[derive(Debug, clap::Args)]
pub(crate) struct ImportArgs {
    /// Make this host of a SimGrid platform, or this GridSim user, the master of all the others
    #[arg(long, value_name = "HOST", help_heading = "Import")]
    master: Option<String>,
    /// Take the masters, workers and tasks of a SimGrid platform from this deployment file
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "master",
        help_heading = "Import"
    )]
    pub(crate) deployment: Option<PathBuf>,
    /// Read a SimGrid file's bare numbers as MFlop and Mbit, as iSPD writes them
    #[arg(long, help_heading = "Import")]
    mega_units: bool,
}

impl ImportArgs {
    pub(crate) fn options(&self) -> ReadOptions {
        ReadOptions::new()
            .with_mega_units(self.mega_units)
            .given(&self.master, ReadOptions::with_master)
            .given(&self.deployment, ReadOptions::with_deployment)
    }
}
