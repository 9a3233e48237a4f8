use gridloom_swf::{Header, Label, Reader, Record, Writer};
use proptest::option::of;
use proptest::prelude::*;

use crate::config;

prop_compose! {
    fn record()(
        ids in [of(any::<u64>()), of(any::<u64>())],
        reals in prop::array::uniform8(of(prop_oneof![0.0..1e12, (0..99_999_u32).prop_map(f64::from)])),
        counts in prop::array::uniform3(of(any::<u32>())),
        names in prop::array::uniform5(of("[0-9]{1,9}|[a-z&<>\"';#é数]{1,8}".prop_map(Label::from))),
        tail in "([a-z{}é]{1,5}( [0-9]{1,3})?)?",
    ) -> Record {
        let mut job = Record::default();
        [job.id, job.preceding_job] = ids;
        [job.submit, job.wait, job.run_time, job.cpu_time, job.memory, job.requested_time,
         job.requested_memory, job.think_time] = reals;
        [job.processors, job.requested_processors, job.status] = counts;
        [job.user, job.group, job.executable, job.queue, job.partition] = names;
        job.extras.tail = tail;
        if job.wait.is_none() {
            job.extras.negatives.push((2, -7.5));
        }
        job
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn what_is_written_reads_back(
        jobs in prop::collection::vec(record(), 0..5),
        note in "[a-z&<é \n]{0,20}",
    ) {
        let header = Header::new().with("Note", note).with("MaxProcs", 64);
        let mut writer = Writer::new(Vec::new(), &header).unwrap();
        jobs.iter().for_each(|job| writer.write_record(job).unwrap());
        let file = writer.finish().unwrap();
        let reader = Reader::new(file.as_slice()).unwrap();
        prop_assert_eq!(reader.header(), &header);
        prop_assert_eq!(reader.map(Result::unwrap).collect::<Vec<_>>(), jobs);
    }
}

#[test]
fn no_first_comment_makes_the_file_pass_for_another_encoding() {
    for comment in ["\0a\0", "\0\u{1}\0\0", "a\0b\0", "\u{feff}a", "ÿþ"] {
        let mut header = Header::default();
        header.push(comment);
        let mut writer = Writer::new(Vec::new(), &header).unwrap();
        writer.write_record(&Record::default()).unwrap();
        let file = writer.finish().unwrap();
        let reader = Reader::new(file.as_slice()).unwrap();
        assert_eq!(reader.header(), &header);
        assert_eq!(
            reader.map(Result::unwrap).collect::<Vec<_>>(),
            [Record::default()]
        );
    }
}

#[test]
fn quoted_comments_with_trailing_blanks_survive_a_rewrite() {
    let last = |text: &[u8]| Reader::new(text).unwrap().last().unwrap().unwrap();
    let quoted = last(b"1 0 0 5\n\"# \"\n\"; late\t \" \n2 0 0 5\n");
    assert_eq!(quoted.extras.comments, ["", " late"]);
    let mut writer = Writer::new(Vec::new(), &Header::new()).unwrap();
    writer.write_record(&Record::default()).unwrap();
    writer.write_record(&quoted).unwrap();
    assert_eq!(last(&writer.finish().unwrap()), quoted);
}
