//! Bounded buffers of items and of amounts.
//!
//! A waiting process is only woken; it moves its item or amount when it runs. So a wait that is
//! abandoned has taken nothing.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use gridloom_stats::TimeWeighted;

use crate::resource::note;
use crate::waiters::{Place, Waiters};
use crate::{Env, Error, Interrupt};

/// What a [`Store`] or a [`Container`] has measured, since it was made or last restarted.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct BufferUsage {
    /// The number of items, or the amount, over time.
    pub level: TimeWeighted,
    /// The number of processes that wait to put, over time.
    pub putters: TimeWeighted,
    /// The number of processes that wait to get, over time.
    pub getters: TimeWeighted,
}

/// A level between zero and a capacity, with a line of processes on either side.
#[derive(Debug)]
struct Buffer {
    env: Env,
    name: String,
    capacity: f64,
    /// The share of an amount by which rounding may make it miss.
    slack: f64,
    putters: Waiters,
    getters: Waiters,
    usage: Cell<BufferUsage>,
}

impl Buffer {
    fn new(env: &Env, name: String, capacity: f64, level: f64, slack: f64) -> Self {
        let [level, putters, getters] =
            [level, 0.0, 0.0].map(|level| TimeWeighted::new(env.now(), level));
        let usage = Cell::new(BufferUsage {
            level,
            putters,
            getters,
        });
        Self {
            env: env.clone(),
            name,
            capacity,
            slack,
            putters: Waiters::default(),
            getters: Waiters::default(),
            usage,
        }
    }

    fn level(&self) -> f64 {
        self.usage.get().level.level()
    }

    fn measure(&self, level: f64) -> BufferUsage {
        let (now, mut usage) = (self.env.now(), self.usage.get());
        note(&mut usage.level, now, level);
        note(&mut usage.putters, now, self.putters.len() as f64);
        note(&mut usage.getters, now, self.getters.len() as f64);
        usage
    }

    fn restart_usage(&self) {
        let restart = |level: TimeWeighted| TimeWeighted::new(self.env.now(), level.level());
        let BufferUsage {
            level,
            putters,
            getters,
        } = self.usage.get();
        self.usage.set(BufferUsage {
            level: restart(level),
            putters: restart(putters),
            getters: restart(getters),
        });
    }

    /// Sets the level, and lets the head of each line try again.
    fn settle(&self, level: f64) {
        self.usage.set(self.measure(level));
        self.putters.wake_first(&self.env);
        self.getters.wake_first(&self.env);
    }

    /// The line for a change. A get of nothing is −0.
    fn line(&self, change: f64) -> &Waiters {
        if change.is_sign_positive() {
            &self.putters
        } else {
            &self.getters
        }
    }

    /// Makes a change if it fits and nobody is ahead of `place`.
    fn try_change(&self, change: f64, place: &mut Place<'_>) -> bool {
        let (level, slack) = (self.level() + change, self.slack * change.abs());
        let fits = place.is_first()
            && level >= -slack
            && level <= self.capacity + slack
            && level.is_finite();
        if fits {
            place.leave();
            self.settle(level.clamp(0.0, self.capacity));
        }
        fits
    }

    fn change_now(&self, change: f64) -> bool {
        self.try_change(change, &mut self.line(change).place())
    }

    async fn change(&self, change: f64) -> Result<(), Interrupt> {
        let mut turn = Turn {
            buffer: self,
            place: self.line(change).place(),
        };
        let attempt = |process| {
            if self.try_change(change, &mut turn.place) {
                return Some(());
            }
            turn.place.join(process);
            self.usage.set(self.measure(self.level()));
            None
        };
        let describe = || {
            let (name, level) = (&self.name, self.level());
            if change.is_sign_positive() {
                format!(
                    "room for {change} in `{name}`, which holds {level} of {}",
                    self.capacity
                )
            } else {
                format!("{} from `{name}`, which holds {level}", -change)
            }
        };
        self.env.wait(attempt, describe).await
    }
}

/// A place whose abandonment lets those behind it move up.
struct Turn<'a> {
    buffer: &'a Buffer,
    place: Place<'a>,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        if self.place.leave() {
            self.buffer.settle(self.buffer.level());
        }
    }
}

/// A first-in, first-out buffer of items. A clone is a handle on the same one.
///
/// Processes that wait to put, and those that wait to get, are served in order of arrival.
#[derive(Debug)]
pub struct Store<T>(Rc<(Buffer, RefCell<VecDeque<T>>)>);

