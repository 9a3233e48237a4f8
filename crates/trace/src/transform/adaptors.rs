//! The transformations as iterator adaptors.

use std::collections::HashSet;
use std::ops::RangeBounds;

use super::item::Item;
use super::item::sealed::Sealed;
use super::pseudonyms::Pseudonyms;
use crate::{Job, Label, Status};

/// Adaptors for any iterator over jobs, records, or results of them.
///
/// For the first `n` jobs, use [`Iterator::take`].
pub trait TraceExt: Iterator<Item: Item> + Sized {
    /// Keeps the jobs whose submit time lies in `window`.
    fn submitted_in(self, window: impl RangeBounds<f64>) -> impl Iterator<Item = Self::Item> {
        keep(self, move |job| window.contains(&job.submit))
    }

    /// Keeps the jobs of these users.
    fn by_users(
        self,
        users: impl IntoIterator<Item = impl Into<Label>>,
    ) -> impl Iterator<Item = Self::Item> {
        let users: HashSet<Label> = users.into_iter().map(Into::into).collect();
        keep(self, move |job| {
            job.user.as_ref().is_some_and(|user| users.contains(user))
        })
    }

    /// Keeps the jobs that ended in one of these ways.
    fn by_statuses(
        self,
        statuses: impl IntoIterator<Item = Status>,
    ) -> impl Iterator<Item = Self::Item> {
        let statuses: Vec<Status> = statuses.into_iter().collect();
        keep(self, move |job| statuses.contains(&job.status))
    }

    /// Keeps the jobs that have a run time (or work) and a positive width, given or requested.
    fn usable(self) -> impl Iterator<Item = Self::Item> {
        self.filter(Sealed::is_usable)
    }

    /// Sorts by submit time, keeping the order of ties. It reads everything on its first use;
    /// if it meets an error, it yields that alone.
    fn sort_by_submit(self) -> impl Iterator<Item = Self::Item> {
        std::iter::once(self).flat_map(|items| {
            let mut all = Vec::new();
            for item in items {
                if item.job().is_none() {
                    return vec![item];
                }
                all.push(item);
            }
            all.sort_by_cached_key(order);
            all
        })
    }

    /// Counts submit times from the first job's. Sort first if another may be earlier.
    fn rebase(self) -> impl Iterator<Item = Self::Item> {
        let mut origin = None;
        change(self, move |job| {
            job.move_to(job.submit - *origin.get_or_insert(job.submit));
        })
    }

    /// Counts submit times from `origin`.
    fn rebase_to(self, origin: f64) -> impl Iterator<Item = Self::Item> {
        change(self, move |job| job.move_to((job.submit - origin).max(0.0)))
    }

    /// Multiplies the load by a positive `factor`, by dividing the times between submissions by
    /// it. The first job keeps its time.
    fn scale_load(self, factor: f64) -> impl Iterator<Item = Self::Item> {
        let mut origin = None;
        change(self, move |job| {
            scale(job, *origin.get_or_insert(job.submit), factor);
        })
    }

    /// As [`scale_load`](Self::scale_load), but `origin` is the time that stays.
    fn scale_load_from(self, origin: f64, factor: f64) -> impl Iterator<Item = Self::Item> {
        change(self, move |job| scale(job, origin, factor))
    }

    /// Numbers the jobs from 1.
    fn renumber(self) -> impl Iterator<Item = Self::Item> {
        let mut count = 0;
        change(self, move |job| {
            count += 1;
            job.id = count.into();
        })
    }

    /// Replaces users with `user1`, `user2` and so on, in order of appearance; a number stays a
    /// number. A record's group and executable go the same way, and its free text (comments,
    /// extra columns, Slurm's other columns) is dropped, since it may hold the names too.
    fn pseudonymise(self) -> impl Iterator<Item = Self::Item> {
        let mut pseudonyms = Pseudonyms::default();
        self.map(move |mut item| {
            pseudonyms.apply(&mut item);
            item
        })
    }
}

impl<I: Iterator<Item: Item>> TraceExt for I {}

fn keep<T: Item>(
    items: impl Iterator<Item = T>,
    wanted: impl Fn(&Job) -> bool,
) -> impl Iterator<Item = T> {
    items.filter(move |item| item.job().is_none_or(&wanted))
}

fn change<T: Item>(
    items: impl Iterator<Item = T>,
    mut change: impl FnMut(&mut Job),
) -> impl Iterator<Item = T> {
    items.map(move |mut item| {
        item.job_mut().map(&mut change);
        item
    })
}

fn scale(job: &mut Job, origin: f64, factor: f64) {
    job.move_to(origin + (job.submit - origin) / factor);
}

/// A key that orders jobs by submit time, after errors.
fn order(item: &impl Item) -> Option<i64> {
    let bits = (item.job()?.submit + 0.0).to_bits() as i64;
    Some(if bits < 0 { bits ^ i64::MAX } else { bits })
}

/// Merges traces by submit time; among equal times the earlier trace goes first. The result is
/// sorted if each trace is.
///
/// ```
/// use gridloom_trace::{Job, transform::merge};
///
/// let merged = merge([vec![Job::new("a", 0.0), Job::new("c", 9.0)], vec![Job::new("b", 4.0)]]);
/// assert_eq!(merged.map(|job| job.id.to_string()).collect::<String>(), "abc");
/// ```
pub fn merge<T: Item>(
    traces: impl IntoIterator<Item = impl IntoIterator<Item = T>>,
) -> impl Iterator<Item = T> {
    let traces = traces.into_iter().map(|trace| trace.into_iter().peekable());
    let mut traces: Vec<_> = traces.collect();
    std::iter::from_fn(move || {
        let heads = traces.iter_mut().enumerate();
        let heads = heads.filter_map(|(index, trace)| Some((order(trace.peek()?), index)));
        let (time, earliest) = heads.min()?;
        let item = traces[earliest].next();
        if time.is_none() {
            traces.clear();
        }
        item
    })
}
