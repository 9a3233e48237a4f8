//! Servers that processes queue for.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use gridloom_stats::{Digest, TimeWeighted};

use crate::kernel::ProcessId;
use crate::{Env, Interrupt};

/// A number of alike units, such as servers, with one queue. A clone is a handle on the same one.
///
/// Requests are served by priority, the lowest number first, and then in order of arrival.
///
/// ```
/// use gridloom_process::{Interrupt, Resource, Simulation};
///
/// let mut simulation = Simulation::new();
/// let machine = Resource::new(&simulation.env(), "machine", 1);
/// let (env, shared) = (simulation.env(), machine.clone());
/// let job = simulation.env().spawn("job", async move {
///     let _claim = shared.request().await?;
///     Ok(matches!(env.timeout(10.0).await, Err(Interrupt::Preempted { .. })))
/// });
/// let env = simulation.env();
/// simulation.env().spawn("repair", async move {
///     env.timeout(4.0).await?;
///     let _claim = machine.request().with_priority(-1).with_preemption().await?;
///     env.timeout(1.0).await
/// });
/// simulation.run()?;
/// assert_eq!((job.result(), simulation.now()), (Some(true), 5.0));
/// # Ok::<(), gridloom_process::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Resource(Rc<Shared>);

#[derive(Debug)]
struct Shared {
    env: Env,
    name: String,
    state: RefCell<State>,
}

/// A request's priority, as an integer that sorts alike, and its order of arrival.
type Rank = (i64, u64);

#[derive(Debug, Clone, Copy)]
struct Entry {
    process: ProcessId,
    /// When it joined the queue or, once its process has the unit, when that was granted.
    since: f64,
    /// Whether its process has been told that it holds a unit.
    is_served: bool,
}

#[derive(Debug)]
struct State {
    capacity: usize,
    queue: BTreeMap<Rank, Entry>,
    holders: BTreeMap<Rank, Entry>,
    arrivals: u64,
    usage: Usage,
}

/// What a [`Resource`] has measured, since it was made or last [restarted](Resource::restart_usage).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Usage {
    /// The number of units over time.
    pub capacity: TimeWeighted,
    /// The units in use over time.
    pub in_use: TimeWeighted,
    /// The length of the queue over time.
    pub queue: TimeWeighted,
    /// The waits of the requests that were served.
    pub waits: Digest,
    /// The requests that were abandoned before they were served.
    pub reneged: u64,
    /// The holders whose unit was taken away.
    pub preempted: u64,
}

impl Usage {
    fn new(now: f64, [capacity, in_use, queue]: [usize; 3]) -> Self {
        let level = |count| TimeWeighted::new(now, count as f64);
        Self {
            capacity: level(capacity),
            in_use: level(in_use),
            queue: level(queue),
            waits: Digest::new(),
            reneged: 0,
            preempted: 0,
        }
    }

    /// The time that units were in use, as a fraction of the time that they were on offer.
    pub fn utilisation(&self) -> Option<f64> {
        Some(self.in_use.integral() / self.capacity.integral()).filter(|share| share.is_finite())
    }
}

pub(crate) fn note(level: &mut TimeWeighted, now: f64, value: f64) {
    level
        .set(now, value)
        .expect("the clock never goes back, and levels are finite");
}

impl State {
    /// Gives the free units to the head of the queue, and measures what has changed.
    fn settle(&mut self, env: &Env) {
        while self.holders.len() < self.capacity
            && let Some((rank, entry)) = self.queue.pop_first()
        {
            self.holders.insert(rank, entry);
            env.kernel().wake(entry.process);
        }
        let Usage { in_use, queue, .. } = &mut self.usage;
        for (level, count) in [(in_use, self.holders.len()), (queue, self.queue.len())] {
            if level.level() != count as f64 {
                note(level, env.now(), count as f64);
            }
        }
    }
}

impl Resource {
    /// A resource of `capacity` units, all free. Its name is for error messages.
    pub fn new(env: &Env, name: impl Into<String>, capacity: usize) -> Self {
        let state = State {
            capacity,
            queue: BTreeMap::new(),
            holders: BTreeMap::new(),
            arrivals: 0,
            usage: Usage::new(env.now(), [capacity, 0, 0]),
        };
        Self(Rc::new(Shared {
            env: env.clone(),
            name: name.into(),
            state: RefCell::new(state),
        }))
    }

