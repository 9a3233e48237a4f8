//! The models that iSPD's authors saved.

use std::path::PathBuf;

use gridloom_experiment::model::{self, Error, Format};

use crate::simulate;

fn ispd(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("GRIDLOOM_SHARED").expect("GRIDLOOM_SHARED is set"))
        .join("data/ispd")
        .join(name)
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn the_sound_models_run_and_convert() {
    for (name, hosts, tasks) in [
        ("v1.3/50machines.imsx", 51, 100_000),
        ("v1.3/clusters.imsx", 708, 5000),
        // Its fourth set of tasks is for a master that has been deleted.
        ("v1.3/internet.imsx", 67, 4000),
        ("v1.3/some_users.imsx", 11, 5000),
        (
            "v2.1/oneUser_schedulerValidLinkValidSlaveIcons_twoTasksGlobalLoad.imsx",
            2,
            2,
        ),
        (
            "v2.1/oneUser_schedulerValidLinkValidSlaveIcons_twoTasksNodeLoad.imsx",
            2,
            2,
        ),
        ("text/doc_example_iconic.txt", 11, 1000),
        ("text/paper_figure3.txt", 11, 30),
    ] {
        let document = model::open(ispd(name)).unwrap();
        assert_eq!(
            (
                document.model.host_count(),
                simulate(&document).summary.completed
            ),
            (hosts, tasks),
            "{name}"
        );
        let again =
            model::parse(&model::print(&document.model, Format::Iconic).unwrap().text).unwrap();
        assert_eq!(again.model, document.model, "{name}");
        if document.format == Format::Imsx {
            let printed = model::print(&document.model, Format::Imsx).unwrap();
            assert_eq!(
                (model::parse(&printed.text).unwrap().model, printed.losses),
                (document.model, Vec::new()),
                "{name}"
            );
        }
    }
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn figure_3_needs_no_extension() {
    let document = model::open(ispd("text/paper_figure3.txt")).unwrap();
    let text = model::print(&document.model, Format::Iconic).unwrap().text;
    assert!(text.starts_with("HOST ") && !text.contains('%'));
    assert_eq!(
        document
            .model
            .hosts
            .iter()
            .map(|host| host.load)
            .collect::<Vec<_>>(),
        [0.3, 0.3, 0.2]
    );
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn the_faulty_models_have_their_faults_named() {
    for (name, faults) in [
        ("text/arquivo.txt", &["the model has no master"][..]),
        (
            "text/doc_example_queueing.txt",
            &[
                "no route back from its slave `icon1`",
                "no route back from its slave `icon7`",
            ],
        ),
        (
            "v2.1/malformed.imsx",
            &["ends before its root element is closed"],
        ),
        (
            "v2.1/oneUser_schedulerDefaultLinkSlaveIcons_oneTaskGlobalLoad.imsx",
            &[
                "no route back from its slave `mac1`",
                "`mac1` has a power of 0",
                "`link2` has a bandwidth of 0",
            ],
        ),
    ] {
        let errors = match model::open(ispd(name)) {
            Err(Error::Text(errors)) => errors,
            opened => opened.unwrap().check().unwrap_err(),
        };
        let errors: Vec<_> = errors.iter().filter(|item| item.is_error()).collect();
        assert_eq!(errors.len(), faults.len(), "{name}: {errors:?}");
        assert!(
            errors
                .iter()
                .zip(faults)
                .all(|(error, fault)| error.message.contains(fault) && error.span.is_some()),
            "{errors:?}"
        );
    }
}
