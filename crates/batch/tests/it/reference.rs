//! A plain, slow scheduler written from the rules, which shares no code with the real one.

use gridloom_batch::policy::Builtin;
use gridloom_batch::{Job, Overrun, Rules};

struct Item {
    submit: f64,
    width: u32,
    estimate: f64,
    requested: f64,
    hold: f64,
    user: Option<u64>,
}

#[derive(Default)]
struct State {
    items: Vec<Item>,
    nodes: u32,
    now: f64,
    queue: Vec<usize>,
    running: Vec<usize>,
    /// For a queued job under conservative backfilling, the start that it is booked for.
    start: Vec<Option<f64>>,
    started: Vec<usize>,
    ended: Vec<usize>,
}

/// When each job starts. Fair share forgets nothing.
pub(crate) fn starts(jobs: &[Job], nodes: u32, rules: &Rules, policy: Builtin) -> Vec<f64> {
    let delays = rules.allocation_delay_s + rules.release_delay_s;
    let item = |job: &Job| {
        let run = job.run_time.unwrap();
        let estimate = job
            .requested_time
            .filter(|&limit| limit > 0.0)
            .unwrap_or(run);
        let run = if rules.overrun == Overrun::Kill {
            run.min(estimate)
        } else {
            run
        };
        let user = job.user.as_ref().and_then(|user| user.as_number());
        Item {
            submit: job.submit,
            width: job.processors.unwrap(),
            estimate: estimate + delays,
            requested: estimate + delays,
            hold: run + delays,
            user,
        }
    };
    let items = jobs.iter().map(item).collect();
    let mut state = State {
        items,
        nodes,
        start: vec![None; jobs.len()],
        ..State::default()
    };
    let mut next = 0;
    while next < jobs.len() || !state.running.is_empty() {
        let ends = state.running.iter().map(|&job| state.end(job));
        let expiries = state.running.iter().filter_map(|&job| state.expiry(job));
        state.now = ends
            .chain(expiries.filter(|_| !state.queue.is_empty()))
            .chain(jobs.get(next).map(|job| job.submit))
            .fold(f64::INFINITY, f64::min);
        let before = state.running.len();
        let (running, ended): (Vec<_>, Vec<_>) = state
            .running
            .iter()
            .partition(|&&job| state.end(job) > state.now);
        state.running = running;
        state.ended.extend(ended);
        for job in state.running.clone() {
            if state.expiry(job).is_some_and(|time| time <= state.now) {
                state.items[job].estimate = state.items[job].requested;
            }
        }
        while jobs.get(next).is_some_and(|job| job.submit == state.now) {
            if matches!(
                policy,
                Builtin::EasyPredicted | Builtin::EasyPredictedShortest
            ) {
                state.predict(next);
            }
            state.queue.push(next);
            next += 1;
        }
        match policy {
            Builtin::Conservative => state.conservative(state.running.len() < before),
            _ => state.pass(policy),
        }
    }
    state
        .start
        .iter()
        .map(|start| start.unwrap() + rules.allocation_delay_s)
        .collect()
}

impl State {
    fn end(&self, job: usize) -> f64 {
        self.start[job].unwrap() + self.items[job].hold
    }

    /// When a running job outlives its prediction, if it has one.
    fn expiry(&self, job: usize) -> Option<f64> {
        let Item {
            estimate,
            requested,
            ..
        } = self.items[job];
        (estimate < requested).then(|| self.start[job].unwrap() + estimate)
    }

    fn predict(&mut self, job: usize) {
        let ended = self.ended.iter().rev().map(|&other| &self.items[other]);
        let mut theirs = ended.filter(|other| other.user == self.items[job].user);
        if let (Some(last), Some(before)) = (theirs.next(), theirs.next()) {
            let mean = (last.hold + before.hold) / 2.0;
            let mean = if mean > 0.0 { mean } else { 1.0 };
            self.items[job].estimate = mean.min(self.items[job].requested);
        }
    }

    fn free(&self) -> u32 {
        self.nodes
            - self
                .running
                .iter()
                .map(|&job| self.items[job].width)
                .sum::<u32>()
    }

    fn begin(&mut self, job: usize) {
        self.start[job] = Some(self.now);
        self.queue.retain(|&other| other != job);
        self.running.push(job);
        self.started.push(job);
    }

