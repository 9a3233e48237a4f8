//! Turning a scenario's load into tasks, in the order in which they are submitted.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::iter;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use gridloom_core::Task;
use gridloom_core::units::{format_count, format_number};
use gridloom_model::{Arrivals, Load, MachineLoad, Receivers, Tasks};
use gridloom_random::Sampler;
use gridloom_workload::generate::{self, Split, TaskGenerator};

use super::backlog::least_backlog;
use super::masters::{Dealer, look_up};
use super::trace::Trace;
use super::{Error, Masters, Scenario};

/// A trace once it has been opened, shared by the clones of a scenario.
pub(super) type TraceCache = Arc<Mutex<Option<Arc<Trace>>>>;

pub(super) type TaskStream<'a> = Box<dyn Iterator<Item = Task> + 'a>;

/// What is known of a load before it runs.
#[derive(Debug, Default)]
pub(super) struct Facts {
    pub(super) tasks: u64,
    pub(super) skipped: u64,
    pub(super) notes: Vec<String>,
    pub(super) warnings: Vec<String>,
}

impl Scenario {
    /// Gives `consume` the tasks of the load. An error in reading them prevails over its result.
    pub(super) fn feed<T>(
        &self,
        consume: impl FnOnce(TaskStream, &Facts) -> Result<T, Error>,
    ) -> Result<(T, Facts), Error> {
        if !(self.intensity.is_finite() && self.intensity > 0.0) {
            return Err(Error::Setting(format!(
                "the intensity must be a positive number, found {}",
                self.intensity
            )));
        }
        let (trace, failure, mut facts) = (self.trace()?, Cell::new(None), Facts::default());
        if self.platform.masters().is_empty() {
            return Err(Error::setting("the model has no master to submit tasks to"));
        }
        if trace.is_none() && least_backlog(&self.platform, self.intensity) > self.task_limit as f64
        {
            return Err(gridloom_grid::Error::too_many_tasks(self.task_limit).into());
        }
        let mut tasks = match (&trace, self.platform.load()) {
            (Some(trace), _) => self.replay(trace, &failure, &mut facts)?,
            (None, Some(Load::Random(tasks))) => self.draw_random(tasks, &mut facts)?,
            (None, Some(Load::Machine(loads))) => self.draw_per_master(loads, &mut facts)?,
            _ => {
                return Err(Error::setting(
                    "the model has no load; add one, or give a trace",
                ));
            }
        };
        if self.intensity != 1.0 {
            tasks = Box::new(tasks.map(|mut task| {
                task.submit /= self.intensity;
                task
            }));
        }
        if self.platform.masters().len() > 1 {
            tasks = Box::new(ties_by_master(tasks));
        }
        let result = consume(tasks, &facts);
        match failure.take() {
            Some(error) => Err(Error::Trace(error)),
            None => Ok((result?, facts)),
        }
    }

    /// The trace to replay, if the load is one.
    fn trace(&self) -> Result<Option<Arc<Trace>>, Error> {
        let mut cache = self
            .trace_cache
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if cache.is_none() {
            let trace = match (&self.trace_path, self.platform.load()) {
                (Some(path), _) => Trace::open(path, &self.trace_options, None)?,
                (None, Some(Load::Trace(load))) => {
                    Trace::open(&self.own_trace(&load.path), &self.trace_options, Some(load))?
                }
                _ => return Ok(None),
            };
            *cache = Some(Arc::new(trace));
        }
        Ok(cache.clone())
    }

    /// A model cannot make a run read standard input.
    fn own_trace(&self, path: &str) -> PathBuf {
        self.folder.join(if path == "-" { "./-" } else { path })
    }

    /// The masters that receive a random load or a trace.
    pub(super) fn receiving(&self, own_load: bool) -> Masters {
        match (&self.masters, self.platform.receivers()) {
            (Some(chosen), _) => chosen.clone(),
            (None, Receivers::All) if !own_load => Masters::Top,
            (None, receivers) => receivers.into(),
        }
    }

    fn dealer(&self, masters: &Masters, facts: &mut Facts) -> Result<Dealer, Error> {
        let dealer = Dealer::new(masters, &self.platform, facts.tasks)?;
        let like_ispd = if *masters == Masters::All {
            ", as in iSPD"
        } else {
            ""
        };
        facts.notes.extend(
            dealer
                .describe(&self.platform)
                .map(|split| split + like_ispd),
        );
        Ok(dealer)
    }

