//! Which probes of a file count, and what to ask of them.

use std::io::Read;
use std::path::Path;

use gridloom_latency::analysis::{Analysis, Findings, Questions};
use gridloom_latency::{Factor, Filter, Retry};
use gridloom_random::Seed;

use super::{Error, Loaded, Loader};
use crate::given::Given;

/// How to read a file of latencies, and how to analyse it. One value can open any number of files.
#[derive(Debug, Clone, Default)]
pub struct Scenario {
    loader: Loader,
    cut_off: Option<f64>,
    retry: Retry,
    min_group: Option<usize>,
    seed: Option<Seed>,
    questions: Questions,
}

impl Scenario {
    /// The best timeout for all the probes of a file of either kind.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how the file is read.
    #[must_use]
    pub fn with_loader(self, mut loader: Loader) -> Self {
        loader.filters = self.loader.filters;
        Self { loader, ..self }
    }

    /// Keeps only the probes that pass this filter too.
    #[must_use]
    pub fn with_filter(mut self, filter: Filter) -> Self {
        self.loader.filters.push(filter);
        self
    }

    /// Counts every probe that waited so many seconds as timed out.
    #[must_use]
    pub fn with_cut_off(mut self, seconds: f64) -> Self {
        self.cut_off = Some(seconds);
        self
    }

    /// As [`Analysis::with_retry`].
    #[must_use]
    pub fn with_retry(self, retry: Retry) -> Self {
        Self { retry, ..self }
    }

    /// As [`Analysis::with_min_group`].
    #[must_use]
    pub fn with_min_group(mut self, probes: usize) -> Self {
        self.min_group = Some(probes);
        self
    }

    /// As [`Analysis::with_seed`].
    #[must_use]
    pub fn with_seed(mut self, seed: impl Into<Seed>) -> Self {
        self.seed = Some(seed.into());
        self
    }

    /// Sets what to find out beyond the best timeout.
    #[must_use]
    pub fn with_questions(self, questions: Questions) -> Self {
        Self { questions, ..self }
    }

    /// Analyses the file at `path`; `-` is standard input. The warnings about the file come
    /// before those about the answer.
    ///
    /// # Errors
    /// If it cannot be read, no probe is left, or its probes cannot answer a question.
    pub fn run(&self, path: impl AsRef<Path>) -> Result<Findings, Error> {
        let path = path.as_ref();
        self.analyse(self.loader.open(path)?)
            .map_err(|error| error.at(path))
    }

    /// Analyses a stream.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn run_on(&self, input: impl Read + Send) -> Result<Findings, Error> {
        self.analyse(self.loader.read(input)?)
    }

    fn analyse(&self, loaded: Loaded) -> Result<Findings, Error> {
        let mut log = loaded.log;
        if let Some(cut_off) = self.cut_off {
            log = log.with_cut_off(cut_off)?;
        }
        let mut findings = Analysis::new(&log)
            .with_retry(self.retry)
            .given(self.min_group, Analysis::with_min_group)
            .given(self.seed, Analysis::with_seed)
            .findings(&self.questions)?;
        let is_of_time = |factor: Factor| !matches!(factor, Factor::Column(_));
        let mut factors = findings.contexts.iter().map(|it| Factor::from(&*it.factor));
        let has_calendar = findings.validity.is_some() || factors.any(is_of_time);
        let in_utc = (has_calendar && self.loader.zone.is_none() && findings.time_zone == "UTC").then(|| {
            "weeks, days and hours are counted in UTC; the setting `time-zone` names another zone".to_owned()
        });
        findings
            .warnings
            .splice(..0, loaded.warnings.into_iter().chain(in_utc));
        Ok(findings)
    }
}
