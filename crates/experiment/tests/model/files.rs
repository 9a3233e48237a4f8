use std::fs;

use gridloom_experiment::model::{self, Error, Format, Language, ReadOptions, WriteOptions};
use gridloom_model::Load;

use crate::{fixture, simulate};

fn message(error: Error) -> String {
    match error {
        Error::Text(diagnostics) => diagnostics.to_string(),
        other => other.to_string(),
    }
}

#[test]
fn a_conversion_to_another_folder_still_finds_its_trace() {
    let folder = tempfile::tempdir().unwrap();
    let document = model::open(fixture("grid/reference/star.Workqueue.imsx")).unwrap();
    for format in [Format::Iconic, Format::Queueing, Format::Imsx] {
        let path = folder.path().join("star.txt");
        WriteOptions::new(format).convert(&document, &path).unwrap();
        assert_eq!(
            simulate(&model::open(&path).unwrap()).summary,
            simulate(&document).summary
        );
    }
}

#[test]
fn a_simgrid_platform_is_saved_with_its_deployment() {
    let folder = tempfile::tempdir().unwrap();
    let lab = model::open(fixture("models/lab.iconic")).unwrap().model;
    let saved = model::save(&lab, folder.path().join("lab.xml"), Format::SimGrid).unwrap();
    assert_eq!(
        saved.files,
        ["lab.xml", "lab_deployment.xml"].map(|name| folder.path().join(name))
    );
    let again = ReadOptions::new()
        .with_deployment(&saved.files[1])
        .open(&saved.files[0])
        .unwrap();
    assert!(matches!(&again.model.load, Some(Load::Machine(loads)) if loads.len() == 2));
    assert_eq!(simulate(&again).summary.completed, 200);
}

#[test]
fn neither_file_appears_if_one_cannot_be_written() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("lab_deployment.xml")).unwrap();
    let lab = model::open(fixture("models/lab.iconic")).unwrap().model;
    let error = model::save(&lab, folder.path().join("lab.xml"), Format::SimGrid).unwrap_err();
    assert!(message(error).contains("lab_deployment.xml"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_head_that_cuts_a_route_is_reported() {
    let text =
        "VERSION 1 HOST m 1 0 MASTER rr LMAQ c a HOST a 1 0 SLAVE CLUSTER c 2 1 1 0 --- HEADLESS
        LINK l 1 0 0 CONNECTS m c SPLIT LINK k 1 0 0 CONNECTS c a SPLIT";
    let losses = model::print(&model::parse(text).unwrap().model, Format::Queueing)
        .unwrap()
        .losses;
    assert!(
        losses[0].starts_with("headless clusters get a head")
            && losses[1].starts_with("the result cannot run"),
        "{losses:?}"
    );
}

#[test]
fn other_files_are_named_for_what_they_are() {
    for (bytes, expected) in [
        (
            &b"\xac\xed\x00\x05sr\x00\x20ispd.gui.iconico"[..],
            "`.ims` format",
        ),
        (b"\x1f\x8b\x08\x00\x01\x02\x03\x04", "binary data"),
        (b"; Version: 2.2\n1 0 5", "SWF trace"),
        (b"<system><trace/></system>", "WMS trace"),
        (b"<html></html>", "found `html`"),
    ] {
        let found = message(ReadOptions::new().read(bytes).unwrap_err());
        assert!(found.contains(expected), "{found}");
    }
    assert!(
        message(model::open("absent.iconic").unwrap_err()).starts_with("cannot read absent.iconic")
    );
}

#[test]
fn text_for_ispd_says_when_ispd_cannot_read_it() {
    let losses = |name: &str, format, language| {
        let model = model::open(fixture(name)).unwrap().model;
        WriteOptions::new(format)
            .with_language(language)
            .print(&model)
            .unwrap()
            .losses
            .concat()
    };
    for format in [Format::Iconic, Format::Queueing] {
        assert!(
            losses("models/everything.iconic", format, Language::Portuguese)
                .contains("iSPD cannot read")
        );
        assert!(
            !losses("models/everything.iconic", format, Language::English)
                .contains("iSPD cannot read")
        );
        assert_eq!(
            losses("models/lab.iconic", format, Language::Portuguese),
            ""
        );
    }
}

#[test]
fn too_many_routes_are_not_spelt_out_as_links() {
    let mut model = model::open(fixture("models/everything.iconic"))
        .unwrap()
        .model;
    model.routes = vec![model.routes[0].clone(); 100_001];
    for format in [Format::Queueing, Format::Imsx, Format::GridSim] {
        assert!(message(model::print(&model, format).unwrap_err()).contains("limit of 100,000"));
    }
}
