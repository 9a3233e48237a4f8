//! The optimum in each group of probes.

use gridloom_stats::compare::{Anova, KruskalWallis, Pair, anova, kruskal_wallis, tukey_kramer};

use super::{Analysis, Summary};
use crate::log::Rows;
use crate::{Error, Factor, JointOptimum, percent};

/// Pairs grow as the square of the groups, and so many are all that a person reads.
const MAX_PAIRED_GROUPS: usize = 12;

/// What a timeout that was chosen elsewhere gives in a group.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Borrowed {
    /// The timeout.
    pub timeout_s: f64,
    /// The expected latency with it.
    pub expected_latency_s: f64,
    /// What the group's own optimum saves, as a share of this latency: Δ as Lingrand et al.
    /// define it. It is never negative, even by chance.
    pub delta_pct: Option<f64>,
    /// The same difference as a share of the optimum, as in their tables.
    pub excess_pct: Option<f64>,
}

/// The probes that share one value of a factor.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Group {
    /// The value.
    pub name: String,
    /// The group's own figures.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub summary: Summary,
    /// How far its best timeout lies above the overall one.
    pub shift_pct: Option<f64>,
    /// What the overall timeout gives here. `None` if nothing in the group starts by then,
    /// or it lies past the group's cut-off.
    pub overall: Option<Borrowed>,
}

/// The effect of one factor on latencies and timeouts.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Context {
    /// The factor's name.
    pub factor: String,
    /// The groups, in their natural order.
    pub groups: Vec<Group>,
    /// The groups with too few probes, or none completed.
    pub left_out: Vec<String>,
    /// The probes in those groups, and those with no submit time when the factor needs one.
    pub probes_left_out: usize,
    /// ANOVA of the completed latencies.
    pub anova: Option<Anova>,
    /// The Kruskal-Wallis test of the completed latencies.
    pub kruskal_wallis: Option<KruskalWallis>,
    /// Tukey-Kramer comparisons of their means at 95%; empty with more than 12 groups.
    pub pairs: Vec<Pair>,
    /// For a factor that recurs within the week: each group's best timeouts in the weeks
    /// where it has enough probes.
    pub weekly_timeouts_s: Vec<Vec<f64>>,
    /// ANOVA of those timeouts, which is the paper's test of the weekday.
    pub weekly_anova: Option<Anova>,
    /// The Kruskal-Wallis test of the same timeouts.
    pub weekly_kruskal_wallis: Option<KruskalWallis>,
    /// For a column: the best timeouts if each retry lands in a group at random.
    pub joint: Option<JointOptimum>,
}

impl Analysis<'_> {
    /// Splits the log by `factor`, and compares the groups.
    ///
    /// # Errors
    /// If the log has no such column, has no submit times and needs them, or has no
    /// completed probe.
    pub fn by(&self, factor: &Factor) -> Result<Context, Error> {
        let overall = self.summary()?.optimum.timeout_s;
        let (kept, left_out) = self.groups(factor, overall)?;
        let latencies: Vec<Vec<f64>> = kept.iter().map(|(_, rows)| self.latencies(rows)).collect();
        let weekly = if factor.recurs_weekly() {
            self.weekly_timeouts(&kept)?
        } else {
            Vec::new()
        };
        let groups: Vec<Group> = kept.into_iter().map(|(group, _)| group).collect();
        let paired = groups.len() <= MAX_PAIRED_GROUPS;
        Ok(Context {
            factor: factor.to_string(),
            left_out,
            probes_left_out: self.log.len()
                - groups
                    .iter()
                    .map(|group| group.summary.probes)
                    .sum::<usize>(),
            anova: anova(&latencies),
            kruskal_wallis: kruskal_wallis(&latencies),
            pairs: paired
                .then(|| tukey_kramer(&latencies, 0.95))
                .flatten()
                .unwrap_or_default(),
            weekly_anova: anova(&weekly),
            weekly_kruskal_wallis: kruskal_wallis(&weekly),
            weekly_timeouts_s: weekly,
            joint: matches!(factor, Factor::Column(_))
                .then(|| self.joint(groups.iter()))
                .flatten(),
            groups,
        })
    }

    /// The groups that can be analysed, with their rows; and the names of the others.
    #[expect(clippy::type_complexity)]
    pub(super) fn groups(
        &self,
        factor: &Factor,
        overall: Option<f64>,
    ) -> Result<(Vec<(Group, Rows)>, Vec<String>), Error> {
        let (mut kept, mut left_out) = (Vec::new(), Vec::new());
        for (name, rows) in self.log.split(factor)? {
            match (rows.len() >= self.min_group).then(|| self.group(name.clone(), &rows, overall)) {
                Some(Ok(group)) => kept.push((group, rows)),
                _ => left_out.push(name),
            }
        }
        Ok((kept, left_out))
    }

    pub(super) fn group(
        &self,
        name: String,
        rows: &[usize],
        overall: Option<f64>,
    ) -> Result<Group, Error> {
        let summary = self.summarise(self.sample(rows)?)?;
        let shift = |(own, overall): (f64, f64)| percent(own - overall, overall);
        Ok(Group {
            name,
            shift_pct: summary.optimum.timeout_s.zip(overall).and_then(shift),
            overall: self.borrow(&summary, overall),
            summary,
        })
    }

    pub(super) fn borrow(&self, summary: &Summary, timeout: Option<f64>) -> Option<Borrowed> {
        let timeout_s = timeout?;
        let expected_latency_s = self.model(&summary.law).expected_latency(timeout_s).ok()?;
        let best = summary.optimum.expected_latency_s;
        let loss = (expected_latency_s - best).max(0.0);
        Some(Borrowed {
            timeout_s,
            expected_latency_s,
            delta_pct: percent(loss, expected_latency_s),
            excess_pct: percent(loss, best),
        })
    }

    pub(super) fn joint<'g>(
        &self,
        groups: impl Iterator<Item = &'g Group>,
    ) -> Option<JointOptimum> {
        let classes: Vec<_> = groups
            .map(|group| (group.summary.probes as f64, &group.summary.law))
            .collect();
        (classes.len() > 1).then(|| JointOptimum::new(&classes, self.retry).ok())?
    }

    /// For each group, its best timeout in each week where it has enough probes.
    fn weekly_timeouts(&self, groups: &[(Group, Rows)]) -> Result<Vec<Vec<f64>>, Error> {
        let mut week_of = vec![0; self.log.len()];
        for (week, (_, rows)) in self.log.split(&Factor::Week)?.iter().enumerate() {
            rows.iter().for_each(|&row| week_of[row] = week);
        }
        let timeouts = |(_, rows): &(Group, Rows)| {
            let mut rows = rows.clone();
            rows.sort_by_key(|&row| week_of[row]);
            let cells = rows.chunk_by(|&a, &b| week_of[a] == week_of[b]);
            let cells = cells.filter(|cell| cell.len() >= self.min_group);
            cells
                .filter_map(|cell| self.timeout(self.sample(cell).ok()?))
                .collect()
        };
        Ok(groups.iter().map(timeouts).collect())
    }
}
