//! The fair-share queue order.

use std::collections::HashMap;
use std::f64::consts::LN_2;

use gridloom_core::Label;
use gridloom_core::units::DAY;

use super::{Order, Request, Trend, Varies};

#[derive(Debug, Clone)]
struct Account {
    share: f64,
    /// Decayed node-seconds at the time `since`.
    usage: f64,
    since: f64,
    nodes: u32,
}

impl Default for Account {
    fn default() -> Self {
        Self {
            share: 1.0,
            usage: 0.0,
            since: 0.0,
            nodes: 0,
        }
    }
}

impl Account {
    fn trend(&self, decay: f64) -> Trend {
        Trend {
            level: self.usage,
            since: self.since,
            growth: self.nodes.into(),
            decay,
            divisor: self.share,
        }
    }
}

/// Puts first the [account](Request::account) that has used least of its share.
///
/// Use is counted in node-seconds as jobs run, and fades with a half-life.
///
/// ```
/// use gridloom_policy::batch::{Easy, FairShare};
///
/// let policy = Easy::with_order(FairShare::new().with_half_life(86_400.0).with_share("ada", 2.0));
/// ```
#[derive(Debug, Clone)]
pub struct FairShare {
    decay_rate: f64,
    accounts: HashMap<Option<Label>, Account>,
}

impl Default for FairShare {
    fn default() -> Self {
        Self::new()
    }
}

impl FairShare {
    /// Equal shares, and a half-life of seven days.
    pub fn new() -> Self {
        Self {
            decay_rate: LN_2 / (7.0 * DAY),
            accounts: HashMap::new(),
        }
    }

    /// Sets the half-life, in seconds. With an infinite one, nothing is forgotten.
    ///
    /// # Panics
    /// If `half_life` is not above 0.
    #[must_use]
    pub fn with_half_life(mut self, half_life: f64) -> Self {
        assert!(half_life > 0.0, "a half-life must be above 0");
        self.decay_rate = LN_2 / half_life;
        self
    }

    /// Entitles `account` to `share` times as much as an ordinary one.
    ///
    /// # Panics
    /// If `share` is not above 0.
    #[must_use]
    pub fn with_share(mut self, account: impl Into<Label>, share: f64) -> Self {
        assert!(share > 0.0, "a share must be above 0");
        self.accounts.entry(Some(account.into())).or_default().share = share;
        self
    }

    fn settle(&mut self, job: &Request, now: f64) -> &mut Account {
        let account = self.accounts.entry(job.account().cloned()).or_default();
        (account.usage, account.since) = (account.trend(self.decay_rate).level_at(now), now);
        account
    }
}

impl Order for FairShare {
    fn rank(&mut self, job: &Request, now: f64) -> f64 {
        self.trend(job).map_or(0.0, |trend| trend.at(now))
    }

    fn trend(&mut self, job: &Request) -> Option<Trend> {
        let account = self.accounts.get(&job.account().cloned());
        Some(
            account
                .unwrap_or(&Account::default())
                .trend(self.decay_rate),
        )
    }

    fn varies(&self) -> Varies {
        Varies::ByAccount
    }

    fn on_start(&mut self, job: &Request, now: f64) {
        self.settle(job, now).nodes += job.width;
    }

    fn on_release(&mut self, job: &Request, now: f64) {
        let account = self.settle(job, now);
        account.nodes = account.nodes.saturating_sub(job.width);
    }

    fn reset(&mut self) {
        for account in self.accounts.values_mut() {
            (account.usage, account.nodes) = (0.0, 0);
        }
    }

    fn fork(&self) -> Option<Box<dyn Order + Send>> {
        Some(Box::new(self.clone()))
    }
}
