//! Other people's traces, against figures that were computed separately.

use std::fs;

use gridloom_trace::{
    Converter, Format, ReadOptions, Reader, Summary, WarningKind as Kind, WmsKind,
};

use crate::{convert, count, jobs};

const XDMOD_COLUMNS: &str = "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,\
    Eligible,Start,End,Elapsed,ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,\
    Timelimit,NodeList,JobName";

fn path(name: &str) -> String {
    format!("{}/{name}", std::env::var("GRIDLOOM_SHARED").unwrap())
}

fn open(name: &str) -> Reader<'static> {
    let columns = XDMOD_COLUMNS
        .split(',')
        .filter(|_| name.starts_with("xdmod"));
    let options = ReadOptions::new().with_columns(columns);
    options.open(path(&format!("data/traces/{name}"))).unwrap()
}

fn facts() -> Vec<Vec<String>> {
    let table = fs::read_to_string(path("data/traces/facts.tsv")).unwrap();
    let rows = table
        .lines()
        .skip(1)
        .filter(|row| !row.starts_with("opendc"));
    rows.map(|row| row.split('\t').map(String::from).collect())
        .collect()
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn every_trace_agrees_with_its_facts() {
    assert_eq!(facts().len(), 26);
    for row in facts() {
        let summary = Summary::of(open(&row[0])).unwrap();
        let jobs: Vec<_> = open(&row[0]).jobs().map(Result::unwrap).collect();
        let most = |widths: Option<Option<u32>>| widths.flatten().map_or(-1.0, f64::from);
        let found = [
            summary.records as f64,
            summary.run_time_sum_s,
            most(jobs.iter().map(|job| job.processors).max()),
            most(jobs.iter().map(|job| job.requested_processors).max()),
            jobs[0].submit,
            jobs[jobs.len() - 1].submit,
            summary.unknown_run_times as f64,
            count(&summary, Kind::Unsorted) as f64,
            summary.first_submit_s.unwrap(),
            summary.last_submit_s.unwrap(),
        ];
        let expected = row[2..].iter().flat_map(|cell| cell.split(".."));
        for (found, expected) in found.iter().zip(expected) {
            let expected: f64 = expected.parse().unwrap();
            assert!(
                (found - expected).abs() < 1e-6,
                "{}: {found}, not {expected}",
                row[0]
            );
        }
    }
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn known_quirks_are_counted() {
    let cases: [(_, &[_]); _] = [
        (
            "SDSC-SP2-1998-4.2-cln.swf.gz",
            &[(Kind::Overrun, 4134), (Kind::LateStart, 1)],
        ),
        (
            "RICC-2010-2.swf.gz",
            &[(Kind::Overrun, 7092), (Kind::CancelledYetRan, 16_237)],
        ),
        (
            "KTH-SP2-1996.swf.gz",
            &[(Kind::Overrun, 475), (Kind::WidthMismatch, 219)],
        ),
        (
            "NASA-iPSC-1993-3.1-cln.swf.gz",
            &[(Kind::ZeroRunTime, 173), (Kind::WrongCount, 1)],
        ),
        ("CEA-Curie-sample.swf.gz", &[(Kind::NoWidth, 10)]),
        (
            "wagap-2013.swf.gz",
            &[(Kind::ExtraColumns, 17_900), (Kind::UnixTimes, 1)],
        ),
        ("xdmod-phillips.sacct.gz", &[(Kind::NeverRan, 239)]),
        ("ubccr-simple.sacct", &[(Kind::Rejoined, 3)]),
        (
            "ubccr-2110.sacct",
            &[(Kind::Rejoined, 5), (Kind::RepeatedId, 4)],
        ),
    ];
    let mut peaks = Vec::new();
    for (name, counts) in cases {
        let summary = Summary::of(open(name)).unwrap();
        for &(kind, expected) in counts {
            assert_eq!(count(&summary, kind), expected, "{name}: {kind:?}");
        }
        peaks.push(summary.peak_processors);
    }
    assert_eq!(peaks[..3], [202, 28_416, 104].map(Some));
    assert_eq!(open("lublin_256.swf.gz").header().processors, Some(256));
    assert_eq!(open("NGI-journal.swf").header().start_time, Some(0.0));
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn every_swf_and_batsim_file_survives_a_rewrite() {
    let folder = tempfile::tempdir().unwrap();
    for name in facts().iter().map(|row| &row[0]) {
        let (original, copy) = (open(name), folder.path().join("copy"));
        let format = original.header().format;
        if !format.is_writable() {
            continue;
        }
        let converter = Converter::new().with_format(format);
        let conversion = converter.convert(path(&format!("data/traces/{name}")), &copy);
        assert_eq!(conversion.unwrap().written.notes(), [""; 0], "{name}");
        let copy = Reader::open(copy).unwrap();
        assert_eq!(copy.header().comments, original.header().comments, "{name}");
        let [copy, original] = [copy, original].map(|reader| {
            reader.records().map(Result::unwrap).map(|mut record| {
                record.job.line = None;
                record
            })
        });
        assert!(copy.eq(original), "{name}");
    }
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn another_format_under_the_gwf_extension_is_named() {
    let error = Reader::open(path("data/traces/opendc-workflow.gwf"))
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("comma-separated table of 7 columns (`WorkflowID"),
        "{error}"
    );
    assert!(error.contains("not GWF"), "{error}");
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn figures_2_and_4_of_silva_et_al_read_and_agree_on_arrivals() {
    let paper = fs::read_to_string(path("papers/silva-wms-traces.txt")).unwrap();
    let figure = |mark| {
        paper
            .split("```")
            .skip(1)
            .step_by(2)
            .find(|block| block.contains(mark))
            .unwrap()
    };
    let (gwf, wms) = (figure("UNITARY"), figure("<system>"));
    assert_eq!(
        Reader::new(gwf.as_bytes()).unwrap().header().format,
        Format::Gwf
    );
    assert_eq!(
        Reader::new(wms.as_bytes()).unwrap().header().wms_kind,
        Some(WmsKind::Gwf)
    );
    let widths: Vec<_> = jobs(gwf)
        .iter()
        .map(|job| job.processors.unwrap())
        .collect();
    assert_eq!(widths, [4, 1, 5, 90, 100]);
    let run_times: Vec<_> = jobs(wms).iter().map(|job| job.run_time.unwrap()).collect();
    assert_eq!(run_times, [0.0, 19.0, 10.0, 8.0]);
    let arrivals = |text: &str| {
        jobs(text)
            .iter()
            .take(4)
            .map(|job| job.submit)
            .collect::<Vec<_>>()
    };
    assert_eq!(arrivals(&convert(gwf, Format::Wms)), arrivals(wms));
}
