//! The latency page.

#![cfg(feature = "latency")]

use gridloom_latency::ProbeLog;
use gridloom_latency::analysis::{Analysis, ClassSearch, Questions};
use gridloom_report::{Page, latency};

fn page(csv: &str, questions: Questions) -> Page {
    let log = ProbeLog::read(csv.as_bytes()).unwrap();
    let findings = Analysis::new(&log)
        .with_min_group(1)
        .findings(&questions.with_extras(true))
        .unwrap();
    let page = latency::page(&findings);
    for chart in page.charts() {
        roxmltree::Document::parse(chart.as_str()).unwrap();
        assert!(!chart.as_str().contains("NaN"), "{}", chart.title());
    }
    page
}

#[test]
fn every_question_has_its_charts_and_names_stay_text() {
    let mut csv = String::from("date,latency,<i>site\n");
    for i in 0..84 {
        let site = ["<script>", "=1+1", "a&b"][i % 3];
        csv += &format!(
            "2024-01-{:02},{},{site}\n",
            1 + i / 3,
            100 * (1 + i % 3) + i
        );
    }
    let questions = Questions::new()
        .with_factor("<i>site".into())
        .with_classes(ClassSearch::new("<i>site".into()));
    let page = page(&csv, questions);
    for title in [
        "Expected latency against the timeout",
        "Latency by <i>site",
        "Completed latencies by class",
        "The weekly optimum",
    ] {
        assert!(page.charts().any(|chart| chart.title() == title), "{title}");
    }
    let html = page.render();
    assert!(html.contains("&lt;script&gt;") && !html.contains("<script>") && !html.contains("<i>"));
}

#[test]
fn tiny_logs_draw() {
    for csv in [
        "42",
        "0",
        "0\n0\n5",
        "latency,status\n0,ok\n0,timeout",
        "latency,status\n1e-9,ok\n1e15,failed",
    ] {
        assert!(page(csv, Questions::new()).charts().count() >= 2, "{csv}");
    }
}
