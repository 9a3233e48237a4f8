//! What an operator asks of a site, and the replays that answer it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use gridloom_cluster::Site;
use rayon::prelude::*;

use super::search::{Addition, Search};
use super::{Candidate, Headroom, Plan, Purchase, Standing, WhatIf};
use crate::capacity::Sla;
use crate::site::{Change, Error, Scenario, Variant};

const RUNNERS_UP: usize = 3;
/// A search may replay about this many jobs, within the bounds below.
const SEARCH_JOBS: usize = 5_000_000;
const SEARCH_REPLAYS: (usize, usize) = (200, 2000);

/// What to find out about a site: whether it keeps a service level, what to buy, how changed
/// copies of it would fare, and how much growth it can take.
///
/// Replays run on all cores, and the result is the same on any number of them.
#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    sla: Option<Sla>,
    prices: BTreeMap<String, f64>,
    budget: Option<f64>,
    variants: Vec<Variant>,
    growth: Option<f64>,
    replications: usize,
    confidence: f64,
}

impl Default for Question {
    fn default() -> Self {
        Self::new()
    }
}

impl Question {
    /// The most replications that can be asked for.
    pub const MAX_REPLICATIONS: usize = 1000;
    /// The most node types that can be on offer.
    pub const MAX_TYPES: usize = 16;

    /// Asks only how the site fares, with ten replications and 95% intervals.
    pub fn new() -> Self {
        Self {
            sla: None,
            prices: BTreeMap::new(),
            budget: None,
            variants: Vec::new(),
            growth: None,
            replications: 10,
            confidence: 0.95,
        }
    }

    /// Sets the service level. It holds for each of the jobs' classes unless its scope is overall.
    #[must_use]
    pub fn with_sla(mut self, sla: Sla) -> Self {
        self.sla = Some(sla);
        self
    }

    /// Offers nodes of a type at a price each, and so asks what to buy.
    ///
    /// Without this, the types that have a price in the site are on offer, provided that there is
    /// a budget, or a service level and no variant. If none has a price, a node costs as much as
    /// it has cores.
    #[must_use]
    pub fn with_price(mut self, node_type: impl Into<String>, price: f64) -> Self {
        self.prices.insert(node_type.into(), price);
        self
    }

    /// Asks for the addition within `budget` that shortens waits most, instead of the cheapest
    /// that keeps the service level.
    #[must_use]
    pub fn with_budget(mut self, budget: f64) -> Self {
        self.budget = Some(budget);
        self
    }

    /// Asks how a changed copy of the site would fare.
    #[must_use]
    pub fn with_variant(mut self, variant: Variant) -> Self {
        self.variants.push(variant);
        self
    }

    /// Asks for how long the service level holds if the jobs grow in number by this share a year.
    #[must_use]
    pub fn with_growth(mut self, yearly: f64) -> Self {
        self.growth = Some(yearly);
        self
    }

    /// Sets how many [replications](Scenario::replication) give each interval.
    #[must_use]
    pub fn with_replications(mut self, replications: usize) -> Self {
        self.replications = replications;
        self
    }

    /// Sets the level of the intervals, such as 0.99.
    #[must_use]
    pub fn with_confidence(mut self, confidence: f64) -> Self {
        self.confidence = confidence;
        self
    }

    /// Answers it for `scenario`, which is the site as it is.
    ///
    /// # Errors
    /// If a setting is out of range, names something that the site lacks, or no job can run.
    pub fn answer(&self, scenario: &Scenario) -> Result<Plan, Error> {
        self.answer_with_progress(scenario, |_| {})
    }

