//! A short, sorted list of times.

/// Below this length, searches and moves cover this many places whatever the length. They then
/// take a few vector instructions, and no branch that could be mispredicted.
const WINDOW: usize = 16;

/// Times, latest first, each with a number.
#[derive(Debug, Clone)]
pub(super) struct TimeList {
    len: usize,
    /// Minus infinity past the length, and so always in the last place.
    times: [f64; Self::CAPACITY],
    values: [u32; Self::CAPACITY],
}

impl Default for TimeList {
    fn default() -> Self {
        Self {
            len: 0,
            times: [f64::NEG_INFINITY; _],
            values: [0; _],
        }
    }
}

impl TimeList {
    const CAPACITY: usize = 64;

    /// Whether there is no room for another entry.
    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.len == Self::CAPACITY - 1
    }

    /// How many of the times are later than `time`.
    #[inline]
    pub(super) fn place_of(&self, time: f64) -> usize {
        if self.len < WINDOW {
            self.place_in_window(0, time)
        } else {
            self.place_in_long_list(time)
        }
    }

    /// Puts an entry at the [place](Self::place_of) of its time.
    #[inline]
    pub(super) fn insert(&mut self, place: usize, time: f64, value: u32) {
        self.shift(place, place + 1);
        (self.times[place], self.values[place]) = (time, value);
        self.len += 1;
    }

    /// The earliest time.
    #[inline]
    pub(super) fn earliest(&self) -> Option<f64> {
        self.times.get(self.len.wrapping_sub(1)).copied()
    }

    /// Removes the earliest entry, and gives its number.
    #[inline]
    pub(super) fn pop(&mut self) -> Option<u32> {
        let last = self.len.wrapping_sub(1);
        *self.times.get_mut(last)? = f64::NEG_INFINITY;
        self.len = last;
        Some(self.values[last])
    }

    #[inline]
    pub(super) fn times(&self) -> &[f64] {
        &self.times[..self.len]
    }

    #[inline]
    pub(super) fn values(&self) -> &[u32] {
        &self.values[..self.len]
    }

    /// The number of `time`, if that is in the list at its `place`.
    #[inline]
    pub(super) fn value_at(&mut self, place: usize, time: f64) -> Option<&mut u32> {
        // No time at its place is later, so one comparison tells.
        (self.times[place] >= time && place < self.len).then(|| &mut self.values[place])
    }

    #[inline]
    pub(super) fn remove(&mut self, place: usize) {
        self.shift(place + 1, place);
        self.pop();
    }

    /// Moves the earlier half to a list of its own.
    pub(super) fn split_off(&mut self) -> Self {
        let (mut earlier, half) = (Self::default(), self.len / 2);
        earlier.len = self.len - half;
        earlier.times[..earlier.len].swap_with_slice(&mut self.times[half..self.len]);
        earlier.values[..earlier.len].copy_from_slice(&self.values[half..self.len]);
        self.len = half;
        earlier
    }

    /// Moves the entries that start at `from` so that they start at `to`.
    #[inline]
    fn shift(&mut self, from: usize, to: usize) {
        if self.len < WINDOW {
            self.shift_window::<WINDOW>(from, to);
        } else {
            self.shift_long_list(from, to);
        }
    }

    #[inline]
    fn shift_window<const LENGTH: usize>(&mut self, from: usize, to: usize) {
        // The remainder changes nothing, but spares the checks of bounds.
        let window = from % LENGTH..from % LENGTH + LENGTH;
        self.times.copy_within(window.clone(), to);
        self.values.copy_within(window, to);
    }

    #[inline(never)]
    fn place_in_long_list(&self, time: f64) -> usize {
        let quarter = Self::CAPACITY / 4;
        let start = quarter * self.later_of_three(0, quarter, time);
        self.place_in_window(start, time)
    }

    #[inline(never)]
    fn shift_long_list(&mut self, from: usize, to: usize) {
        if self.len < 2 * WINDOW {
            self.shift_window::<{ 2 * WINDOW }>(from, to);
        } else {
            self.times.copy_within(from..self.len, to);
            self.values.copy_within(from..self.len, to);
        }
    }

    /// The place of `time`, which lies in the window at `start`.
    #[inline]
    fn place_in_window(&self, start: usize, time: f64) -> usize {
        let quarter = WINDOW / 4;
        let start = start + quarter * self.later_of_three(start, quarter, time);
        start + self.later_of_three(start, 1, time)
    }

    /// How many of three runs of `length` times, from `start` on, are wholly later than `time`.
    #[inline]
    fn later_of_three(&self, start: usize, length: usize, time: f64) -> usize {
        let later = |runs: usize| usize::from(self.times[start + runs * length - 1] > time);
        later(1) + later(2) + later(3)
    }
}
