//! A workflow with its origin, and the figures that need no platform.

use std::io;
use std::path::Path;

use gridloom_core::{files, output};
use gridloom_workflow::Workflow;
use gridloom_workflow::formats::{self, ReadOptions, dot, wfformat};

use super::Error;

/// A workflow, and what is known of where it came from.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Input {
    /// The workflow.
    pub workflow: Workflow,
    /// The format of its file, if it has one.
    pub format: Option<String>,
    /// The MFlop/s at which its run times are stated.
    pub reference_speed: f64,
    /// The dependencies that its file states.
    pub stated_dependencies: usize,
    /// What its reader assumed.
    pub warnings: Vec<String>,
}

impl Input {
    /// Reads a WfFormat or DAX file, gzipped or not; `-` is standard input.
    ///
    /// # Errors
    /// If the file cannot be read, or describes no workflow.
    pub fn open(path: impl AsRef<Path>, options: ReadOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        let reader = files::open(path).map_err(|cause| Error::io(path, cause))?;
        let parsed = formats::read(reader, options).map_err(|error| match error {
            gridloom_workflow::Error::Text(faults) => faults.with_path(path).into(),
            gridloom_workflow::Error::Read(cause) => Error::io(path, io::Error::other(cause)),
            other => other.into(),
        })?;
        Ok(Self {
            workflow: parsed.workflow,
            format: Some(parsed.format),
            reference_speed: options.reference_speed(),
            stated_dependencies: parsed.stated_dependencies,
            warnings: parsed
                .warnings
                .iter()
                .map(|warning| format!("{}: {warning}", path.display()))
                .collect(),
        })
    }

    /// Writes the workflow as DOT if `path` ends in `.dot` or `.gv`, and else as WfFormat 1.5.
    ///
    /// # Errors
    /// If the format cannot hold it, or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let text = match path.extension().map(|end| end.to_ascii_lowercase()) {
            Some(end) if end == "dot" || end == "gv" => dot::print(&self.workflow),
            Some(end) if end != "json" => {
                return Err(Error::Setting(format!(
                    "{}: a workflow is saved as .json (WfFormat) or .dot",
                    path.display()
                )));
            }
            _ => wfformat::print(&self.workflow, self.reference_speed)?,
        };
        output::write(path, text).map_err(|cause| Error::io(path, cause))
    }
}

/// A workflow that has no file, at the default reference speed.
impl From<Workflow> for Input {
    fn from(workflow: Workflow) -> Self {
        Self {
            format: None,
            reference_speed: ReadOptions::DEFAULT_REFERENCE_SPEED,
            stated_dependencies: workflow.dependencies(),
            warnings: Vec::new(),
            workflow,
        }
    }
}

/// The figures of some workflows. Counts and sums cover all of them, and the rest is the greatest
/// that any has.
#[derive(Debug, Clone, PartialEq, Default, serde::Serialize)]
#[non_exhaustive]
pub struct Description {
    /// The dependencies that the files state.
    pub dependencies: usize,
    /// Further dependencies, of a task on the writer of one of its inputs.
    pub implied_dependencies: usize,
    /// The files that the tasks read or write.
    pub files: usize,
    /// Their size.
    pub data_mbit: f64,
    /// The tasks on the longest chain.
    pub levels: usize,
    /// The tasks on the widest level.
    pub width: usize,
    /// The speed at which the next two are stated.
    pub reference_speed_mflops: f64,
    /// The sum of the run times.
    pub run_time_sum_s: f64,
    /// The greatest sum of run times along a chain of tasks, with no transfers.
    pub critical_path_s: f64,
}

impl Description {
    /// The figures of these inputs together.
    pub fn of<'a>(inputs: impl IntoIterator<Item = &'a Input>) -> Self {
        let mut all = Self::default();
        for Input {
            workflow,
            reference_speed,
            stated_dependencies,
            ..
        } in inputs
        {
            let widths = workflow.widths();
            all.dependencies += stated_dependencies;
            all.implied_dependencies +=
                workflow.dependencies().saturating_sub(*stated_dependencies);
            all.files += workflow.files().len();
            all.data_mbit += workflow.files().iter().map(|file| file.size).sum::<f64>();
            all.levels = all.levels.max(widths.len());
            all.width = widths.into_iter().fold(all.width, usize::max);
            all.reference_speed_mflops = all.reference_speed_mflops.max(*reference_speed);
            all.run_time_sum_s +=
                workflow.tasks().iter().map(|task| task.work).sum::<f64>() / reference_speed;
            all.critical_path_s = all
                .critical_path_s
                .max(workflow.critical_path().1 / reference_speed);
        }
        all
    }
}
