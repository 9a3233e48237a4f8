//! Something that happens once.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use crate::waiters::Waiters;
use crate::{Env, Interrupt};

/// Something that happens once, with a value for every process that waits for it. A clone is a
/// handle on the same event.
#[derive(Debug)]
pub struct Event<T = ()>(Rc<Shared<T>>);

#[derive(Debug)]
struct Shared<T> {
    env: Env,
    name: Cow<'static, str>,
    value: OnceCell<T>,
    waiters: Waiters,
}

impl<T> Event<T> {
    /// An event that has not happened. Its name is for the message about a deadlock.
    pub fn new(env: &Env, name: impl Into<Cow<'static, str>>) -> Self {
        Self(Rc::new(Shared {
            env: env.clone(),
            name: name.into(),
            value: OnceCell::new(),
            waiters: Waiters::default(),
        }))
    }

    pub(crate) fn env(&self) -> &Env {
        &self.0.env
    }

    /// Makes the event happen, and wakes the processes in the order in which they began to wait.
    /// Gives `false`, and keeps the first value, if it had happened already.
    pub fn trigger(&self, value: T) -> bool {
        self.0.waiters.wake_all(self.env());
        self.0.value.set(value).is_ok()
    }

    /// Whether it has been triggered.
    pub fn has_happened(&self) -> bool {
        self.0.value.get().is_some()
    }
}

impl<T: Clone> Event<T> {
    /// Its value, once it has happened.
    pub fn value(&self) -> Option<T> {
        self.0.value.get().cloned()
    }

    /// Waits until it has happened, and gives its value.
    pub fn wait(&self) -> impl Future<Output = Result<T, Interrupt>> {
        self.wait_as(|| format!("the event `{}`", self.0.name))
    }

    pub(crate) fn wait_as(
        &self,
        describe: impl Fn() -> String,
    ) -> impl Future<Output = Result<T, Interrupt>> {
        let mut place = self.0.waiters.place();
        let attempt = move |process| {
            if !self.has_happened() {
                place.join(process);
            }
            self.value()
        };
        self.env().wait(attempt, describe)
    }
}

impl<T> Clone for Event<T> {
    fn clone(&self) -> Self {
        Self(Rc::clone(&self.0))
    }
}
