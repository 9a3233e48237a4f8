//! Laying the rows of a sweep out as charts.
//!
//! A factor whose levels are numbers goes along the x axis, the compared factor or the class
//! makes the series, and each combination of the other factors gets a chart of its own. With no
//! such factor, the combinations are the categories of one bar chart.

use std::collections::HashMap;
use std::hash::Hash;

use gridloom_core::units::format_percent;
use gridloom_study::{Estimate, FactorSummary, Metric, Results, Row, SweepSummary};

use crate::chart::{Axis, Bars, Plot, Series, Svg};
use crate::wording::{capitalised, legible};

const MOST_CHARTS: usize = 6;
/// More series than this cannot be told apart.
const MOST_SERIES: usize = 8;
/// If one chart reaches this many times higher than its neighbour, their scale is logarithmic.
const LOG_SCALE_RATIO: f64 = 20.0;

/// The means of `metric` over all jobs, with their intervals. At most six charts, which share
/// one scale. Like the other charts, they leave out combinations that rejected most of their jobs.
pub fn means(results: &Results, sweep: &SweepSummary, metric: Metric<'_>) -> Vec<Svg> {
    first_means(results, sweep, metric, MOST_CHARTS)
}

/// The first `most_charts` of [`means`].
pub(super) fn first_means(
    results: &Results,
    sweep: &SweepSummary,
    metric: Metric<'_>,
    most_charts: usize,
) -> Vec<Svg> {
    let points = rows(results, sweep, metric).filter(|row| row.class.is_none());
    let view = View {
        most_charts,
        ..View::new(results, sweep, metric, Kind::Means)
    };
    view.draw(points.map(|row| (row, row.estimate)))
}

/// The paired differences of `metric` from the baseline. None if nothing is compared.
pub fn differences(results: &Results, sweep: &SweepSummary, metric: Metric<'_>) -> Vec<Svg> {
    let points = rows(results, sweep, metric).filter(|row| row.class.is_none());
    let view = View::new(results, sweep, metric, Kind::Differences);
    view.draw(points.filter_map(|row| Some((row, row.difference.as_ref()?.estimate))))
}

/// The means of `metric` for each class of jobs, or for the eight with the highest if there are
/// more. None if the runs have no classes.
pub fn classes(results: &Results, sweep: &SweepSummary, metric: Metric<'_>) -> Vec<Svg> {
    let rows: Vec<_> = rows(results, sweep, metric)
        .filter(|row| row.class.is_some())
        .collect();
    let highest = |rows: &[&&Row]| {
        rows.iter()
            .filter_map(|row| row.estimate.mean)
            .fold(f64::MIN, f64::max)
    };
    let mut ranked = grouped(&rows, |row| &row.class);
    ranked.sort_by(|(_, a), (_, b)| highest(b).total_cmp(&highest(a)));
    let mut view = View::new(results, sweep, metric, Kind::Classes);
    view.remark = (ranked.len() > MOST_SERIES)
        .then(|| format!("the {MOST_SERIES} highest of {} classes", ranked.len()));
    ranked.truncate(MOST_SERIES);
    let shown = rows
        .iter()
        .filter(|row| ranked.iter().any(|(class, _)| **class == row.class));
    view.draw(shown.map(|row| (*row, row.estimate)))
}

fn rows<'a>(
    results: &'a Results,
    sweep: &'a SweepSummary,
    metric: Metric<'a>,
) -> impl Iterator<Item = &'a Row> {
    results
        .rows_of(sweep)
        .filter(move |row| row.metric == metric.name() && !row.rejected_most())
}

type Point<'a> = (&'a Row, Estimate);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Means,
    Differences,
    Classes,
}

struct View<'a> {
    sweep: &'a SweepSummary,
    metric: Metric<'a>,
    kind: Kind,
    confidence: f64,
    remark: Option<String>,
    most_charts: usize,
    x: Option<&'a FactorSummary>,
    series: Option<&'a FactorSummary>,
}