    /// A request for one unit, which joins the queue when it is first awaited.
    pub fn request(&self) -> Request<'_> {
        Request {
            resource: self,
            priority: 0.0,
            preempts: false,
            claim: None,
        }
    }

    /// The number of units.
    pub fn capacity(&self) -> usize {
        self.0.state.borrow().capacity
    }

    /// Changes the number of units, as at the end of a shift. No holder loses its unit, so for a
    /// while more may be in use than there are.
    pub fn set_capacity(&self, capacity: usize) {
        let mut state = self.0.state.borrow_mut();
        state.capacity = capacity;
        note(&mut state.usage.capacity, self.0.env.now(), capacity as f64);
        state.settle(&self.0.env);
    }

    /// The number of units that are held.
    pub fn in_use(&self) -> usize {
        self.0.state.borrow().holders.len()
    }

    /// The number of requests that wait.
    pub fn queue_len(&self) -> usize {
        self.0.state.borrow().queue.len()
    }

    /// The measurements, up to the present time.
    pub fn usage(&self) -> Usage {
        let mut usage = self.0.state.borrow().usage.clone();
        for level in [&mut usage.capacity, &mut usage.in_use, &mut usage.queue] {
            note(level, self.0.env.now(), level.level());
        }
        usage
    }

    /// Forgets the measurements so far, as at the end of a warm-up.
    pub fn restart_usage(&self) {
        let counts = [self.capacity(), self.in_use(), self.queue_len()];
        self.0.state.borrow_mut().usage = Usage::new(self.0.env.now(), counts);
    }

    fn enqueue(&self, process: ProcessId, priority: f64, preempts: bool) -> Claim {
        let (env, state) = (&self.0.env, &mut *self.0.state.borrow_mut());
        if priority.is_nan() {
            env.fail(format!(
                "the priority of a request for `{}` is NaN",
                self.0.name
            ));
        }
        // As in `f64::total_cmp`. Adding zero turns −0 into 0.
        let bits = (priority + 0.0).to_bits().cast_signed();
        state.arrivals += 1;
        let rank = (
            if bits < 0 { bits ^ i64::MAX } else { bits },
            state.arrivals,
        );
        let entry = Entry {
            process,
            since: env.now(),
            is_served: false,
        };
        if state.holders.len() < state.capacity || (preempts && self.evict(state, rank, process)) {
            state.holders.insert(rank, entry);
        } else {
            state.queue.insert(rank, entry);
        }
        state.settle(env);
        Claim {
            resource: self.clone(),
            rank,
        }
    }

    /// Takes the unit of the least urgent holder below `rank`, and says whether there was one.
    fn evict(&self, state: &mut State, rank: Rank, by: ProcessId) -> bool {
        let mut below = state.holders.range(rank..).rev();
        let Some((&victim, &entry)) = below.find(|(_, entry)| entry.process != by) else {
            return false;
        };
        state.holders.remove(&victim);
        if entry.is_served {
            state.usage.preempted += 1;
            let interrupt = Interrupt::Preempted {
                resource: self.0.name.clone(),
                since: entry.since,
            };
            self.0.env.kernel().interrupt(entry.process, interrupt);
        } else {
            // Granted at this very instant, so its process need never know.
            state.queue.insert(victim, entry);
        }
        true
    }

    /// Says whether a request holds a unit, and counts its wait if so.
    fn serve(&self, rank: Rank) -> bool {
        let (now, state) = (self.0.env.now(), &mut *self.0.state.borrow_mut());
        let Some(entry) = state.holders.get_mut(&rank) else {
            return false;
        };
        state.usage.waits.push(now - entry.since);
        (entry.since, entry.is_served) = (now, true);
        true
    }

    fn describe(&self) -> String {
        let (state, mut kernel) = (self.0.state.borrow(), self.0.env.kernel());
        // Every waiter names the holders, so a long list is cut before it is put in words.
        let holders: Vec<_> = state
            .holders
            .values()
            .take(3)
            .map(|entry| kernel.name(entry.process))
            .collect();
        let (name, shown) = (&self.0.name, holders.join(", "));
        match state.holders.len() {
            0 => format!("`{name}`, which has no units"),
            1..=3 => format!("`{name}`, held by {shown}"),
            count => format!("`{name}`, held by {shown} and {} more", count - 3),
        }
    }
}

/// A request for one unit of a [`Resource`]. Await it for a [`Claim`], or drop it to renege.
#[derive(Debug)]
#[must_use = "a request does nothing until it is awaited"]
pub struct Request<'a> {
    resource: &'a Resource,
    priority: f64,
    preempts: bool,
    claim: Option<Claim>,
}

impl Request<'_> {
    /// Sets the priority. Lower numbers are served first, and the default is 0.
    pub fn with_priority(self, priority: impl Into<f64>) -> Self {
        Self {
            priority: priority.into(),
            ..self
        }
    }

    /// If no unit is free on arrival, takes that of the least urgent holder, provided that its
    /// priority is a higher number. That holder's process gets [`Interrupt::Preempted`].
    pub fn with_preemption(self) -> Self {
        Self {
            preempts: true,
            ..self
        }
    }
}

impl Future for Request<'_> {
    type Output = Result<Claim, Interrupt>;

    fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Self::Output> {
        let Self {
            resource,
            priority,
            preempts,
            claim,
        } = self.get_mut();
        let attempt = |process| {
            claim.get_or_insert_with(|| resource.enqueue(process, *priority, *preempts));
            claim.take_if(|claim| resource.serve(claim.rank))
        };
        resource.0.env.poll(attempt, || resource.describe())
    }
}

/// One unit of a [`Resource`], which is released when this is dropped.
///
/// Bind it to a name such as `_claim`: `let _ = ...` would release it at once.
#[derive(Debug)]
#[must_use = "the unit is released as soon as its claim is dropped"]
pub struct Claim {
    resource: Resource,
    rank: Rank,
}

impl Claim {
    /// Whether the unit is still held, and has not been lost to preemption.
    pub fn is_held(&self) -> bool {
        self.resource
            .0
            .state
            .borrow()
            .holders
            .contains_key(&self.rank)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let Shared { env, state, .. } = &*self.resource.0;
        // The end of the simulation must not count as reneging.
        if env.kernel().is_closed {
            return;
        }
        let state = &mut *state.borrow_mut();
        let entry = state
            .holders
            .remove(&self.rank)
            .or_else(|| state.queue.remove(&self.rank));
        state.usage.reneged += u64::from(entry.is_some_and(|entry| !entry.is_served));
        state.settle(env);
    }
}
