//! Tests of whether groups of values differ, and of whether values follow a law.
//!
//! Values must be finite. Empty groups are left out. A test is `None` where it is undefined:
//! with fewer than two groups, or no variation to compare against.
//!
//! ```
//! use gridloom_stats::compare::{anova, kruskal_wallis};
//!
//! let groups = [[1.0, 2.0, 3.0], [7.0, 8.0, 9.0]];
//! assert_eq!(anova(&groups).unwrap().f, 54.0);
//! assert!(kruskal_wallis(&groups).unwrap().p_value < 0.05);
//! ```

mod range;

use statrs::function::beta::beta_reg;
use statrs::function::gamma::gamma_ur;

use crate::Moments;
use crate::root::rising_root;

/// The result of a one-way analysis of variance.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Anova {
    /// The variance between groups over the variance within them.
    pub f: f64,
    /// The number of groups, less one.
    pub df_between: u64,
    /// The number of values, less the number of groups.
    pub df_within: u64,
    /// The chance of so large an F if all groups had one normal law.
    pub p_value: f64,
}

/// The result of a Kruskal-Wallis test.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct KruskalWallis {
    /// The statistic, corrected for ties.
    pub h: f64,
    /// The number of groups, less one.
    pub df: u64,
    /// The chance of so large an H if all groups had one law, by the chi-square approximation.
    pub p_value: f64,
}

/// The difference between the means of two groups, allowing for all the other comparisons.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Pair {
    /// The index of the first group.
    pub first: usize,
    /// The index of the second group.
    pub second: usize,
    /// The first mean less the second.
    pub difference: f64,
    /// The lower end of the simultaneous interval.
    pub low: f64,
    /// The upper end of the simultaneous interval.
    pub high: f64,
    /// The adjusted p-value.
    pub p_value: f64,
}

/// The non-empty groups, with their pooled variance.
struct Pooled {
    groups: Vec<PooledGroup>,
    variance: f64,
    df: u64,
}

struct PooledGroup {
    index: usize,
    size: f64,
    mean: f64,
}

impl Pooled {
    fn new(groups: &[impl AsRef<[f64]>]) -> Option<Self> {
        let (mut kept, mut squares, mut df) = (Vec::new(), 0.0, 0);
        for (index, group) in groups.iter().enumerate() {
            let moments: Moments = group.as_ref().iter().copied().collect();
            if let (Some(mean), Some(variance)) = (moments.mean(), moments.population_variance()) {
                let size = moments.count() as f64;
                kept.push(PooledGroup { index, size, mean });
                squares += variance * size;
                df += moments.count() - 1;
            }
        }
        let variance = squares / df as f64;
        (kept.len() > 1 && variance.is_normal()).then_some(Self {
            groups: kept,
            variance,
            df,
        })
    }
}

/// The classical one-way analysis of variance, which assumes equal variances.
pub fn anova(groups: &[impl AsRef<[f64]>]) -> Option<Anova> {
    let Pooled {
        groups,
        variance,
        df,
    } = Pooled::new(groups)?;
    let total: f64 = groups.iter().map(|group| group.size).sum();
    let mean = groups
        .iter()
        .map(|group| group.size * group.mean)
        .sum::<f64>()
        / total;
    let between: f64 = groups
        .iter()
        .map(|group| group.size * (group.mean - mean).powi(2))
        .sum();
    let df_between = groups.len() as u64 - 1;
    let f = between / df_between as f64 / variance;
    Some(Anova {
        f,
        df_between,
        df_within: df,
        p_value: f_p_value(f, df_between, df)?,
    })
}

/// The chance that Fisher's F on these degrees of freedom exceeds `f`.
///
/// `None` if `f` is negative or not finite, or either count is zero.
pub fn f_p_value(f: f64, df_between: u64, df_within: u64) -> Option<f64> {
    let (between, within) = (df_between as f64, df_within as f64);
    (f.is_finite() && f >= 0.0 && df_between > 0 && df_within > 0)
        .then(|| beta_reg(within / 2.0, between / 2.0, within / (within + between * f)))
}

