//! How far a replay resembles its log: the chart, the table and the section of a page.

use gridloom_core::units::format_duration;
use gridloom_experiment::fidelity::{Check, Fidelity, Period, Verdict};

use crate::chart::{Axis, Plot, Series, Svg};
use crate::{Page, Table};

/// Each check behind the verdict, beside its thresholds.
pub fn checks(fidelity: &Fidelity) -> Table {
    let row = |check: &Check| {
        let (measure, (close, rough)) = (check.measure, check.measure.thresholds());
        let [found, close, rough] = [check.value, close, rough].map(|value| measure.format(value));
        [
            measure.to_string(),
            found,
            close,
            rough,
            check.verdict.to_string(),
        ]
    };
    Table::new([
        "Check",
        "Found",
        "Limit of close",
        "Limit of rough",
        "Verdict",
    ])
    .with_rows(fidelity.checks.iter().map(row))
}

/// The recorded and the replayed mean wait of each period.
pub fn waits_by_period(fidelity: &Fidelity) -> Svg {
    let series = |name, wait: fn(&Period) -> f64| {
        Series::line(
            name,
            fidelity
                .periods
                .iter()
                .map(|period| (period.start_s, wait(period))),
        )
        .with_markers()
    };
    let length = format_duration(fidelity.period_s.unwrap_or(0.0));
    Plot::new(
        "Waits in the log and in its replay",
        Axis::duration("Time of submission"),
        Axis::duration("Mean wait").with_zero(),
    )
    .with_subtitle(format!(
        "Each point covers the jobs submitted in the {length} that follow it"
    ))
    .with_width(960)
    .with_series(series("replay", |period| period.replayed_mean_wait_s))
    .with_series(series("log", |period| period.recorded_mean_wait_s).with_dashes())
    .render()
}

/// A page's answer, which does not come first if the verdict distrusts it.
pub(crate) fn qualified(answer: String, fidelity: Option<&Fidelity>) -> String {
    match fidelity.map(|fidelity| fidelity.verdict) {
        Some(Verdict::Poor) => format!(
            "The model fits the log poorly, so do not plan on it. Taken at face value, it says: {answer}"
        ),
        Some(Verdict::Rough) => {
            format!("The model fits the log only roughly. As an order of size, it says: {answer}")
        }
        _ => answer,
    }
}

/// Puts the verdict beside the page's answer.
pub(crate) fn with_verdict(page: Page, fidelity: &Fidelity) -> Page {
    let page = page.with_key_figure("Fit to the log", fidelity.verdict.to_string());
    match fidelity.verdict == Verdict::Close && fidelity.caveats.is_empty() {
        true => page,
        false => page.with_warning(fidelity.describe()),
    }
}

/// Adds a section with the verdict, its likely causes and its grounds.
pub(crate) fn with_grounds(page: Page, fidelity: &Fidelity) -> Page {
    let page = page
        .with_section("How far to trust it")
        .with_text(fidelity.describe());
    let causes = fidelity.causes.iter();
    let page = causes.fold(page, |page, cause| {
        page.with_text(format!("{} {}", cause.finding, cause.advice))
    });
    match fidelity.checks.is_empty() {
        true => page,
        false => page
            .with_table(checks(fidelity))
            .with_note(
                "A real scheduler takes a moment to start a job, so the ratios and errors are \
                 those that remain after allowing five seconds a job.",
            )
            .with_charts((fidelity.periods.len() > 1).then(|| waits_by_period(fidelity))),
    }
}
