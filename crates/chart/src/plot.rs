//! Series on two numeric axes.

use std::borrow::Cow;

use gridloom_text::units::format_count;

use crate::axis::{Axis, Ends};
use crate::canvas::{Canvas, Drawing, Heading, Svg};
use crate::frame::{Plan, Reference};
use crate::series::{Painter, Series};
use crate::{heading_setters, histogram, legend, palette};

/// Each has its own pairing of colour and dash.
const MOST_SERIES: usize = 3 * palette::DISTINCT;
/// Shared between a plot's series.
const MOST_POINTS: usize = 8000;

/// Lines, steps, bands, points, histograms and CDFs on two numeric axes.
///
/// ```
/// use gridloom_chart::{Axis, Plot, Series};
///
/// let svg = Plot::cdf("Latency by site", Axis::duration("Latency").with_log_scale())
///     .with_series(Series::cdf("north", [12.0, 40.0, 41.0, 900.0]))
///     .with_series(Series::cdf("south", [30.0, 75.0, f64::INFINITY]))
///     .with_x_reference(300.0, "timeout")
///     .render();
/// assert!(svg.as_str().contains("south"));
/// ```
#[derive(Debug, Clone)]
pub struct Plot {
    heading: Heading,
    x: Axis,
    y: Axis,
    height: f64,
    series: Vec<Series>,
    x_references: Vec<Reference>,
    y_references: Vec<Reference>,
}

impl Plot {
    /// A plot with no series yet.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self {
            heading: Heading::new(title),
            x,
            y,
            height: 250.0,
            series: Vec::new(),
            x_references: Vec::new(),
            y_references: Vec::new(),
        }
    }

    /// A plot whose y axis suits [`Series::cdf`].
    pub fn cdf(title: impl Into<String>, x: Axis) -> Self {
        Self::new(
            title,
            x,
            Axis::percent("Cumulative share").with_range(0.0, 100.0),
        )
    }

    heading_setters!();

    /// Sets the height of the data area in pixels, from 100 to 2,000.
    #[must_use]
    pub fn with_height(mut self, height: u32) -> Self {
        self.height = f64::from(height.clamp(100, 2000));
        self
    }

    /// Adds a series, over those before it.
    #[must_use]
    pub fn with_series(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// Adds several series.
    #[must_use]
    pub fn with_all_series(mut self, series: impl IntoIterator<Item = Series>) -> Self {
        self.series.extend(series);
        self
    }

    /// Draws an upright dashed line at `x`, labelled above the data.
    #[must_use]
    pub fn with_x_reference(mut self, x: f64, label: impl Into<String>) -> Self {
        self.x_references.push((x, label.into()));
        self
    }

    /// Draws a level dashed line at `y`, labelled beside the data.
    #[must_use]
    pub fn with_y_reference(mut self, y: f64, label: impl Into<String>) -> Self {
        self.y_references.push((y, label.into()));
        self
    }

    /// Draws the chart.
    pub fn render(&self) -> Svg {
        self.heading.render(|canvas| self.draw(canvas))
    }

    fn draw(&self, mut canvas: Canvas<'_>) -> Drawing {
        let series = self.binned(canvas.first(&self.series, MOST_SERIES, "series"));
        match series
            .iter()
            .map(|series| series.off_scale(&self.x, &self.y))
            .sum::<usize>()
        {
            0 => {}
            1 => canvas.note("1 value of zero or less is not shown on the log scale.".to_owned()),
            hidden => canvas.note(format!(
                "{} values of zero or less are not shown on the log scale.",
                format_count(hidden as u64)
            )),
        }
        let Some(plan) = self.plan(&series, canvas.width) else {
            return canvas.finish_empty();
        };
        legend::draw(
            &mut canvas,
            series
                .iter()
                .enumerate()
                .map(|(index, series)| series.key(index)),
        );
        let frame = plan.draw(&mut canvas);
        let axes = (&self.x, &self.y);
        let painter = |(index, series)| Painter {
            series,
            index,
            frame: &frame,
            axes,
        };
        let painters: Vec<_> = series.iter().enumerate().map(painter).collect();
        let overlaid = series.iter().filter(|series| series.is_bars()).count() > 1;
        let mut alone = Vec::new();
        frame.clipped(&mut canvas, |canvas| {
            for painter in &painters {
                painter.draw_areas(canvas, if overlaid { 0.55 } else { 0.9 });
            }
            alone.extend(painters.iter().map(|painter| painter.draw_line(canvas)));
        });
        frame.draw_references(&mut canvas);
        for (painter, alone) in painters.iter().zip(alone) {
            painter.draw_markers(&mut canvas, alone, MOST_POINTS / painters.len());
        }
        canvas.finish()
    }

    /// The series, with every histogram counted into the same bins.
    fn binned<'a>(&self, series: &'a [Series]) -> Cow<'a, [Series]> {
        let values = || series.iter().flat_map(|series| &series.values).copied();
        let Some(extent) = self.x.extent(values()) else {
            return Cow::Borrowed(series);
        };
        let edges = histogram::edges(&self.x, extent, values().count());
        let mut series = series.to_vec();
        for series in series.iter_mut().filter(|series| !series.values.is_empty()) {
            let admitted = series
                .values
                .iter()
                .copied()
                .filter(|value| self.x.admits(*value));
            series.bins = histogram::count(&edges, admitted);
        }
        Cow::Owned(series)
    }

    /// `None` if there is nothing to draw.
    fn plan(&self, series: &[Series], width: f64) -> Option<Plan<'_>> {
        let drawn = |point: &(f64, f64)| self.x.admits(point.0) && self.y.admits(point.1);
        let reach = || series.iter().flat_map(Series::reach).filter(drawn);
        reach().next()?;
        let at = |reference: &Reference| reference.0;
        let x = self.x.extent(
            reach()
                .map(|point| point.0)
                .chain(self.x_references.iter().map(at)),
        )?;
        let mut y = self.y.extent(
            reach()
                .map(|point| point.1)
                .chain(self.y_references.iter().map(at)),
        )?;
        if series.iter().any(Series::stands_on_zero) {
            // On a log scale the shortest bar still needs some height.
            y = if self.y.admits(0.0) {
                (y.0.min(0.0), y.1.max(0.0))
            } else {
                (y.0 / 2.0, y.1)
            };
        }
        let roomy = !self.x_references.is_empty() || series.iter().any(Series::has_markers);
        let x = self.x.scale(
            x,
            (width / 66.0) as usize,
            if roomy { Ends::Padded } else { Ends::Tight },
        );
        let y = self
            .y
            .scale(y, (self.height / 36.0).max(3.0) as usize, Ends::Round);
        let mut plan = Plan::new(x, y, self.height);
        plan.x_references = &self.x_references;
        plan.y_references = &self.y_references;
        Some(plan)
    }
}
