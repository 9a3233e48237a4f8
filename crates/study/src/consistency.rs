//! Checking that the parts of stored results agree with each other.
//!
//! Rows, runs and sweeps are joined by their names. A name that was altered in one place would
//! otherwise drop out of the comparison, and change the finding without a word.

use std::collections::{BTreeMap, HashMap, HashSet};

use gridloom_stats::Moments;
use gridloom_text::excerpt;

use crate::sweep::repeated;
use crate::{FactorSummary, Results, Row, RunId, SweepSummary};

/// A sweep's place, and the place of each of its levels. Combinations sort by it as in the plan.
type Combination = (usize, Vec<usize>);

/// The values of each combination, class and metric.
type Values<'a> = BTreeMap<(&'a Combination, Option<&'a str>, &'a str), Moments>;

impl Results {
    /// The results with their rows and runs in the plan's order, or how they contradict themselves.
    pub(crate) fn checked(mut self) -> Result<Self, String> {
        let declared = Declared::new(&self)?;
        let mut seen = HashSet::new();
        let mut place = |id: &RunId| {
            let place = declared
                .run(id)
                .map_err(|fault| format!("the run {id} {fault}"))?;
            match seen.insert(place.clone()) {
                true => Ok(place),
                false => Err(format!("the run {id} is listed twice")),
            }
        };
        let runs = self.runs.iter().map(|run| place(&run.id));
        let runs = runs.collect::<Result<Vec<_>, _>>()?;
        for problem in &self.problems {
            place(&problem.id)?;
        }

        let mut values = Values::new();
        for (run, (combination, _)) in self.runs.iter().zip(&runs) {
            for measure in &run.measures.values {
                let key = (combination, measure.class.as_deref(), &*measure.metric);
                values.entry(key).or_default().extend(measure.value);
            }
        }
        let at_row = |index: usize, fault| format!("row {} of the table {fault}", index + 1);
        let rows = (self.rows.iter().enumerate())
            .map(|(index, row)| declared.row(row).map_err(|fault| at_row(index, fault)))
            .collect::<Result<Vec<_>, _>>()?;
        for (index, (row, combination)) in self.rows.iter().zip(&rows).enumerate() {
            let behind = values.remove(&(combination, row.class.as_deref(), &*row.metric));
            check_mean(row, behind).map_err(|fault| at_row(index, fault))?;
        }
        if let Some(((_, class, metric), _)) = values.pop_first() {
            let metric = describe(class, metric);
            return Err(format!("a run gives {metric}, which its rows lack"));
        }

        self.rows = sorted(rows, self.rows);
        self.runs = sorted(runs, self.runs);
        Ok(self)
    }
}

fn sorted<K: Ord, T>(keys: Vec<K>, items: Vec<T>) -> Vec<T> {
    let mut pairs: Vec<_> = keys.into_iter().zip(items).collect();
    pairs.sort_by(|a, b| a.0.cmp(&b.0));
    pairs.into_iter().map(|(_, item)| item).collect()
}

fn describe(class: Option<&str>, metric: &str) -> String {
    let class = class.map(|class| format!(" of the class `{}`", excerpt(class)));
    format!("`{}`{}", excerpt(metric), class.unwrap_or_default())
}

fn check_mean(row: &Row, values: Option<Moments>) -> Result<(), String> {
    let metric = || describe(row.class.as_deref(), &row.metric);
    let Some(values) = values else {
        return Err(format!(
            "gives {}, which none of its runs has, or which an earlier row gives",
            metric()
        ));
    };
    let (stated, count) = (row.estimate, values.count());
    if stated.runs != count {
        return Err(format!(
            "counts {} values of {}, but its runs have {count}",
            stated.runs,
            metric()
        ));
    }
    let largest = values.min().zip(values.max());
    let slack = largest.map_or(0.0, |(min, max)| 1e-9 * min.abs().max(max.abs()));
    match (stated.mean, values.mean().filter(|mean| mean.is_finite())) {
        (None, None) => Ok(()),
        (Some(stated), Some(mean)) if (stated - mean).abs() <= slack => Ok(()),
        _ => Err(format!("does not give its runs' mean of {}", metric())),
    }
}

