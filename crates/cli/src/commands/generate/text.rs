//! A synthetic trace, for people.

use gridloom::core::units::{format_count, format_duration, format_number};
use gridloom::experiment::generate::Summary;

use crate::ui::known_facts;

pub(super) fn describe(summary: &Summary) -> String {
    let load = |processors| format!("{} processors", format_number(processors, 3));
    let rows = [
        ("source", Some(summary.source.clone())),
        ("format", Some(summary.format.to_string())),
        ("records", Some(format_count(summary.records))),
        (
            "last submission",
            summary.last_submit_s.map(format_duration),
        ),
        (
            "mean run time",
            summary.mean_run_time_s.map(format_duration),
        ),
        ("offered load", summary.offered_load_processors.map(load)),
    ];
    known_facts(rows)
}
