//! One module for each command. A large one keeps its flags in `args`, and its printing in `text`.

mod batch;
mod capacity;
mod classes;
mod edit;
mod generate;
mod grid;
mod init;
mod latency;
mod model;
mod site;
mod study;
mod trace;
mod workflow;

use clap::{CommandFactory, Subcommand};

use crate::ui::Ui;

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Write starter files to run and change
    Init(init::Args),
    /// Inspect and convert workload traces
    #[command(subcommand)]
    Trace(Box<trace::Command>),
    /// Check and convert grid models
    #[command(subcommand)]
    Model(Box<model::Command>),
    /// Simulate a grid model, or compare policies on it
    Grid(Box<grid::Args>),
    /// Simulate a workflow on a grid model, or compare policies on it
    Workflow(Box<workflow::Args>),
    /// Describe a cluster, from Slurm's settings or from a log alone
    #[command(subcommand)]
    Site(Box<site::Command>),
    /// Replay a trace on a pool of nodes, or on a site
    Batch(Box<batch::Args>),
    /// Find the smallest pool that keeps a service level, or what to buy for a site
    Capacity(Box<capacity::Args>),
    /// Find when a stuck job should be resubmitted
    Latency(Box<latency::Args>),
    /// Find job classes in a log, or generate a synthetic trace
    #[command(subcommand)]
    Workload(Workload),
    /// Run many simulations, on this machine or a Slurm cluster
    #[command(subcommand)]
    Study(study::Command),
    /// Draw and simulate a grid model in the browser
    Edit(Box<edit::Args>),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Subcommand)]
pub(crate) enum Workload {
    /// Group a log's jobs into classes, for `capacity`
    Classes(Box<classes::Args>),
    /// Write a synthetic trace
    Generate(Box<generate::Args>),
}

impl Command {
    pub(crate) fn run(self, ui: &Ui) -> anyhow::Result<()> {
        match self {
            Self::Init(args) => init::run(args, ui),
            Self::Trace(command) => trace::run(*command, ui),
            Self::Model(command) => model::run(*command, ui),
            Self::Grid(args) => grid::run(*args, ui),
            Self::Workflow(args) => workflow::run(*args, ui),
            Self::Site(command) => site::run(*command, ui),
            Self::Batch(args) => batch::run(*args, ui),
            Self::Capacity(args) => capacity::run(*args, ui),
            Self::Latency(args) => latency::run(*args, ui),
            Self::Workload(Workload::Classes(args)) => classes::run(*args, ui),
            Self::Workload(Workload::Generate(args)) => generate::run(*args, ui),
            Self::Study(command) => study::run(command, ui),
            Self::Edit(args) => edit::run(*args, ui),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut crate::Cli::command(), "gridloom", &mut script);
                ui.print(&String::from_utf8(script)?)
            }
        }
    }
}
