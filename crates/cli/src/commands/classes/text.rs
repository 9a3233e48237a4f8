//! Job classes, for people.

use gridloom::core::units::{format_count, format_duration, format_number, or_dash};
use gridloom::workload::classes::Classification;

use crate::ui::{Table, facts};

pub(super) fn describe(found: &Classification) -> String {
    let number = |value| format_number(value, 3);
    let unit = found.unit.to_string();
    let mut table = Table::new([
        "class",
        "jobs",
        "in peak",
        "arrivals/h",
        "services/h",
        "mean run",
        "spread",
        &unit,
        "load",
    ]);
    for class in &found.classes {
        table.row([
            class.name.to_string(),
            format_count(class.jobs),
            format_count(class.peak_jobs),
            number(class.arrivals_per_hour),
            number(class.services_per_hour),
            format_duration(class.mean_run_time_s),
            or_dash(class.run_time_cv, |spread| format_number(spread, 2)),
            number(class.width),
            number(class.offered_load_nodes),
        ]);
    }
    let curve: Vec<_> = found
        .fit_curve
        .iter()
        .map(|fit| format!("{}: {:.0}%", fit.classes, fit.unexplained_pct))
        .collect();
    let days = if found.weekdays_only {
        " on weekdays"
    } else {
        ""
    };
    let (read, skipped) = (format_count(found.read), format_count(found.skipped));
    let features = match &found.features[..] {
        [] => "none that varies".to_owned(),
        features => features.join(", "),
    };
    let hours = number(found.peak_hours);
    let load = format!(
        "{} {unit}; the jobs' own is {} in the peak hours, and {} over all hours",
        number(found.offered_load_nodes),
        number(found.measured_load_nodes),
        number(found.log_load_nodes)
    );
    let summary = facts([
        ("jobs", format!("{read} read, {skipped} skipped")),
        ("features", features),
        ("variance left", curve.join("  ")),
        ("knee", found.knee.to_string()),
        ("peak", format!("{}{days}, {hours} h in all", found.peak)),
        ("offered load", load),
    ]);
    format!("{table}\n{summary}")
}
