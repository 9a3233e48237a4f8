use gridloom_trace::{Format, Header, Job, Label, Record, Status, WmsKind, Writer};
use proptest::option::of;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{WRITABLE, records};

pub(crate) fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

prop_compose! {
    fn job()(
        times in [0.0..1e8, 0.0..1e6],
        optional in [of(0.0..1e6), of(1.0..1e6)],
        width in 1..9999_u32,
        status in prop::sample::select(&[Status::Completed, Status::Failed, Status::Cancelled, Status::Unknown][..]),
        user in of("[=a-c&<>\"',;\\\\é数]{1,4}( [a-z|]{1,3})?".prop_map(Label::from)),
    ) -> Job {
        let mut job = Job::new(0, times[0]).with_run_time(times[1]).with_status(status)
            .with_processors(width).with_requested_processors(width);
        [job.wait, job.requested_time] = optional;
        job.user = user;
        job
    }
}

/// The job with only what the format holds.
fn as_held(mut job: Job, format: Format) -> Job {
    job.line = None;
    match format {
        // Its users are numbers; `gridloom-swf` tests names.
        Format::Swf => job.user = job.user.map(|_| Label::default()),
        Format::Batsim => (job.wait, job.status) = (None, Status::Unknown),
        Format::Wms => {
            (job.wait, job.requested_time) = (None, None);
            (job.processors, job.requested_processors) = (Some(1), None);
        }
        _ => {}
    }
    job
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn what_is_written_reads_back_in_every_format(mut jobs in prop::collection::vec(job(), 0..5)) {
        (1..).zip(&mut jobs).for_each(|(id, job)| job.id = Label::from(id));
        for format in WRITABLE {
            let mut file = Vec::new();
            let mut writer = Writer::new(&mut file, &Header::new(format)).unwrap();
            jobs.iter().for_each(|job| writer.write_job(job).unwrap());
            writer.finish().unwrap();
            let found: Vec<_> = records(file).into_iter().map(|r| as_held(r.job, format)).collect();
            let expected: Vec<_> = jobs.iter().map(|job| as_held(job.clone(), format)).collect();
            prop_assert_eq!(found, expected, "{}", format);
        }
    }
}

#[test]
fn a_task_keeps_its_work_and_data_in_wms() {
    let task = gridloom_core::Task::new(4, 1.5, 900.0, 12.0).with_user("ada");
    let header = Header::new(Format::Wms).with_wms_kind(WmsKind::Ispd);
    let mut file = Vec::new();
    let mut writer = Writer::new(&mut file, &header).unwrap();
    writer.write_record(&Record::from(task)).unwrap();
    assert!(writer.finish().unwrap().notes().is_empty());
    let found = records(&file).remove(0);
    assert_eq!(
        (found.work, found.job.run_time, found.job.data),
        (Some(900.0), None, Some(12.0))
    );

    let as_the_paper = gridloom_trace::ReadOptions::new()
        .with_wms_kind(WmsKind::Swf)
        .with_wms_megabytes(true);
    let found = crate::records_with(&as_the_paper, file).unwrap().remove(0);
    assert_eq!(
        (found.work, found.job.run_time, found.job.data),
        (None, Some(900.0), Some(96.0))
    );
}

#[test]
fn a_number_that_no_file_could_hold_is_refused() {
    for format in WRITABLE {
        let mut writer = Writer::new(std::io::sink(), &Header::new(format)).unwrap();
        let job = Job::new(8, f64::NAN).with_run_time(1.0).with_processors(1);
        let message = writer.write_job(&job).unwrap_err().to_string();
        assert!(message.starts_with("job 8: cannot write"), "{message}");
    }
}
