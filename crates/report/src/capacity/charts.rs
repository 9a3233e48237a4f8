//! The charts of a capacity plan. Each shows the figure that the limit applies to, or the mean.

use gridloom_core::units::{format_duration, format_percent};
use gridloom_experiment::capacity::{Answer, ClassCurve, Evaluation, Metric, Scope, Waits};

use super::class_name;
use crate::chart::{Axis, Bars, Plot, Series, Svg};

/// With more classes than this, only those that wait longest are drawn.
const MOST_CLASSES: usize = 7;

fn metric(answer: &Answer) -> Metric {
    answer.sla.map_or(Metric::Mean, |sla| sla.metric)
}

fn wait_axis(answer: &Answer) -> Axis {
    Axis::duration(match metric(answer) {
        Metric::Mean => "Mean wait".to_owned(),
        other => format!("{other} wait"),
    })
}

fn shown(pool: &Evaluation, metric: Metric) -> Vec<&Waits> {
    let mut classes: Vec<_> = pool.classes.iter().collect();
    if classes.len() > MOST_CLASSES {
        classes.sort_by(|a, b| b.of(metric).value_s.total_cmp(&a.of(metric).value_s));
        classes.truncate(MOST_CLASSES);
    }
    classes
}

/// Says which classes [`shown`] keeps, if it leaves any out.
fn left_out(pool: &Evaluation) -> Option<String> {
    let all = pool.classes.len();
    (all > MOST_CLASSES).then(|| format!("The {MOST_CLASSES} of {all} classes that wait longest"))
}

/// A line with its interval for each class, against `x`. The wait axis suits `neighbours`, which
/// are the points of all the charts that stand together.
fn curves(
    title: String,
    axis: Axis,
    answer: &Answer,
    points: &[Evaluation],
    neighbours: &[&Evaluation],
    x: fn(&Evaluation) -> f64,
) -> Plot {
    let metric = metric(answer);
    let series = |name: String, pick: &dyn Fn(&Evaluation) -> Option<&Waits>| {
        let estimates = || {
            points
                .iter()
                .filter_map(|point| Some((x(point), *pick(point)?.of(metric))))
        };
        Series::line(name, estimates().map(|(x, wait)| (x, wait.value_s)))
            .with_markers()
            .with_band(estimates().map(|(x, wait)| (x, wait.low(), wait.high())))
    };
    let model = std::iter::once(&answer.pool)
        .chain(points)
        .find(|pool| pool.overall.is_some());
    let classes = model.map(|pool| shown(pool, metric)).unwrap_or_default();
    let mut lines: Vec<_> = (classes.iter())
        .map(|class| {
            series(class_name(answer, class), &|point| {
                point
                    .classes
                    .iter()
                    .find(|waits| waits.class == class.class)
            })
        })
        .collect();
    if classes.is_empty() || answer.sla.is_none_or(|sla| sla.scope == Scope::Overall) {
        let name = if classes.is_empty() { "" } else { "all" };
        lines.push(
            series(name.to_owned(), &|point| point.overall.as_ref()).with_colour(classes.len()),
        );
    }

    // Waits soar near overload. Cutting them off keeps the crossing of the limit readable.
    let waits = |pool: &Evaluation| {
        pool.classes
            .iter()
            .chain(&pool.overall)
            .map(|waits| waits.of(metric).high())
            .fold(0.0, f64::max)
    };
    let mut y = wait_axis(answer)
        .with_zero()
        .with_room_for(neighbours.iter().map(|pool| waits(pool)));
    let top = answer
        .sla
        .map_or(0.0, |sla| 8.0 * sla.limit.max(waits(&answer.pool) / 4.0));
    let mut subtitle = format!(
        "With {} intervals",
        format_percent(100.0 * answer.confidence, 4)
    );
    if top > 0.0
        && neighbours.iter().any(|point| waits(point) > top)
        && neighbours
            .iter()
            .any(|point| point.overall.is_some() && waits(point) < top)
    {
        y = y.with_max(top);
        subtitle += ", cut off above";
    }
    if points.iter().any(|point| point.overall.is_none()) {
        subtitle += "; lines end where the pool cannot cope";
    }
    subtitle.extend(model.and_then(left_out).map(|note| format!(". {note}")));
    let (low, high) = points
        .iter()
        .map(x)
        .fold((f64::INFINITY, 0.0f64), |(low, high), x| {
            (low.min(x), high.max(x))
        });
    let plot = Plot::new(
        title,
        if low < high {
            axis.with_range(low, high)
        } else {
            axis
        },
        y,
    )
    .with_subtitle(subtitle)
    .with_empty_message("The pool copes at none of these points.")
    .with_all_series(lines);
    match answer.sla {
        Some(sla) => {
            plot.with_y_reference(sla.limit, format!("limit: {}", format_duration(sla.limit)))
        }
        None => plot,
    }
}

