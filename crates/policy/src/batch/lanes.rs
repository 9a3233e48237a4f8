//! A queue whose order changes with time, with a tournament for each band of widths.
//!
//! Wide jobs are the hardest to place, so they gather at the head of the queue. In one tournament
//! they would win most matches, and a search for a narrow job would have to look below them all.

use super::queue::{Entry, Hole};
use super::tournament::{Key, Tournament};
use super::{Order, Pool, Request};

#[derive(Debug, Clone, Default)]
pub(super) struct Lanes {
    /// Narrowest first, each with the least width that belongs in it.
    bands: Vec<(u32, Tournament)>,
}

/// `width` rounded down to a few binary digits. An account is ranked again in each of its bands
/// whenever it starts or ends a job, so accounts get fewer bands.
fn band_of(width: u32, key: &Key) -> u32 {
    let digits = if matches!(key, Key::Account(_)) { 3 } else { 5 };
    let dropped = (u32::BITS - width.leading_zeros()).saturating_sub(digits);
    width >> dropped << dropped
}

impl Lanes {
    fn band(&mut self, key: &Key, job: &Request) -> &mut Tournament {
        let least = band_of(job.width, key);
        let place = self.bands.partition_point(|band| band.0 < least);
        if self.bands.get(place).is_none_or(|band| band.0 != least) {
            self.bands.insert(place, (least, Tournament::default()));
        }
        &mut self.bands[place].1
    }

    fn busy_bands(&mut self) -> impl Iterator<Item = &mut Tournament> {
        let bands = self.bands.iter_mut().map(|band| &mut band.1);
        bands.filter(|band| !band.is_empty())
    }

    pub(super) fn push(&mut self, key: Key, job: &Request) {
        self.band(&key, job).push(key, job);
    }

    pub(super) fn remove(&mut self, key: &Key, job: &Request) {
        self.band(key, job).remove(key, job);
    }

    /// Notes that the trend of the jobs with this key has changed.
    pub(super) fn rerank(&mut self, key: &Key) {
        self.busy_bands().for_each(|band| band.rerank(key));
    }

    /// Begins a pass, unless no job is at most `free` wide.
    pub(super) fn begin_pass(&mut self, free: u32) -> bool {
        let hole = Hole::endless(free);
        let any_fits = self
            .busy_bands()
            .next()
            .is_some_and(|narrowest| narrowest.any_fits(&hole));
        if any_fits {
            self.busy_bands().for_each(Tournament::begin_pass);
        }
        any_fits
    }

    /// The first job.
    pub(super) fn head(&mut self, order: &mut impl Order, pool: &Pool) -> Option<Entry> {
        let (_, _, job) = self.find(&Hole::endless(u32::MAX), order, pool)?;
        Some(job)
    }

    /// Removes the first job that `hole` admits.
    pub(super) fn take(
        &mut self,
        hole: &Hole,
        order: &mut impl Order,
        pool: &Pool,
    ) -> Option<Entry> {
        let (band, lane, job) = self.find(hole, order, pool)?;
        self.bands[band].1.remove_from(lane, &job);
        Some(job)
    }

    /// The first job that `hole` admits, with its band and its lane in that.
    fn find(
        &mut self,
        hole: &Hole,
        order: &mut impl Order,
        pool: &Pool,
    ) -> Option<(usize, usize, Entry)> {
        let mut best = None;
        for (least, band) in &mut self.bands {
            if *least > hole.free {
                break;
            }
            band.improve(hole, &mut best, order, pool);
        }
        let (lane, job) = best?;
        let band = self.bands.partition_point(|band| band.0 <= job.width) - 1;
        Some((band, lane, job))
    }
}
