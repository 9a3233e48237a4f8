//! How long a timeout stays good.

use std::fmt;

use super::growing::GrowingSample;
use super::{Analysis, Borrowed, Group};
use crate::log::Rows;
use crate::{Error, Factor, percent};

/// How many weeks [`UpdateRule::Recent`] looks back.
const RECENT: usize = 4;

/// One week: its row of Tables 1 to 3 in Lingrand et al. (2009).
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Period {
    /// The week's own figures (Table 1).
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub group: Group,
    /// What the reference timeout gives (Table 2).
    pub reference: Option<Borrowed>,
    /// What the shortest of the weekly optima gives (Table 3).
    pub shortest: Option<Borrowed>,
    /// What the longest of the weekly optima gives (Table 3).
    pub longest: Option<Borrowed>,
}

/// Which probes a week's timeout is learnt from. Weeks that were left out do not count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum UpdateRule {
    /// The week itself. Nobody can do this; it is the floor for the others.
    Hindsight,
    /// The week before.
    Previous,
    /// The four weeks before.
    Recent,
    /// All earlier weeks.
    AllEarlier,
    /// None: the reference timeout is kept.
    Never,
}

impl fmt::Display for UpdateRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Hindsight => "the same week (hindsight)",
            Self::Previous => "the previous week",
            Self::Recent => "the last four weeks",
            Self::AllEarlier => "all earlier weeks",
            Self::Never => "never updated",
        })
    }
}

/// How an update rule does on the weeks after the first.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ForwardScore {
    /// The rule.
    pub rule: UpdateRule,
    /// The unweighted mean of the weeks' expected latencies. `None` if any week is unscored,
    /// since leaving out its worst weeks would flatter a rule.
    pub expected_latency_s: Option<f64>,
    /// How far that lies above hindsight.
    pub excess_pct: Option<f64>,
    /// The weeks in which nothing started by the rule's timeout, or it lay past the cut-off.
    pub unscored_weeks: usize,
}

/// The optimum week by week, and what it costs to use an old one.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Validity {
    /// The ISO weeks, in order.
    pub weeks: Vec<Period>,
    /// The weeks with too few probes, or none completed.
    pub left_out: Vec<String>,
    /// The timeout of [`Period::reference`].
    pub reference_timeout_s: f64,
    /// The forward test; empty with only one week.
    pub forward: Vec<ForwardScore>,
}

impl Analysis<'_> {
    /// The weekly tables, and a test of update rules on later data only.
    ///
    /// `reference` is a timeout from before the log; by default, the first week's optimum.
    ///
    /// # Errors
    /// If the log has no submit times, or no week with enough probes.
    pub fn validity(&self, reference: Option<f64>) -> Result<Validity, Error> {
        let (weeks, left_out) = self.groups(&Factor::Week, self.summary()?.optimum.timeout_s)?;
        let timeouts = || {
            weeks
                .iter()
                .filter_map(|(week, _)| week.summary.optimum.timeout_s)
        };
        let Some(first) = timeouts().next() else {
            let least = self.min_group;
            return Err(Error::TooLittleData(format!(
                "no week has {least} probes, with some completed"
            )));
        };
        let reference = crate::error::seconds("the reference timeout", reference.unwrap_or(first))?;
        let (shortest, longest) = (timeouts().reduce(f64::min), timeouts().reduce(f64::max));
        let forward = self.forward(&weeks, reference)?;
        let period = |(group, _): (Group, Rows)| Period {
            reference: self.borrow(&group.summary, Some(reference)),
            shortest: self.borrow(&group.summary, shortest),
            longest: self.borrow(&group.summary, longest),
            group,
        };
        Ok(Validity {
            weeks: weeks.into_iter().map(period).collect(),
            left_out,
            reference_timeout_s: reference,
            forward,
        })
    }

    fn forward(&self, weeks: &[(Group, Rows)], reference: f64) -> Result<Vec<ForwardScore>, Error> {
        use UpdateRule::{AllEarlier, Hindsight, Never, Previous, Recent};
        if weeks.len() < 2 {
            return Ok(Vec::new());
        }
        let mut scores =
            [Hindsight, Previous, Recent, AllEarlier, Never].map(|rule| (rule, 0.0, 0));
        let mut earlier = GrowingSample::within(self.whole()?, self.retry);
        for now in 1..weeks.len() {
            let (week, (before, rows)) = (&weeks[now].0.summary, &weeks[now - 1]);
            earlier.add(&self.sample(rows)?);
            for (rule, sum, unscored) in &mut scores {
                let timeout = match rule {
                    Hindsight => week.optimum.timeout_s,
                    Previous => before.summary.optimum.timeout_s,
                    Recent => {
                        let recent = weeks[now.saturating_sub(RECENT)..now].iter();
                        let rows: Rows = recent.flat_map(|(_, rows)| rows).copied().collect();
                        self.timeout(self.sample(&rows)?)
                    }
                    AllEarlier => earlier.best_timeout(),
                    Never => Some(reference),
                };
                match self.borrow(week, timeout) {
                    Some(borrowed) => *sum += borrowed.expected_latency_s,
                    None => *unscored += 1,
                }
            }
        }
        let floor = scores[0].1;
        let score = |(rule, sum, unscored_weeks): (UpdateRule, f64, usize)| ForwardScore {
            rule,
            expected_latency_s: (unscored_weeks == 0).then(|| sum / (weeks.len() - 1) as f64),
            excess_pct: percent(sum - floor, floor).filter(|_| unscored_weeks == 0),
            unscored_weeks,
        };
        Ok(scores.map(score).to_vec())
    }
}
