//! Simulations, which run on threads of their own while the page asks how they are doing.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use gridloom::core::units::format_count;
use gridloom::experiment::grid::{Error, Progress, Scenario};
use gridloom::model::{Model, Platform};
use gridloom::policy::dispatch::Factory;
use gridloom::report::grid::{Timeline, results_page};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::outcome::Outcome;
use super::{check, rules};
use crate::folder::Folder;
use crate::refusal::Refusal;

/// Starting one more forgets the oldest, and stops it if it is still going.
const MAX_KEPT: usize = 4;
const MAX_POLICIES: usize = 32;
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
    asked: Instant,
}

/// The latest runs, by number.
#[derive(Debug, Default, Clone)]
pub(crate) struct Runs(Arc<Mutex<BTreeMap<u64, Run>>>);

#[derive(Deserialize)]
pub(super) struct Start {
    model: Model,
    file: Option<String>,
    seed: u64,
    /// To compare with the model's own.
    policies: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Which {
    id: u64,
}

/// A model, with a scenario for each policy.
struct Work {
    title: String,
    model: Model,
    scenarios: Vec<Scenario>,
}

impl Work {
    fn new(folder: &Folder, request: Start) -> Result<Self, Refusal> {
        if request.policies.len() > MAX_POLICIES {
            return Err(Refusal::invalid(format!(
                "compare up to {MAX_POLICIES} policies at a time"
            )));
        }
        let base = folder.base_of(request.file.as_deref())?;
        let mut confined = request.model.clone();
        if let Some(problem) = check::confine(folder, &base, &mut confined).first() {
            return Err(Refusal::invalid(problem.to_string()));
        }
        let own = Scenario::new(Platform::new(&confined)?).with_seed(request.seed);
        let own_name = own.policy_name()?;
        let mut scenarios = vec![own.clone()];
        for name in &request.policies {
            let from_file =
                |_| rules::find(folder, &base, name).map(|(_, rules)| Factory::from(rules));
            let policy = Factory::named(name).or_else(from_file)?;
            if policy.name() != own_name {
                scenarios.push(own.clone().with_policy(policy));
            }
        }
        let title = request.file.unwrap_or_else(|| "Untitled model".to_owned());
        Ok(Self {
            title,
            model: request.model,
            scenarios,
        })
    }

    /// The outcomes, and the report on them.
    fn run(
        &self,
        mut tell: impl FnMut(Status) -> ControlFlow<()>,
    ) -> Result<(Vec<Outcome>, String), Error> {
        let platform = self.scenarios[0].platform();
        let mut finished = Vec::new();
        for (index, scenario) in self.scenarios.iter().enumerate() {
            let policy = scenario.policy_name()?;
            let mut progress = |now: Option<&Progress>| {
                let text = now.map_or_else(
                    || format!("{policy}: starting"),
                    |now| {
                        format!(
                            "{policy}: {} of {} tasks",
                            format_count(now.completed),
                            format_count(now.total)
                        )
                    },
                );
                let share = now.map_or(0.0, |now| now.completed as f64 / now.total.max(1) as f64);
                tell(Status::Running {
                    text,
                    share: Some((index as f64 + share) / self.scenarios.len() as f64),
                })
            };
            if progress(None).is_break() {
                return Err(gridloom::grid::Error::Cancelled.into());
            }
            let mut timeline = Timeline::new(platform);
            let results = scenario.run_with_progress(&mut timeline, |now| progress(Some(now)))?;
            finished.push((results, timeline));
        }
        let runs = finished
            .iter()
            .map(|(results, timeline)| (results, timeline));
        let page = results_page(&self.title, &self.model, platform, runs);
        Ok((
            finished
                .iter()
                .map(|(results, _)| Outcome::new(&self.model, results))
                .collect(),
            page.render(),
        ))
    }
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
                asked: Instant::now(),
            },
        );
        if runs.len() > MAX_KEPT {
            runs.pop_first();
        }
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
            work.run(|status| self.update(id, status, None))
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
        let run = runs.get_mut(&id).ok_or_else(|| {
            Refusal::new(StatusCode::NOT_FOUND, "later runs have replaced this one")
        })?;
        run.asked = Instant::now();
        Ok(run.status.clone())
    }

    pub(super) fn cancel(&self, Which { id }: Which) -> Result<(), Refusal> {
        _ = self.update(id, Status::Cancelled, None);
        Ok(())
    }

    pub(crate) fn report(&self, id: u64) -> Option<String> {
        self.lock().get(&id)?.report.clone()
    }
}
