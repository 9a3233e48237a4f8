//! How much growth a site can take.

use rayon::prelude::*;
use serde::Serialize;

use crate::site::Error;

/// Growth is tried in these steps, and then narrowed by bisection.
const STEPS: [f64; 7] = [0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.0];
const BISECTIONS: usize = 3;
/// Each replication costs about ten replays, so there are few.
const MOST_REPLICATIONS: usize = 5;

/// How many more jobs a site can take and still keep its service level.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Headroom {
    /// The growth in a year that was asked about.
    pub growth_pct: f64,
    /// The most growth at which the level is kept, as the median of the replications. It is 0 if
    /// the level is missed already.
    pub spare_pct: f64,
    /// When that much growth is reached.
    pub years: f64,
    /// The earliest and the latest among the replications.
    pub years_range: (f64, f64),
    /// Whether the level was still kept at the most growth that is tried, which is 300%.
    pub beyond_reach: bool,
}

impl Headroom {
    /// `keeps` tells whether a replication keeps the level at some growth.
    pub(super) fn find(
        yearly: f64,
        replications: usize,
        keeps: impl Fn(u64, f64) -> Result<bool, Error> + Sync,
    ) -> Result<Self, Error> {
        let numbers = (0..replications.min(MOST_REPLICATIONS) as u64).into_par_iter();
        let spare = numbers.map(|number| most_growth(|growth| keeps(number, growth)));
        let mut spare: Vec<f64> = spare.collect::<Result<_, _>>()?;
        spare.sort_by(f64::total_cmp);
        let (median, years) = (spare[(spare.len() - 1) / 2], |growth: f64| {
            growth.ln_1p() / yearly.ln_1p()
        });
        Ok(Self {
            growth_pct: 100.0 * yearly,
            spare_pct: 100.0 * median,
            years: years(median),
            years_range: (years(spare[0]), years(spare[spare.len() - 1])),
            beyond_reach: STEPS.last() == Some(&median),
        })
    }
}

fn most_growth(keeps: impl Fn(f64) -> Result<bool, Error>) -> Result<f64, Error> {
    let mut kept = 0.0;
    if !keeps(kept)? {
        return Ok(kept);
    }
    for mut missed in STEPS {
        if !keeps(missed)? {
            for _ in 0..BISECTIONS {
                let middle = f64::midpoint(kept, missed);
                *(if keeps(middle)? {
                    &mut kept
                } else {
                    &mut missed
                }) = middle;
            }
            break;
        }
        kept = missed;
    }
    Ok(kept)
}
