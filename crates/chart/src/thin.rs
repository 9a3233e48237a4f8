//! Reduces any number of points to those that a picture can show.

use std::collections::HashSet;

use crate::canvas::Px;
use crate::markup::put;

type Point = (f64, f64);

/// Runs of items in the same pixel column. All left or right of `span` count as one column each.
pub(crate) fn columns<T>(
    items: &[T],
    span: (f64, f64),
    x: impl Fn(&T) -> f64,
) -> impl Iterator<Item = &[T]> {
    let column = move |item: &T| x(item).clamp(span.0 - 2.0, span.1 + 2.0) as i64;
    items.chunk_by(move |a, b| column(a) == column(b))
}

/// The unbroken stretches of a line whose points are in order of x. Each pixel column keeps
/// its first, lowest, highest and last point, so no spike is lost. A y of NaN is a gap.
pub(crate) fn line(points: &[Point], span: (f64, f64)) -> Vec<Vec<Point>> {
    let mut stretches = Vec::new();
    let mut stretch: Vec<Point> = Vec::new();
    for column in columns(points, span, |point| point.0) {
        let drawn = || {
            column
                .iter()
                .enumerate()
                .filter(|(_, point)| !point.1.is_nan())
        };
        let height = |a: &(usize, &Point), b: &(usize, &Point)| a.1.1.total_cmp(&b.1.1);
        let mut kept = [
            drawn().next(),
            drawn().min_by(height),
            drawn().max_by(height),
            drawn().next_back(),
        ];
        kept.sort_by_key(|point| point.map(|(index, _)| index));
        stretch.extend(kept.into_iter().flatten().map(|(_, point)| *point));
        if column.last().is_some_and(|point| point.1.is_nan()) {
            stretches.push(std::mem::take(&mut stretch));
        }
    }
    stretches.push(stretch);
    stretches.iter_mut().for_each(Vec::dedup);
    stretches.retain(|stretch| !stretch.is_empty());
    stretches
}

/// At most `most` points, one from each occupied cell of the finest grid that allows it, so
/// outliers stay.
pub(crate) fn scatter(mut points: Vec<Point>, most: usize) -> Vec<Point> {
    let mut cell = 1.0;
    while points.len() > most {
        let mut occupied = HashSet::new();
        points.retain(|(x, y)| occupied.insert(((x / cell) as i32, (y / cell) as i32)));
        cell *= 1.5;
    }
    points
}

/// The path through `points`.
pub(crate) fn path(points: impl IntoIterator<Item = Point>) -> String {
    let mut path = String::new();
    for (x, y) in points {
        let command = if path.is_empty() { 'M' } else { ' ' };
        put!(path, "{command}{} {}", Px(x), Px(y));
    }
    path
}