impl<T> Store<T> {
    /// An empty store with room for `capacity` items; give `usize::MAX` for no bound.
    pub fn new(env: &Env, name: impl Into<String>, capacity: usize) -> Self {
        let buffer = Buffer::new(env, name.into(), capacity as f64, 0.0, 0.0);
        Self(Rc::new((buffer, RefCell::default())))
    }

    /// Waits for room, and puts `item` in.
    ///
    /// # Errors
    /// If the process is interrupted. The item is then dropped, as it is if the wait is abandoned.
    pub async fn put(&self, item: T) -> Result<(), Interrupt> {
        let (buffer, items) = &*self.0;
        buffer.change(1.0).await?;
        items.borrow_mut().push_back(item);
        Ok(())
    }

    /// Waits for an item, and takes the oldest.
    ///
    /// # Errors
    /// If the process is interrupted. Nothing is taken then.
    pub async fn get(&self) -> Result<T, Interrupt> {
        let (buffer, items) = &*self.0;
        buffer.change(-1.0).await?;
        Ok(items
            .borrow_mut()
            .pop_front()
            .expect("the level counts the items"))
    }

    /// Puts `item` in without waiting. This also works from outside a process.
    ///
    /// # Errors
    /// Gives the item back if the store is full, or others wait to put.
    pub fn try_put(&self, item: T) -> Result<(), T> {
        let (buffer, items) = &*self.0;
        if !buffer.change_now(1.0) {
            return Err(item);
        }
        items.borrow_mut().push_back(item);
        Ok(())
    }

    /// Takes the oldest item without waiting, unless there is none or others wait to get.
    pub fn try_get(&self) -> Option<T> {
        let (buffer, items) = &*self.0;
        buffer
            .change_now(-1.0)
            .then(|| items.borrow_mut().pop_front())?
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.0.1.borrow().len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The measurements, up to the present time.
    pub fn usage(&self) -> BufferUsage {
        self.0.0.measure(self.0.0.level())
    }

    /// Forgets the measurements so far, as at the end of a warm-up.
    pub fn restart_usage(&self) {
        self.0.0.restart_usage();
    }
}

impl<T> Clone for Store<T> {
    fn clone(&self) -> Self {
        Self(Rc::clone(&self.0))
    }
}

/// An amount of something, such as fuel or memory. A clone is a handle on the same one.
///
/// Puts, and gets, are served in order of arrival, so a small one never overtakes a large one. An
/// amount that fits to within a billionth of itself fits, so that three tenths make 0.3.
#[derive(Debug, Clone)]
pub struct Container(Rc<Buffer>);

impl Container {
    /// A container that starts at `level`. Its `capacity` may be infinite.
    ///
    /// # Errors
    /// If `level` is not finite, or not between zero and `capacity`.
    pub fn new(
        env: &Env,
        name: impl Into<String>,
        capacity: f64,
        level: f64,
    ) -> Result<Self, Error> {
        let name = name.into();
        if !(level.is_finite() && (0.0..=capacity).contains(&level)) {
            return Err(Error::Setting(format!(
                "the level of `{name}` must be finite, and from 0 to its capacity of {capacity}; found {level}"
            )));
        }
        Ok(Self(Rc::new(Buffer::new(env, name, capacity, level, 1e-9))))
    }

    /// Waits for room, and adds `amount`. An amount that could never fit stops the run.
    ///
    /// # Errors
    /// If the process is interrupted. Nothing is added then.
    pub async fn put(&self, amount: f64) -> Result<(), Interrupt> {
        self.0.change(self.checked(amount).await).await
    }

    /// Waits until there is enough, and takes `amount`. One above the capacity stops the run.
    ///
    /// # Errors
    /// If the process is interrupted. Nothing is taken then.
    pub async fn get(&self, amount: f64) -> Result<(), Interrupt> {
        self.0.change(-self.checked(amount).await).await
    }

    async fn checked(&self, amount: f64) -> f64 {
        let Buffer {
            env,
            name,
            capacity,
            ..
        } = &*self.0;
        if amount.is_finite() && (0.0..=*capacity).contains(&amount) {
            return amount.abs();
        }
        env.refuse(format!("an amount for `{name}` must be finite, and from 0 to its capacity of {capacity}; found {amount}")).await
    }

    /// The amount that it holds.
    pub fn level(&self) -> f64 {
        self.0.level()
    }

    /// The measurements, up to the present time.
    pub fn usage(&self) -> BufferUsage {
        self.0.measure(self.level())
    }

    /// Forgets the measurements so far, as at the end of a warm-up.
    pub fn restart_usage(&self) {
        self.0.restart_usage();
    }
}
