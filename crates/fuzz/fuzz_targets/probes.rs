//! Any probe CSV is refused, or analysed with finite figures.

#![no_main]

use gridloom::latency::analysis::{Analysis, ClassSearch, Questions};
use gridloom::latency::{Factor, Filter, ProbeLog, Retry};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let last_line = data
        .rsplit(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default();
    let filter = String::from_utf8_lossy(last_line).parse::<Filter>().ok();
    let text = if filter.is_some() {
        &data[..data.len() - last_line.len()]
    } else {
        data
    };
    let Ok(log) = ProbeLog::read(text) else {
        return;
    };
    if let Some(Ok(kept)) = filter.map(|filter| log.filter(&filter)) {
        assert!(kept.len() <= log.len());
    }

    let retry = Retry::new()
        .with_immediate(data.len().is_multiple_of(2))
        .with_cost((data.len() % 3) as f64)
        .unwrap();
    let analysis = Analysis::new(&log).with_min_group(1).with_retry(retry);
    // The slower questions are put to one input in sixteen.
    let thorough = data.len() % 16 == 1;
    let Ok(findings) = analysis.findings(&Questions::new().with_resamples(0).with_extras(thorough))
    else {
        assert!(log.law().is_err());
        return;
    };
    let best = findings.summary.optimum;
    assert!(best.expected_latency_s.is_finite() && best.expected_latency_s >= 0.0);
    let timeout = best.timeout_s.unwrap();
    assert!(best.near_from_s <= timeout && best.near_to_s.is_none_or(|to| timeout <= to));
    assert!(
        findings
            .summary
            .cut_off_s
            .is_none_or(|cut_off| timeout <= cut_off)
    );
    assert!(!findings.tables().is_empty());
    if thorough {
        for factor in log
            .columns()
            .iter()
            .take(2)
            .map(Factor::column)
            .chain([Factor::Weekday])
        {
            let _ = (
                analysis.by(&factor),
                analysis.classes(&ClassSearch::new(factor)),
            );
        }
    }
});
