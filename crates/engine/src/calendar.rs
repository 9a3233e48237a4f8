//! The priority queue behind the engine: a calendar that lays itself out.
//!
//! Time is cut into ticks, several for each event, and ticks are grouped into days. Today's
//! events are in the [`Wheel`], a slot for each tick. Those of later days wait unsorted, which
//! costs one sequential write each. Events past the last day overflow until the next layout,
//! whose tick suits the density of events by then. The layout affects only speed, never order.

use std::mem;

use crate::entry::{Entry, Key};
use crate::wheel::{Node, SLOTS, Wheel};

/// More ticks mean fewer shared slots, and so fewer mispredicted branches, but shorter days.
const TICKS_PER_EVENT: usize = 8;
const EVENTS_PER_DAY: usize = SLOTS / TICKS_PER_EVENT;
/// A layout lasts for this many times the pending events, which repays the cost of making it.
const TURNOVERS_PER_LAYOUT: usize = 12;
const MIN_DAYS: usize = 8;
/// Ticks are counted in a `u32`, whose greatest value must lie past the last day.
const MAX_DAYS: usize = u32::MAX as usize / SLOTS;
/// The number of events that stand in for all, when their density is estimated.
const SAMPLE: usize = 256;

#[derive(Debug, Clone, Copy)]
struct Scale {
    /// The time of tick zero.
    origin: f64,
    ticks_per_second: f64,
}

impl Scale {
    /// Never falls as `time` rises: the cast saturates at both ends.
    #[inline]
    fn tick(self, time: f64) -> usize {
        ((time - self.origin) * self.ticks_per_second) as u32 as usize
    }
}

/// Unless the calendar is empty, the earliest event is in the wheel.
///
/// The methods on the path of every push and pop are `inline(always)`, here and in the engine and
/// the wheel. With plain `inline`, the hold model takes a third more instructions.
#[derive(Debug, Clone)]
pub(crate) struct Calendar<E> {
    wheel: Wheel<E>,
    days: Vec<Vec<Node<E>>>,
    overflow: Vec<Node<E>>,
    today: usize,
    scale: Scale,
    /// The events pushed and popped under this layout. No push or pop need touch both.
    pushed: usize,
    popped: usize,
}

impl<E> Calendar<E> {
    pub(crate) fn new() -> Self {
        Self {
            wheel: Wheel::new(),
            days: Vec::new(),
            overflow: Vec::new(),
            today: 0,
            scale: Scale {
                origin: 0.0,
                ticks_per_second: 1.0,
            },
            pushed: 0,
            popped: 0,
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.pushed - self.popped
    }

    #[inline]
    pub(crate) fn peek(&self) -> Option<(Key, &E)> {
        self.wheel.peek()
    }

    /// Every event, in no particular order.
    #[cfg(feature = "serde")]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Key, &E)> {
        let later = self.days.iter().flatten().chain(&self.overflow);
        self.wheel.nodes.iter().chain(later).filter_map(Node::entry)
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, entry: Entry<E>) {
        self.pushed += 1;
        let tick = self.scale.tick(entry.key.time);
        if tick / SLOTS <= self.today {
            let alone = self
                .wheel
                .push(tick.saturating_sub(self.today * SLOTS), entry);
            if !alone && self.is_too_crowded() {
                self.rebuild(|_, _| true);
            }
        } else {
            self.defer(tick / SLOTS, entry.into());
            if self.wheel.is_empty() {
                self.open_next_day();
            }
        }
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<Entry<E>> {
        let entry = self.wheel.pop()?;
        self.popped += 1;
        if self.wheel.is_empty() {
            self.open_next_day();
        }
        Some(entry)
    }

    #[inline]
    fn defer(&mut self, day: usize, node: Node<E>) {
        let Some(day) = self.days.get_mut(day) else {
            std::hint::cold_path();
            return self.overflow.push(node);
        };
        if day.len() == day.capacity() {
            make_room(day);
        }
        day.push(node);
    }

    /// Whether crowded slots have cost more than a new layout would.
    #[inline]
    fn is_too_crowded(&self) -> bool {
        self.wheel.collisions > 8 * self.len() + 1024
    }

    /// Refills the empty wheel from the next day that has events, if any has.
    #[cold]
    fn open_next_day(&mut self) {
        if self.len() == 0 {
            return;
        }
        match (self.today + 1..self.days.len()).find(|&day| !self.days[day].is_empty()) {
            Some(day) if !self.is_too_crowded() => self.open(day),
            _ => self.rebuild(|_, _| true),
        }
    }

    fn open(&mut self, day: usize) {
        self.today = day;
        let scale = self.scale;
        self.wheel
            .load(mem::take(&mut self.days[day]), |time| scale.tick(time));
    }

    /// Lays out afresh the events that `keep` accepts, and drops the others.
    #[cold]
    pub(crate) fn rebuild(&mut self, keep: impl Fn(Key, &E) -> bool) {
        let mut entries = mem::take(&mut self.overflow);
        self.wheel.drain_into(&mut entries);
        entries.extend(self.days.drain(..).flatten());
        entries.retain(|node| node.entry().is_some_and(|(key, event)| keep(key, event)));
        self.pushed = entries.len();
        let popped = mem::take(&mut self.popped);
        self.wheel.collisions = 0;
        let Some(earliest) = entries.iter().map(|entry| entry.key.time).reduce(f64::min) else {
            return;
        };

        // The recent rate counts events that are yet to be scheduled, so it is the better guide.
        // After a layout that served few, the pending events make sure that the next serves many.
        let recent =
            (popped > 16 + self.len() / 4).then(|| popped as f64 / (earliest - self.scale.origin));
        let usable = |rate: &f64| (1e-300..1e300).contains(rate);
        if let Some(rate) = recent
            .filter(usable)
            .or_else(|| leading_rate(&entries, earliest).filter(usable))
        {
            self.scale.ticks_per_second = rate * TICKS_PER_EVENT as f64;
        }
        self.scale.origin = earliest;

        let days = (self.len().saturating_mul(TURNOVERS_PER_LAYOUT) / EVENTS_PER_DAY)
            .clamp(MIN_DAYS, MAX_DAYS);
        self.days.resize_with(days, Vec::new);
        for entry in entries {
            self.defer(self.scale.tick(entry.key.time) / SLOTS, entry);
        }
        self.open(0);
    }
}

/// Grows fourfold up to a little more than a usual day, which spares most of the copying.
#[cold]
fn make_room<E>(day: &mut Vec<Node<E>>) {
    const FULL_DAY: usize = EVENTS_PER_DAY * 5 / 4;
    match day.len() {
        0 => day.reserve_exact(FULL_DAY / 64),
        len @ ..FULL_DAY => day.reserve_exact(3 * len),
        _ => day.reserve(1),
    }
}

/// Events per second among the earliest quarter of `entries`, or `None` if they all seem tied.
fn leading_rate<E>(entries: &[Node<E>], earliest: f64) -> Option<f64> {
    let stride = entries.len().div_ceil(SAMPLE);
    let mut times: Vec<f64> = entries
        .iter()
        .step_by(stride)
        .map(|entry| entry.key.time)
        .collect();
    times.sort_unstable_by(f64::total_cmp);
    let rank = (times.len() / 4..times.len()).find(|&rank| times[rank] > earliest)?;
    Some((rank.max(1) * stride) as f64 / (times[rank] - earliest))
}
