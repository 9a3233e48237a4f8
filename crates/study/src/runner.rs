//! Making a plan's runs on all cores, and picking up where an earlier attempt stopped.

use std::any::Any;
use std::collections::BTreeSet;
use std::fmt;
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::{fs, thread};

use crate::error::describe;
use crate::store::{Found, Store};
use crate::{Error, Measures, Plan, Preview, Record, Results, Run, Shard};

/// Why one run failed: any error, so that `?` works in a run's closure.
pub type RunError = Box<dyn std::error::Error + Send + Sync>;

/// How far a study has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct Progress {
    /// The runs to be dealt with: the plan's, or the shard's.
    pub total: usize,
    /// Those dealt with so far, reused and failed ones included.
    pub done: usize,
    /// Those found in the store, and not made again.
    pub reused: usize,
    /// Those that failed.
    pub failed: usize,
}

/// The results of a study, and how this attempt came by them.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Completion {
    /// The results, which depend neither on the thread count nor on what was reused.
    pub results: Results,
    /// How many runs were made, reused and failed.
    pub progress: Progress,
    /// Stored runs that could not be reused, and why.
    pub warnings: Vec<String>,
}

/// Runs plans. By default it uses every core and stores nothing.
#[derive(Clone, Default)]
pub struct Runner {
    threads: Option<NonZeroUsize>,
    stores: Vec<PathBuf>,
    shard: Option<Shard>,
    fresh: bool,
    progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl fmt::Debug for Runner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner")
            .field("threads", &self.threads)
            .field("stores", &self.stores)
            .field("shard", &self.shard)
            .field("fresh", &self.fresh)
            .finish_non_exhaustive()
    }
}

/// What became of one run in a worker.
struct Finished {
    record: Record,
    origin: Origin,
}

enum Origin {
    Reused,
    /// With what the store held instead.
    Made(Found),
}

impl Runner {
    const MAX_THREADS: usize = 1024;

