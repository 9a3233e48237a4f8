use std::io::{self, BufReader, Read};

use gridloom_wms::Reader;

use crate::{document, read};

#[test]
fn a_malformed_task_names_its_place_and_the_next_is_read() {
    for (task, message) in [
        (
            r#"<task id="1" arr="soon"/>"#,
            "line 4, column 14: arr: expected a number, found `soon`",
        ),
        (
            "<task\n  sts=\"1.5\"/>",
            "line 5, column 3: sts: expected a whole number",
        ),
        (
            r#"<task id="1" id="2"/>"#,
            "line 4, column 14: id: expected this attribute only once",
        ),
        (
            r#"<task usr="R&D"/>"#,
            "line 4, column 7: usr: expected text in which `&` is written",
        ),
        (
            "<task id=1 />",
            "line 4, column 1: task: expected attributes of the form",
        ),
        (
            "  <tsak/>",
            "line 4, column 3: expected <task>, found <tsak>",
        ),
        (
            "task id",
            "line 4, column 1: expected an XML element, found the text `task id`",
        ),
    ] {
        let text = document(&format!("{task}\n<task/>"));
        let results: Vec<_> = Reader::new(text.as_bytes()).unwrap().collect();
        let error = results[0].as_ref().unwrap_err();
        assert!(error.to_string().starts_with(message), "{error}");
        assert!(error.is_malformed() && results[1].is_ok());
    }
}

#[test]
fn places_stay_true_after_tasks_in_the_usual_layout() {
    let task = r#"<task id="1" arr="0" sts="1" cpsz="2" cmsz="-1" usr="é" />"#;
    let text = document(&format!(
        "{task}\r\n{task}\r{task}\n\n{task} <task arr='x'/>"
    ));
    let error = read(text).unwrap_err().to_string();
    assert!(error.starts_with("line 8, column 66: arr"), "{error}");
}

#[test]
fn a_broken_document_is_refused_with_its_cause() {
    let entities = format!("<!DOCTYPE system [<!ENTITY a \"aa\">]>{}", document(""));
    for (text, cause) in [
        (
            document("<task/>").replace("</trace>\n</system>\n", ""),
            "cut short",
        ),
        (document("<task></format>"), "the XML is broken"),
        (
            document(&"<task>".repeat(100)),
            "deeper than the limit of 32",
        ),
        (
            document("<task/><format kind=\"GWF\"/>"),
            "must come once, before the tasks",
        ),
        (document("").repeat(2), "follows the end of the document"),
        (entities, "declares entities"),
        (
            "<system><machine/></system>".into(),
            "expected the <trace> element of WMS",
        ),
        (String::new(), "no <trace> element"),
    ] {
        let error = read(text).unwrap_err();
        assert!(
            error.to_string().contains(cause) && !error.is_malformed(),
            "{error}"
        );
    }
}

#[test]
fn an_endless_tag_or_comment_is_refused() {
    for start in ["<trace><task usr=\"", "<trace><!-- "] {
        let endless = BufReader::new(start.as_bytes().chain(io::repeat(b'a')));
        let error = Reader::new(endless).unwrap_err().to_string();
        assert!(error.contains("limit of 4 MiB"), "{error}");
    }
}
