//! The memory and time of `gridloom trace convert` from SWF to WMS, at 1.2 and 12 million jobs.
//!
//! The synthetic files take 1.8 GB of temporary space.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Result, ensure};
use gridloom_bench::{Target, Usage, gridloom, report, report_against, run, side_by_side};

const JOBS: u64 = 1_200_000;

/// Numbers start high, so that a line is as long in the small file as in the large one.
fn write_log(path: &Path, jobs: u64) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    for id in 10_000_000..10_000_000 + jobs {
        let (submit, run_time) = (id * 7, id * 7919 % 86_400);
        let (width, user) = (1 << (id % 8), id % 200);
        writeln!(
            file,
            "{id} {submit} 30 {run_time} {width} -1 -1 {width} 86400 -1 1 {user} 1 -1 1 -1 -1 -1"
        )?;
    }
    Ok(file.flush()?)
}

fn convert(input: &Path, jobs: u64) -> Result<Usage> {
    let output = input.with_extension("wmsx");
    let usage = run(gridloom()
        .args(["trace", "convert", "--json"])
        .arg(input)
        .arg(&output))?;
    std::fs::remove_file(output)?;
    let result: serde_json::Value = serde_json::from_str(&usage.stdout)?;
    ensure!(result["records"] == jobs, "some jobs were not converted");
    Ok(usage)
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (small, large) = (
        folder.path().join("small.swf"),
        folder.path().join("large.swf"),
    );
    write_log(&small, JOBS)?;
    write_log(&large, 10 * JOBS)?;

    let (mut small_mb, mut large_mb) = (0.0_f64, 0.0_f64);
    let measure = |path, jobs, peak: &mut f64| {
        let usage = convert(path, jobs)?;
        *peak = peak.max(usage.peak_mb);
        Ok(usage.cpu_seconds)
    };
    let [short, long] = side_by_side(
        3,
        [&mut || measure(&small, JOBS, &mut small_mb), &mut || {
            measure(&large, 10 * JOBS, &mut large_mb)
        }],
    )?;
    report("SWF to WMS", JOBS as f64 / short, "jobs/s");
    report_against(
        "SWF to WMS, 1.2 million jobs: memory",
        small_mb,
        "MB",
        Target::AtMost(30.0),
    );
    report("SWF to WMS, 12 million jobs: memory", large_mb, "MB");
    // Resident memory differs by a few per cent between two runs of one command.
    report_against(
        "ten times the jobs: memory",
        large_mb / small_mb,
        "x",
        Target::AtMost(1.05),
    );
    report_against(
        "ten times the jobs: time",
        long / short,
        "x",
        Target::AtMost(11.0),
    );
    Ok(())
}
