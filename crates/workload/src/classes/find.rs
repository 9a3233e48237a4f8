//! Finding job classes in a log by k-means.

mod rates;

use gridloom_core::Label;
use gridloom_core::units::{HOUR, format_count};
use gridloom_random::Seed;
use gridloom_stats::Moments;
use gridloom_stats::kmeans::{self, Clustering, KMeans, Points, Start};

use super::log::{Column, Usage};
use super::peak::Peak;
use super::scale::Axes;
use super::table::NO_PEAK_JOBS;
use super::{
    ClassTable, Classification, DailyWindow, Error, Fit, Log, RateMethod, Scaling, feature,
};

/// The settings of a search for job classes.
///
/// All jobs are clustered. Each class's rates and width then come from its jobs that arrived in
/// the peak hours.
///
/// ```
/// use gridloom_core::Job;
/// use gridloom_workload::classes::{Finder, Log};
///
/// let job = |index: u64| {
///     let (width, run_time) = if index % 2 == 0 { (1, 60.0) } else { (32, 7200.0) };
///     Job::new(index, index as f64 * 900.0).with_processors(width).with_run_time(run_time)
/// };
/// let found = Finder::new().find(&Log::from_jobs((0..500).map(job))?)?;
/// assert_eq!(found.knee, 2);
/// assert_eq!(found.classes[1].arrivals_per_hour, 2.0);
/// assert_eq!(found.classes[1].width, 32.0);
/// # Ok::<(), gridloom_workload::classes::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Finder {
    features: Vec<String>,
    scaling: Scaling,
    classes: Option<usize>,
    max_classes: usize,
    start: Start,
    restarts: usize,
    seed: Seed,
    peak: Peak,
    rate_method: RateMethod,
    weighted_widths: bool,
    empirical_service: bool,
}

impl Default for Finder {
    fn default() -> Self {
        Self::new()
    }
}

impl Finder {
    /// The most classes that can be looked for.
    pub const MAX_CLASSES: usize = 100;
    /// The most starts for each number of classes.
    pub const MAX_RESTARTS: usize = 10_000;
    /// A feature is taken by default if this share of the jobs have it.
    const USUALLY_KNOWN: f64 = 0.9;

    /// The paper's features and peak hours (08:00 to 18:00), and the knee among 1 to 12
    /// classes, each from ten k-means++ starts with seed 1.
    pub fn new() -> Self {
        Self {
            features: Vec::new(),
            scaling: Scaling::default(),
            classes: None,
            max_classes: 12,
            start: Start::default(),
            restarts: 10,
            seed: Seed::new(1),
            peak: Peak {
                window: DailyWindow::OFFICE_HOURS,
                weekdays_only: false,
            },
            rate_method: RateMethod::default(),
            weighted_widths: false,
            empirical_service: false,
        }
    }

    /// Groups by these [features](feature). With none, those of the paper's five are taken
    /// that nine jobs in ten have.
    #[must_use]
    pub fn with_features(mut self, features: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.features = features.into_iter().map(Into::into).collect();
        self
    }

    /// The features that were chosen.
    pub fn features(&self) -> &[String] {
        &self.features
    }

    /// Sets how features are scaled.
    #[must_use]
    pub fn with_scaling(self, scaling: Scaling) -> Self {
        Self { scaling, ..self }
    }

    /// Takes this many classes, wherever the knee is.
    #[must_use]
    pub fn with_classes(mut self, classes: usize) -> Self {
        self.classes = Some(classes);
        self
    }

    /// Sets where the fit curve ends.
    #[must_use]
    pub fn with_max_classes(self, max_classes: usize) -> Self {
        Self {
            max_classes,
            ..self
        }
    }

    /// Sets how k-means chooses its first centres.
    #[must_use]
    pub fn with_start(self, start: Start) -> Self {
        Self { start, ..self }
    }

    /// Sets how many starts compete for each number of classes.
    #[must_use]
    pub fn with_restarts(self, restarts: usize) -> Self {
        Self { restarts, ..self }
    }

    /// Sets the seed of the starts.
    #[must_use]
    pub fn with_seed(mut self, seed: impl Into<Seed>) -> Self {
        self.seed = seed.into();
        self
    }

    /// Sets the peak hours, on the log's clock.
    #[must_use]
    pub fn with_peak(mut self, window: DailyWindow) -> Self {
        self.peak.window = window;
        self
    }

    /// Leaves Saturdays and Sundays out of the peak hours. The log must have dates.
    #[must_use]
    pub fn with_weekdays_only(mut self, weekdays_only: bool) -> Self {
        self.peak.weekdays_only = weekdays_only;
        self
    }

