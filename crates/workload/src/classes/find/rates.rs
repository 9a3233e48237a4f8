//! From a cluster's jobs to its rates and width.

use gridloom_core::units::{DAY, HOUR, format_number};
use gridloom_core::{Label, Law};
use gridloom_stats::Moments;

use super::Finder;
use crate::classes::log::Usage;
use crate::classes::{Class, Classification, FoundClass, RateMethod};

impl Finder {
    /// A table's load may be this many times the log's, or a share as small, without a warning.
    const LOAD_TOLERANCE: f64 = 1.15;

    /// A cluster's evidence and its row of the table, both still without a name.
    pub(super) fn describe(&self, jobs: &[Usage], peak_hours: f64) -> (FoundClass, Class) {
        const SAMPLE: usize = 300;
        let peak: Vec<_> = jobs
            .iter()
            .copied()
            .filter(|job| self.in_peak(job))
            .collect();
        let mut submits: Vec<_> = peak.iter().map(|job| job.submit).collect();
        submits.sort_by(f64::total_cmp);
        let counted = peak.len() as f64 / peak_hours;
        let arrivals = match self.rate_method {
            RateMethod::Gaps => self.peak.rate_from_gaps(&submits).unwrap_or(counted),
            RateMethod::Count => counted,
        };

        let basis = if peak.is_empty() { jobs } else { &peak };
        let run_times: Moments = basis.iter().map(|job| job.run_time).collect();
        let mean = run_times.mean().unwrap_or(0.0);
        let weight = |job: &Usage| {
            if self.weighted_widths && mean > 0.0 {
                job.run_time
            } else {
                1.0
            }
        };
        let width = basis.iter().map(|job| job.width * weight(job)).sum::<f64>()
            / basis.iter().map(weight).sum::<f64>();
        // Logs count whole seconds, so a class of jobs that took 0 s took under one.
        let services = HOUR / if mean > 0.0 { mean } else { 0.5 };
        let mut class = Class::new(0, rounded(arrivals), rounded(services), rounded(width));
        if self.empirical_service && mean > 0.0 {
            class = class.with_service_law(empirical_law(basis));
        }

        let mut jobs_by_hour = [0; 24];
        for job in jobs {
            jobs_by_hour[((job.submit.rem_euclid(DAY) / HOUR) as usize).min(23)] += 1;
        }
        let sample = jobs.iter().step_by(jobs.len().div_ceil(SAMPLE));
        let evidence = FoundClass {
            name: Label::default(),
            jobs: jobs.len() as u64,
            peak_jobs: peak.len() as u64,
            arrivals_per_hour: class.arrivals_per_hour,
            counted_arrivals_per_hour: rounded(counted),
            services_per_hour: class.services_per_hour,
            mean_run_time_s: mean,
            run_time_cv: run_times
                .std_dev()
                .filter(|_| mean > 0.0)
                .map(|spread| spread / mean),
            width: class.width,
            offered_load_nodes: class.offered_load(),
            jobs_by_hour,
            sample: sample.map(|job| (job.width, job.run_time)).collect(),
        };
        (evidence, class)
    }

    /// A dump of the jobs that ended in some days begins with a few that were submitted long
    /// before, and a log of a weekday site has empty weekends. Both dilute counted rates.
    pub(super) fn idle_days(&self, jobs: &[Usage], peak_hours: f64) -> Option<String> {
        let mut submits: Vec<_> = jobs.iter().map(|job| job.submit).collect();
        submits.sort_by(f64::total_cmp);
        let lulls = submits
            .windows(2)
            .filter(|pair| pair[1] - pair[0] > 1.5 * DAY);
        let idle: f64 = lulls
            .map(|pair| self.peak.hours_between(pair[0], pair[1]))
            .sum();
        (idle > 0.2 * peak_hours).then(|| {
            format!(
                "{:.0}% of the peak hours fall in days without a job, which lowers counted rates \
                 and the jobs' own load; if they are not typical, give the setting `since` or \
                 the setting `weekdays`",
                100.0 * idle / peak_hours
            )
        })
    }

    /// Where the table departs from the log enough to change a purchase.
    pub(super) fn doubts(&self, found: &Classification) -> Vec<String> {
        let far = |a: f64, b: f64| a > 0.0 && b > 0.0 && (a / b).max(b / a) > Self::LOAD_TOLERANCE;
        let load = |load: f64| format!("{} {}", format_number(load, 3), found.unit);
        let counted = |class: &FoundClass| {
            class.counted_arrivals_per_hour / class.services_per_hour * class.width
        };
        let counted: f64 = found.classes.iter().map(counted).sum();
        let mut doubts = Vec::new();
        let (in_peak, all) = (found.classes.iter()).fold((0, 0), |(peak, all), class| {
            (peak + class.peak_jobs, all + class.jobs)
        });
        let share = in_peak as f64 / all as f64;
        if share < (found.peak.length() / DAY / Self::LOAD_TOLERANCE).min(0.5) {
            doubts.push(format!(
                "most jobs fall outside the peak hours {}, which have only {:.0}% of them and are \
                 quieter than the rest; the setting `peak` takes other hours, or `all`",
                found.peak,
                100.0 * share
            ));
        }
        doubts.extend(found.table.shortfall());
        if far(found.offered_load_nodes, counted) {
            doubts.push(format!(
                "rates from mean gaps offer {}, and counted rates {}: gaps misjudge rare and \
                 bursty classes, so prefer counted rates (the setting `rates` count)",
                load(found.offered_load_nodes),
                load(counted)
            ));
        }
        if far(counted, found.measured_load_nodes) && !self.weighted_widths {
            doubts.push(format!(
                "at counted rates the classes offer {}, and the jobs themselves {}: width and run \
                 time are related within classes, so prefer the setting `weighted-widths` or more \
                 classes",
                load(counted),
                load(found.measured_load_nodes)
            ));
        }
        let absent = found.classes.iter().filter(|class| class.peak_jobs == 0);
        doubts.extend(
            absent.map(|class| format!("class {} has no arrivals in the peak hours", class.name)),
        );
        doubts
    }
}

/// To six significant digits, which is more than any log supports and keeps the table legible.
pub(super) fn rounded(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}

/// The means of equally large slices of the sorted run times, which keep the tail's weight.
fn empirical_law(jobs: &[Usage]) -> Law {
    let mut run_times: Vec<_> = jobs.iter().map(|job| job.run_time).collect();
    run_times.sort_by(f64::total_cmp);
    let (count, slices) = (run_times.len(), run_times.len().min(100));
    let mean = |index: usize| {
        let slice = &run_times[index * count / slices..(index + 1) * count / slices];
        rounded(slice.iter().sum::<f64>() / slice.len() as f64)
    };
    Law::Empirical {
        values: (0..slices).map(mean).collect(),
    }
}
