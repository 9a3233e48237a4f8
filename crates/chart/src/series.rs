//! One set of data in a plot, and its style.

mod painter;

pub(crate) use painter::Painter;

use crate::axis::Axis;
use crate::histogram::Bin;
use crate::legend::Key;
use crate::palette;

type Point = (f64, f64);
/// An x, with a lower and an upper y.
type Interval = (f64, f64, f64);

/// Beyond this, markers and error bars on a line would hide it.
const MOST_MARKERS: usize = 120;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Line,
    Steps,
    Cdf,
    Scatter,
    Bars,
}

/// One named set of data in a [`Plot`](crate::Plot). An empty name keeps it out of the legend.
///
/// Lines join their points in order of x, and a y that is not finite leaves a gap.
#[derive(Debug, Clone)]
pub struct Series {
    name: String,
    kind: Kind,
    points: Vec<Point>,
    band: Vec<Interval>,
    error_bars: Vec<Interval>,
    /// A histogram's values, until the plot has chosen bins for them.
    pub(crate) values: Vec<f64>,
    pub(crate) bins: Vec<Bin>,
    colour: Option<usize>,
    markers: bool,
    dashed: bool,
    filled: bool,
}

fn in_order<T>(items: impl IntoIterator<Item = T>, x: impl Fn(&T) -> f64) -> Vec<T> {
    let mut items: Vec<T> = items
        .into_iter()
        .filter(|item| x(item).is_finite())
        .collect();
    items.sort_by(|a, b| x(a).total_cmp(&x(b)));
    items
}

impl Series {
    fn new(name: impl Into<String>, kind: Kind, points: impl IntoIterator<Item = Point>) -> Self {
        Self {
            name: name.into(),
            kind,
            points: in_order(points, |point| point.0),
            band: Vec::new(),
            error_bars: Vec::new(),
            values: Vec::new(),
            bins: Vec::new(),
            colour: None,
            markers: false,
            dashed: false,
            filled: false,
        }
    }

    /// A line through `(x, y)` points.
    pub fn line(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(name, Kind::Line, points)
    }

    /// A level that holds from each point until the next, such as a queue's length.
    pub fn steps(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(name, Kind::Steps, points)
    }

    /// A marker at each point. A single point, such as an optimum, is drawn large.
    pub fn scatter(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(name, Kind::Scatter, points)
    }

    /// A shaded band from `(x, low, high)` triples.
    pub fn band(name: impl Into<String>, band: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        Self::new(name, Kind::Line, []).with_band(band)
    }

    /// The percentage of `values` at or below each x. Infinite values count in the total, so
    /// that the curve of probes that never return stops short of 100.
    pub fn cdf(name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
        values.sort_unstable_by(f64::total_cmp);
        let share = |rank: usize| 100.0 * rank as f64 / values.len() as f64;
        let start = values.first().map(|least| (*least, 0.0));
        let rises = values
            .iter()
            .enumerate()
            .map(|(index, value)| (*value, share(index + 1)));
        Self::new(name, Kind::Cdf, start.into_iter().chain(rises))
    }

    /// A histogram of `values`. The plot chooses bins to suit its x axis, the same for all its
    /// histograms.
    pub fn histogram(name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        Self {
            values: values.into_iter().collect(),
            ..Self::new(name, Kind::Bars, [])
        }
    }

    /// A histogram that is already counted, from `(from, to, height)` triples.
    pub fn bins(name: impl Into<String>, bins: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        Self {
            bins: in_order(bins, |bin| bin.0),
            ..Self::new(name, Kind::Bars, [])
        }
    }

    /// Marks each point of a line, unless there are too many to tell apart.
    #[must_use]
    pub fn with_markers(mut self) -> Self {
        self.markers = true;
        self
    }

    /// Dashes the line.
    #[must_use]
    pub fn with_dashes(mut self) -> Self {
        self.dashed = true;
        self
    }

    /// Shades the area between the line and zero.
    #[must_use]
    pub fn with_fill(mut self) -> Self {
        self.filled = true;
        self
    }

    /// Shades a band around the line, from `(x, low, high)` triples.
    #[must_use]
    pub fn with_band(mut self, band: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        self.band = in_order(band, |interval| interval.0);
        self
    }

    /// Adds error bars, from `(x, low, high)` triples.
    #[must_use]
    pub fn with_error_bars(mut self, bars: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        self.error_bars = in_order(bars, |interval| interval.0);
        self
    }

    /// Takes the colour and marker of the series at this index, so that related series match.
    #[must_use]
    pub fn with_colour(mut self, index: usize) -> Self {
        self.colour = Some(index);
        self
    }

    /// Every point that the axes must hold.
    pub(crate) fn reach(&self) -> impl Iterator<Item = Point> {
        let intervals = self.band.iter().chain(&self.error_bars);
        let ends = intervals.flat_map(|&(x, low, high)| [(x, low), (x, high)]);
        let corners = self
            .bins
            .iter()
            .flat_map(|&(from, to, height)| [(from, height), (to, height)]);
        self.points.iter().copied().chain(ends).chain(corners)
    }

    /// How many values are finite, yet have no place on a logarithmic axis.
    pub(crate) fn off_scale(&self, x: &Axis, y: &Axis) -> usize {
        let hides =
            |axis: &Axis, value: f64| value.is_finite() && value <= 0.0 && !axis.admits(value);
        // A CDF starts above zero instead, which loses nothing.
        let points = if self.kind == Kind::Cdf {
            &[]
        } else {
            self.points.as_slice()
        };
        points
            .iter()
            .filter(|point| hides(x, point.0) || hides(y, point.1))
            .count()
            + self.values.iter().filter(|value| hides(x, **value)).count()
    }

    pub(crate) fn stands_on_zero(&self) -> bool {
        self.filled || self.is_bars()
    }

    pub(crate) fn is_bars(&self) -> bool {
        self.kind == Kind::Bars
    }

    pub(crate) fn has_markers(&self) -> bool {
        self.kind == Kind::Scatter || (self.markers && self.points.len() <= MOST_MARKERS)
    }

    fn dash(&self, index: usize) -> &'static str {
        if self.dashed {
            "5 4"
        } else {
            palette::dash(self.colour.unwrap_or(index))
        }
    }

    pub(crate) fn key(&self, index: usize) -> Key<'_> {
        let style = self.colour.unwrap_or(index);
        let only_band = self.points.is_empty() && !self.band.is_empty();
        let lined = !matches!(self.kind, Kind::Scatter | Kind::Bars) && !only_band;
        Key {
            name: &self.name,
            colour: palette::colour(style),
            line: lined.then(|| self.dash(index)),
            marker: self.has_markers().then(|| palette::marker(style, 3.6)),
            patch: if self.is_bars() {
                Some(0.8)
            } else {
                (!self.band.is_empty()).then_some(0.2)
            },
        }
    }
}