    /// Sets how arrival rates are taken.
    #[must_use]
    pub fn with_rate_method(self, rate_method: RateMethod) -> Self {
        Self {
            rate_method,
            ..self
        }
    }

    /// Weights each job's width by its run time. A class then keeps its true load even where
    /// its wider jobs run longer, which the paper's plain mean does not.
    #[must_use]
    pub fn with_weighted_widths(self, weighted_widths: bool) -> Self {
        Self {
            weighted_widths,
            ..self
        }
    }

    /// Gives each class the shape of its own run times, not the exponential law.
    #[must_use]
    pub fn with_empirical_service(self, empirical_service: bool) -> Self {
        Self {
            empirical_service,
            ..self
        }
    }

    /// Finds the classes.
    ///
    /// # Errors
    /// If a setting is out of range, a chosen feature is not in the log, there are fewer kinds
    /// of job than classes, or the log has no jobs in the peak hours.
    pub fn find(&self, log: &Log) -> Result<Classification, Error> {
        let peak_hours = self.check(log)?;
        let mut warnings = log.assumptions.clone();
        if log.has_unknown_zone && self.peak.window != DailyWindow::WHOLE_DAY {
            warnings.push(format!(
                "the log names no time zone, so the peak hours {} are in UTC; the setting \
                 `time-zone` names the site's own",
                self.peak.window
            ));
        }
        warnings.extend(self.idle_days(&log.jobs, peak_hours));
        let features = self.usable_features(log, &mut warnings)?;
        let (fit_curve, knee, clustering) = self.cluster(log, &features)?;

        let mut members = vec![Vec::new(); clustering.sizes.len()];
        for (job, &cluster) in log.jobs.iter().zip(&clustering.labels) {
            members[cluster].push(*job);
        }
        let describe =
            |(cluster, jobs): (usize, &Vec<Usage>)| (cluster, self.describe(jobs, peak_hours));
        let mut found: Vec<_> = members.iter().enumerate().map(describe).collect();
        found.sort_by(|(_, (a, _)), (_, (b, _))| {
            a.mean_run_time_s
                .total_cmp(&b.mean_run_time_s)
                .then(a.width.total_cmp(&b.width))
        });
        let mut rank_of_cluster = vec![0; found.len()];
        for (rank, (cluster, (evidence, class))) in found.iter_mut().enumerate() {
            rank_of_cluster[*cluster] = rank;
            class.name = class_name(rank);
            evidence.name = class_name(rank);
        }
        let (classes, rows): (Vec<_>, Vec<_>) = found.into_iter().map(|(_, pair)| pair).unzip();
        let whole_work: f64 = log.jobs.iter().map(|job| job.width * job.run_time).sum();
        let log_load_nodes = whole_work / (log.span.1 - log.span.0);
        let table = ClassTable::new(rows)?.with_unit(log.unit);
        let table = table.with_log_load(rates::rounded(log_load_nodes));

        let peak_jobs = log.jobs.iter().filter(|job| self.in_peak(job));
        let work: f64 = peak_jobs.map(|job| job.width * job.run_time).sum();
        let mut classification = Classification {
            read: log.len() as u64 + log.skipped,
            skipped: log.skipped,
            unit: log.unit,
            features: features
                .into_iter()
                .map(|(column, _)| column.name)
                .collect(),
            scaling: self.scaling,
            peak: self.peak.window,
            weekdays_only: self.peak.weekdays_only,
            peak_hours,
            rate_method: self.rate_method,
            fit_curve,
            knee,
            classes,
            offered_load_nodes: table.offered_load(),
            measured_load_nodes: work / (peak_hours * HOUR),
            log_load_nodes,
            warnings,
            table,
            labels: clustering
                .labels
                .iter()
                .map(|&cluster| rank_of_cluster[cluster])
                .collect(),
        };
        classification.warnings.extend(self.doubts(&classification));
        Ok(classification)
    }

    fn in_peak(&self, job: &Usage) -> bool {
        self.peak.stretch_of(job.submit).is_some()
    }

