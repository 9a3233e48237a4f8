//! A study of the built-in simulators, as files, flags and programs describe it.

use std::io;
use std::path::{Path, PathBuf};

use gridloom_random::Seed;
use gridloom_study::xml;
use gridloom_text::{files, output, read_to_string};

use super::{Error, Outputs, Results, Simulation, file};
use crate::files::{folder_of, way_between};

/// One simulation or a suite, and the outputs wanted.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Study {
    /// Its title.
    pub name: String,
    /// The seed of the first replication.
    pub seed: u64,
    /// How many times each combination is run. A batch sweep of traces alone is run once.
    pub replications: u32,
    /// The confidence level of the intervals.
    pub confidence: f64,
    /// What is simulated.
    pub simulations: Vec<Simulation>,
    /// What is kept and written.
    pub outputs: Outputs,
    /// The folder that its relative paths start from.
    pub folder: PathBuf,
}

impl Study {
    /// The XML Schema of study files, with or without results.
    pub const SCHEMA: &'static str = include_str!("study.xsd");
    /// The longest study file, with its results.
    pub const MAX_BYTES: u64 = xml::MAX_BYTES;

    /// A study of nothing yet, with ten replications from seed 1 and 95% intervals.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            seed: 1,
            replications: 10,
            confidence: 0.95,
            simulations: Vec::new(),
            outputs: Outputs::default(),
            folder: PathBuf::new(),
        }
    }

    /// Adds a sweep of any kind that [`Simulation`] lists.
    #[must_use]
    pub fn with_simulation(mut self, simulation: impl Into<Simulation>) -> Self {
        self.simulations.push(simulation.into());
        self
    }

    /// Sets [`seed`](Self::seed).
    #[must_use]
    pub fn with_seed(self, seed: impl Into<Seed>) -> Self {
        let seed = seed.into().value();
        Self { seed, ..self }
    }

    /// Sets [`replications`](Self::replications).
    #[must_use]
    pub fn with_replications(self, replications: u32) -> Self {
        Self {
            replications,
            ..self
        }
    }

    /// Sets [`confidence`](Self::confidence).
    #[must_use]
    pub fn with_confidence(self, confidence: f64) -> Self {
        Self { confidence, ..self }
    }

    /// Sets [`outputs`](Self::outputs).
    #[must_use]
    pub fn with_outputs(self, outputs: Outputs) -> Self {
        Self { outputs, ..self }
    }

    /// Sets [`folder`](Self::folder).
    #[must_use]
    pub fn with_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = folder.into();
        self
    }

    /// Reads a study file, or standard input if the path is `-`. Its paths start from its folder.
    ///
    /// # Errors
    /// If it cannot be read, or has faults.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = files::open(path)
            .and_then(|file| read_to_string(file, Self::MAX_BYTES))
            .map_err(Error::io(path))?;
        let study = Self::parse(&text).map_err(|faults| faults.with_path(path))?;
        let folder = folder_of(path).join(&study.folder);
        Ok(study.with_folder(folder))
    }

    /// Reads the text of a study file. Any results in it are left to [`Results::read_xml`].
    ///
    /// # Errors
    /// Every fault, with its place.
    pub fn parse(text: &str) -> Result<Self, gridloom_core::Diagnostics> {
        xml::read(text, file::parse)
    }

    /// The text of a study file that [`parse`](Self::parse) reads back as this study. Policies
    /// of your own are written by name, and a file cannot bring them back.
    pub fn print(&self) -> String {
        file::print(self, None)
    }

    /// The same text with the whole of `results` at its end, as [`Results::read_xml`] reads them.
    pub fn print_with(&self, results: &Results) -> String {
        file::print(self, Some(results))
    }

    /// Writes its study file, whole or not at all, so that its relative paths hold from there.
    /// `-` is standard output.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        output::write(&path, self.as_seen_from(path.as_ref()).print())
    }

    /// The files that it reads, with those that its models name.
    pub fn input_paths(&self) -> Vec<PathBuf> {
        let kinds = self.simulations.iter().map(Simulation::kind);
        kinds
            .flat_map(|kind| kind.input_paths(&self.folder))
            .collect()
    }

    /// What selects or scales its inputs, in words, such as `jobs.swf: first 500`.
    pub fn filters(&self) -> Vec<String> {
        let kinds = self.simulations.iter().map(Simulation::kind);
        kinds.flat_map(|kind| kind.filters()).collect()
    }

    /// Where the command line stores the runs of the study in `file`: `a.xml` has `a.runs`.
    pub fn store_beside(file: impl AsRef<Path>) -> PathBuf {
        file.as_ref().with_extension("runs")
    }

    /// This study as a file at `path` must state it.
    pub(super) fn as_seen_from(&self, path: &Path) -> Self {
        let way = way_between(folder_of(path), &self.folder);
        way.into_iter().fold(self.clone(), Self::with_folder)
    }
}
