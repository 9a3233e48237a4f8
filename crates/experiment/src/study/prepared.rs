//! From a study to its runs, and from those to the built-in simulators.

use std::collections::HashMap;
use std::fmt;

use super::kind::Simulate;
use super::{Completion, Error, Outputs, Plan, Results, Runner, Simulation, Study, Sweep};

impl Study {
    /// Hashes and checks the inputs, and lists the runs.
    ///
    /// # Errors
    /// If an input is missing or faulty, or the settings do not fit together.
    pub fn prepare(&self) -> Result<Prepared, Error> {
        let kinds = self.simulations.iter().map(Simulation::kind);
        let cells = kinds.clone().map(|kind| {
            let counts = kind.level_counts().into_iter();
            counts.fold(1, |cells: usize, count| cells.saturating_mul(count.max(1)))
        });
        if cells.fold(0, usize::saturating_add) > Plan::MAX_RUNS {
            return Err(Plan::too_many());
        }
        self.check_outputs()?;
        let (mut sweeps, mut simulators) = (Vec::new(), HashMap::new());
        for (index, kind) in kinds.enumerate() {
            let name = match (kind.name(), index) {
                (Some(name), _) => name.to_owned(),
                (None, 0) => kind.element().to_owned(),
                (None, _) => format!("{}-{}", kind.element(), index + 1),
            };
            kind.validate()
                .map_err(|fault| Error::Setting(format!("in `{name}`, {fault}")))?;
            let sweep = Sweep::new(&name)
                .with_seed(self.seed)
                .with_replications(self.replications);
            let (sweep, simulate) = kind.prepare(sweep, &self.folder)?;
            sweeps.push(sweep);
            simulators.insert(name, simulate);
        }
        let plan = Plan::new(&self.name, sweeps)?.with_confidence(self.confidence)?;
        Ok(Prepared {
            plan,
            simulators,
            outputs: self.outputs.clone(),
        })
    }

    /// Runs it on all cores, and stores nothing. For more control, see [`prepare`](Self::prepare).
    ///
    /// # Errors
    /// As for `prepare`. Runs that fail are listed in [`Results::problems`].
    pub fn run(&self) -> Result<Results, Error> {
        Ok(self.prepare()?.run(&Runner::new())?.results)
    }
}

/// A [`Study`] whose inputs have been hashed and checked.
pub struct Prepared {
    plan: Plan,
    /// By the name of their sweep.
    simulators: HashMap<String, Simulate>,
    outputs: Outputs,
}

impl Prepared {
    /// Its runs.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// [`Runner::run`] with the built-in simulators. Every metric is stored, and the results
    /// hold those that the study's outputs ask for.
    ///
    /// # Errors
    /// If the store cannot be read or written.
    pub fn run(&self, runner: &Runner) -> Result<Completion, Error> {
        let mut outcome = runner.run(&self.plan, |run| self.simulators[run.sweep()](run))?;
        outcome
            .results
            .select(&self.outputs.metrics, self.outputs.per_class);
        Ok(outcome)
    }

    /// [`Runner::merge`], with the metrics that the study's outputs ask for.
    ///
    /// # Errors
    /// If a store cannot be read.
    pub fn merge(&self, runner: &Runner) -> Result<Results, Error> {
        let mut results = runner.merge(&self.plan)?;
        results.select(&self.outputs.metrics, self.outputs.per_class);
        Ok(results)
    }
}

impl fmt::Debug for Prepared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prepared")
            .field("plan", &self.plan)
            .finish_non_exhaustive()
    }
}
