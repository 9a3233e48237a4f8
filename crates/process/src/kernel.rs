//! The table of processes, and the order in which they run.
//!
//! Wakers are not used: a wait notes the process that is running, and whatever ends the wait puts
//! that process on the ready list. This keeps atomics and locks out of the loop.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::pin::Pin;

use gridloom_engine::Engine;

use crate::{Error, Interrupt};

pub(crate) type Body = Pin<Box<dyn Future<Output = ()>>>;

/// Slots are used again, so the number tells a process from the earlier ones in its slot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ProcessId {
    pub(crate) number: u64,
    slot: usize,
}

pub(crate) struct Record {
    pub(crate) id: ProcessId,
    name: Cow<'static, str>,
    /// Absent while the process runs.
    pub(crate) body: Option<Body>,
    pub(crate) interrupts: VecDeque<Interrupt>,
    pub(crate) is_server: bool,
    is_ready: bool,
}

#[derive(Default)]
pub(crate) struct Kernel {
    pub(crate) engine: Engine<ProcessId>,
    pub(crate) processes: Vec<Option<Record>>,
    free_slots: Vec<usize>,
    spawned: u64,
    ready: VecDeque<ProcessId>,
    pub(crate) running: Option<ProcessId>,
    pub(crate) fault: Option<Error>,
    /// While present, waits describe themselves here and do nothing else.
    pub(crate) descriptions: Option<Vec<String>>,
    pub(crate) steps_at_instant: u64,
    pub(crate) instant_limit: u64,
    pub(crate) is_closed: bool,
}

impl Kernel {
    pub(crate) fn spawn(
        &mut self,
        name: Cow<'static, str>,
        is_server: bool,
        body: Body,
    ) -> ProcessId {
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.processes.push(None);
            self.processes.len() - 1
        });
        self.spawned += 1;
        let id = ProcessId {
            number: self.spawned,
            slot,
        };
        self.processes[slot] = Some(Record {
            id,
            name,
            body: Some(body),
            interrupts: VecDeque::new(),
            is_server,
            is_ready: false,
        });
        self.wake(id);
        if self.running.is_some() {
            self.count_step();
        }
        id
    }

    /// The record of a process that has not ended.
    #[inline]
    pub(crate) fn record(&mut self, id: ProcessId) -> Option<&mut Record> {
        self.processes
            .get_mut(id.slot)?
            .as_mut()
            .filter(|record| record.id == id)
    }

    pub(crate) fn end(&mut self, id: ProcessId) {
        self.processes[id.slot] = None;
        self.free_slots.push(id.slot);
    }

    pub(crate) fn name(&mut self, id: ProcessId) -> String {
        let name = self
            .record(id)
            .map_or("the ended process", |record| &record.name);
        format!("{name} #{}", id.number)
    }

    pub(crate) fn wake(&mut self, id: ProcessId) {
        if let Some(record) = self.record(id)
            && !record.is_ready
        {
            record.is_ready = true;
            self.ready.push_back(id);
        }
    }

    /// Says whether the process was still there to be interrupted.
    pub(crate) fn interrupt(&mut self, id: ProcessId, interrupt: Interrupt) -> bool {
        self.wake(id);
        let record = self.record(id);
        record
            .map(|record| record.interrupts.push_back(interrupt))
            .is_some()
    }

    pub(crate) fn has_ready(&self) -> bool {
        !self.ready.is_empty()
    }

    /// The next process to run: one that is ready, or else one whose timeout ends by `limit`.
    pub(crate) fn next(&mut self, limit: f64) -> Option<ProcessId> {
        if let Some(id) = self.ready.pop_front() {
            if let Some(record) = self.record(id) {
                record.is_ready = false;
            }
            return Some(id);
        }
        let before = self.engine.now();
        let (now, id) = self.engine.step_until(limit)?;
        if now > before {
            self.steps_at_instant = 0;
        }
        Some(id)
    }

    /// Stops a model that loops without ever letting time pass.
    #[inline]
    pub(crate) fn count_step(&mut self) {
        self.steps_at_instant += 1;
        if self.steps_at_instant > self.instant_limit {
            self.stall();
        }
    }

    #[cold]
    fn stall(&mut self) {
        self.fail(format!(
            "the clock has stood still for {} steps; if the model needs so many at one instant, raise the limit with `with_instant_limit`",
            self.instant_limit
        ));
    }

    /// Keeps the first fault.
    pub(crate) fn fail(&mut self, cause: String) {
        let process = self
            .running
            .map_or_else(|| "the caller".to_owned(), |id| self.name(id));
        let time = self.engine.now();
        self.fault.get_or_insert(Error::Process {
            time,
            process,
            cause,
        });
    }
}
