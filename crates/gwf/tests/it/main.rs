//! The GWF reader and writer, through their public interface.

use gridloom_gwf::{Header, Job, Label, Reader, Record, Writer};
use proptest::option::of;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const LINE: &str = "1 2 3 4 5 6 7 8 9 10 11 u g x q p here there BoT 20 250 22 gpu:1 x86,Linux 25 26 lic:2 vo proj";

fn read(text: &str) -> Record {
    Reader::new(text.as_bytes())
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
}

#[test]
fn each_field_lands_in_its_place() {
    let job = read(LINE);
    assert_eq!(job.data(), Some(8.0), "250 KB/s for 4 s");
    let simulated = Job::from(&job);
    assert_eq!(
        (simulated.run_time, simulated.data, simulated.user),
        (Some(4.0), Some(8.0), Some("u".into()))
    );
    let reals = [
        job.submit,
        job.wait,
        job.run_time,
        job.cpu_time,
        job.memory,
        job.requested_time,
        job.requested_memory,
        job.network,
        job.disk_space,
        job.requested_network,
        job.requested_disk_space,
    ];
    assert_eq!(
        reals,
        [2, 3, 4, 6, 7, 9, 10, 250, 22, 25, 26].map(|n| Some(f64::from(n)))
    );
    assert_eq!(
        [job.processors, job.requested_processors, job.status],
        [5, 8, 11].map(Some)
    );
    let names = [
        job.user,
        job.group,
        job.executable,
        job.queue,
        job.partition,
        job.origin_site,
        job.last_run_site,
        job.structure,
        job.structure_parameters,
        job.resources,
        job.requested_platform,
        job.requested_resources,
        job.organisation,
        job.project,
    ];
    let names = names.map(|name| name.unwrap().to_string()).join(" ");
    assert_eq!(
        names,
        "u g x q p here there BoT 20 gpu:1 x86,Linux lic:2 vo proj"
    );
}

#[test]
fn tabs_spaces_and_mixtures_agree() {
    for gap in ["\t", "\t\t", " \t ", "   "] {
        assert_eq!(read(&LINE.replace(' ', gap)), read(LINE), "{gap:?}");
    }
    assert_eq!(read(&LINE.replacen(' ', "\t", 1)), read(LINE));
    assert_eq!(read(&(LINE.replace(' ', "\t") + "\t\t")), read(LINE));
}

#[test]
fn between_tabs_a_name_may_hold_spaces_or_be_empty() {
    let job = read(&LINE.replace(' ', "\t").replace("\tu\tg\t", "\tAda L\t\t"));
    assert_eq!((job.user, job.group), (Some("Ada L".into()), None));
    assert_eq!(job.project, Some("proj".into()));
}

#[test]
fn a_fault_names_the_format_s_own_field() {
    let text = LINE.replace("250", "fast");
    let error = Reader::new(text.as_bytes())
        .unwrap()
        .next()
        .unwrap()
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "line 1, column 53: field 21 (UsedNetwork): expected a number, found `fast`"
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn what_is_written_reads_back(
        reals in prop::array::uniform11(of(0.0..1e12)),
        names in prop::array::uniform14(of("[0-9]{1,3}|[a-z&<\"'#é数]{1,4}( [a-z]{1,3})?".prop_map(Label::from))),
        tail in "([a-z]{1,3}(\t[a-z])?)?",
    ) {
        let mut job = read(LINE);
        [job.submit, job.wait, job.run_time, job.cpu_time, job.memory, job.requested_time,
         job.requested_memory, job.network, job.disk_space, job.requested_network,
         job.requested_disk_space] = reals;
        [job.user, job.group, job.executable, job.queue, job.partition, job.origin_site,
         job.last_run_site, job.structure, job.structure_parameters, job.resources,
         job.requested_platform, job.requested_resources, job.organisation, job.project] = names;
        job.extras.tail = tail;
        let mut writer = Writer::new(Vec::new(), &Header::new()).unwrap();
        writer.write_record(&job).unwrap();
        prop_assert_eq!(read(&String::from_utf8(writer.finish().unwrap()).unwrap()), job);
    }
}
