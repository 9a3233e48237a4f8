//! Drawing jobs from a class table.

use std::fmt;
use std::iter::FusedIterator;
use std::str::FromStr;

use gridloom_core::text::fold_name;
use gridloom_core::units::DAY;
use gridloom_core::{Job, Label, Law};
use gridloom_random::{Sampler, Seed, Stream};

use super::{Class, ClassTable, DailyWindow, Error};

/// How a class's fractional width becomes a job's whole one. No job is narrower than 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Rounding {
    /// To the nearest whole number, halves up.
    #[default]
    Nearest,
    /// Down or up at random for each job, so that the mean width is kept.
    Stochastic,
    /// Always up.
    Up,
}

impl Rounding {
    /// The smaller width that a job may get, and its chance of being one wider.
    fn split(self, width: f64) -> (u32, f64) {
        let width = width.max(1.0);
        match self {
            Self::Nearest => (width.round() as u32, 0.0),
            Self::Stochastic => (width as u32, width.fract()),
            Self::Up => (width.ceil() as u32, 0.0),
        }
    }
}

impl fmt::Display for Rounding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Nearest => "nearest",
            Self::Stochastic => "stochastic",
            Self::Up => "up",
        })
    }
}

impl FromStr for Rounding {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match fold_name(text).as_str() {
            "nearest" => Ok(Self::Nearest),
            "stochastic" => Ok(Self::Stochastic),
            "up" => Ok(Self::Up),
            _ => Err(Error::Setting(format!(
                "expected the rounding `nearest`, `stochastic` or `up`, found `{text}`"
            ))),
        }
    }
}

/// A class table with the way that jobs are drawn from it.
#[derive(Debug, Clone, PartialEq)]
pub struct Workload {
    table: ClassTable,
    rounding: Rounding,
    window: Option<DailyWindow>,
}

impl Workload {
    /// Arrivals round the clock from time 0, with widths rounded to nearest.
    pub fn new(table: ClassTable) -> Self {
        Self {
            table,
            rounding: Rounding::default(),
            window: None,
        }
    }

    /// Sets how fractional widths become whole.
    #[must_use]
    pub fn with_rounding(mut self, rounding: Rounding) -> Self {
        self.rounding = rounding;
        self
    }

    /// Lets jobs arrive only in these hours, at the table's rates. Time 0 is a midnight, and a
    /// gap that the evening cuts short goes on in the morning.
    #[must_use]
    pub fn with_daily_window(mut self, window: DailyWindow) -> Self {
        self.window = Some(window).filter(|window| *window != DailyWindow::WHOLE_DAY);
        self
    }

    /// The classes.
    pub fn table(&self) -> &ClassTable {
        &self.table
    }

    /// The mean width that the jobs would hold on an endless pool, with widths as they are
    /// rounded. With a daily window, it is the mean over whole days.
    pub fn offered_load(&self) -> f64 {
        let load = |class: &Class| {
            let (width, wider) = self.rounding.split(class.width);
            class.mean_running() * (f64::from(width) + wider)
        };
        let open = self.window.map_or(1.0, |window| window.length() / DAY);
        self.table.classes().iter().map(load).sum::<f64>() * open
    }

    /// The width of the widest job that can arrive, or 0 if none can.
    pub fn max_width(&self) -> u32 {
        let classes = self.table.classes().iter();
        classes
            .filter(|class| class.arrival_rate() > 0.0)
            .map(|class| self.rounding.split(class.width))
            .map(|(width, wider)| width + u32::from(wider > 0.0))
            .max()
            .unwrap_or(0)
    }

