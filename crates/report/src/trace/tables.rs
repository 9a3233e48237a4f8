//! A summary's tables, for a page or a terminal. Their wording and columns may change; programs
//! should use the fields of the [`Summary`].

use gridloom_core::units::{format_duration, format_fixed_percent, format_number};
use gridloom_trace::Summary;

use crate::Table;

/// A row for each of width, run time, wait, work and data that the trace has.
pub fn quantiles(summary: &Summary) -> Table {
    let plain: fn(f64) -> String = |value| format_number(value, 3);
    let quantities = [
        ("Width (processors)", &summary.width, plain),
        ("Run time", &summary.run_time_s, format_duration),
        ("Wait", &summary.wait_s, format_duration),
        ("Work (MFlop)", &summary.work_mflop, plain),
        ("Data (Mbit)", &summary.data_mbit, plain),
    ];
    let rows = quantities.into_iter().filter_map(|(name, values, format)| {
        let all = values.as_ref()?;
        let [min, median, mean, p95, p99, max] =
            [all.min, all.p50, all.mean, all.p95, all.p99, all.max].map(format);
        Some([name.to_owned(), min, median, mean, p95, p99, max])
    });
    Table::new(["", "Min", "Median", "Mean", "95%", "99%", "Max"]).with_rows(rows)
}

/// Shares of the jobs, smallest first, each with the fields that so many lack.
pub fn missing_values(summary: &Summary) -> Table {
    let mut fields: Vec<_> = summary.missing_pct.iter().collect();
    fields.retain(|(_, share)| **share > 0.0);
    fields.sort_by(|a, b| a.1.total_cmp(b.1));
    let spell = |share: f64| match share {
        ..0.1 => "<0.1%".to_owned(),
        100.0.. => "100%".to_owned(),
        99.9.. => ">99.9%".to_owned(),
        _ => format_fixed_percent(share, 1),
    };
    let groups = fields.chunk_by(|a, b| spell(*a.1) == spell(*b.1));
    let row = |group: &[(&&str, &f64)]| {
        let names: Vec<_> = group.iter().map(|(name, _)| **name).collect();
        [spell(*group[0].1), names.join(", ")]
    };
    Table::new(["Jobs without a value", "Fields"]).with_rows(groups.map(row))
}
