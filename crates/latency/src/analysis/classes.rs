//! Classes of queues with like latencies.

mod queues;

use gridloom_stats::compare::{Anova, KruskalWallis, Pair, anova, kruskal_wallis, tukey_kramer};
use gridloom_stats::kmeans::{KMeans, Points};

use super::{Analysis, Group};
use crate::error::{probability, require};
use crate::{Error, Factor, JointOptimum};
use queues::{Queues, by_class};

const MAX_CLASSES: usize = 30;

/// How classes are tested.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Method {
    /// Cluster on a random half of each queue's probes, and test on the latencies of the
    /// other half by Kruskal-Wallis, with Bonferroni's correction for pairs. On identical
    /// queues it errs at the stated level, however unequal their sizes.
    #[default]
    SplitSample,
    /// As Lingrand et al. (2009): cluster on all probes, and test by ANOVA of the queues'
    /// best timeouts. Testing on the data that made the classes often finds false ones.
    Paper,
}

/// The settings of a search for classes.
#[derive(Debug, Clone, PartialEq)]
pub struct ClassSearch {
    factor: Factor,
    pub(super) method: Method,
    classes: Option<usize>,
    max_classes: usize,
    level: f64,
    restarts: usize,
    grid: Vec<f64>,
}

impl ClassSearch {
    /// A search among the groups of `factor`, here called queues: by split sample, at the 5%
    /// level, starting from the knee of the fit curve for up to 10 classes.
    pub fn new(factor: Factor) -> Self {
        Self {
            factor,
            method: Method::default(),
            classes: None,
            max_classes: 10,
            level: 0.05,
            restarts: 10,
            grid: Vec::new(),
        }
    }

    /// Sets how classes are tested.
    #[must_use]
    pub fn with_method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Starts from this many classes, and not from the knee.
    #[must_use]
    pub fn with_classes(self, classes: usize) -> Self {
        Self {
            classes: Some(classes),
            ..self
        }
    }

    /// Sets the most classes to try, from 2 to 30.
    #[must_use]
    pub fn with_max_classes(self, max_classes: usize) -> Self {
        Self {
            max_classes,
            ..self
        }
    }

    /// Sets the significance level.
    #[must_use]
    pub fn with_level(self, level: f64) -> Self {
        Self { level, ..self }
    }

    /// Sets the number of k-means starts.
    #[must_use]
    pub fn with_restarts(self, restarts: usize) -> Self {
        Self { restarts, ..self }
    }

    /// Sets the times at which cdfs are compared. By default they are 40 quantiles of all
    /// the latencies, which suits any scale.
    #[must_use]
    pub fn with_grid(self, times: impl IntoIterator<Item = f64>) -> Self {
        Self {
            grid: times.into_iter().collect(),
            ..self
        }
    }
}

/// The result for one number of classes.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ClassTrial {
    /// The number of classes.
    pub classes: usize,
    /// The sum of squared distances from the queues' cdfs to their centres.
    pub inertia: f64,
    /// ANOVA of the queues' best timeouts, on the probes kept for testing.
    pub anova: Option<Anova>,
    /// The Kruskal-Wallis test of the same timeouts.
    pub kruskal_wallis: Option<KruskalWallis>,
    /// The p-value of the [`Method`]'s own test.
    pub p_value: Option<f64>,
}

/// Two classes that did not differ, and were merged.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Merge {
    /// How many queues each held.
    pub queues: [usize; 2],
    /// The p-value of their difference.
    pub p_value: f64,
}

/// A class of queues.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Class {
    /// The figures of all its probes together.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub group: Group,
    /// The names of its queues.
    pub members: Vec<String>,
    /// The best timeout of each of them, on all its probes.
    pub member_timeouts_s: Vec<f64>,
}

/// The classes that a search found.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Classes {
    /// The factor's name.
    pub factor: String,
    /// How the classes were tested.
    pub method: Method,
    /// The queues with too few probes.
    pub left_out: Vec<String>,
    /// The result for each number of classes, from 1.
    pub trials: Vec<ClassTrial>,
    /// The number that was tested. It is never chosen by its p-value.
    pub tested: usize,
    /// The p-value of that test.
    pub p_value: Option<f64>,
    /// Whether the test found a difference. If not, there is one class.
    pub significant: bool,
    /// The merges that followed, in order.
    pub merges: Vec<Merge>,
    /// The classes that remain, by rising median.
    pub classes: Vec<Class>,
    /// Tukey-Kramer comparisons of their members' timeouts. They describe the classes; made
    /// on the probes that formed them, they do not test them.
    pub pairs: Vec<Pair>,
    /// The best timeouts if each retry lands on a queue at random.
    pub joint: Option<JointOptimum>,
}

