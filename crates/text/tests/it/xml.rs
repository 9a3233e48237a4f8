use gridloom_text::xml::{Document, Writer};
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_value_reads_back(value in "[a&<>\"' \t\r\né数😀]{0,12}", ascii: bool) {
        let mut xml = Writer::new("<!DOCTYPE a SYSTEM 'a.dtd'>\n", 2);
        if ascii {
            xml = xml.with_ascii_only();
        }
        xml.open("a").open("b").set("value", &value);
        let text = xml.finish();
        prop_assert!(!ascii || text.is_ascii());
        let document = Document::parse(&text).unwrap();
        let child = document.root().children().next().unwrap();
        prop_assert_eq!(child.attribute("value").unwrap().value, value);
    }
}

#[test]
fn a_character_that_xml_forbids_is_replaced() {
    let mut xml = Writer::new("", 0).with_ascii_only();
    xml.open("a")
        .set("b", "\u{1}")
        .set_optional("c", None::<u8>);
    assert_eq!(xml.finish(), "<a b=\"&#65533;\"/>\n");
}

#[test]
fn spans_count_from_the_start_of_the_text() {
    let text = "\n<?xml version='1.0'?><é xmlns:x='y' x:z='1'><x:B c='2'/> word </é>";
    let document = Document::parse(text).unwrap();
    let root = document.root();
    let child = root.children_named("b").next().unwrap();
    assert_eq!(&text[child.span()], "x:B");
    assert_eq!(&text[child.span_of("C")], "c='2'");
    assert_eq!(&text[root.texts().next().unwrap().1], " word ");
    assert_eq!(root.attributes().count(), 0);
}

#[test]
fn faults_have_a_place_and_limits_are_named() {
    let attributes: String = (0..101).map(|n| format!(" a{n}=''")).collect();
    for (text, cause, at) in [
        ("<a>".repeat(1_000_000), "deeper than the limit of 100", 300),
        (format!("<a{attributes}/>"), "limit of 100 attributes", 0),
        (
            "<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>".into(),
            "entity",
            33,
        ),
        ("<a><b/>é\n".into(), "ends before its root element", 7),
        ("plain".into(), "found no element", 0),
    ] {
        let error = Document::parse(&text).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
        assert_eq!(error.span.start, at, "{error}");
    }
}
