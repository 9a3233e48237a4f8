//! CSV accounting logs, through to their classes and their page.
#![no_main]

use gridloom::workload::classes::{DailyWindow, Finder, ReadOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(log) = ReadOptions::new().with_features(["job"]).read(bytes) else {
        return;
    };
    let odd = bytes.len() % 2 == 1;
    let finder = Finder::new()
        .with_max_classes(4)
        .with_restarts(1)
        .with_peak(if odd {
            DailyWindow::WHOLE_DAY
        } else {
            DailyWindow::OFFICE_HOURS
        })
        .with_weekdays_only(odd && log.has_dates())
        .with_weighted_widths(odd)
        .with_empirical_service(odd);
    if let Ok(found) = finder.find(&log) {
        let classified: u64 = found.classes.iter().map(|class| class.jobs).sum();
        assert_eq!(classified + found.skipped, found.read);
        assert!(found.offered_load_nodes.is_finite());
        assert!(
            !gridloom::report::classes::page(&found)
                .render()
                .contains("NaN")
        );
    }
});
