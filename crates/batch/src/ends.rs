//! When the running jobs will really give their nodes back.

use gridloom_engine::Engine;
use gridloom_policy::batch::TimeList;

use crate::{Error, Simulator};

/// Ticket indices by time, and then in the order in which they were added.
///
/// Most pools run a few jobs at a time, for which a sorted list beats the engine.
pub(crate) struct Ends {
    few: TimeList,
    /// While this holds any, `few` takes none, so those in `few` are older and win ties.
    many: Engine<u32>,
    next: f64,
}

impl Ends {
    pub(crate) fn new() -> Self {
        Self {
            few: TimeList::default(),
            many: Engine::starting_at(-Simulator::MAX_TIME).expect("the limit is finite"),
            next: f64::INFINITY,
        }
    }

    /// The earliest time; infinite if there is none.
    #[inline]
    pub(crate) fn next(&self) -> f64 {
        self.next
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, time: f64, index: usize) -> Result<(), Error> {
        self.next = if time < self.next { time } else { self.next };
        if self.few.is_full() || !self.many.is_empty() {
            return self.add_to_many(time, index as u32);
        }
        self.few.insert(self.few.place_of(time), time, index as u32);
        Ok(())
    }

    /// Takes the earliest, if it is due by `time`.
    #[inline(always)]
    pub(crate) fn take_due(&mut self, time: f64) -> Option<usize> {
        if self.next > time {
            return None;
        }
        if !self.many.is_empty() {
            return self.take_from_either();
        }
        let index = self.few.pop()?;
        self.next = self.few.earliest().unwrap_or(f64::INFINITY);
        Some(index as usize)
    }

    #[inline(never)]
    fn add_to_many(&mut self, time: f64, index: u32) -> Result<(), Error> {
        (self.many.schedule_at(time, index)).map_err(|error| Error::Setting(error.to_string()))
    }

    #[inline(never)]
    fn take_from_either(&mut self) -> Option<usize> {
        let index = if self.few.earliest() == Some(self.next) {
            self.few.pop()?
        } else {
            self.many.step()?.1
        };
        let of_many = self.many.peek().map_or(f64::INFINITY, |(time, _)| time);
        self.next = self
            .few
            .earliest()
            .map_or(of_many, |time| time.min(of_many));
        Some(index as usize)
    }
}
