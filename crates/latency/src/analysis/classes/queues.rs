//! Each queue's probes, divided into those that form the classes and those that test them.

use gridloom_stats::compare::{anova, kruskal_wallis};
use gridloom_stats::quantile_sorted;

use super::{ClassSearch, Method};
use crate::Error;
use crate::analysis::Analysis;
use crate::log::Rows;
use crate::numeric::sort_times;

const GRID_POINTS: u32 = 40;

pub(super) struct Queue {
    pub(super) name: String,
    pub(super) rows: Rows,
    pub(super) timeout: f64,
    /// Completed latencies, sorted: all, those to cluster on, and those to test on.
    latencies: Vec<f64>,
    training: Vec<f64>,
    test: Vec<f64>,
    test_timeout: f64,
}

pub(super) struct Queues {
    pub(super) all: Vec<Queue>,
    pub(super) grid: Vec<f64>,
    pub(super) method: Method,
}

/// The indices that carry each label in use.
pub(super) fn by_class(labels: &[usize]) -> Vec<Vec<usize>> {
    let mut classes = vec![Vec::new(); labels.iter().max().map_or(0, |last| last + 1)];
    for (index, &label) in labels.iter().enumerate() {
        classes[label].push(index);
    }
    classes.retain(|members| !members.is_empty());
    classes
}

impl Queue {
    fn new(analysis: &Analysis<'_>, name: &str, mut rows: Rows, method: Method) -> Option<Self> {
        if rows.len() < analysis.min_group {
            return None;
        }
        let (training, test) = match method {
            Method::Paper => (&rows[..], &rows[..]),
            Method::SplitSample => {
                // Sorted first, so that the order of the rows in the file does not matter.
                // The values then enter the seed, or every log would be split at the same ranks.
                let key = |&row: &usize| analysis.log.outcomes()[row].sort_key();
                rows.sort_by_key(key);
                let seed = rows
                    .iter()
                    .fold(analysis.seed, |seed, row| seed.child(key(row).1));
                seed.stream(name).shuffle(&mut rows);
                rows.split_at(rows.len() / 2)
            }
        };
        let [whole, training, test] =
            [&rows[..], training, test].map(|rows| analysis.sample(rows).ok());
        let (whole, test) = (whole?, test?);
        Some(Self {
            name: name.to_owned(),
            training: Some(training?.completed).filter(|latencies| !latencies.is_empty())?,
            latencies: whole.completed.clone(),
            test: test.completed.clone(),
            timeout: analysis.timeout(whole)?,
            test_timeout: analysis.timeout(test)?,
            rows,
        })
    }
}

impl Queues {
    /// The usable queues, and the names of the others.
    pub(super) fn new(
        analysis: &Analysis<'_>,
        search: &ClassSearch,
    ) -> Result<(Self, Vec<String>), Error> {
        let (mut all, mut left_out) = (Vec::new(), Vec::new());
        for (name, rows) in analysis.log.split(&search.factor)? {
            match Queue::new(analysis, &name, rows, search.method) {
                Some(queue) => all.push(queue),
                None => left_out.push(name),
            }
        }
        if all.len() < 3 {
            return Err(Error::TooLittleData(format!(
                "classes need three values of `{}` with at least {} probes each, and there are {}",
                search.factor,
                analysis.min_group,
                all.len()
            )));
        }
        let mut grid = search.grid.clone();
        if grid.is_empty() {
            let mut pooled: Vec<f64> = all
                .iter()
                .flat_map(|queue| &queue.training)
                .copied()
                .collect();
            sort_times(&mut pooled);
            let share = |point| (f64::from(point) + 0.5) / f64::from(GRID_POINTS);
            grid.extend(
                (0..GRID_POINTS).filter_map(|point| quantile_sorted(&pooled, share(point))),
            );
        }
        Ok((
            Self {
                all,
                grid,
                method: search.method,
            },
            left_out,
        ))
    }

    pub(super) fn len(&self) -> usize {
        self.all.len()
    }

    fn cdf(&self, sorted: &[f64]) -> Vec<f64> {
        let share = |time: &f64| {
            sorted.partition_point(|latency| latency <= time) as f64 / sorted.len() as f64
        };
        self.grid.iter().map(share).collect()
    }

    pub(super) fn training_cdfs(&self) -> Vec<f64> {
        self.all
            .iter()
            .flat_map(|queue| self.cdf(&queue.training))
            .collect()
    }

    pub(super) fn test_timeouts(&self, classes: &[Vec<usize>]) -> Vec<Vec<f64>> {
        let timeouts = |members: &Vec<usize>| {
            members
                .iter()
                .map(|&queue| self.all[queue].test_timeout)
                .collect()
        };
        classes.iter().map(timeouts).collect()
    }

    /// The p-value of the method's test that `classes` are alike.
    pub(super) fn p_value(&self, classes: &[Vec<usize>]) -> Option<f64> {
        if self.method == Method::Paper {
            return Some(anova(&self.test_timeouts(classes))?.p_value);
        }
        let pool = |members: &Vec<usize>| {
            members
                .iter()
                .flat_map(|&queue| &self.all[queue].test)
                .copied()
                .collect()
        };
        Some(kruskal_wallis(&classes.iter().map(pool).collect::<Vec<Vec<f64>>>())?.p_value)
    }

    /// Gives each queue to the nearest class by all its probes, now that the tests are done.
    pub(super) fn reassign(&self, classes: &[Vec<usize>]) -> Vec<Vec<usize>> {
        let cdfs: Vec<Vec<f64>> = self
            .all
            .iter()
            .map(|queue| self.cdf(&queue.latencies))
            .collect();
        let centre = |members: &Vec<usize>| {
            let mean = |point: usize| {
                members.iter().map(|&queue| cdfs[queue][point]).sum::<f64>() / members.len() as f64
            };
            (0..self.grid.len()).map(mean).collect()
        };
        let centres: Vec<Vec<f64>> = classes.iter().map(centre).collect();
        let nearest = |cdf: &Vec<f64>| {
            let distance = |class: usize| {
                cdf.iter()
                    .zip(&centres[class])
                    .map(|(a, b)| (a - b).powi(2))
                    .sum::<f64>()
            };
            (0..centres.len())
                .min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
                .unwrap_or(0)
        };
        by_class(&cdfs.iter().map(nearest).collect::<Vec<_>>())
    }
}
