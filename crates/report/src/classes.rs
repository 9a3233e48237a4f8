//! The charts and the page of job classes.
//!
//! ```
//! use gridloom_core::Job;
//! use gridloom_workload::classes::{Finder, Log};
//!
//! let job = |id: u64| {
//!     let width = 1 + 15 * (id % 2) as u32;
//!     Job::new(id, id as f64 * 900.0).with_processors(width).with_run_time(600.0)
//! };
//! let found = Finder::new().find(&Log::from_jobs((0..200).map(job))?)?;
//! assert!(gridloom_report::classes::page(&found).render().contains("2 classes"));
//! # Ok::<(), gridloom_workload::classes::Error>(())
//! ```

use gridloom_core::units::{
    format_count, format_duration, format_number, format_percent, or_dash, percent_of,
};
use gridloom_workload::classes::{Classification, Fit, FoundClass, RateMethod};

use crate::chart::{Axis, Bars, Plot, Series, Svg};
use crate::{Page, Table};

/// Two loads agree if one is no more than this many times the other.
const SAME_LOAD: f64 = 1.15;

/// The variance left within classes against their number, with the knee marked.
pub fn fit_curve(found: &Classification) -> Svg {
    let point = |fit: &Fit| (fit.classes as f64, fit.unexplained_pct);
    let chosen = found.classes.len();
    let plot = Plot::new(
        "Fit against the number of classes",
        Axis::count("Classes"),
        Axis::percent("Variance left"),
    )
    .with_series(Series::line("", found.fit_curve.iter().map(point)).with_markers())
    .with_x_reference(found.knee as f64, format!("knee: {}", found.knee));
    let choice = found
        .fit_curve
        .iter()
        .filter(|fit| fit.classes == chosen)
        .map(point);
    let choice =
        (chosen != found.knee).then(|| Series::scatter(format!("chosen: {chosen}"), choice));
    plot.with_all_series(choice).render()
}

/// A sample of each class's jobs, by width and run time.
pub fn jobs(found: &Classification) -> Svg {
    let x = Axis::count("Width")
        .with_unit(found.unit.to_string())
        .with_log2_scale();
    let series =
        |class: &FoundClass| Series::scatter(class.name.to_string(), class.sample.iter().copied());
    Plot::new(
        "Jobs by class",
        x,
        Axis::duration("Run time").with_log_scale(),
    )
    .with_subtitle("A sample of each class")
    .with_all_series(found.classes.iter().map(series))
    .render()
}

/// Each class's share of the peak arrivals and of the offered load.
pub fn shares(found: &Classification) -> Svg {
    let shares = |value: fn(&FoundClass) -> f64| {
        let total: f64 = found.classes.iter().map(value).sum();
        found
            .classes
            .iter()
            .map(move |class| percent_of(value(class), total))
    };
    let names = found.classes.iter().map(|class| class.name.to_string());
    Bars::new(
        "Arrivals and load by class",
        Axis::percent("Share in the peak hours"),
        names,
    )
    .with_series("arrivals", shares(|class| class.arrivals_per_hour))
    .with_series("offered load", shares(|class| class.offered_load_nodes))
    .render()
}

/// The jobs of each class by the hour of the day in which they arrived.
pub fn arrivals_by_hour(found: &Classification) -> Svg {
    let series = |class: &FoundClass| {
        let count = |hour: usize| (hour as f64, class.jobs_by_hour[hour.min(23)] as f64);
        Series::steps(class.name.to_string(), (0..=24).map(count))
    };
    let ticks = (0..=24)
        .step_by(4)
        .map(|hour| (f64::from(hour), format!("{hour:02}:00")));
    let x = Axis::new("Time of day")
        .with_range(0.0, 24.0)
        .with_ticks(ticks);
    Plot::new(
        "Arrivals by time of day",
        x,
        Axis::count("Jobs in that hour").with_zero(),
    )
    .with_subtitle(format!(
        "All days together; the peak hours are {}",
        found.peak
    ))
    .with_all_series(found.classes.iter().map(series))
    .render()
}

/// The page: the classes and their load, then the evidence for them.
pub fn page(found: &Classification) -> Page {
    let (count, unit) = (found.classes.len(), found.unit);
    let load = |load| format!("{} {unit}", format_number(load, 3));
    let classes = if count == 1 {
        "1 class describes".to_owned()
    } else {
        format!("{count} classes describe")
    };
    let days = if found.weekdays_only {
        " on weekdays"
    } else {
        ""
    };
    let grouped = match found.features.as_slice() {
        [] => "No feature tells the jobs apart".to_owned(),
        features => format!("Grouped by {}", features.join(", ")),
    };
    let left = found
        .fit_curve
        .iter()
        .find(|fit| fit.classes == count)
        .map_or(0.0, |fit| fit.unexplained_pct);
    let rates = match found.rate_method {
        RateMethod::Count => "the peak arrivals divided by the peak hours that the jobs span",
        _ => "one over the mean gap between arrivals within a day's peak",
    };
    let ratio = found.offered_load_nodes / found.measured_load_nodes;
    let fit = match ratio.max(ratio.recip()) > SAME_LOAD {
        true => {
            "The classes do not reproduce that load, so do not size a pool from them as they are."
        }
        false => "The classes offer about the same.",
    };
    let page = Page::new("Job classes")
        .with_subtitle(grouped)
        .with_answer(format!(
            "{classes} these jobs, which offer a load of {} in the hours {}{days}. {fit}",
            load(found.measured_load_nodes),
            found.peak
        ))
        .with_detailed_key_figure("Classes", count.to_string(), format!("the fit levels off at {}", found.knee))
        .with_key_figure("Variance explained", format_percent(100.0 - left, 3))
        .with_detailed_key_figure("Load of the jobs", load(found.measured_load_nodes), format!("the classes offer {}", load(found.offered_load_nodes)))
        .with_detailed_key_figure("Jobs", format_count(found.read - found.skipped), format!("of {} read", format_count(found.read)))
        .with_section("The classes")
        .with_table(table(found))
        .with_note(format!(
            "“Arrivals/h” is {rates}, and “Counted/h” is always found by counting. Run times and widths are those of the peak's jobs. \
             The spread of run times is their standard deviation over their mean: 1 for an exponential law."
        ))
        .with_charts([jobs(found), shares(found)])
        .with_section("How many classes, and which hours")
        .with_charts([fit_curve(found), arrivals_by_hour(found)]);
    found.warnings.iter().fold(page, Page::with_warning)
}

fn table(found: &Classification) -> Table {
    let (width, load) = (
        format!("Width ({})", found.unit),
        format!("Load ({})", found.unit),
    );
    let row = |class: &FoundClass| {
        [
            class.name.to_string(),
            format_count(class.jobs),
            format_count(class.peak_jobs),
            format_number(class.arrivals_per_hour, 3),
            format_number(class.counted_arrivals_per_hour, 3),
            format_duration(class.mean_run_time_s),
            or_dash(class.run_time_cv, |spread| format_number(spread, 2)),
            format_number(class.width, 3),
            format_number(class.offered_load_nodes, 3),
        ]
    };
    Table::new([
        "Class",
        "Jobs",
        "In the peak",
        "Arrivals/h",
        "Counted/h",
        "Mean run",
        "Spread",
        &width,
        &load,
    ])
    .with_rows(found.classes.iter().map(row))
}
