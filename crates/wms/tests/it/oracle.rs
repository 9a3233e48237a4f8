//! The reader and the writer against roxmltree.

use gridloom_wms::{Header, Kind, Label, Record, Writer};
use proptest::option::of;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{document, read};

fn read_with_roxmltree(text: &str) -> Vec<Record> {
    let options = roxmltree::ParsingOptions {
        allow_dtd: true,
        ..Default::default()
    };
    let tree = roxmltree::Document::parse_with_options(text, options).unwrap();
    let tasks = tree.descendants().filter(|node| node.has_tag_name("task"));
    let record = |node: roxmltree::Node<'_, '_>| {
        let number = |name, default| {
            let value: f64 = node.attribute(name).unwrap_or(default).parse().unwrap();
            (value >= 0.0).then_some(value)
        };
        let mut task = Record::default();
        task.id = node.attribute("id").unwrap_or("task1").into();
        task.arrival = number("arr", "0.0");
        task.status = number("sts", "1").map(|code| code as u32);
        task.computing_size = number("cpsz", "-1");
        task.communication_size = number("cmsz", "-1");
        task.user = node.attribute("usr").unwrap_or("user1").into();
        task
    };
    tasks.map(record).collect()
}

/// A task in any of XML's spellings.
fn element() -> impl Strategy<Value = String> {
    const NAME: &str = "([a-zé数> \t\n]|\r\n|&amp;|&lt;|&quot;|&apos;|&#10;|&#x41;){0,6}";
    const NUMBER: &str = "-1|[0-9]{1,17}(\\.[0-9]{1,17})?(E-[0-9])?";
    let attribute = |name: &'static str, value: &'static str| {
        of(("[ \n\t]{1,2}", " ?= ?", "['\"]", value).prop_map(
            move |(gap, equals, quote, value)| format!("{gap}{name}{equals}{quote}{value}{quote}"),
        ))
    };
    let attributes = vec![
        attribute("id", NAME),
        attribute("arr", NUMBER),
        attribute("sts", "[0-5]"),
        attribute("cpsz", NUMBER),
        attribute("cmsz", NUMBER),
        attribute("usr", NAME),
    ];
    let ending = "( ?/>|></task>)(\n|<!-- <task/> -->|<\\?note x\\?>)?";
    (attributes.prop_shuffle(), ending).prop_map(|(attributes, ending)| {
        format!(
            "<task{}{ending}",
            attributes.into_iter().flatten().collect::<String>()
        )
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_spelling_reads_as_roxmltree_reads_it(tasks in prop::collection::vec(element(), 0..4)) {
        let text = document(&tasks.concat());
        prop_assert_eq!(read(&text).unwrap(), read_with_roxmltree(&text));
    }

    #[test]
    fn what_is_written_reads_back_in_both(
        names in prop::array::uniform2("[a-c0-9&<>\"' \t\r\né数😀]{0,8}".prop_map(Label::from)),
        numbers in prop::array::uniform3(of(0.0..1e12)),
        status in of(any::<u32>()),
    ) {
        let mut task = Record::default();
        [task.id, task.user] = names;
        [task.arrival, task.computing_size, task.communication_size] = numbers;
        task.status = status;
        let mut writer = Writer::new(Vec::new(), &Header::new(Kind::Ispd)).unwrap();
        // The reader has a short cut for tasks after the first.
        let tasks = vec![task; 2];
        tasks.iter().for_each(|task| writer.write_record(task).unwrap());
        let text = String::from_utf8(writer.finish().unwrap()).unwrap();
        prop_assert_eq!(read_with_roxmltree(&text), tasks.clone());
        prop_assert_eq!(read(&text).unwrap(), tasks);
    }
}

mod shared {
    #[test]
    #[ignore = "needs GRIDLOOM_SHARED"]
    fn a_file_that_ispd_saved_reads_as_roxmltree_reads_it() {
        let shared = std::env::var("GRIDLOOM_SHARED").unwrap();
        let text = std::fs::read_to_string(format!("{shared}/data/ispd/v1.3/iSPD_trace.wmsx"));
        let (text, expected_count) = (text.unwrap(), 5000);
        let tasks = crate::read(&text).unwrap();
        assert_eq!(tasks.len(), expected_count);
        assert_eq!(tasks, super::read_with_roxmltree(&text));
    }
}