    fn replay<'a>(
        &self,
        trace: &'a Trace,
        failure: &'a Cell<Option<gridloom_trace::Error>>,
        facts: &mut Facts,
    ) -> Result<TaskStream<'a>, Error> {
        (facts.tasks, facts.skipped) = (trace.tasks, trace.skipped);
        facts.warnings.clone_from(&trace.warnings);
        let whole_work = self.whole_work;
        facts.warnings.extend(trace.width_assumption(whole_work));
        let power = self
            .reference_speed
            .unwrap_or_else(|| self.platform.mean_power());
        if !(power.is_finite() && power > 0.0) {
            return Err(Error::Setting(format!(
                "the reference speed must be a positive number, found {power}"
            )));
        }
        if trace.offset > 0.0 {
            facts
                .notes
                .push("times count from the first submission".to_owned());
        }
        if trace.in_seconds > 0 {
            let source = if self.reference_speed.is_some() {
                ""
            } else {
                ", the hosts' mean power"
            };
            facts.notes.push(format!(
                "run times become work at {} MFlop/s{source}",
                format_number(power, 6)
            ));
        }
        if trace.without_data > 0 {
            let (count, law) = (format_count(trace.without_data), &self.data_law);
            facts.notes.push(format!("the trace gives no data size for {count} of its tasks; each draws its Mbit from {law}"));
        }
        let mut dealer = self.dealer(&self.receiving(self.own_load), facts)?;
        let sizes = Sampler::new(&self.data_law).map_err(Error::setting)?;
        let mut stream = self.seed.stream("missing data");
        let rows = trace
            .rows()?
            .map_while(|row| row.map_err(|error| failure.set(Some(error))).ok())
            .fuse();
        let tasks = rows.map(move |row| {
            let mut task = row.task;
            if row.work_in_seconds {
                task.work *= power;
            }
            if whole_work {
                task.work *= row.width;
            }
            if !row.data_known {
                task.data = sizes.sample(&mut stream);
            }
            task.origin = task.origin.or(dealer.deal());
            task
        });
        // Shifting comes last, since the disorder was measured on the file's own times.
        let shift = |mut task: Task| {
            task.submit -= trace.offset;
            task
        };
        Ok(if trace.disorder > 0.0 {
            Box::new(in_order(tasks, trace.disorder).map(shift))
        } else {
            Box::new(tasks.map(shift))
        })
    }

    fn draw_random(&self, tasks: &Tasks, facts: &mut Facts) -> Result<TaskStream<'static>, Error> {
        facts.tasks = tasks.count;
        let masters = self.receiving(true);
        let dealer = self.dealer(&masters, facts)?;
        let generator = generator(tasks)?.with_seed(self.seed);
        if masters == Masters::All {
            // In a burst, a block is not a stretch of time, so the generator itself must deal.
            let generator =
                generator.with_masters(0..self.platform.masters().len() as u32, Split::Blocks);
            return Ok(Box::new(generator.generate().map_err(Error::setting)?));
        }
        Ok(dealt(generator.generate().map_err(Error::setting)?, dealer))
    }

    fn draw_per_master(
        &self,
        loads: &[MachineLoad],
        facts: &mut Facts,
    ) -> Result<TaskStream<'static>, Error> {
        let masters = look_up(&self.platform, loads.iter().map(|load| &load.master))?;
        let mut streams = Vec::new();
        for ((index, load), master) in (0..).zip(loads).zip(masters) {
            let generator = generator(&load.tasks)?
                .with_masters([master], Split::InTurn)
                .with_user(load.owner.as_str())
                .with_first_id(facts.tasks)
                .with_seed(self.seed.child(index));
            streams.push(generator.generate().map_err(Error::setting)?);
            facts.tasks += load.tasks.count;
        }
        Ok(match &self.masters {
            Some(chosen) => dealt(generate::merge(streams), self.dealer(chosen, facts)?),
            None => Box::new(generate::merge(streams)),
        })
    }
}

fn generator(tasks: &Tasks) -> Result<TaskGenerator, Error> {
    let arrivals = match tasks.arrivals {
        Arrivals::Burst { mean } => generate::Arrivals::burst(mean),
        Arrivals::Poisson { mean_gap } => generate::Arrivals::poisson(mean_gap),
        other => {
            return Err(Error::Setting(format!(
                "cannot draw the arrivals {other:?}"
            )));
        }
    };
    Ok(
        TaskGenerator::new(tasks.count, tasks.work.clone(), tasks.data.clone())
            .with_arrivals(arrivals),
    )
}

fn dealt(tasks: impl Iterator<Item = Task> + 'static, mut dealer: Dealer) -> TaskStream<'static> {
    Box::new(tasks.map(move |mut task| {
        task.origin = dealer.deal();
        task
    }))
}

/// A stable sort of tasks of which none is more than `disorder` seconds early. It holds only those
/// that a later one could still precede.
fn in_order(tasks: impl Iterator<Item = Task>, disorder: f64) -> impl Iterator<Item = Task> {
    let (mut tasks, mut held, mut latest) = (
        tasks.enumerate().fuse(),
        BTreeMap::<_, Task>::new(),
        0.0_f64,
    );
    iter::from_fn(move || {
        while held
            .first_key_value()
            .is_none_or(|(_, first)| latest - first.submit <= disorder)
            && let Some((place, task)) = tasks.next()
        {
            latest = latest.max(task.submit);
            // Times that are not negative sort as their bits; adding 0 turns -0 into one.
            held.insert(((task.submit + 0.0).to_bits(), place), task);
        }
        held.pop_first().map(|(_, task)| task)
    })
}

/// Puts simultaneous tasks in the order of their masters, so that a load runs the same however a
/// file interleaves the masters' shares.
fn ties_by_master(tasks: impl Iterator<Item = Task>) -> impl Iterator<Item = Task> {
    let (mut tasks, mut tied) = (tasks.peekable(), Vec::new());
    iter::from_fn(move || {
        if tied.is_empty() {
            let first = tasks.next()?;
            let submit = first.submit;
            tied.push(first);
            tied.extend(iter::from_fn(|| {
                tasks.next_if(|task| task.submit == submit)
            }));
            tied.sort_by_key(|task| task.origin);
            tied.reverse();
        }
        tied.pop()
    })
}
