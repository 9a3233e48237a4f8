//! What the benchmarks share: clocks, child processes and one way to print a comparison.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use cpu_time::ProcessTime;
use gridloom::core::units::format_number;

/// The CPU seconds that `work` takes, over all threads, and its result.
pub fn cpu_seconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = ProcessTime::now();
    let result = std::hint::black_box(work());
    (start.elapsed().as_secs_f64(), result)
}

/// Measures each contender `rounds` times, in turn so that all meet the same noise, and returns
/// each one's median.
pub fn side_by_side<const N: usize>(
    rounds: usize,
    mut contenders: [&mut dyn FnMut() -> Result<f64>; N],
) -> Result<[f64; N]> {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (measure, samples) in contenders.iter_mut().zip(&mut samples) {
            samples.push(measure()?);
        }
    }
    Ok(samples.map(|mut samples| {
        samples.sort_by(f64::total_cmp);
        samples[samples.len() / 2]
    }))
}

/// What one run of another process cost.
#[derive(Debug)]
pub struct Usage {
    /// User and system time, to the hundredth of a second.
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    /// Peak resident memory, in millions of bytes.
    pub peak_mb: f64,
    pub stdout: String,
}

/// Runs the program, arguments and environment of `command` under GNU time. It must succeed.
pub fn run(command: &Command) -> Result<Usage> {
    let log = tempfile::NamedTempFile::new()?;
    let mut timed = Command::new("time");
    timed
        .args(["-f", "%U %S %M", "-o"])
        .arg(log.path())
        .arg(command.get_program())
        .args(command.get_args());
    timed.envs(
        command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    timed
        .current_dir(command.get_current_dir().unwrap_or(Path::new(".")))
        .stdin(Stdio::null());
    let start = Instant::now();
    let output = timed.output().context("cannot run GNU time")?;
    let wall_seconds = start.elapsed().as_secs_f64();
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    let figures = fs::read_to_string(log.path())?
        .split_whitespace()
        .map(str::parse)
        .collect::<Result<Vec<f64>, _>>()?;
    let [user, system, peak_kib] = figures[..] else {
        anyhow::bail!("GNU time printed {figures:?}")
    };
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    Ok(Usage {
        cpu_seconds: user + system,
        wall_seconds,
        peak_mb: peak_kib * 1024.0 / 1e6,
        stdout,
    })
}

/// The CPU seconds of the program and arguments of `command`. GNU time counts hundredths of a
/// second, so a short command is repeated.
pub fn command_seconds(command: &Command) -> Result<f64> {
    let repeated = |times: u32| {
        let mut shell = Command::new("sh");
        shell
            .arg("-ec")
            .arg("\"$0\" \"$@\";".repeat(times as usize));
        shell.arg(command.get_program()).args(command.get_args());
        anyhow::Ok(run(&shell)?.cpu_seconds / f64::from(times))
    };
    match repeated(1)? {
        short if short < 0.2 => repeated(10),
        long => Ok(long),
    }
}

/// The optimised `gridloom` binary: `GRIDLOOM_BIN`, or the workspace's release build.
pub fn gridloom() -> Command {
    Command::new(
        env::var_os("GRIDLOOM_BIN")
            .map_or_else(|| repository("target/release/gridloom"), PathBuf::from),
    )
}

/// The Python that has the peers: `GRIDLOOM_PYTHON`, or `python3`.
pub fn python() -> Command {
    Command::new(env::var_os("GRIDLOOM_PYTHON").unwrap_or_else(|| "python3".into()))
}

/// The path of a file in the repository.
pub fn repository(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(relative)
}

/// The path of a peer's source file.
pub fn peer(name: &str) -> PathBuf {
    repository("crates/bench/peers").join(name)
}

/// The path of a file in the folder of other people's data.
pub fn shared(relative: &str) -> Result<PathBuf> {
    let folder = env::var_os("GRIDLOOM_SHARED").context("this benchmark needs GRIDLOOM_SHARED")?;
    Ok(Path::new(&folder).join(relative))
}

/// The bound that a figure should keep.
#[derive(Debug, Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

/// Prints one measured figure.
pub fn report(what: &str, value: f64, unit: &str) {
    println!("{what:<66} {:>12} {unit}", format_number(value, 3));
}

/// Prints one measured figure, and whether it keeps its target.
pub fn report_against(what: &str, value: f64, unit: &str, target: Target) {
    let (met, bound) = match target {
        Target::AtLeast(bound) => (value >= bound, format!("at least {bound}")),
        Target::AtMost(bound) => (value <= bound, format!("at most {bound}")),
    };
    report(
        what,
        value,
        &format!("{unit} ({bound}: {})", if met { "met" } else { "MISSED" }),
    );
}