    /// Like [`answer`](Self::answer), and tells `progress`, from any thread, how many replays are done.
    ///
    /// # Errors
    /// As for `answer`.
    pub fn answer_with_progress(
        &self,
        scenario: &Scenario,
        progress: impl Fn(u64) + Sync,
    ) -> Result<Plan, Error> {
        self.validate()?;
        let scenario = &scenario.clone().with_node_ids(false).with_replication(0);
        let (prices, assumption) = self.offers(&scenario.site);
        if prices.len() > Self::MAX_TYPES {
            return Err(Error::Setting(format!(
                "{} node types are on offer, and a search takes at most {}; give prices for only those that you might buy",
                prices.len(),
                Self::MAX_TYPES
            )));
        }
        // Mistakes in the question should not have to wait for the replays.
        let purchases = prices
            .keys()
            .map(|name| Variant::new([Change::Add(name.clone(), 1)]));
        for variant in purchases.chain(self.variants.iter().cloned()) {
            variant.of(scenario)?.meter()?;
        }
        let run = scenario.clone().with_fidelity(true).run()?;
        let summary = &run.pool.summary;
        if summary.completed + summary.killed == 0 {
            let reasons = run.pool.warnings.join("; ");
            return Err(Error::Setting(format!(
                "none of the jobs can run on this site: {reasons}"
            )));
        }
        let done = AtomicU64::new(0);
        let mut replays = Replays {
            question: self,
            scenario,
            most_rejected: summary.rejected,
            count: &|| progress(done.fetch_add(1, Ordering::Relaxed) + 1),
            present: Vec::new(),
        };
        let unchanged = Variant::new([]);
        replays.present = replays.replicate(&unchanged)?;
        let purchase = (!prices.is_empty())
            .then(|| replays.purchase(prices))
            .transpose()?;
        let best = purchase
            .as_ref()
            .and_then(|purchase| purchase.best.as_ref());
        let bought = best
            .filter(|best| best.price > 0.0)
            .map(|best| adding(best.add.keys().zip(best.add.values())));
        let what_if = |variant: &Variant| {
            Ok(WhatIf {
                name: variant.name.clone(),
                standing: replays.compare(variant)?,
            })
        };
        let (first, last) = scenario.jobs.submits().unwrap_or_default();
        Ok(Plan {
            site: scenario.site.name.clone(),
            policy: run.pool.policy,
            sla: self.sla,
            span_s: (last - first) / scenario.intensity,
            present: Standing::across(&replays.present, None, self.confidence),
            what_ifs: self
                .variants
                .par_iter()
                .map(what_if)
                .collect::<Result<_, Error>>()?,
            headroom: replays.headroom(&unchanged)?,
            headroom_after_purchase: bought.map_or(Ok(None), |bought| replays.headroom(&bought))?,
            purchase,
            fidelity: run.pool.fidelity.unwrap_or_default(),
            replications: self.replications,
            confidence: self.confidence,
            seed: scenario.seed,
            ignored: run.site.ignored,
            warnings: run.pool.warnings.into_iter().chain(assumption).collect(),
        })
    }

    fn validate(&self) -> Result<(), Error> {
        let is_positive = |value: &f64| *value > 0.0 && value.is_finite();
        let fault = if !(self.confidence > 0.0 && self.confidence < 1.0) {
            "the confidence must lie between 0 and 100%"
        } else if !(2..=Self::MAX_REPLICATIONS).contains(&self.replications) {
            "a site takes from 2 to 1,000 replications"
        } else if !self
            .prices
            .values()
            .chain(&self.budget)
            .chain(&self.growth)
            .all(is_positive)
        {
            "prices, a budget and a rate of growth must be above 0"
        } else if self.sla.is_none() && self.budget.is_none() && !self.prices.is_empty() {
            "to find what to buy, give a service level or a budget"
        } else if self.sla.is_none() && self.growth.is_some() {
            "to find how much growth the site can take, give a service level"
        } else {
            return self.sla.as_ref().map_or(Ok(()), Sla::validate);
        };
        Err(Error::Setting(fault.into()))
    }

    /// The node types on offer with their prices, and what had to be assumed for them.
    fn offers(&self, site: &Site) -> (BTreeMap<String, f64>, Option<String>) {
        let wants_purchase =
            self.budget.is_some() || (self.sla.is_some() && self.variants.is_empty());
        if !self.prices.is_empty() || !wants_purchase {
            return (self.prices.clone(), None);
        }
        let types = site.node_types.iter();
        let priced = types
            .clone()
            .filter_map(|node| Some((node.name.clone(), node.price.filter(|price| *price > 0.0)?)));
        match priced.collect::<BTreeMap<_, _>>() {
            prices if prices.is_empty() => (
                types.map(|node| (node.name.clone(), node.cores.into())).collect(),
                Some("no node type has a price, so each node is taken to cost as much as it has cores".into()),
            ),
            prices => (prices, None),
        }
    }
}

fn adding<'a>(counts: impl IntoIterator<Item = (&'a String, &'a u32)>) -> Variant {
    Variant::new(
        counts
            .into_iter()
            .map(|(name, &count)| Change::Add(name.clone(), count)),
    )
}

