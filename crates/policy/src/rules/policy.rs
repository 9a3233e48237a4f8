//! Rules at work as a dispatch policy.

use super::backlog::Backlog;
use super::resources::Resources;
use super::{Rule, Rules, Update};
use crate::dispatch::{Decisions, Factory, Policy, Release, Report, ReportsNeeded, Request, View};

/// The [`Policy`] that [`Rules`] describe.
#[derive(Debug, Clone)]
struct RulePolicy {
    rules: Rules,
    /// Built at the start of the run, when the slaves are known.
    state: Option<State>,
}

#[derive(Debug, Clone)]
struct State {
    backlog: Backlog,
    resources: Resources,
    update: Update,
    /// The oldest task goes first, so there is no need to see all arrivals of an instant.
    eager: bool,
    /// Nothing ever waits.
    direct: bool,
    last_poll: Option<f64>,
}

impl RulePolicy {
    fn new(rules: Rules) -> Self {
        Self { rules, state: None }
    }

    #[inline]
    fn state(&mut self, view: &View) -> &mut State {
        self.state
            .get_or_insert_with(|| State::new(&self.rules, view))
    }
}

/// Makes, for each master, the policy that the rules describe.
impl From<Rules> for Factory {
    fn from(rules: Rules) -> Self {
        let name = rules.name.clone();
        Self::new(&name, move || RulePolicy::new(rules.clone()))
    }
}

impl State {
    #[cold]
    fn new(rules: &Rules, view: &View) -> Self {
        let eager = rules.task_rule == Rule::Fifo;
        Self {
            backlog: Backlog::new(rules, view),
            resources: Resources::new(rules, view),
            update: rules.update,
            eager,
            direct: eager && rules.tasks_per_resource.or(rules.tasks_per_user).is_none(),
            last_poll: None,
        }
    }

    /// Polls every slave if the rules ask for that at `event`, at most once in an instant.
    #[inline]
    fn poll_at(&mut self, event: Update, view: &View, decisions: &mut Decisions) {
        if self.update == event && self.last_poll.replace(view.now()) != Some(view.now()) {
            (0..view.slaves().len()).for_each(|slave| decisions.poll(slave));
        }
    }

    #[inline]
    fn send(&mut self, task: &Request, view: &View, decisions: &mut Decisions) {
        decisions.send(task.id, self.resources.place(task, view));
        self.poll_at(Update::TaskDispatch, view, decisions);
    }

    fn drain(&mut self, view: &View, decisions: &mut Decisions) {
        while self.resources.has_room()
            && let Some(task) = self.backlog.pop(view).and_then(|id| view.task(id))
        {
            self.send(&task, view, decisions);
        }
    }

    #[inline]
    fn advance(&mut self, view: &View, decisions: &mut Decisions) {
        if self.backlog.is_empty() || !self.resources.has_room() {
            return;
        }
        match self.eager {
            true => self.drain(view, decisions),
            false => decisions.settle(),
        }
    }
}

impl Policy for RulePolicy {
    fn on_start(&mut self, view: &View, _: &mut Decisions) {
        self.state = Some(State::new(&self.rules, view));
    }

    fn on_arrival(&mut self, task: &Request, view: &View, decisions: &mut Decisions) {
        let state = self.state(view);
        state.poll_at(Update::TaskEntry, view, decisions);
        if state.direct {
            return state.send(task, view, decisions);
        }
        state.backlog.push(task, view);
        state.advance(view, decisions);
    }

    fn on_release(
        &mut self,
        task: &Request,
        slave: usize,
        why: Release,
        view: &View,
        decisions: &mut Decisions,
    ) {
        let state = self.state(view);
        state.backlog.release(task.user);
        state.resources.release(task, slave, view);
        if why == Release::Finished {
            state.poll_at(Update::TaskCompleted, view, decisions);
        }
        state.advance(view, decisions);
    }

    fn on_settled(&mut self, view: &View, decisions: &mut Decisions) {
        self.state(view).drain(view, decisions);
    }

    fn on_report(&mut self, report: &Report, view: &View, _: &mut Decisions) {
        self.state(view).resources.learn(report, view);
    }

    fn on_availability(&mut self, slave: usize, view: &View, decisions: &mut Decisions) {
        let state = self.state(view);
        state.resources.refresh(slave, view);
        state.advance(view, decisions);
    }

    fn reports_needed(&self) -> ReportsNeeded {
        ReportsNeeded::Latest
    }

    fn poll_period(&self) -> Option<f64> {
        match self.rules.update {
            Update::Interval(seconds) => Some(seconds),
            _ => None,
        }
    }

    fn fork(&self) -> Option<Box<dyn Policy>> {
        Some(Box::new(self.clone()))
    }
}
