//! The mean over time of a quantity that changes in steps.

/// The time average, variance and extremes of a level, such as the length of a queue.
///
/// Each value counts for as long as it was held. Figures cover the time from the start to the
/// latest [`set`](Self::set); [`until`](Self::until) extends them to the end of a run.
///
/// ```
/// let mut queue = gridloom_stats::TimeWeighted::new(0.0, 0.0);
/// queue.set(2.0, 3.0)?;
/// queue.add(6.0, -2.0)?;
/// // Empty for 2 seconds, three long for 4, and one long for 4.
/// assert_eq!(queue.until(10.0)?.mean(), Some(1.6));
/// # Ok::<(), gridloom_stats::LevelError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TimeWeighted {
    start: f64,
    now: f64,
    level: f64,
    /// Sums are taken about the first level that was held, so that a large mean does not swamp
    /// a small variance.
    origin: f64,
    sum: f64,
    squares: f64,
    min: f64,
    max: f64,
}

/// A change that a [`TimeWeighted`] level refuses.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[error(
    "cannot set a level to {level} at time {time}: both must be finite, and the time no earlier than {now}"
)]
pub struct LevelError {
    time: f64,
    level: f64,
    now: f64,
}

impl TimeWeighted {
    /// Starts measuring at `time`, when the quantity is at `level`. If either is not finite, every
    /// change is refused.
    pub fn new(time: f64, level: f64) -> Self {
        Self {
            start: time,
            now: time,
            level,
            ..Self::default()
        }
    }

    /// Notes that the quantity is at `level` from `time` on.
    ///
    /// # Errors
    /// If `time` is before the latest change, or either number is not finite.
    #[inline]
    pub fn set(&mut self, time: f64, level: f64) -> Result<(), LevelError> {
        let (held, now) = (time - self.now, self.now);
        if !self.level.is_finite() {
            return Err(LevelError {
                time: now,
                level: self.level,
                now,
            });
        }
        if !(held >= 0.0 && held.is_finite() && level.is_finite()) {
            return Err(LevelError { time, level, now });
        }
        if held > 0.0 {
            if now == self.start {
                (self.origin, self.min, self.max) = (self.level, self.level, self.level);
            }
            let offset = self.level - self.origin;
            self.sum += offset * held;
            self.squares += offset * offset * held;
            self.min = self.min.min(self.level);
            self.max = self.max.max(self.level);
        }
        (self.now, self.level) = (time, level);
        Ok(())
    }

    /// Notes that the quantity changes by `change` at `time`.
    ///
    /// # Errors
    /// As [`set`](Self::set).
    #[inline]
    pub fn add(&mut self, time: f64, change: f64) -> Result<(), LevelError> {
        self.set(time, self.level + change)
    }

    /// The figures if the level stays as it is until `time`.
    ///
    /// # Errors
    /// As [`set`](Self::set).
    pub fn until(mut self, time: f64) -> Result<Self, LevelError> {
        self.set(time, self.level).map(|()| self)
    }

    /// Keeps the level and forgets all before `time`, as at the end of a warm-up.
    ///
    /// # Errors
    /// As [`set`](Self::set).
    pub fn restart(&mut self, time: f64) -> Result<(), LevelError> {
        *self = Self::new(time, self.until(time)?.level);
        Ok(())
    }

    /// The latest level.
    pub fn level(&self) -> f64 {
        self.level
    }

    /// The time that the figures cover.
    pub fn duration(&self) -> f64 {
        self.now - self.start
    }

    /// The area under the level, such as node-seconds for a count of busy nodes.
    pub fn integral(&self) -> f64 {
        self.origin * self.duration() + self.sum
    }

    /// The mean over time. Like the other figures, it is `None` until some time has passed.
    pub fn mean(&self) -> Option<f64> {
        self.measured(self.integral() / self.duration())
    }

    /// The variance over time.
    pub fn variance(&self) -> Option<f64> {
        let offset = self.sum / self.duration();
        self.measured((self.squares / self.duration() - offset * offset).max(0.0))
    }

    /// The square root of the [variance](Self::variance).
    pub fn std_dev(&self) -> Option<f64> {
        self.variance().map(f64::sqrt)
    }

    /// The lowest level that was held for longer than an instant.
    pub fn min(&self) -> Option<f64> {
        self.measured(self.min)
    }

    /// The highest level that was held for longer than an instant.
    pub fn max(&self) -> Option<f64> {
        self.measured(self.max)
    }

    fn measured(&self, figure: f64) -> Option<f64> {
        (self.duration() > 0.0).then_some(figure)
    }
}