    /// Checks the settings against the log, and gives the peak hours that it spans.
    fn check(&self, log: &Log) -> Result<f64, Error> {
        let refuse = |message: String| Err(Error::Setting(message));
        for (what, value, limit) in [
            ("classes", self.classes.unwrap_or(1), Self::MAX_CLASSES),
            ("classes", self.max_classes, Self::MAX_CLASSES),
            ("restarts", self.restarts, Self::MAX_RESTARTS),
        ] {
            if !(1..=limit).contains(&value) {
                return refuse(format!(
                    "the number of {what} must be from 1 to {limit}, found {value}"
                ));
            }
        }
        if self.peak.weekdays_only && !log.dated {
            return refuse("the log has no dates, so its weekdays are unknown".into());
        }
        let submits: Moments = log.jobs.iter().map(|job| job.submit).collect();
        let Some((first, last)) = submits.min().zip(submits.max()) else {
            let skipped = format_count(log.skipped);
            return refuse(format!(
                "no job has both a run time and a width ({skipped} read)"
            ));
        };
        if first == last {
            return refuse("an arrival rate needs jobs submitted at two different times".into());
        }
        let hours = self.peak.hours_between(first, last);
        if hours <= 0.0 || !log.jobs.iter().any(|job| self.in_peak(job)) {
            return refuse(format!("{NO_PEAK_JOBS} {}", self.peak.window));
        }
        Ok(hours)
    }

    fn usable_features(
        &self,
        log: &Log,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<(Column, Axes)>, Error> {
        let chosen = !self.features.is_empty();
        let names = if chosen {
            self.features.iter().map(String::as_str).collect()
        } else {
            feature::PAPER.to_vec()
        };
        let mut usable: Vec<(Column, Axes)> = Vec::new();
        for name in names {
            let column = match log.column(name) {
                Some(column) if usable.iter().all(|(taken, _)| taken.name != column.name) => column,
                None if chosen => {
                    let known = log.features().join(", ");
                    return Err(Error::Setting(format!(
                        "the log has no feature `{name}`; it has {known}"
                    )));
                }
                _ => continue,
            };
            let known = column.known().count();
            let lacking = format!(
                "{} of {} jobs lack `{name}`",
                format_count((log.len() - known) as u64),
                format_count(log.len() as u64)
            );
            if !chosen && (known as f64) < Self::USUALLY_KNOWN * log.len() as f64 {
                warnings.push(format!("{lacking}, so it was not used"));
            } else if let Some(axes) = Axes::new(&column, self.scaling) {
                warnings.extend(
                    (known < log.len()).then(|| format!("{lacking}, and were given its mean")),
                );
                usable.push((column, axes));
            } else if chosen {
                warnings.push(format!(
                    "`{name}` is the same for every job, so it was not used"
                ));
            }
        }
        Ok(usable)
    }

    fn cluster(
        &self,
        log: &Log,
        features: &[(Column, Axes)],
    ) -> Result<(Vec<Fit>, usize, Clustering), Error> {
        // Points go in by submit time, so that the order of the log's lines does not matter.
        let mut order: Vec<_> = (0..log.len()).collect();
        order.sort_by(|&a, &b| {
            let key = |job: usize| {
                [
                    log.jobs[job].submit,
                    log.jobs[job].run_time,
                    log.jobs[job].width,
                ]
            };
            key(a)
                .partial_cmp(&key(b))
                .expect("the log holds only finite values")
        });
        let mut values = Vec::new();
        for &job in &order {
            features
                .iter()
                .for_each(|(column, axes)| axes.place(column.get(job), &mut values));
        }
        if features.is_empty() {
            values.resize(log.len(), 0.0);
        }
        let invalid = |error: kmeans::Error| Error::Setting(error.to_string());
        let points = Points::new(&values, values.len() / log.len()).map_err(invalid)?;
        let kmeans = KMeans::new()
            .with_start(self.start)
            .with_restarts(self.restarts)
            .with_seed(self.seed);
        let longest = self.max_classes.max(self.classes.unwrap_or(1));
        let mut curve = kmeans.fit_curve(points, longest).map_err(invalid)?;

        let total = curve.fits[0].inertia;
        let fit = |fit: &Clustering| Fit {
            classes: fit.sizes.len(),
            unexplained_pct: if total > 0.0 {
                100.0 * fit.inertia / total
            } else {
                0.0
            },
        };
        let fits: Vec<_> = curve.fits.iter().map(fit).collect();
        let knee = curve.knee();
        let classes = self.classes.unwrap_or(knee);
        if classes > fits.len() {
            return Err(Error::Setting(format!(
                "{classes} classes need as many kinds of job, and the log has only {}",
                fits.len()
            )));
        }
        let mut clustering = curve.fits.swap_remove(classes - 1);
        for (label, job) in clustering.labels.clone().into_iter().zip(order) {
            clustering.labels[job] = label;
        }
        Ok((fits, knee, clustering))
    }
}

/// A to Z, then AA and on, as a spreadsheet names its columns.
fn class_name(rank: usize) -> Label {
    let letter = |index: usize| char::from(b'A' + index as u8);
    let first = (rank / 26).checked_sub(1).map(letter);
    first
        .into_iter()
        .chain([letter(rank % 26)])
        .collect::<String>()
        .into()
}
