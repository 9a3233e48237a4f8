use gridloom_trace::{Format, Status};

use crate::{convert, jobs, records, swf};

const SUMMARY: [i64; 6] = [1, 10, 100, 4, 1, 7];
const FIRST: [i64; 6] = [1, 10, 30, 4, 2, 7];
const LAST: [i64; 6] = [1, -1, 70, 4, 3, 7];
const OTHER: [i64; 6] = [2, 20, 5, 1, 1, 7];

#[test]
fn an_interrupted_job_counts_once_however_it_is_logged() {
    let logs: [&[_]; 6] = [
        &[SUMMARY, FIRST, LAST, OTHER],
        &[FIRST, LAST, SUMMARY, OTHER],
        &[FIRST, LAST, OTHER],
        &[FIRST, OTHER, LAST],
        &[SUMMARY, OTHER, FIRST, LAST],
        &[FIRST, SUMMARY, OTHER, LAST],
    ];
    for header in ["", "; Preemption: Yes\n", "; Preemption: Double\n"] {
        for log in logs {
            let text = header.to_owned() + &swf(log);
            let mut found = jobs(&text);
            let full: Vec<_> = records(&text)
                .into_iter()
                .map(|record| record.job)
                .collect();
            assert_eq!(found, full);
            found.sort_by_key(|job| job.id.clone());
            let found: Vec<_> = found
                .iter()
                .map(|j| (j.submit, j.run_time, j.status))
                .collect();
            let done = Status::Completed;
            assert_eq!(
                found,
                [(10.0, Some(100.0), done), (20.0, Some(5.0), done)],
                "{text}"
            );
        }
    }
}

#[test]
fn a_job_with_no_last_piece_is_not_lost_and_a_failed_one_has_failed() {
    let found = jobs(&swf(&[FIRST, [3, 30, 8, 1, 2, 7], [3, -1, 1, 1, 4, 7]]));
    let found: Vec<_> = found.iter().map(|job| (job.run_time, job.status)).collect();
    assert_eq!(
        found,
        [(Some(9.0), Status::Failed), (Some(30.0), Status::Unknown)]
    );
}

#[test]
fn a_repeated_job_number_is_no_piece() {
    assert_eq!(jobs(&swf(&[SUMMARY, SUMMARY])).len(), 2);
}

#[test]
fn only_the_same_format_keeps_the_pieces() {
    let text = swf(&[SUMMARY, FIRST, LAST, OTHER]);
    assert_eq!(convert(&text, Format::Swf), text);
    assert_eq!(convert(&text, Format::Wms).matches("<task").count(), 2);
}