impl Analysis<'_> {
    /// Clusters the queues by the cdfs of their completed latencies, tests the classes, and
    /// merges those that do not differ.
    ///
    /// # Errors
    /// If a setting is out of range, the factor does not fit the log, or fewer than three
    /// queues have enough probes.
    pub fn classes(&self, search: &ClassSearch) -> Result<Classes, Error> {
        let level = probability("the significance level", search.level)?;
        for count in search.classes.into_iter().chain([search.max_classes]) {
            require(
                (2..=MAX_CLASSES).contains(&count),
                "the number of classes",
                "from 2 to 30",
                count as f64,
            )?;
        }
        let overall = self.summary()?.optimum.timeout_s;
        let (queues, left_out) = Queues::new(self, search)?;
        let most = search
            .max_classes
            .max(search.classes.unwrap_or(0))
            .min(queues.len() - 1);
        let kmeans = KMeans::new()
            .with_restarts(search.restarts)
            .with_seed(self.seed);
        let cdfs = queues.training_cdfs();
        let curve = Points::new(&cdfs, queues.grid.len())
            .and_then(|points| kmeans.fit_curve(points, most))
            .map_err(|error| Error::TooLittleData(error.to_string()))?;

        let trials: Vec<ClassTrial> = (curve.fits.iter())
            .map(|fit| {
                let classes = by_class(&fit.labels);
                let timeouts = queues.test_timeouts(&classes);
                ClassTrial {
                    classes: classes.len(),
                    inertia: fit.inertia,
                    anova: anova(&timeouts),
                    kruskal_wallis: kruskal_wallis(&timeouts),
                    p_value: queues.p_value(&classes),
                }
            })
            .collect();
        let tested = search.classes.unwrap_or(curve.knee());
        let Some(trial) = trials.get(tested - 1) else {
            let most = trials.len();
            return Err(Error::TooLittleData(format!(
                "these queues make at most {most} classes, not {tested}"
            )));
        };
        let p_value = trial.p_value;
        let significant = p_value.is_some_and(|p| p < level);
        let mut members = by_class(&curve.fits[if significant { tested - 1 } else { 0 }].labels);
        let merges = merge_alike(&queues, &mut members, level);
        if search.method == Method::SplitSample {
            members = queues.reassign(&members);
        }

        let classes = self.describe(&queues, &members, overall)?;
        let timeouts: Vec<&[f64]> = classes
            .iter()
            .map(|class| &class.member_timeouts_s[..])
            .collect();
        Ok(Classes {
            factor: search.factor.to_string(),
            method: search.method,
            left_out,
            trials,
            tested,
            p_value,
            significant,
            merges,
            pairs: tukey_kramer(&timeouts, 0.95).unwrap_or_default(),
            joint: self.joint(classes.iter().map(|class| &class.group)),
            classes,
        })
    }

    fn describe(
        &self,
        queues: &Queues,
        members: &[Vec<usize>],
        overall: Option<f64>,
    ) -> Result<Vec<Class>, Error> {
        let mut classes = Vec::new();
        for members in members {
            let members = || members.iter().map(|&queue| &queues.all[queue]);
            let rows: Vec<usize> = members().flat_map(|queue| &queue.rows).copied().collect();
            classes.push(Class {
                group: self.group(String::new(), &rows, overall)?,
                members: members().map(|queue| queue.name.clone()).collect(),
                member_timeouts_s: members().map(|queue| queue.timeout).collect(),
            });
        }
        let median = |class: &Class| class.group.summary.quartiles_s[2];
        classes.sort_by(|a, b| median(a).total_cmp(&median(b)));
        for (index, class) in classes.iter_mut().enumerate() {
            class.group.name = format!("class {}", index + 1);
        }
        Ok(classes)
    }
}

/// Merges the two most alike classes, again and again, until every pair differs.
fn merge_alike(queues: &Queues, classes: &mut Vec<Vec<usize>>, level: f64) -> Vec<Merge> {
    let mut merges = Vec::new();
    loop {
        let pairs: Vec<(usize, usize)> = (0..classes.len())
            .flat_map(|b| (0..b).map(move |a| (a, b)))
            .collect();
        let correction = if queues.method == Method::Paper {
            1.0
        } else {
            pairs.len() as f64
        };
        let tested = pairs.into_iter().map(|(a, b)| {
            let p_value = queues.p_value(&[classes[a].clone(), classes[b].clone()]);
            (a, b, p_value.unwrap_or(1.0))
        });
        match tested.max_by(|a, b| a.2.total_cmp(&b.2)) {
            Some((a, b, p_value)) if p_value * correction >= level => {
                let absorbed = classes.remove(b);
                let p_value = (p_value * correction).min(1.0);
                merges.push(Merge {
                    queues: [classes[a].len(), absorbed.len()],
                    p_value,
                });
                classes[a].extend(absorbed);
                classes[a].sort_unstable();
            }
            _ => return merges,
        }
    }
}