    /// The jobs in order of submission, numbered from 1. They never end, unless no class has
    /// arrivals. A job's requested time is not set.
    ///
    /// Each class draws its gaps, run times and widths from three streams named after it. So
    /// the n-th job of a class keeps its run time whatever the other classes, the intensities
    /// and the rounding are.
    pub fn jobs(&self, seed: impl Into<Seed>) -> Jobs {
        let seed = seed.into().named("classes");
        let mut sources: Vec<_> = (self.table.classes().iter().enumerate())
            .filter(|(_, class)| class.arrival_rate() > 0.0)
            .map(|(index, class)| Source::new(index, class, self.rounding, seed))
            .collect();
        let next: Vec<_> = sources
            .iter_mut()
            .map(|source| source.gaps.draw())
            .collect();
        // Fresh copies, so that streams on different threads share no reference count.
        let names = self
            .table
            .classes()
            .iter()
            .map(|class| class.name.to_string().into());
        Jobs {
            sources,
            next,
            names: names.collect(),
            window: self.window,
            count: 0,
        }
    }
}

/// Values of a law, stretched to a mean.
#[derive(Debug, Clone)]
struct Values {
    sampler: Option<Sampler>,
    scale: f64,
    stream: Stream,
}

impl Values {
    fn new(law: Option<&Law>, mean: f64, stream: Stream) -> Self {
        Self {
            sampler: law.map(|law| Sampler::new(law).expect("the table is valid")),
            scale: mean / law.map_or(1.0, Law::mean),
            stream,
        }
    }

    #[inline]
    fn draw(&mut self) -> f64 {
        match &self.sampler {
            None => self.stream.exponential(self.scale),
            Some(sampler) => self.scale * sampler.sample(&mut self.stream),
        }
    }
}

#[derive(Debug, Clone)]
struct Source {
    class: usize,
    gaps: Values,
    run_times: Values,
    width: u32,
    wider: f64,
    widths: Stream,
}

impl Source {
    fn new(index: usize, class: &Class, rounding: Rounding, seed: Seed) -> Self {
        let seed = seed.named(&class.name.to_string());
        let (width, wider) = rounding.split(class.width);
        let (gap, run_time) = (class.arrival_rate().recip(), class.mean_run_time());
        Self {
            class: index,
            gaps: Values::new(class.gap_law.as_ref(), gap, seed.stream("gaps")),
            run_times: Values::new(class.service_law.as_ref(), run_time, seed.stream("service")),
            width,
            wider,
            widths: seed.stream("widths"),
        }
    }
}

/// One job as bare numbers, for loops that have no use for a whole [`Job`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Draw {
    /// The index of its class in the table.
    pub class: usize,
    /// When it arrives, in seconds.
    pub submit: f64,
    /// How long it runs, in seconds.
    pub run_time: f64,
    /// Its width, at least 1.
    pub width: u32,
}

/// The stream of jobs from [`Workload::jobs`].
#[derive(Debug, Clone)]
pub struct Jobs {
    sources: Vec<Source>,
    /// Each source's next arrival, on a clock that stops outside the daily window.
    next: Vec<f64>,
    names: Vec<Label>,
    window: Option<DailyWindow>,
    count: u64,
}

impl Jobs {
    /// The next job, as bare numbers. Classes that arrive together come in the table's order.
    #[inline]
    pub fn draw(&mut self) -> Option<Draw> {
        // Tables are short, and this scan has no branch to mispredict, unlike a heap. Times
        // are not negative, so their bits sort as they do.
        let (first, _) = (self.next.iter().map(|time| time.to_bits()).enumerate())
            .reduce(|best, next| std::hint::select_unpredictable(next.1 < best.1, next, best))?;
        let (source, open) = (&mut self.sources[first], self.next[first]);
        self.next[first] = open + source.gaps.draw();
        self.count += 1;
        let wider = source.wider > 0.0 && source.widths.chance(source.wider);
        Some(Draw {
            class: source.class,
            submit: self.window.map_or(open, |window| window.time_after(open)),
            run_time: source.run_times.draw(),
            width: source.width + u32::from(wider),
        })
    }
}

impl Iterator for Jobs {
    type Item = Job;

    #[inline]
    fn next(&mut self) -> Option<Job> {
        let draw = self.draw()?;
        let job = Job::new(self.count, draw.submit)
            .with_run_time(draw.run_time)
            .with_processors(draw.width)
            .with_requested_processors(draw.width)
            .with_class(&self.names[draw.class]);
        Some(job)
    }
}

impl FusedIterator for Jobs {}