impl<'a> View<'a> {
    fn new(results: &Results, sweep: &'a SweepSummary, metric: Metric<'a>, kind: Kind) -> Self {
        let is_numeric = |factor: &&FactorSummary| {
            factor
                .levels
                .iter()
                .all(|level| level.parse().is_ok_and(f64::is_finite))
        };
        let compared = sweep
            .varied()
            .find(|factor| Some(&factor.name) == sweep.compared.as_ref());
        let x = sweep
            .varied()
            .filter(is_numeric)
            .filter(|factor| Some(*factor) != compared)
            .max_by_key(|factor| factor.levels.len());
        let series = compared.or_else(|| {
            sweep
                .varied()
                .find(|factor| x.is_some_and(|x| x != *factor))
        });
        Self {
            sweep,
            metric,
            kind,
            confidence: results.confidence,
            remark: None,
            most_charts: MOST_CHARTS,
            x,
            series: series.filter(|_| kind != Kind::Classes || x.is_none()),
        }
    }

    /// The levels of `row` that neither the x axis nor the series show.
    fn rest(&self, row: &Row) -> String {
        let hidden = self
            .sweep
            .varied()
            .filter(|factor| ![self.x, self.series].contains(&Some(factor)));
        let level =
            |factor: &FactorSummary| Some(format!("{} {}", factor.name, row.level(&factor.name)?));
        hidden.filter_map(level).collect::<Vec<_>>().join(", ")
    }

    fn series_name(&self, row: &Row) -> String {
        let Some((factor, level)) = self
            .series
            .and_then(|factor| Some((factor, row.level(&factor.name)?)))
        else {
            let class = row.class.as_ref().filter(|_| self.x.is_some());
            return class
                .map(|class| legible("class", class))
                .unwrap_or_default();
        };
        legible(&factor.name, level)
    }

