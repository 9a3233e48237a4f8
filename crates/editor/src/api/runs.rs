//! Simulations, which run on threads of their own while the page asks how they are doing.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::inputs::Inputs;
use super::outcome::Outcome;
use super::work::{Start, Work};
use crate::folder::Folder;
use crate::refusal::Refusal;

/// Starting one more forgets the oldest.
const MAX_KEPT: usize = 16;
/// Starting one more stops the oldest that is still going, which bounds the memory.
const MAX_RUNNING: usize = 4;
/// A run that nobody has asked about for this long has lost its page. Browsers slow the timers of
/// a hidden tab to one a minute.
const ABANDONED_AFTER: Duration = Duration::from_secs(150);

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
enum Status {
    Running { text: String, share: Option<f64> },
    Done { outcomes: Vec<Outcome> },
    Failed { message: String },
    Cancelled,
}

#[derive(Debug)]
struct Run {
    status: Status,
    report: Option<String>,
    inputs: Inputs,
    asked: Instant,
}

/// The latest runs, by number.
#[derive(Debug, Default, Clone)]
pub(crate) struct Runs(Arc<Mutex<BTreeMap<u64, Run>>>);

#[derive(Deserialize)]
pub(super) struct Which {
    id: u64,
}

fn replaced() -> Refusal {
    Refusal::new(StatusCode::NOT_FOUND, "later runs have replaced this one")
}

impl Runs {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<u64, Run>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn start(&self, folder: &Folder, request: Start) -> Result<Value, Refusal> {
        let work = Work::new(folder, request)?;
        let mut runs = self.lock();
        let id = runs.last_key_value().map_or(1, |(id, _)| id + 1);
        let status = Status::Running {
            text: "Starting".to_owned(),
            share: None,
        };
        runs.insert(
            id,
            Run {
                status,
                report: None,
                inputs: work.inputs.clone(),
                asked: Instant::now(),
            },
        );
        if runs.len() > MAX_KEPT {
            runs.pop_first();
        }
        let running = runs
            .values_mut()
            .rev()
            .filter(|run| matches!(run.status, Status::Running { .. }));
        running
            .skip(MAX_RUNNING)
            .for_each(|run| run.status = Status::Cancelled);
        let all = self.clone();
        std::thread::Builder::new().spawn(move || all.carry_out(id, &work))?;
        Ok(json!({ "id": id }))
    }

    fn carry_out(&self, id: u64, work: &Work) {
        let failed = |message: &str| {
            (
                Status::Failed {
                    message: message.to_owned(),
                },
                None,
            )
        };
        // Even a fault of ours must end the page's wait.
        let (status, report) = match catch_unwind(AssertUnwindSafe(|| {
            work.run(|text, share| {
                self.update(
                    id,
                    Status::Running {
                        text,
                        share: Some(share),
                    },
                    None,
                )
            })
        })) {
            Ok(Ok((outcomes, report))) => (Status::Done { outcomes }, Some(report)),
            Ok(Err(error)) if error.is_cancelled() => (Status::Cancelled, None),
            Ok(Err(error)) => failed(Refusal::from(error).message()),
            Err(_) => failed("the simulator met a fault of its own; the terminal has the details"),
        };
        _ = self.update(id, status, report);
    }

    /// Records how a run is doing, and says whether it is still wanted.
    fn update(&self, id: u64, status: Status, report: Option<String>) -> ControlFlow<()> {
        match self.lock().get_mut(&id) {
            Some(run) if matches!(run.status, Status::Running { .. }) => {
                (run.status, run.report) = (status, report);
                if run.asked.elapsed() < ABANDONED_AFTER {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            }
            _ => ControlFlow::Break(()),
        }
    }

    pub(super) fn status(&self, Which { id }: Which) -> Result<impl Serialize + use<>, Refusal> {
        let mut runs = self.lock();
        let run = runs.get_mut(&id).ok_or_else(replaced)?;
        run.asked = Instant::now();
        Ok(run.status.clone())
    }

    /// The rule files and traces that have changed since a run began.
    pub(super) fn changed(
        &self,
        folder: &Folder,
        Which { id }: Which,
    ) -> Result<Vec<String>, Refusal> {
        let inputs = self.lock().get(&id).ok_or_else(replaced)?.inputs.clone();
        Ok(inputs.changed(folder))
    }

    pub(super) fn cancel(&self, Which { id }: Which) -> Result<(), Refusal> {
        _ = self.update(id, Status::Cancelled, None);
        Ok(())
    }

    pub(crate) fn report(&self, id: u64) -> Option<String> {
        self.lock().get(&id)?.report.clone()
    }
}
