//! The moments of a job's life, as dumps and tables write them.

use gridloom_core::dates::{DateError, DateParser, Reading};

use crate::error::{EXPECTED_DATE, EXPECTED_GIVEN_TIME, EXPECTED_USUAL_TIME};
use crate::{Error, Log, ReadOptions, WarningKind};

/// When a job was submitted, became eligible, started and ended.
pub(super) struct Moments<T> {
    pub(super) submit: Option<T>,
    pub(super) eligible: Option<T>,
    pub(super) start: Option<T>,
    pub(super) end: Option<T>,
}

/// Reads times, and logs whatever it has to assume about them.
pub(super) struct Clock {
    pub(super) dates: DateParser,
    has_format: bool,
    has_zone: bool,
    log: Log,
}

impl Clock {
    pub(super) fn new(options: &ReadOptions, log: &Log) -> Result<Self, Error> {
        let dates = DateParser::new(options.zone()?);
        Ok(Self {
            dates: (options.time_format.iter()).fold(dates, DateParser::with_format),
            has_format: options.time_format.is_some(),
            has_zone: options.time_zone.is_some(),
            log: log.clone(),
        })
    }

    /// Learns the spelling from the first times of a file, which a warning calls `subject`.
    pub(super) fn with_examples<'a>(
        mut self,
        subject: &str,
        examples: impl Iterator<Item = &'a str>,
    ) -> Self {
        let examples: Vec<_> = examples.collect();
        self.dates = self.dates.with_examples(examples.iter().copied());
        if let Some(assumption) = self.dates.assumption(subject) {
            self.log.state(WarningKind::Assumed, assumption);
        }
        let mut readings = examples
            .iter()
            .filter_map(|text| self.dates.read(text).ok());
        if !self.has_zone && readings.any(|reading| reading.is_local) {
            let assumption = "the times name no zone and are read as UTC, so a wait across a \
                              change of the clocks is an hour off; the setting `time-zone` names it";
            self.log.state(WarningKind::Assumed, assumption);
        }
        self
    }

    /// The time that `text` names, or what was expected instead.
    #[cfg(feature = "sacct")]
    pub(super) fn read(&self, text: &str) -> Result<Reading, &'static str> {
        match self.dates.read(text) {
            Ok(reading) if reading.instant < 1e12 => Ok(reading),
            Ok(_) => Err("a date before the year 10000"),
            Err(error) => Err(self.expected(&error)),
        }
    }

    /// What a time that could not be read should have been.
    pub(super) fn expected(&self, error: &DateError) -> &'static str {
        match self.has_format {
            true => EXPECTED_GIVEN_TIME,
            false if error.lacks_date() => EXPECTED_DATE,
            false => EXPECTED_USUAL_TIME,
        }
    }

    /// Chooses between the two meanings of each time in an hour that came twice. The moments must
    /// be in order, and the job must have held its nodes for `held` seconds. Of readings that fit
    /// equally well the earliest is taken, with a warning.
    pub(super) fn settle(
        &self,
        times: Moments<Reading>,
        held: Option<f64>,
        line: u64,
    ) -> Moments<f64> {
        let written = [times.submit, times.eligible, times.start, times.end];
        let is_repeated = |index: usize| written[index].is_some_and(|time| time.again.is_some());
        // Bit `index` of a choice says that this moment has its later meaning.
        let doubtful = (0..4).fold(0, |bits, index| {
            bits | u8::from(is_repeated(index)) << index
        });
        let meaning = |choice: u8| {
            [0, 1, 2, 3].map(|index| {
                let time = written[index]?;
                let later = time.again.filter(|_| choice >> index & 1 == 1);
                Some(later.unwrap_or(time.instant))
            })
        };
        let misfit = |choice: &u8| {
            let moments = meaning(*choice);
            let lengths = moments[3].zip(moments[2]).zip(held);
            let is_off =
                lengths.is_some_and(|((end, start), held)| (end - start - held).abs() > 60.0);
            (!moments.iter().flatten().is_sorted(), is_off)
        };
        let mut choices = (0..=doubtful).filter(|choice| choice & !doubtful == 0);
        let best = choices.clone().min_by_key(misfit).unwrap_or(0);
        if choices.any(|other| other != best && misfit(&other) == misfit(&best)) {
            self.log.warn(WarningKind::AmbiguousTime, line);
        }
        let [submit, eligible, start, end] = meaning(best);
        Moments {
            submit,
            eligible,
            start,
            end,
        }
    }
}