    fn usage(&self, user: u64) -> f64 {
        let theirs = self
            .started
            .iter()
            .filter(|&&job| self.items[job].user == Some(user));
        theirs.fold(0.0, |sum, &job| {
            sum + f64::from(self.items[job].width)
                * (self.end(job).min(self.now) - self.start[job].unwrap())
        })
    }

    fn ordered(&self, policy: Builtin) -> Vec<usize> {
        let usage: Vec<f64> = (0..4)
            .filter(|_| policy == Builtin::FairShare)
            .map(|user| self.usage(user))
            .collect();
        let rank = |item: &Item| match policy {
            Builtin::ShortestFirst | Builtin::EasyShortest => item.estimate,
            Builtin::EasyWidest => -f64::from(item.width),
            Builtin::EasyExpansion => -(self.now - item.submit) / item.estimate.max(10.0),
            Builtin::FairShare => usage[item.user.unwrap() as usize],
            _ => 0.0,
        };
        let mut order = self.queue.clone();
        order.sort_by(|&a, &b| {
            rank(&self.items[a])
                .partial_cmp(&rank(&self.items[b]))
                .unwrap()
        });
        order
    }

    fn pass(&mut self, policy: Builtin) {
        let mut order = self.ordered(policy).into_iter().peekable();
        while let Some(job) = order.next_if(|&job| self.items[job].width <= self.free()) {
            self.begin(job);
        }
        let Some(head) = order.next() else { return };
        let (shadow, mut extra) = match policy {
            Builtin::Fcfs | Builtin::ShortestFirst => return,
            Builtin::FillIn => (f64::INFINITY, 0),
            _ => self.reserve(self.items[head].width),
        };
        let mut free = self.free();
        let mut order: Vec<_> = order.collect();
        if policy == Builtin::EasyPredictedShortest {
            order.sort_by(|&a, &b| self.items[a].estimate.total_cmp(&self.items[b].estimate));
        }
        for job in order {
            let Item {
                width, estimate, ..
            } = self.items[job];
            let in_time = self.now + estimate <= shadow;
            if width <= free && (in_time || width <= extra) {
                self.begin(job);
                free -= width;
                extra -= if in_time { 0 } else { width };
            }
        }
    }

    fn reserve(&self, width: u32) -> (f64, u32) {
        let expected = |&job: &usize| {
            (
                (self.start[job].unwrap() + self.items[job].estimate).max(self.now),
                self.items[job].width,
            )
        };
        let mut ends: Vec<_> = self.running.iter().map(expected).collect();
        ends.sort_by(|a, b| a.0.total_cmp(&b.0));
        let free_at = |time: f64| {
            self.nodes
                - ends
                    .iter()
                    .filter(|end| end.0 > time)
                    .map(|end| end.1)
                    .sum::<u32>()
        };
        let shadow = ends
            .iter()
            .map(|end| end.0)
            .find(|&time| free_at(time) >= width)
            .unwrap();
        (shadow, free_at(shadow) - width)
    }

    fn conservative(&mut self, after_release: bool) {
        for job in self.queue.clone() {
            if after_release || self.start[job].is_none() {
                self.start[job] = Some(self.earliest(job));
            }
        }
        for job in self.queue.clone() {
            if self.start[job] == Some(self.now) {
                self.begin(job);
            }
        }
    }

    fn earliest(&self, job: usize) -> f64 {
        let until =
            |start: f64, job: usize| (start + self.items[job].estimate).max(start.next_up());
        let others = self
            .running
            .iter()
            .chain(&self.queue)
            .filter(|&&other| other != job);
        let holds: Vec<_> = others
            .filter_map(|&other| {
                self.start[other].map(|start| (start, until(start, other), self.items[other].width))
            })
            .collect();
        let fits_at = |time: f64| {
            let held: u32 = holds
                .iter()
                .filter(|hold| (hold.0..hold.1).contains(&time))
                .map(|hold| hold.2)
                .sum();
            held + self.items[job].width <= self.nodes
        };
        let fits_from = |&start: &f64| {
            let during = holds
                .iter()
                .map(|hold| hold.0)
                .filter(|time| (start..until(start, job)).contains(time));
            during.chain([start]).all(fits_at)
        };
        holds
            .iter()
            .map(|hold| hold.1)
            .chain([self.now])
            .filter(fits_from)
            .fold(f64::INFINITY, f64::min)
    }
}
