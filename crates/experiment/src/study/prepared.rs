//! From a study to its runs, and from those to the built-in simulators.

use super::{
    Completion, Error, Measures, Outputs, Plan, Results, Run, RunError, Runner, Simulation, Study,
    Sweep, batch, grid,
};

impl Study {
    /// Hashes and checks the inputs, and lists the runs.
    ///
    /// # Errors
    /// If an input is missing or faulty, or the settings do not fit together.
    pub fn prepare(&self) -> Result<Prepared, Error> {
        let cells = self.simulations.iter().map(Simulation::cell_count);
        if cells.fold(0, usize::saturating_add) > Plan::MAX_RUNS {
            return Err(Plan::too_many());
        }
        self.outputs.check(self)?;
        let (mut sweeps, mut simulators) = (Vec::new(), Vec::new());
        for (index, simulation) in self.simulations.iter().enumerate() {
            let name = simulation.name(index);
            simulation
                .validate()
                .map_err(|fault| Error::Setting(format!("in `{name}`, {fault}")))?;
            let sweep = Sweep::new(name)
                .with_seed(self.seed)
                .with_replications(self.replications);
            let (sweep, simulator) = match simulation {
                Simulation::Batch(batch) => batch
                    .prepare(sweep, &self.folder)
                    .map(|(sweep, it)| (sweep, Simulator::Batch(it.into())))?,
                Simulation::Grid(grid) => grid
                    .prepare(sweep, &self.folder)
                    .map(|(sweep, it)| (sweep, Simulator::Grid(it)))?,
            };
            sweeps.push(sweep);
            simulators.push(simulator);
        }
        let plan = Plan::new(&self.name, sweeps)?.with_confidence(self.confidence)?;
        self.outputs.spare_inputs(&self.folder, &plan)?;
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

#[derive(Debug)]
enum Simulator {
    Batch(Box<batch::Prepared>),
    Grid(grid::Prepared),
}

/// A [`Study`] whose inputs have been hashed and checked.
#[derive(Debug)]
pub struct Prepared {
    plan: Plan,
    simulators: Vec<Simulator>,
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
        let mut outcome = runner.run(&self.plan, |run| self.simulate(run))?;
        self.outputs.select(&mut outcome.results);
        Ok(outcome)
    }

    /// [`Runner::merge`], with the metrics that the study's outputs ask for.
    ///
    /// # Errors
    /// If a store cannot be read.
    pub fn merge(&self, runner: &Runner) -> Result<Results, Error> {
        let mut results = runner.merge(&self.plan)?;
        self.outputs.select(&mut results);
        Ok(results)
    }

    fn simulate(&self, run: &Run<'_>) -> Result<Measures, RunError> {
        match &self.simulators[run.sweep_index] {
            Simulator::Batch(batch) => batch.simulate(run),
            Simulator::Grid(grid) => grid.simulate(run),
        }
    }
}
