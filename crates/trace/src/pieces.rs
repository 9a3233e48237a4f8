//! Counts an interrupted job once.
//!
//! Such a job has a line per piece (status 2, and 3 or 4 for the last), or a summary line, or
//! both. Whichever of the two is complete first stands for the job.

use std::collections::HashMap;

use gridloom_core::Label;

use crate::audit::id_number;
use crate::stream::Entry;
use crate::{Log, WarningKind};

/// How many job numbers back a summary line is remembered.
const WINDOW: usize = 1 << 16;

pub(crate) struct Pieces<T> {
    /// The jobs that have been counted, each at its key modulo the window. The lowest bit says
    /// whether it was counted from its pieces.
    counted: Vec<u64>,
    unfinished: HashMap<Label, T>,
    /// Whether the header promises a summary line for every job.
    has_summaries: bool,
}

/// A number for a job: even, not zero, and consecutive for consecutive job numbers.
#[inline]
fn key(id: &Label) -> u64 {
    id_number(id) << 1 | 1 << 63
}

impl<T: Entry> Pieces<T> {
    pub(crate) fn new(has_summaries: bool) -> Self {
        Self {
            counted: vec![0; WINDOW],
            unfinished: HashMap::new(),
            has_summaries,
        }
    }

    /// Whether `entry`, which may have been replaced by a whole job, is to be passed on.
    #[inline]
    pub(crate) fn admit(&mut self, entry: &mut T, code: Option<u32>, log: &Log) -> bool {
        let key = key(&entry.job().id);
        let slot = (key >> 1) as usize % WINDOW;
        if let Some(code @ 2..=4) = code {
            log.warn(WarningKind::Pieces, entry.job().line);
            return self.admit_piece(entry, code != 2, key, slot);
        }
        if !self.unfinished.is_empty() {
            self.unfinished.remove(&entry.job().id);
        }
        std::mem::replace(&mut self.counted[slot], key) != key | 1
    }

    #[cold]
    fn admit_piece(&mut self, piece: &mut T, is_last: bool, key: u64, slot: usize) -> bool {
        // Under a promise of summaries, another job in the slot may have displaced this one's.
        let counted = self.counted[slot];
        if counted == key || self.has_summaries && counted != 0 {
            return false;
        }
        let id = piece.job().id.clone();
        let mut whole = std::mem::take(piece);
        if let Some(earlier) = self.unfinished.remove(&id) {
            let later = std::mem::replace(&mut whole, earlier);
            whole.absorb(later);
        }
        whole.make_whole();
        if is_last && !self.has_summaries {
            self.counted[slot] = key | 1;
            *piece = whole;
            return true;
        }
        self.unfinished.insert(id, whole);
        false
    }

    /// The jobs that the file left without a summary or a last piece, latest first.
    pub(crate) fn into_unfinished(self) -> Vec<T> {
        let mut jobs: Vec<T> = self.unfinished.into_values().collect();
        jobs.sort_by_key(|entry| std::cmp::Reverse(entry.job().line));
        jobs
    }
}
