//! Class tables: what is read draws sound jobs, and survives being written.
#![no_main]

use gridloom::workload::classes::{ClassTable, Rounding, Workload};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(table) = ClassTable::read(bytes) else {
        return;
    };
    assert!(table.offered_load().is_finite());
    let workload = Workload::new(table.clone()).with_rounding(Rounding::Stochastic);
    let mut last = 0.0;
    for job in workload.jobs(1).take(20) {
        assert!(job.submit >= last && job.submit.is_finite());
        assert!(
            job.run_time
                .is_some_and(|time| time >= 0.0 && time.is_finite())
        );
        assert!(
            job.processors
                .is_some_and(|width| (1..=workload.max_width()).contains(&width))
        );
        last = job.submit;
    }
    let mut written = Vec::new();
    table.write(&mut written).unwrap();
    assert_eq!(ClassTable::read(&written[..]).unwrap(), table);
});