/// Replays variants of one scenario, for one question.
struct Replays<'a> {
    question: &'a Question,
    scenario: &'a Scenario,
    most_rejected: u64,
    count: &'a (dyn Fn() + Sync),
    /// Each replication of the site as it is.
    present: Vec<Standing>,
}

impl Replays<'_> {
    fn replay(&self, variant: &Variant, replication: u64) -> Result<Standing, Error> {
        let changed = variant.of(&self.scenario.clone().with_replication(replication))?;
        // Growth copies the jobs that the site as it is rejects, too.
        let most_rejected = match changed.jobs.jobs().len() == self.scenario.jobs.jobs().len() {
            true => self.most_rejected,
            false if self.most_rejected == 0 => 0,
            false => u64::MAX,
        };
        let standing = Standing::of(&changed, self.question.sla.as_ref(), most_rejected);
        (self.count)();
        standing
    }

    fn replicate(&self, variant: &Variant) -> Result<Vec<Standing>, Error> {
        let numbers = (0..self.question.replications as u64).into_par_iter();
        numbers.map(|number| self.replay(variant, number)).collect()
    }

    fn compare(&self, variant: &Variant) -> Result<Standing, Error> {
        Ok(Standing::across(
            &self.replicate(variant)?,
            Some(&self.present),
            self.question.confidence,
        ))
    }

    fn headroom(&self, variant: &Variant) -> Result<Option<Headroom>, Error> {
        let keeps = |replication, growth| {
            let grown = Variant::new(
                variant
                    .changes
                    .iter()
                    .cloned()
                    .chain([Change::Grow(None, growth)]),
            );
            match self.replay(&grown, replication) {
                Err(Error::Site(gridloom_cluster::Error::TooManyJobs { .. })) => Ok(false),
                standing => Ok(standing?.meets_sla == Some(true)),
            }
        };
        let find = |yearly| Headroom::find(yearly, self.question.replications, keeps);
        self.question.growth.map(find).transpose()
    }

    fn purchase(&self, prices: BTreeMap<String, f64>) -> Result<Purchase, Error> {
        let site = &self.scenario.site;
        let room = ((Site::MAX_NODES - site.nodes()) / prices.len() as u64) as u32;
        if let Some(budget) = self
            .question
            .budget
            .filter(|budget| prices.values().any(|price| budget / price > room.into()))
        {
            return Err(Error::Setting(format!(
                "a budget of {budget} buys more nodes than a site can have"
            )));
        }
        let present = |name: &String| {
            site.node_types
                .iter()
                .find(|node| node.name == *name)
                .map_or(0, |node| node.count)
        };
        // From a sixteenth of the present nodes, or one, up to 64 times as many, or 1,024.
        let rung = |times: u32| {
            prices
                .keys()
                .map(|name| {
                    present(name)
                        .div_ceil(16)
                        .max(1)
                        .saturating_mul(times)
                        .min(room)
                })
                .collect()
        };
        let ladder: Vec<Addition> = [1, 4, 16, 64, 256, 1024].map(rung).into();
        let largest = ladder[ladder.len() - 1].clone();

        let most_replays = (SEARCH_JOBS / self.scenario.jobs.jobs().len())
            .clamp(SEARCH_REPLAYS.0, SEARCH_REPLAYS.1);
        let replay = |addition: &[u32]| self.replay(&adding(prices.keys().zip(addition)), 0);
        let (budget, as_it_is) = (self.question.budget, self.present[0].clone());
        let mut search = Search::new(
            prices.values().copied().collect(),
            budget,
            as_it_is,
            most_replays,
            replay,
        );
        let exhaustive = search.run(ladder)?;

        let candidate = |addition: &Addition| {
            Ok::<_, Error>(Candidate {
                add: prices
                    .keys()
                    .cloned()
                    .zip(addition.iter().copied())
                    .collect(),
                price: search.price(addition),
                after: self.compare(&adding(prices.keys().zip(addition)))?,
            })
        };
        let mut ranking = search
            .ranking()
            .into_iter()
            .take(1 + RUNNERS_UP)
            .map(candidate);
        let best = ranking.next().transpose()?;
        Ok(Purchase {
            runners_up: ranking.collect::<Result<_, _>>()?,
            largest_tried: best.is_none().then(|| candidate(&largest)).transpose()?,
            best,
            prices: prices.clone(),
            budget,
            exhaustive,
            replays: search.tried.len(),
        })
    }
}
