use gridloom_trace::{Converter, Format, Job, ReadOptions, Status, TraceExt, Transform};

use crate::{WRITABLE, convert_with, fixture, records_with, swf};

/// Unsorted, with a tie and an unusable job.
fn log() -> String {
    let lines = [
        [1, 300, 9, 2, 1, 7],
        [2, 100, 9, 2, 0, 8],
        [3, 300, -1, 2, 5, 7],
        [4, 200, 9, 0, 1, 9],
        [5, 500, 9, 2, 1, 8],
    ];
    "; UnixStartTime: 1000000000\n; MaxJobs: 5\n".to_owned() + &swf(&lines)
}

fn ids_and_submits(options: &ReadOptions) -> Vec<(u64, f64)> {
    let found = records_with(options, log()).unwrap().into_iter();
    found
        .map(|r| (r.job.id.as_number().unwrap(), r.job.submit))
        .collect()
}

#[test]
fn each_setting_does_its_one_thing() {
    let new = Transform::new;
    let cases: [(_, &[_]); _] = [
        (
            new().with_since(100.0).with_until(400.0),
            &[(1, 300.0), (3, 300.0), (4, 200.0)],
        ),
        (new().with_first(2), &[(1, 300.0), (2, 100.0)]),
        (new().with_users(["8", "nobody"]), &[(2, 100.0), (5, 500.0)]),
        (
            new().with_statuses([Status::Failed, Status::Cancelled]),
            &[(2, 100.0), (3, 300.0)],
        ),
        (
            new().with_usable_only(true),
            &[(1, 300.0), (2, 100.0), (5, 500.0)],
        ),
        (
            new().with_sort(true).with_first(4),
            &[(2, 100.0), (4, 200.0), (1, 300.0), (3, 300.0)],
        ),
        (
            new().with_first(2).with_rebase(true),
            &[(1, 200.0), (2, 0.0)],
        ),
        (
            new().with_users([7]).with_rebase(true),
            &[(1, 0.0), (3, 0.0)],
        ),
        (
            new().with_first(2).with_load_factor(4.0),
            &[(1, 150.0), (2, 100.0)],
        ),
    ];
    for (transform, expected) in cases {
        let options = ReadOptions::new().with_transform(transform);
        assert_eq!(ids_and_submits(&options), expected, "{options:?}");
    }
}

#[test]
fn the_header_follows_the_jobs() {
    let (text, options) = (
        log(),
        ReadOptions::new().with_transform(Transform::new().with_rebase(true)),
    );
    let reader = options.read(text.as_bytes()).unwrap();
    assert_eq!(reader.header().start_time, Some(1_000_000_100.0));
    assert_eq!(reader.header().comments.get("MaxJobs"), None);
}

#[test]
fn senseless_settings_are_refused() {
    let new = Transform::new;
    for transform in [
        new().with_load_factor(0.0),
        new().with_since(9.0).with_until(3.0),
        new().with_since(f64::NAN),
    ] {
        assert!(
            ReadOptions::new()
                .with_transform(transform)
                .validate()
                .is_err()
        );
    }
}

#[test]
fn merging_interleaves_and_renumbers() {
    let other = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&other, swf(&[[1, 50, 9, 2, 1, 7], [2, 400, 9, 2, 1, 7]])).unwrap();
    let options = ReadOptions::new().with_merged(other.path());
    let submits = [50.0, 300.0, 100.0, 300.0, 200.0, 400.0, 500.0];
    assert_eq!(
        ids_and_submits(&options),
        (1..).zip(submits).collect::<Vec<_>>()
    );
    let message = records_with(&options, fixture("traces/slurm.sacct"))
        .unwrap_err()
        .to_string();
    assert!(message.contains("rebase the dated one"), "{message}");
}

#[test]
fn pseudonyms_leave_no_name_in_any_output() {
    let options = ReadOptions::new().with_transform(Transform::new().with_pseudonyms(true));
    let dump = fixture("traces/slurm.sacct");
    let found = records_with(&options, &dump).unwrap();
    let users: Vec<_> = found
        .iter()
        .map(|r| r.job.user.clone().unwrap().to_string())
        .collect();
    assert_eq!(
        users,
        ["user1", "user2", "user2", "user3", "user1", "user2"]
    );
    for format in WRITABLE {
        let converter = Converter::new()
            .with_options(options.clone())
            .with_format(format);
        let (text, _) = convert_with(converter, &dump);
        for name in ["ada", "grace", "physics", "lattice", "by 1001"] {
            assert!(!text.contains(name), "{name} in {format}");
        }
    }
    let converter = Converter::new()
        .with_options(options)
        .with_format(Format::Swf);
    let commented = format!(
        "; Note: user 7 is ada\n; MaxProcs: 4\n{}",
        log().replace("7 -1", "ada -1")
    );
    let (text, _) = convert_with(converter, &commented);
    assert!(
        !text.contains("ada") && text.contains("MaxProcs: 4"),
        "{text}"
    );
}

#[test]
fn an_error_passes_through_every_adaptor() {
    let items = [Ok(Job::new(1, 5.0)), Err("broken"), Ok(Job::new(2, 1.0))];
    let kept = items
        .into_iter()
        .submitted_in(..)
        .usable()
        .by_users([1])
        .by_statuses([]);
    let changed = kept
        .sort_by_submit()
        .rebase()
        .scale_load(2.0)
        .renumber()
        .pseudonymise();
    assert_eq!(changed.collect::<Vec<_>>(), [Err("broken")]);
}
