//! Turns a series into paths.

use super::{Interval, Kind, MOST_MARKERS, Point, Series};
use crate::axis::Axis;
use crate::canvas::{Canvas, Px, rectangle, whisker};
use crate::frame::Frame;
use crate::histogram::Bin;
use crate::markup::put;
use crate::{palette, thin};

/// Draws one series in a frame.
pub(crate) struct Painter<'a> {
    pub(crate) series: &'a Series,
    pub(crate) index: usize,
    pub(crate) frame: &'a Frame,
    pub(crate) axes: (&'a Axis, &'a Axis),
}

impl Painter<'_> {
    fn style(&self) -> usize {
        self.series.colour.unwrap_or(self.index)
    }

    fn colour(&self) -> &'static str {
        palette::colour(self.style())
    }

    /// Intervals in pixels, as an x, a lower edge and an upper edge.
    fn intervals(&self, intervals: &[Interval]) -> Vec<Interval> {
        let Frame { x, y, .. } = self.frame;
        let whole = |&&(at, low, high): &&Interval| {
            self.axes.0.admits(at) && !low.is_nan() && !high.is_nan()
        };
        let placed = |&(at, low, high): &Interval| (x.at(at), y.at(low), y.at(high));
        intervals.iter().filter(whole).map(placed).collect()
    }

    fn stretches(&self) -> Vec<Vec<Point>> {
        let Series { kind, points, .. } = self.series;
        if *kind == Kind::Scatter {
            return Vec::new();
        }
        let mut pixels: Vec<Point> = Vec::with_capacity(points.len());
        for &(x, y) in points
            .iter()
            .filter(|point| *kind == Kind::Cdf || self.axes.0.admits(point.0))
        {
            let x = self.frame.x.at(x);
            if let Some(&(_, level)) = pixels.last().filter(|_| *kind != Kind::Line) {
                pixels.push((x, level));
            }
            pixels.push((
                x,
                if self.axes.1.admits(y) {
                    self.frame.y.at(y)
                } else {
                    f64::NAN
                },
            ));
        }
        if let Some(&(x, level)) = pixels.last().filter(|_| *kind == Kind::Cdf) {
            pixels.push((x.max(self.frame.x.pixels.1), level));
        }
        thin::line(&pixels, self.frame.x.pixels)
    }

    /// Bars and bands, which lie under every line.
    pub(crate) fn draw_areas(&self, canvas: &mut Canvas<'_>, bar_opacity: f64) {
        let Frame { x, y, .. } = self.frame;
        let bins = self
            .series
            .bins
            .iter()
            .filter(|bin| bin.1.is_finite() && self.axes.1.admits(bin.2));
        let bins: Vec<Bin> = bins
            .map(|&(from, to, height)| (x.within(from), x.within(to), y.within(height)))
            .collect();
        let mut bars = String::new();
        for column in thin::columns(&bins, x.pixels, |bin| bin.0) {
            let (left, right, top) = column
                .iter()
                .fold(column[0], |a, b| (a.0, a.1.max(b.1), a.2.min(b.2)));
            let gap = if right - left > 4.0 { 0.5 } else { 0.0 };
            bars += &rectangle(
                (left + gap, top),
                ((right - gap).max(left + 1.0), y.within(0.0)),
            );
        }
        canvas.fill(&bars, self.colour(), bar_opacity);

        let band = self.intervals(&self.series.band);
        let widest = |column: &[Interval]| {
            column
                .iter()
                .fold(column[0], |a, b| (a.0, a.1.max(b.1), a.2.min(b.2)))
        };
        let band: Vec<_> = thin::columns(&band, x.pixels, |interval| interval.0)
            .map(widest)
            .collect();
        if let [(at, low, high)] = band[..] {
            canvas.fill(
                &rectangle((at - 5.0, low), (at + 5.0, high)),
                self.colour(),
                0.2,
            );
        } else {
            let upper = band.iter().map(|&(at, _, high)| (at, high));
            let lower = band.iter().rev().map(|&(at, low, _)| (at, low));
            canvas.fill(&thin::path(upper.chain(lower)), self.colour(), 0.2);
        }
    }

    /// Draws the line, and gives the points that stand alone and so need a marker.
    pub(crate) fn draw_line(&self, canvas: &mut Canvas<'_>) -> Vec<Point> {
        let stretches = self.stretches();
        let (mut line, mut area) = (String::new(), String::new());
        for stretch in &stretches {
            let path = thin::path(stretch.iter().copied());
            let zero = Px(self.frame.y.within(0.0));
            put!(area, "{path}V{zero}H{}z", Px(stretch[0].0));
            line += &path;
        }
        if self.series.filled {
            canvas.fill(&area, self.colour(), 0.18);
        }
        let dense =
            self.series.kind != Kind::Cdf && stretches.iter().map(Vec::len).sum::<usize>() > 700;
        canvas.stroke(
            &line,
            self.colour(),
            if dense { 1.0 } else { 2.0 },
            self.series.dash(self.index),
        );
        stretches
            .iter()
            .filter(|stretch| stretch.len() == 1)
            .map(|stretch| stretch[0])
            .collect()
    }

    /// Error bars and at most `most` markers, which may overhang the frame.
    pub(crate) fn draw_markers(&self, canvas: &mut Canvas<'_>, alone: Vec<Point>, most: usize) {
        let ((left, right), (bottom, top)) = (self.frame.x.pixels, self.frame.y.pixels);
        let across = |x: f64| (left - 0.1..=right + 0.1).contains(&x);
        let bars = self.intervals(&self.series.error_bars);
        let bars = bars
            .iter()
            .step_by(bars.len().div_ceil(MOST_MARKERS).max(1))
            .filter(|bar| across(bar.0));
        let bar = |&(x, low, high): &Interval| {
            whisker(
                (x, low.clamp(top, bottom)),
                (x, high.clamp(top, bottom)),
                true,
                3.0,
            )
        };
        canvas.stroke(
            &bars.map(bar).collect::<String>(),
            self.colour(),
            1.2,
            "none",
        );

        let mut points = alone;
        if self.series.has_markers() {
            let admitted =
                |point: &&Point| self.axes.0.admits(point.0) && self.axes.1.admits(point.1);
            points = self
                .series
                .points
                .iter()
                .filter(admitted)
                .map(|point| self.frame.at(*point))
                .collect();
        }
        points.retain(|&(x, y)| across(x) && (top - 0.1..=bottom + 0.1).contains(&y));
        let (radius, opacity) = match points.len() {
            1 if self.series.kind == Kind::Scatter => (5.5, 1.0),
            0..=MOST_MARKERS => (3.4, 1.0),
            count if count <= 1500 => (2.4, 0.7),
            _ => (1.6, 0.6),
        };
        let marker = palette::marker(self.style(), radius);
        let mut path = String::new();
        for (x, y) in thin::scatter(points, most) {
            put!(path, "M{} {}{marker}", Px(x), Px(y));
        }
        canvas.fill(&path, self.colour(), opacity);
    }
}