    fn draw(&self, points: impl Iterator<Item = Point<'a>>) -> Vec<Svg> {
        let points = points.filter(|(_, estimate)| estimate.mean.is_some());
        let apart = self.x.is_some() || self.kind == Kind::Classes;
        let mut facets = grouped(
            points,
            |(row, _)| if apart { self.rest(row) } else { String::new() },
        );
        let total = facets.len();
        facets.truncate(self.most_charts);
        let axis = self.value_axis(&facets);
        let draw = |(index, (facet, points)): (usize, (String, Vec<Point<'_>>))| {
            let mut notes: Vec<_> = Some(facet)
                .filter(|facet| !facet.is_empty())
                .into_iter()
                .collect();
            if points
                .iter()
                .any(|(_, estimate)| estimate.half_width().is_some_and(|half| half > 0.0))
            {
                notes.push(format!(
                    "{} intervals",
                    format_percent(100.0 * self.confidence, 4)
                ));
            }
            notes.extend(self.remark.clone());
            if total > self.most_charts {
                notes.push(format!("setting {} of {total}", index + 1));
            }
            match self.x {
                Some(x) => self
                    .plot(x, axis.clone(), points)
                    .with_subtitle(notes.join("; "))
                    .render(),
                None => self
                    .bars(axis.clone(), points)
                    .with_subtitle(notes.join("; "))
                    .render(),
            }
        };
        facets.into_iter().enumerate().map(draw).collect()
    }

    fn title(&self, first: &Row) -> String {
        let title = capitalised(&self.metric.title());
        match (self.kind, &first.difference, self.x) {
            (Kind::Differences, Some(difference), _) => {
                format!("{title}: paired difference from {}", difference.baseline)
            }
            (Kind::Classes, ..) => format!("{title} by class"),
            (_, _, Some(x)) => format!("{title} against {}", x.name),
            _ => title,
        }
    }

    /// One axis for all the charts, so that they can be compared by eye.
    fn value_axis(&self, facets: &[(String, Vec<Point<'_>>)]) -> Axis {
        let name = match self.kind {
            Kind::Differences => "Difference".to_owned(),
            _ => capitalised(&self.metric.title()),
        };
        let axis = if self.metric.is_duration() {
            Axis::duration(name)
        } else if self.metric.is_percentage() {
            Axis::new(name).with_unit("%")
        } else {
            Axis::new(name)
        };
        let estimates = || {
            facets
                .iter()
                .flat_map(|(_, points)| points)
                .map(|point| point.1)
        };
        let means = || estimates().filter_map(|estimate| estimate.mean);
        let highest = |(_, points): &(String, Vec<Point<'_>>)| {
            points
                .iter()
                .filter_map(|point| point.1.mean)
                .fold(0.0, f64::max)
        };
        let tops = || facets.iter().map(highest).filter(|top| *top > 0.0);
        let spread = tops().fold(0.0, f64::max) / tops().fold(f64::INFINITY, f64::min);
        let is_signed = self.kind == Kind::Differences || means().any(|mean| mean < 0.0);
        let axis = if is_signed {
            axis.with_zero()
        } else if spread > LOG_SCALE_RATIO && means().all(|mean| mean > 0.0) {
            axis.with_log_scale()
        } else {
            // An interval may reach below 0 where no value can.
            axis.with_min(0.0)
        };
        axis.with_room_for(
            estimates()
                .flat_map(|it| [it.low, it.mean, it.high])
                .flatten(),
        )
    }

    fn plot(&self, x: &FactorSummary, values: Axis, points: Vec<Point<'_>>) -> Plot {
        let whole = x.levels.iter().all(|level| level.parse::<i64>().is_ok());
        let axis = if whole {
            Axis::count(capitalised(&x.name))
        } else {
            Axis::new(capitalised(&x.name))
        };
        let plot = Plot::new(self.title(points[0].0), axis, values);
        let zero = (self.kind == Kind::Differences).then_some(0.0);
        let plot = zero
            .into_iter()
            .fold(plot, |plot, zero| plot.with_y_reference(zero, "equal"));
        let at = |row: &Row| row.level(&x.name)?.parse::<f64>().ok();
        let line = |(name, points): (String, Vec<Point<'_>>)| {
            let means = points
                .iter()
                .filter_map(|(row, estimate)| at(row).zip(estimate.mean));
            let bars = points
                .iter()
                .filter_map(|(row, estimate)| Some((at(row)?, estimate.low?, estimate.high?)));
            let line = Series::line(name, means)
                .with_markers()
                .with_error_bars(bars);
            // A policy keeps its colour where the baseline is not drawn.
            let place = |factor: &FactorSummary| {
                factor
                    .levels
                    .iter()
                    .position(|level| points[0].0.level(&factor.name) == Some(level))
            };
            self.series
                .and_then(place)
                .into_iter()
                .fold(line, Series::with_colour)
        };
        plot.with_all_series(
            grouped(points, |(row, _)| self.series_name(row))
                .into_iter()
                .map(line),
        )
    }

    fn bars(&self, values: Axis, points: Vec<Point<'_>>) -> Bars {
        let context = |row: &Row| {
            row.class
                .as_ref()
                .map_or_else(|| self.rest(row), |class| legible("class", class))
        };
        let few = self
            .series
            .is_none_or(|factor| factor.levels.len() <= MOST_SERIES);
        let side_by_side = few && points.iter().any(|(row, _)| !context(row).is_empty());
        let category = |row: &Row| {
            let parts = [
                context(row),
                if side_by_side {
                    String::new()
                } else {
                    self.series_name(row)
                },
            ];
            parts
                .into_iter()
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join(", ")
        };
        let categories = grouped(points.iter(), |(row, _)| category(row));
        let categories: Vec<_> = categories.into_iter().map(|(name, _)| name).collect();
        let mut bars = Bars::new(self.title(points[0].0), values, categories.clone());
        let mut series = grouped(points, |(row, _)| {
            if side_by_side {
                self.series_name(row)
            } else {
                String::new()
            }
        });
        if let Some(factor) = self.series.filter(|_| side_by_side) {
            // A level with nothing to show keeps its place, so that the others keep their colours.
            let mut drawn: HashMap<_, _> = series.into_iter().collect();
            let place = |level: &String| {
                drawn
                    .remove_entry(&legible(&factor.name, level))
                    .unwrap_or_default()
            };
            series = factor.levels.iter().map(place).collect();
        }
        for (name, points) in series {
            let found: HashMap<_, _> = points
                .into_iter()
                .map(|(row, estimate)| (category(row), estimate))
                .collect();
            let estimates = || categories.iter().map(|category| found.get(category));
            bars = bars
                .with_series(name, estimates().map(|estimate| estimate?.mean))
                .with_error_bars(estimates().map(|estimate| estimate?.low.zip(estimate?.high)));
        }
        bars
    }
}

/// The items with each key, in order of the keys' first appearance.
fn grouped<T, K: Clone + Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<(K, Vec<T>)> {
    let mut places = HashMap::new();
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for item in items {
        let place = *places.entry(key(&item)).or_insert_with_key(|key| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(item);
    }
    groups
}