/// The Kruskal-Wallis test. It compares ranks, so heavy tails do not weaken it.
pub fn kruskal_wallis(groups: &[impl AsRef<[f64]>]) -> Option<KruskalWallis> {
    let groups: Vec<&[f64]> = groups
        .iter()
        .map(AsRef::as_ref)
        .filter(|g| !g.is_empty())
        .collect();
    let mut pooled = Vec::new();
    for (index, group) in groups.iter().enumerate() {
        pooled.extend(group.iter().map(|&value| (value, index)));
    }
    pooled.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let total = pooled.len() as f64;

    // Ranks are centred on zero; their own spread is then the correction for ties.
    let mut sums = vec![0.0; groups.len()];
    let (mut below, mut spread) = (0.0, 0.0);
    for tied in pooled.chunk_by(|a, b| a.0 == b.0) {
        let count = tied.len() as f64;
        let rank = below + (count - total) / 2.0;
        tied.iter().for_each(|&(_, group)| sums[group] += rank);
        spread += count * rank * rank;
        below += count;
    }
    if groups.len() < 2 || spread == 0.0 {
        return None;
    }
    let between: f64 = sums
        .iter()
        .zip(&groups)
        .map(|(sum, g)| sum * sum / g.len() as f64)
        .sum();
    let (h, df) = ((total - 1.0) * between / spread, groups.len() as u64 - 1);
    let p_value = if h > 0.0 {
        gamma_ur(df as f64 / 2.0, h / 2.0)
    } else {
        1.0
    };
    Some(KruskalWallis { h, df, p_value })
}

/// Tukey-Kramer comparisons of every pair of groups. The intervals hold all at once with
/// the given `confidence`, which must be between 0 and 1.
pub fn tukey_kramer(groups: &[impl AsRef<[f64]>], confidence: f64) -> Option<Vec<Pair>> {
    let Pooled {
        groups,
        variance,
        df,
    } = Pooled::new(groups).filter(|_| confidence > 0.0 && confidence < 1.0)?;
    let exceedance = |q| range::studentised_exceedance(q, groups.len(), df);
    let critical = rising_root(|q| 1.0 - confidence - exceedance(q));
    // The quadrature loses the far tail, where Bonferroni's bound on the pairs' t tests is tight.
    let comparisons = (groups.len() * (groups.len() - 1) / 2) as f64;
    let p_value = |q: f64| match f_p_value(q * q / 2.0, 1, df) {
        Some(alone) if alone * comparisons < 1e-10 => alone * comparisons,
        _ => exceedance(q),
    };
    let mut pairs = Vec::new();
    for (position, first) in groups.iter().enumerate() {
        for second in &groups[position + 1..] {
            let error = (variance / 2.0 * (1.0 / first.size + 1.0 / second.size)).sqrt();
            let difference = first.mean - second.mean;
            pairs.push(Pair {
                first: first.index,
                second: second.index,
                difference,
                low: difference - critical * error,
                high: difference + critical * error,
                p_value: p_value(difference.abs() / error),
            });
        }
    }
    Some(pairs)
}

/// The result of a Kolmogorov-Smirnov test.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct KolmogorovSmirnov {
    /// The largest gap between the two distribution functions.
    pub distance: f64,
    /// The chance of so large a gap, by Stephens's approximation. It is too high if the law
    /// was fitted to these values.
    pub p_value: f64,
}

/// Tests whether `values`, which it sorts, follow the continuous distribution function `cdf`.
pub fn kolmogorov_smirnov(
    values: &mut [f64],
    cdf: impl Fn(f64) -> f64,
) -> Option<KolmogorovSmirnov> {
    values.sort_unstable_by(f64::total_cmp);
    let count = values.len() as f64;
    let gaps = values.iter().enumerate().map(|(below, &value)| {
        let gap = cdf(value) - below as f64 / count;
        gap.max(1.0 / count - gap)
    });
    let distance = gaps.reduce(f64::max)?;
    let scaled = distance * (count.sqrt() + 0.12 + 0.11 / count.sqrt());
    let term = |k: i32| -2.0 * (-1.0_f64).powi(k) * (-2.0 * (f64::from(k) * scaled).powi(2)).exp();
    let p_value = if scaled < 0.2 {
        1.0
    } else {
        (1..=40).map(term).sum()
    };
    Some(KolmogorovSmirnov { distance, p_value })
}
