use std::io::BufReader;

use gridloom_wms::{Header, Kind, Reader, Record, Writer};

use crate::{document, read};

#[test]
fn absent_attributes_take_the_defaults_of_the_dtd() {
    let mut reader = Reader::new(&b"<trace><format/><task/></trace>"[..]).unwrap();
    assert_eq!(reader.header().kind, Kind::Ispd);
    let task = reader.next().unwrap().unwrap();
    assert_eq!((&task.id, &task.user), (&"task1".into(), &"user1".into()));
    assert_eq!((task.arrival, task.status), (Some(0.0), Some(1)));
    assert_eq!((task.computing_size, task.communication_size), (None, None));
    assert_eq!(task, Record::default());
}

#[test]
fn the_layout_is_the_one_that_ispd_splits_at_quotation_marks() {
    let tasks = read(document(
        r#"<task usr='a"é' cpsz ="1.5E2" id="3" arr=" 48 "/>"#,
    ))
    .unwrap();
    let mut writer = Writer::new(Vec::new(), &Header::new(Kind::Gwf)).unwrap();
    writer.write_record(&tasks[0]).unwrap();
    let text = String::from_utf8(writer.finish().unwrap()).unwrap();
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(
        lines[2..5],
        ["<system>", "<trace>", r#"<format kind="GWF" />"#]
    );
    let values: Vec<_> = lines[5].split('"').skip(1).step_by(2).collect();
    assert_eq!(values, ["3", "48", "1", "150", "-1", "a&quot;&#233;"]);
    assert_eq!(lines[6..], ["</trace>", "</system>"]);
}

#[test]
fn latin1_and_utf8_agree_wherever_the_buffer_ends() {
    let text = document("<task usr=\"São João\"/>\n<TASK USR=\"ç\"/>").replace('\n', "\r\n");
    let latin1: Vec<u8> = text.chars().map(|c| c as u8).collect();
    for bytes in [text.as_bytes(), &latin1] {
        for capacity in 1..20 {
            let mut reader = Reader::new(BufReader::with_capacity(capacity, bytes)).unwrap();
            let mut next = || {
                (
                    reader.next().unwrap().unwrap().user.to_string(),
                    reader.line(),
                )
            };
            assert_eq!([next(), next()], [("São João".into(), 4), ("ç".into(), 5)]);
        }
    }
}

#[test]
fn tasks_leave_the_writer_before_it_is_finished() {
    for count in [0, 1, 256, 257, 1000] {
        let mut file = Vec::new();
        let mut writer = Writer::new(&mut file, &Header::new(Kind::Swf)).unwrap();
        (0..count).for_each(|_| writer.write_record(&Record::default()).unwrap());
        writer.finish().unwrap();
        assert_eq!(
            file.iter().filter(|&&byte| byte == b'\n').count(),
            count + 7
        );
    }
    let mut full = [0; 1000];
    let mut writer = Writer::new(&mut full[..], &Header::new(Kind::Swf)).unwrap();
    assert!((0..1000).any(|_| writer.write_record(&Record::default()).is_err()));
}