/// Waits against the size of the pool, with the limit and the answer drawn in.
pub fn against_pool(answer: &Answer, points: &[Evaluation]) -> Svg {
    pool_curves(answer, points, &Vec::from_iter(points))
}

pub(super) fn pool_curves(
    answer: &Answer,
    points: &[Evaluation],
    neighbours: &[&Evaluation],
) -> Svg {
    let axis = Axis::count("Pool size").with_unit(answer.unit.to_string());
    curves(
        format!("Wait against pool size, {}", answer.policy),
        axis,
        answer,
        points,
        neighbours,
        |point| point.nodes.into(),
    )
    .with_x_reference(answer.pool.nodes.into(), answer.size(answer.pool.nodes))
    .render()
}

/// Waits on the answer's pool against the factor on all arrival rates.
pub fn against_intensity(answer: &Answer, points: &[Evaluation]) -> Svg {
    intensity_curves(answer, points, &Vec::from_iter(points))
}

pub(super) fn intensity_curves(
    answer: &Answer,
    points: &[Evaluation],
    neighbours: &[&Evaluation],
) -> Svg {
    let title = format!(
        "Wait against intensity, on {}",
        answer.size(answer.pool.nodes)
    );
    curves(
        title,
        Axis::new("Factor on all arrival rates"),
        answer,
        points,
        neighbours,
        |point| point.intensity,
    )
    .render()
}

/// Waits on the answer's pool against the factor on one class's arrival rate.
pub fn against_class(answer: &Answer, curve: &ClassCurve) -> Svg {
    class_curves(answer, curve, &Vec::from_iter(&curve.points))
}

pub(super) fn class_curves(answer: &Answer, curve: &ClassCurve, neighbours: &[&Evaluation]) -> Svg {
    let title = format!(
        "Wait as class {} grows, on {}",
        curve.class,
        answer.size(answer.pool.nodes)
    );
    curves(
        title,
        Axis::new("Factor on that class's arrival rate"),
        answer,
        &curve.points,
        neighbours,
        |point| point.intensity,
    )
    .render()
}

/// Each class's wait on the answer's pool, with its interval and the limit.
pub fn waits_by_class(answer: &Answer) -> Svg {
    let metric = metric(answer);
    let classes = shown(&answer.pool, metric);
    let estimates = || classes.iter().map(|waits| waits.of(metric));
    let title = format!("Waits by class, on {}", answer.size(answer.pool.nodes));
    let bars = Bars::new(
        title,
        wait_axis(answer),
        classes.iter().map(|waits| class_name(answer, waits)),
    )
    .with_subtitle(left_out(&answer.pool).unwrap_or_default())
    .with_series("", estimates().map(|wait| wait.value_s))
    .with_error_bars(estimates().map(|wait| (wait.low(), wait.high())));
    match answer.sla {
        Some(sla) => {
            bars.with_reference(sla.limit, format!("limit: {}", format_duration(sla.limit)))
        }
        None => bars,
    }
    .render()
}
