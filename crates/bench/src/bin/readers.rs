//! The SWF and WMS readers beside numpy, pandas and roxmltree, on 100 MB and one thread.
//!
//! The files repeat the jobs of the RICC log. Every contender must find the same sum of run times.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use gridloom::trace::{Converter, Reader};
use gridloom::{swf, wms};
use gridloom_bench::{
    Target, cpu_seconds, peer, python, report, report_against, run, shared, side_by_side,
};

const BYTES: usize = 100_000_000;
const ROUNDS: usize = 3;

/// Writes whole lines of `log`, over and over, until there are 100 MB. Returns their run times' sum.
fn write_swf(log: &str, path: &Path) -> Result<f64> {
    let (mut text, mut sum) = (String::new(), 0.0);
    for line in log.lines().filter(|line| !line.starts_with(';')).cycle() {
        if text.len() >= BYTES {
            break;
        }
        sum += line
            .split_whitespace()
            .nth(3)
            .context("a short line")?
            .parse::<f64>()?;
        text.extend([line, "\n"]);
    }
    fs::write(path, text)?;
    Ok(sum)
}

fn open(path: &Path) -> Result<BufReader<File>> {
    Ok(BufReader::with_capacity(1 << 16, File::open(path)?))
}

/// The CPU seconds of `read`, which must return `expected`.
fn timed(expected: f64, read: impl FnOnce() -> Result<f64>) -> Result<f64> {
    let (seconds, sum) = cpu_seconds(read);
    ensure!(sum? == expected, "a reader found another sum");
    Ok(seconds)
}

/// The CPU seconds of the library's call alone, without Python's start.
fn timed_in_python(library: &str, path: &Path, expected: f64) -> Result<f64> {
    let mut command = python();
    command.arg(peer("read_swf.py")).arg(library).arg(path);
    let output = run(command.env("OPENBLAS_NUM_THREADS", "1"))?.stdout;
    let (seconds, sum) = output.trim().split_once(' ').context("no figures")?;
    ensure!(
        sum.parse::<f64>()? == expected,
        "{library} found another sum"
    );
    Ok(seconds.parse()?)
}

fn swf_records(path: &Path) -> Result<f64> {
    let (mut reader, mut record) = (swf::Reader::new(open(path)?)?, swf::Record::default());
    let mut sum = 0.0;
    while reader.read_record(&mut record)? {
        sum += black_box(&record).run_time.unwrap_or(-1.0);
    }
    Ok(sum)
}

fn trace_jobs(path: &Path) -> Result<f64> {
    let jobs = Reader::open(path)?.jobs();
    jobs.map(|job| Ok(black_box(&job?).run_time.unwrap_or(-1.0)))
        .sum()
}

fn compare_swf(name: &str, path: &Path, sum: f64) -> Result<()> {
    let [ours, jobs, numpy, pandas] = side_by_side(
        ROUNDS,
        [
            &mut || timed(sum, || swf_records(path)),
            &mut || timed(sum, || trace_jobs(path)),
            &mut || timed_in_python("numpy", path, sum),
            &mut || timed_in_python("pandas", path, sum),
        ],
    )?;
    let megabytes = fs::metadata(path)?.len() as f64 / 1e6;
    let contenders = [
        ("full records", ours),
        ("jobs", jobs),
        ("numpy", numpy),
        ("pandas", pandas),
    ];
    for (what, seconds) in contenders {
        report(&format!("SWF, {name}: {what}"), megabytes / seconds, "MB/s");
    }
    for (peer, seconds, target) in [("numpy.loadtxt", numpy, 3.0), ("pandas", pandas, 6.0)] {
        let what = format!("SWF, {name}: full records against {peer}");
        report_against(&what, seconds / ours, "x", Target::AtLeast(target));
    }
    Ok(())
}

fn wms_records(path: &Path) -> Result<f64> {
    let tasks = wms::Reader::new(open(path)?)?;
    tasks
        .map(|task| Ok(black_box(&task?).computing_size.unwrap_or(-1.0)))
        .sum()
}

fn wms_with_roxmltree(path: &Path) -> Result<f64> {
    let text = fs::read_to_string(path)?;
    let options = roxmltree::ParsingOptions {
        allow_dtd: true,
        ..Default::default()
    };
    let tree = roxmltree::Document::parse_with_options(&text, options)?;
    let mut sum = 0.0;
    for task in tree.descendants().filter(|node| node.has_tag_name("task")) {
        let number = |name| task.attribute(name).unwrap_or("-1").parse::<f64>();
        black_box((
            number("id")?,
            number("arr")?,
            number("sts")?,
            number("cmsz")?,
        ));
        black_box(task.attribute("usr"));
        sum += number("cpsz")?;
    }
    Ok(sum)
}

fn compare_wms(path: &Path, sum: f64) -> Result<()> {
    let [ours, theirs] = side_by_side(
        ROUNDS,
        [&mut || timed(sum, || wms_records(path)), &mut || {
            timed(sum, || wms_with_roxmltree(path))
        }],
    )?;
    let megabytes = fs::metadata(path)?.len() as f64 / 1e6;
    report("WMS: full records", megabytes / ours, "MB/s");
    report("WMS: roxmltree", megabytes / theirs, "MB/s");
    report_against(
        "WMS: against roxmltree",
        theirs / ours,
        "x",
        Target::AtLeast(2.0),
    );

    // With single quotes, no task takes the short cut for iSPD's layout.
    let other = path.with_extension("quoted");
    fs::write(&other, fs::read_to_string(path)?.replace('"', "'"))?;
    let [plain, general] = side_by_side(
        ROUNDS,
        [&mut || timed(sum, || wms_records(path)), &mut || {
            timed(sum, || wms_records(&other))
        }],
    )?;
    report("WMS: iSPD's layout against another", general / plain, "x");
    Ok(())
}

fn main() -> Result<()> {
    let mut padded = String::new();
    let packed = File::open(shared("data/traces/RICC-2010-2.swf.gz")?)?;
    flate2::read::GzDecoder::new(packed).read_to_string(&mut padded)?;
    let squeeze = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n";
    let squeezed: String = padded.lines().map(squeeze).collect();
    let folder = tempfile::tempdir()?;
    let (swf, wms) = (
        folder.path().join("log.swf"),
        folder.path().join("log.wmsx"),
    );

    let sum = write_swf(&padded, &swf)?;
    compare_swf("padded", &swf, sum)?;
    let sum = write_swf(&squeezed, &swf)?;
    compare_swf("single spaces", &swf, sum)?;
    // These jobs take a little over 100 MB as WMS too.
    Converter::new().convert(&swf, &wms)?;
    compare_wms(&wms, sum)
}
