//! The paper's what-ifs: waits against the pool's size, the overall intensity and one class's.

use gridloom_core::Label;
use serde::Serialize;

use super::planner::FIRST_REPLICATIONS;
use super::runner::Runner;
use super::{Answer, Error, Evaluation, Planner, Sla};
use crate::batch::{Scenario, Source};

/// [`Planner::what_ifs`] varies at most this many classes, those with the greatest loads.
const MOST_CLASSES: usize = 8;

/// Waits as one class's arrivals grow.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassCurve {
    /// The class that grows.
    pub class: Label,
    /// The waits of all classes, at each factor on that one's rate.
    pub points: Vec<Evaluation>,
}

/// How an answer's waits would change.
#[derive(Debug, Clone, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct WhatIfs {
    /// On other pools.
    pub against_pool: Vec<Evaluation>,
    /// On the answer's pool, as all arrivals grow.
    pub against_intensity: Vec<Evaluation>,
    /// On the answer's pool, as one class's arrivals grow. Empty for a trace.
    pub against_class: Vec<ClassCurve>,
}

/// Each point of a what-if takes a fifth of the last answer's replications, and at least 10 unless
/// the cap is lower. `sla` picks the percentile and gives each point its verdict.
impl Planner {
    /// The waits on each of `pools`.
    ///
    /// # Errors
    /// Here and in the other what-ifs, if a value is out of range or the simulation fails.
    pub fn against_pool(
        &mut self,
        pools: impl IntoIterator<Item = u32>,
        sla: Option<&Sla>,
    ) -> Result<Vec<Evaluation>, Error> {
        self.validate(sla)?;
        let replications = self.point_replications();
        pools
            .into_iter()
            .map(|nodes| self.evaluate(nodes, replications, sla))
            .collect()
    }

    /// The waits on `nodes` at each of `intensities`, which replace the scenario's own.
    pub fn against_intensity(
        &mut self,
        nodes: u32,
        intensities: impl IntoIterator<Item = f64>,
        sla: Option<&Sla>,
    ) -> Result<Vec<Evaluation>, Error> {
        let point = |intensity| {
            self.point(
                &self.runner.scenario.clone().with_intensity(intensity),
                nodes,
                sla,
            )
        };
        intensities.into_iter().map(point).collect()
    }

    /// The waits on `nodes` as the arrival rate of `class` is multiplied by each of `factors`.
    pub fn against_class(
        &mut self,
        nodes: u32,
        class: impl Into<Label>,
        factors: impl IntoIterator<Item = f64>,
        sla: Option<&Sla>,
    ) -> Result<ClassCurve, Error> {
        let class = class.into();
        let point = |factor| {
            let mut scenario = self.runner.scenario.clone();
            let Source::Classes(load) = &mut scenario.source else {
                return Err(Error::Setting(
                    "one class's intensity can vary only in a class table, not in a trace".into(),
                ));
            };
            load.table = load.table.class_scaled(&class, factor)?;
            Ok(Evaluation {
                intensity: factor,
                ..self.point(&scenario, nodes, sla)?
            })
        };
        let points = factors.into_iter().map(point).collect::<Result<_, _>>()?;
        Ok(ClassCurve { class, points })
    }

    /// All three around `answer`: pools from 0.7 to 1.3 times its size, and growth of up to 100%,
    /// overall and in each of the eight classes with the greatest loads.
    pub fn what_ifs(&mut self, answer: &Answer) -> Result<WhatIfs, Error> {
        let (nodes, sla) = (answer.pool.nodes, answer.sla.as_ref());
        // An overloaded pool is best compared with those that cope.
        let centre = f64::from(nodes).max(
            answer
                .pool
                .offered_load_nodes
                .filter(|_| answer.pool.overall.is_none())
                .unwrap_or(0.0)
                * 1.3,
        );
        let step = (centre / 20.0).ceil();
        let mut pools: Vec<_> = (-6..=6)
            .map(|steps| (centre + f64::from(steps) * step) as u32)
            .collect();
        pools.retain(|&pool| pool >= self.runner.widest);
        pools.dedup();

        let base = self.runner.scenario.intensity;
        let tenths = [5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 18, 20];
        let mut classes: Vec<_> = self
            .runner
            .draws()
            .map(|draws| draws.workload.table().classes().to_vec())
            .unwrap_or_default();
        let mut loads: Vec<_> = classes.iter().map(|class| class.offered_load()).collect();
        loads.sort_by(|a, b| b.total_cmp(a));
        let least = loads.get(MOST_CLASSES - 1).copied().unwrap_or(0.0);
        // With one class, its curve is the overall one.
        classes.retain(|class| {
            loads.len() > 1 && class.offered_load() > 0.0 && class.offered_load() >= least
        });
        classes.truncate(MOST_CLASSES);
        Ok(WhatIfs {
            against_pool: self.against_pool(pools, sla)?,
            against_intensity: self.against_intensity(
                nodes,
                tenths.map(|tenths| base * f64::from(tenths) / 10.0),
                sla,
            )?,
            against_class: (classes.iter())
                .map(|class| {
                    self.against_class(nodes, &class.name, [1.0, 1.25, 1.5, 1.75, 2.0], sla)
                })
                .collect::<Result<_, _>>()?,
        })
    }

    fn point(
        &mut self,
        scenario: &Scenario,
        nodes: u32,
        sla: Option<&Sla>,
    ) -> Result<Evaluation, Error> {
        self.validate(sla)?;
        let replications = self.point_replications();
        if *scenario == self.runner.scenario {
            return self.evaluate(nodes, replications, sla);
        }
        Runner::new(scenario, self.runner.progress.clone())?.evaluate(
            nodes,
            replications,
            sla,
            self.confidence,
        )
    }

    fn point_replications(&self) -> usize {
        (self.replications / 5).max(FIRST_REPLICATIONS.min(self.max_replications))
    }
}
