use gridloom_experiment::model::{self, Format, Language, WriteOptions};
use gridloom_model::{Model, Platform};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::arbitrary::{any_model, ispd_model};
use crate::simulate;

fn without_positions(mut model: Model) -> Model {
    model.hosts.iter_mut().for_each(|icon| icon.position = None);
    model
        .clusters
        .iter_mut()
        .for_each(|icon| icon.position = None);
    model
        .internets
        .iter_mut()
        .for_each(|icon| icon.position = None);
    model
}

fn has_plain_names(model: &Model) -> bool {
    model.icons().all(|(_, name)| {
        name.starts_with("net")
            || name.starts_with("lan")
            || ("a"..="g").contains(&name) && name.len() == 1
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_iconic_text_and_json_hold_any_model(model in any_model()) {
        for language in [Language::English, Language::Portuguese] {
            let text = gridloom_iconic::print_in(&model, language);
            let parsed = gridloom_iconic::parse(&text).map_err(|error| TestCaseError::fail(format!("{error}\n{text}")))?;
            prop_assert_eq!(&parsed.model, &model, "{}", text);
            prop_assert!(parsed.warnings.is_empty(), "{}", parsed.warnings);
        }
        prop_assert_eq!(serde_json::from_str::<Model>(&serde_json::to_string(&model)?)?, model);
    }

    #[test]
    fn a_model_that_all_three_formats_hold_reads_back_and_simulates_alike(model in ispd_model()) {
        let mut results = Vec::new();
        for (format, language) in [
            (Format::Iconic, Language::English),
            (Format::Iconic, Language::Portuguese),
            (Format::Queueing, Language::English),
            (Format::Queueing, Language::Portuguese),
            (Format::Imsx, Language::English),
        ] {
            let printed = WriteOptions::new(format).with_language(language).print(&model)?;
            // iSPD takes fewer names than its formats can hold.
            if !has_plain_names(&model) && format == Format::Imsx {
                prop_assert_eq!(simulate(&model::parse(&printed.text)?).summary.simulated_time_s, simulate(&model::parse(&gridloom_iconic::print(&model))?).summary.simulated_time_s);
                continue;
            }
            let unreadable = |loss: &String| loss.starts_with("iSPD cannot read") && !has_plain_names(&model);
            prop_assert!(printed.losses.iter().all(unreadable), "{:?}", printed.losses);
            let document = model::parse(&printed.text).map_err(|error| TestCaseError::fail(format!("{error:?}\n{}", printed.text)))?;
            prop_assert_eq!(document.format, format);
            prop_assert_eq!(&without_positions(document.model.clone()), &model, "{}", printed.text);
            results.push(simulate(&document));
        }
        prop_assert!(results[0].summary.completed > 0);
        prop_assert!(results.iter().all(|result| *result == results[0]));
    }

    #[test]
    fn imsx_holds_positions_owners_and_headless_clusters(mut model in ispd_model(), owner in "\\PC{1,9}") {
        prop_assume!(has_plain_names(&model));
        model.owners = vec!["absent".to_owned(), owner.clone(), "user1".to_owned()];
        model.hosts[0].owner = owner;
        model.clusters.iter_mut().for_each(|cluster| cluster.head = false);
        let placed = model::parse(&model::print(&model, Format::Imsx)?.text)?.model;
        prop_assert!(placed.hosts.iter().all(|host| host.position.is_some()));
        prop_assert_eq!(&without_positions(placed.clone()), &model);
        prop_assert_eq!(model::parse(&model::print(&placed, Format::Imsx)?.text)?.model, placed);
    }

    #[test]
    fn simgrid_and_gridsim_exports_import_with_the_same_workers(model in ispd_model()) {
        let platform = Platform::new(&model)?;
        let files = gridloom_exchange::simgrid::print(&model)?;
        let import = gridloom_exchange::simgrid::ReadOptions::new().with_deployment(gridloom_exchange::simgrid::Deployment::parse(&files.deployment)?);
        let java = model::parse(&model::print(&model, Format::GridSim)?.text)?;
        for again in [import.parse(&files.platform)?.check()?.0, java.check()?.0] {
            prop_assert_eq!(again.workers().len(), platform.workers().len());
            for (before, after) in platform.workers().iter().zip(again.workers()) {
                prop_assert!((before.speed() - after.speed()).abs() < 1.0);
            }
        }
    }
}