/// The place of each level of one factor.
type Places<'a> = HashMap<&'a str, usize>;

/// The sweeps of a file by name, each with its place and those of its factors' levels.
struct Declared<'a>(HashMap<&'a str, (usize, &'a SweepSummary, Vec<Places<'a>>)>);

impl<'a> Declared<'a> {
    fn new(results: &'a Results) -> Result<Self, String> {
        let (mut sweeps, mut planned) = (HashMap::new(), 0_usize);
        for (index, sweep) in results.simulations.iter().enumerate() {
            let name = excerpt(&sweep.name);
            check_sweep(sweep).map_err(|fault| format!("the simulation `{name}` {fault}"))?;
            let levels = (sweep.factors.iter())
                .map(|factor| factor.levels.iter().map(String::as_str).zip(0..).collect());
            let entry = (index, sweep, levels.collect());
            if sweeps.insert(&*sweep.name, entry).is_some() {
                return Err(format!("two simulations are named `{name}`"));
            }
            planned = planned.saturating_add(sweep.run_count());
        }
        if planned != results.planned {
            return Err(format!(
                "{} runs are said to be planned, but the simulations have {planned}",
                results.planned
            ));
        }
        if !(results.confidence > 0.0 && results.confidence < 1.0) {
            return Err("the confidence must lie between 0 and 1".to_owned());
        }
        Ok(Self(sweeps))
    }

    fn combination(
        &self,
        simulation: &str,
        levels: &BTreeMap<String, String>,
    ) -> Result<(&'a SweepSummary, Combination), String> {
        let undeclared = |what: &str, name: &str| {
            let (what, name) = (excerpt(what), excerpt(name));
            format!("names the {what} `{name}`, which the file does not declare")
        };
        let (index, sweep, places) =
            (self.0.get(simulation)).ok_or_else(|| undeclared("simulation", simulation))?;
        let place = |(factor, places): (&FactorSummary, &Places<'_>)| {
            let level = (levels.get(&factor.name))
                .ok_or_else(|| format!("has no level of `{}`", excerpt(&factor.name)))?;
            let place = places.get(level.as_str()).copied();
            place.ok_or_else(|| undeclared(&factor.name, level))
        };
        let places = sweep.factors.iter().zip(places).map(place);
        let places = places.collect::<Result<Vec<_>, _>>()?;
        if levels.len() > places.len() {
            return Err("has a level of a factor that its simulation lacks".to_owned());
        }
        Ok((sweep, (*index, places)))
    }

    fn run(&self, id: &RunId) -> Result<(Combination, u32), String> {
        let (sweep, combination) = self.combination(&id.simulation, &id.levels)?;
        match (1..=sweep.replications).contains(&id.replication) {
            true => Ok((combination, id.replication)),
            false => Err(format!("is not among {} replications", sweep.replications)),
        }
    }

    fn row(&self, row: &Row) -> Result<Combination, String> {
        let (sweep, combination) = self.combination(&row.simulation, &row.levels)?;
        if let Some(difference) = &row.difference {
            let places = &self.0[&*row.simulation].2;
            let mut factors = sweep.factors.iter().zip(places);
            let compared =
                factors.find(|(factor, _)| Some(&factor.name) == sweep.compared.as_ref());
            if !compared.is_some_and(|(_, levels)| levels.contains_key(&*difference.baseline)) {
                return Err(format!(
                    "has the baseline `{}`, which is no level of the compared factor",
                    excerpt(&difference.baseline)
                ));
            }
        }
        Ok(combination)
    }
}

fn check_sweep(sweep: &SweepSummary) -> Result<(), String> {
    let names = || sweep.factors.iter().map(|factor| factor.name.as_str());
    let mut levels = (sweep.factors.iter()).map(|factor| factor.levels.iter().map(String::as_str));
    if let Some(twice) = repeated(names()).or_else(|| levels.find_map(repeated)) {
        return Err(format!("declares `{}` twice", excerpt(twice)));
    }
    match &sweep.compared {
        Some(compared) if !names().any(|name| name == compared) => Err(format!(
            "compares `{}`, which is none of its factors",
            excerpt(compared)
        )),
        _ => Ok(()),
    }
}
