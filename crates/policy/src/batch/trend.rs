//! Ranks as functions of time.

/// How a job's rank moves with time. It lets [`Easy`](super::Easy) work out when one job could
/// overtake another, and leave the two alone until then.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Trend {
    /// The rank is a level over a divisor. This is the level at the time `since`.
    pub(super) level: f64,
    pub(super) since: f64,
    /// What the level gains per second.
    pub(super) growth: f64,
    /// The share of the level that fades per second. It is the same for all trends of an order.
    pub(super) decay: f64,
    pub(super) divisor: f64,
}

impl Trend {
    /// A rank that is `rank` at the time `since`, and gains `slope` each second.
    pub fn linear(since: f64, rank: f64, slope: f64) -> Self {
        Self {
            level: rank,
            since,
            growth: slope,
            decay: 0.0,
            divisor: 1.0,
        }
    }

    /// The rank at `time`.
    #[inline]
    pub fn at(&self, time: f64) -> f64 {
        self.level_at(time) / self.divisor
    }

    #[inline]
    pub(super) fn level_at(&self, time: f64) -> f64 {
        if self.level == 0.0 && self.growth == 0.0 {
            return 0.0;
        }
        let elapsed = time - self.since;
        if self.decay == 0.0 {
            return self.level + self.growth * elapsed;
        }
        let lost = -(-self.decay * elapsed).exp_m1();
        self.level * (1.0 - lost) + self.growth * lost / self.decay
    }

    /// A time until which this trend, now at `rank`, stays ahead of `other`, now at `other_rank`.
    /// It may be too early, but is never too late, whatever rounding does to the two ranks.
    pub(super) fn leads_until(&self, rank: f64, other: &Self, other_rank: f64, now: f64) -> f64 {
        /// Well above the relative error of `at`.
        const ROUNDING: f64 = 1e-14;
        let is_flat =
            |trend: &Self, rank: f64| trend.growth == 0.0 && (trend.decay == 0.0 || rank == 0.0);
        if self == other || (is_flat(self, rank) && is_flat(other, other_rank)) {
            return f64::INFINITY;
        }
        let size = |trend: &Self, rank: f64| (trend.level / trend.divisor).abs() + rank.abs();
        let (slope, other_slope) = (self.growth / self.divisor, other.growth / other.divisor);
        let lead = other_rank - rank;
        let safe_lead = lead - ROUNDING * (size(self, rank) + size(other, other_rank));
        // With decay the lead shrinks ever more slowly, so its present rate is the fastest.
        let shrinking = self.decay * lead
            + (slope - other_slope)
            + ROUNDING * (slope.abs() + other_slope.abs());
        if safe_lead > 0.0 && shrinking <= 0.0 {
            f64::INFINITY
        } else if safe_lead > 0.0 {
            (now + 0.999 * safe_lead / shrinking).next_down().max(now)
        } else {
            now
        }
    }
}