    /// A runner that uses every core and stores nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes this many runs at a time; 0 means one for each core.
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.threads = NonZeroUsize::new(threads);
        self
    }

    /// Keeps each finished run in `folder`, and reuses the runs that are already there. Any
    /// number of processes may share a folder. Folders added later are only read.
    #[must_use]
    pub fn with_store(mut self, folder: impl Into<PathBuf>) -> Self {
        self.stores.push(folder.into());
        self
    }

    /// Makes only this share of the runs.
    #[must_use]
    pub fn with_shard(mut self, shard: Shard) -> Self {
        self.shard = Some(shard);
        self
    }

    /// Makes every run again, and replaces what is stored.
    #[must_use]
    pub fn with_fresh(mut self, fresh: bool) -> Self {
        self.fresh = fresh;
        self
    }

    /// Calls `report` at the start and after each run, on the thread that started the study.
    #[must_use]
    pub fn with_progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(report));
        self
    }

    /// Calls `simulate` for each run that is not stored yet, and sums up all of them.
    ///
    /// A run that returns an error or panics is listed in [`Results::problems`], and is tried
    /// again next time. The store cannot see your code: name its revision in an
    /// [`Input`](crate::Input), or use [`with_fresh`](Self::with_fresh) after changing it.
    ///
    /// # Errors
    /// If the store cannot be read or written. The runs stored until then are kept.
    pub fn run<F>(&self, plan: &Plan, simulate: F) -> Result<Completion, Error>
    where
        F: Fn(&Run<'_>) -> Result<Measures, RunError> + Sync,
    {
        if let Some(folder) = self.stores.first() {
            fs::create_dir_all(folder).map_err(Error::io(folder))?;
        }
        let store = Store::open(&self.stores)?;
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        let share: Vec<_> = shard.runs(plan.run_count()).collect();
        let mut collector = Collector::new(plan, share.len());
        self.report(collector.progress);

        let next = AtomicUsize::new(0);
        let (sender, receiver) = mpsc::channel();
        thread::scope(|scope| {
            for started in 0..self.thread_count().min(share.len()) {
                let (sender, next, share, store, simulate) =
                    (sender.clone(), &next, &share, &store, &simulate);
                let work = move || {
                    while let Some(&index) = share.get(next.fetch_add(1, Ordering::Relaxed)) {
                        let finished = self.reuse_or_make(&plan.run(index), store, simulate);
                        if sender.send((index, finished)).is_err() {
                            return;
                        }
                    }
                };
                // As much stack as a main thread, where users will have tried their code.
                match thread::Builder::new()
                    .stack_size(8 << 20)
                    .spawn_scoped(scope, work)
                {
                    Ok(_) => {}
                    Err(_) if started > 0 => break,
                    Err(error) => {
                        return Err(Error::Setting(format!("cannot start a thread: {error}")));
                    }
                }
            }
            drop(sender);
            // Leaving this loop early drops the receiver, which stops the workers.
            for (index, finished) in receiver {
                collector.add(index, finished?);
                self.report(collector.progress);
            }
            Ok(())
        })?;
        Ok(collector.finish(plan))
    }

    /// Sums up the runs in the stores, and makes none. Each run that is missing, damaged,
    /// failed or made from other inputs is named in [`Results::problems`].
    ///
    /// # Errors
    /// If a store cannot be listed, or holds runs in a later format.
    pub fn merge(&self, plan: &Plan) -> Result<Results, Error> {
        let store = Store::open(&self.stores)?;
        let found = plan.runs().map(|run| store.find(&run).map(Some));
        Ok(Results::new(plan, found.collect::<Result<_, _>>()?))
    }

    /// What [`run`](Self::run) would find stored of the whole plan. It changes nothing, and a
    /// store that does not exist yet counts as empty.
    ///
    /// # Errors
    /// As for [`merge`](Self::merge).
    pub fn preview(&self, plan: &Plan) -> Result<Preview, Error> {
        let mut folders = self.stores.clone();
        folders.retain(|folder| folder.exists() && !self.fresh);
        let (store, mut stored) = (Store::open(&folders)?, 0);
        for run in plan.runs() {
            let found = store.find(&run)?;
            stored += usize::from(matches!(found, Found::Stored(record) if record.error.is_none()));
        }
        Ok(Preview::new(plan, stored))
    }

    fn thread_count(&self) -> usize {
        let threads = self
            .threads
            .or_else(|| thread::available_parallelism().ok());
        threads.map_or(1, NonZeroUsize::get).min(Self::MAX_THREADS)
    }

    fn report(&self, progress: Progress) {
        if let Some(report) = &self.progress {
            report(progress);
        }
    }

    fn reuse_or_make<F>(
        &self,
        run: &Run<'_>,
        store: &Store,
        simulate: &F,
    ) -> Result<Finished, Error>
    where
        F: Fn(&Run<'_>) -> Result<Measures, RunError>,
    {
        let found = match if self.fresh {
            Found::Missing
        } else {
            store.find(run)?
        } {
            Found::Stored(record) if record.error.is_none() => {
                return Ok(Finished {
                    record: *record,
                    origin: Origin::Reused,
                });
            }
            found => found,
        };
        let mut outcome = match panic::catch_unwind(AssertUnwindSafe(|| simulate(run))) {
            Ok(outcome) => outcome.map_err(|error| describe(&*error)),
            Err(panic) => Err(format!("the run panicked: {}", panic_message(&*panic))),
        };
        if let Some(input) = run.inputs().find(|input| input.has_changed()) {
            outcome = Err(format!(
                "`{}` changed while the study was running",
                input.name()
            ));
        }
        let record = Record::new(run, outcome);
        store.write(&record)?;
        Ok(Finished {
            record,
            origin: Origin::Made(found),
        })
    }
}

fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    owned
        .or(panic.downcast_ref::<&str>().copied())
        .unwrap_or("no message")
}

/// The finished runs, put back in the plan's order.
struct Collector {
    found: Vec<Option<Found>>,
    progress: Progress,
    damaged: BTreeSet<String>,
    outdated: usize,
    changes: BTreeSet<String>,
}

impl Collector {
    fn new(plan: &Plan, total: usize) -> Self {
        Self {
            found: plan.runs().map(|_| None).collect(),
            progress: Progress {
                total,
                ..Progress::default()
            },
            damaged: BTreeSet::new(),
            outdated: 0,
            changes: BTreeSet::new(),
        }
    }

    fn add(&mut self, index: usize, Finished { record, origin }: Finished) {
        self.progress.done += 1;
        self.progress.failed += usize::from(record.error.is_some());
        match origin {
            Origin::Reused => self.progress.reused += 1,
            Origin::Made(Found::Damaged(fault)) => {
                self.damaged.insert(format!(
                    "{} was damaged, and was run again: {fault}",
                    record.id
                ));
            }
            Origin::Made(Found::Outdated(changes)) => {
                self.outdated += 1;
                self.changes.extend(changes);
            }
            Origin::Made(_) => {}
        }
        self.found[index] = Some(Found::Stored(record.into()));
    }

    fn finish(self, plan: &Plan) -> Completion {
        let changed = (self.outdated > 0).then(|| {
            let changes = Vec::from_iter(self.changes).join(", ");
            format!(
                "{changes} changed, so {} of the stored runs had to be made again",
                self.outdated
            )
        });
        Completion {
            results: Results::new(plan, self.found),
            progress: self.progress,
            warnings: changed.into_iter().chain(self.damaged).collect(),
        }
    }
}
