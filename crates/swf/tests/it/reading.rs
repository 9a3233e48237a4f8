use std::io::BufReader;

use gridloom_swf::Reader;
use proptest::prelude::*;

use crate::{LINE, config, read};

#[test]
fn each_field_lands_in_its_place() {
    let job = read(LINE).unwrap().remove(0);
    assert_eq!((job.id, job.preceding_job), (Some(7), Some(2)));
    let times = [
        job.submit,
        job.wait,
        job.run_time,
        job.cpu_time,
        job.requested_time,
        job.think_time,
    ];
    assert_eq!(times, [30.0, 5.0, 120.0, 99.5, 600.0, 10.0].map(Some));
    assert_eq!(
        [job.memory, job.requested_memory],
        [2048.0, 4096.0].map(Some)
    );
    assert_eq!(
        [job.processors, job.requested_processors, job.status],
        [16, 32, 1].map(Some)
    );
    let names = [
        job.user,
        job.group,
        job.executable,
        job.queue,
        job.partition,
    ];
    assert_eq!(names, [3, 4, 5, 6, 8].map(|n| Some(n.into())));
}

#[test]
fn any_negative_is_unknown_and_negative_zero_is_zero() {
    let job = read("1 -0.0 -1.0 -1356996147 -1 -1 -1 4.0 1e3 68719476736")
        .unwrap()
        .remove(0);
    assert_eq!(job.submit.map(f64::to_bits), Some(0));
    assert_eq!((job.wait, job.run_time, job.processors), (None, None, None));
    assert_eq!(job.extras.negatives, [(3, -1_356_996_147.0)]);
    assert_eq!(
        (job.requested_processors, job.requested_time),
        (Some(4), Some(1000.0))
    );
    assert_eq!(job.requested_memory, Some(68_719_476_736.0));
}

#[test]
fn short_lines_extra_columns_and_names_are_kept() {
    let text = format!("1 0 0 9 2 -1 -1 2 60 -1 143 user_A 007\n{LINE}  {{1,2}} q_1d  \n");
    let mut reader = Reader::new(text.as_bytes()).unwrap();
    let short = reader.next().unwrap().unwrap();
    assert!(reader.was_short());
    assert_eq!((short.status, short.queue), (Some(143), None));
    assert_eq!(
        [short.user, short.group],
        ["user_A", "007"].map(|n| Some(n.into()))
    );
    assert_eq!(reader.next().unwrap().unwrap().extras.tail, "{1,2} q_1d");
    assert!(!reader.was_short());
}

#[test]
fn header_keys_repeat_continue_and_tolerate_prose() {
    let text = "; maxprocs : 1,152 (144 nodes)\n; MaxNodes: -1\n; Note: one\n;       http://two\n\
                ; Note: three\n; UnixStartTime: 943135493\n; TimeZoneString: US/Mountain\n";
    let reader = Reader::new(text.as_bytes()).unwrap();
    let header = reader.header();
    assert_eq!((header.max_procs(), header.max_nodes()), (Some(1152), None));
    assert_eq!(
        header.get_all("Note").collect::<Vec<_>>(),
        ["one\nhttp://two", "three"]
    );
    assert_eq!(header.unix_start_time(), Some(943_135_493));
    assert_eq!(header.time_zone().as_deref(), Some("US/Mountain"));
}

#[test]
fn comments_stay_with_the_record_after_them() {
    let text = format!("; top\n{LINE}\n\n; between\n{LINE}\n; end");
    let mut reader = Reader::new(text.as_bytes()).unwrap();
    assert!(reader.next().unwrap().unwrap().extras.comments.is_empty());
    assert_eq!(
        reader.next().unwrap().unwrap().extras.comments,
        [" between"]
    );
    assert_eq!(reader.line(), 5);
    assert!(reader.next().is_none());
    assert_eq!(reader.closing_comments(), [" end"]);
}

#[test]
fn blank_spreadsheet_cells_do_not_shift_the_fields() {
    let blanks = "1\t0\t\t60\t4\t\t\t4\t90\t\t1\t7\t\t\t\t\t\t";
    let expected = read("1 0 -1 60 4 -1 -1 4 90 -1 1 7 -1 -1 -1 -1 -1 -1").unwrap();
    assert_eq!(read(blanks).unwrap(), expected);
}

#[test]
fn a_buffer_boundary_may_fall_anywhere() {
    let text = format!("; é\r\n{LINE}\r\n\r\n{LINE}\r{LINE}");
    for capacity in 1..70 {
        let mut reader = Reader::new(BufReader::with_capacity(capacity, text.as_bytes())).unwrap();
        let lines: Vec<_> = std::iter::from_fn(|| reader.next().map(|_| reader.line())).collect();
        assert_eq!(lines, [2, 4, 5], "capacity {capacity}");
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn numbers_equal_the_standard_library_s_at_any_spacing(
        fields in prop::collection::vec(("[ \t]{1,40}", "[0-9]{1,19}(\\.[0-9]{0,12})?(e-?[0-9])?"), 3),
        indent in " {0,70}",
    ) {
        let line: String = fields.iter().flat_map(|(gap, number)| [gap.as_str(), number]).collect();
        let job = read(format!("{indent}1{line} 1 1 1 1 1 1 1 1 1 1 1 1 1 1")).unwrap().remove(0);
        let expected: Vec<_> = fields.iter().map(|(_, number)| number.parse().ok()).collect();
        prop_assert_eq!(vec![job.submit, job.wait, job.run_time], expected);
        prop_assert_eq!(job.think_time, Some(1.0));
    }
}

#[test]
fn the_densest_lines_split_alike_at_every_offset() {
    let (fields, tail) = (["1"; 18].join(" "), ["x"; 100].join(" "));
    let mut expected = read(&fields).unwrap();
    assert_eq!(expected[0].think_time, Some(1.0));
    expected[0].extras.tail.clone_from(&tail);
    for indent in 0..130 {
        let line = format!("{:indent$}{fields} {tail}", "");
        assert_eq!(read(line).unwrap(), expected, "{indent}");
    }
}
