//! Durations, counts, sizes and states as Slurm spells them.

use std::collections::BTreeMap;

use gridloom_core::Status;
use gridloom_core::text::number::parse_real;
use gridloom_core::units::parse_clock_duration;

/// A value, no value, or what was expected instead.
pub(super) type Parsed<T> = Result<Option<T>, &'static str>;

/// Whether the text is one of Slurm's words for "no value".
pub(super) fn is_blank(text: &str) -> bool {
    const WORDS: [&str; 11] = [
        "",
        "Unknown",
        "None",
        "UNLIMITED",
        "INFINITE",
        "Partition_Limit",
        "INVALID",
        "NOT_SET",
        "N/A",
        "NA",
        "(null)",
    ];
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn amount(text: &str) -> Option<f64> {
    let is_plain = text.starts_with(|c: char| c.is_ascii_digit());
    parse_real(text.as_bytes()).filter(|&value| is_plain && value < 1e18)
}

/// A plain number, such as `ElapsedRaw`.
pub(super) fn number(text: &str) -> Parsed<f64> {
    match is_blank(text) {
        true => Ok(None),
        false => amount(text).map(Some).ok_or("a number"),
    }
}

/// `[days-]HH:MM:SS`, `MM:SS.fff`, `days-HH` or `days-HH:MM`, in seconds.
pub(super) fn duration(text: &str) -> Parsed<f64> {
    if is_blank(text) {
        return Ok(None);
    }
    let seconds = parse_clock_duration(text);
    seconds.map(Some).ok_or("a duration such as 1-02:30:00")
}

/// A time limit that was cut short, if it lost nothing. Limits are whole minutes, so `14-00:00:+`
/// is exact, and `Partition+` is no value.
pub(super) fn uncut_limit(text: &str) -> Option<&str> {
    let text = text.strip_suffix('+')?;
    match text.starts_with("Partition") {
        true => Some(""),
        false => text.get(..text.find('-')? + "-00:00".len()),
    }
}

/// A number with an optional K, M, G, T or P, and whether it had one.
fn scaled(text: &str) -> Option<(f64, bool)> {
    let last = text.bytes().last()?.to_ascii_uppercase();
    match b"KMGTP".iter().position(|&unit| unit == last) {
        Some(power) => {
            let value = amount(text[..text.len() - 1].trim_end())?;
            Some((value * 1024_f64.powi(power as i32 + 1), true))
        }
        None => Some((amount(text)?, false)),
    }
}

/// A count, which older releases shorten to `2K`.
pub(super) fn count(text: &str) -> Parsed<u32> {
    if is_blank(text) {
        return Ok(None);
    }
    let whole = scaled(text).filter(|&(value, has_unit)| has_unit || value.fract() == 0.0);
    let count = whole.and_then(|(value, _)| u32::try_from(value.round() as u64).ok());
    count.map(Some).ok_or("a whole number below 2^32")
}

/// A measured size such as `MaxRSS`, in KB.
pub(super) fn kilobytes(text: &str) -> Parsed<f64> {
    if is_blank(text) || text.ends_with('?') {
        return Ok(None);
    }
    let (bytes, _) = scaled(text).ok_or("a size such as 2048K")?;
    Ok(Some(bytes / 1024.0))
}

/// What a memory request is for.
pub(super) enum Per {
    Processor,
    Node,
    Job,
}

/// `ReqMem`, in KB.
pub(super) fn memory_request(text: &str) -> Parsed<(f64, Per)> {
    /// Some releases print Slurm's per-CPU flag, the top bit of 32, as part of the megabytes.
    const PER_CPU_FLAG: f64 = (1_u64 << 31) as f64 * 1024.0;
    if is_blank(text) || text.ends_with('?') {
        return Ok(None);
    }
    let (size, per) = match (text.strip_suffix(['c', 'C']), text.strip_suffix(['n', 'N'])) {
        (Some(size), _) => (size, Per::Processor),
        (_, Some(size)) => (size, Per::Node),
        _ => (text, Per::Job),
    };
    let (size, has_unit) = scaled(size).ok_or("a size such as 4000M, 2800Mc or 250Gn")?;
    let kilobytes = if has_unit {
        size / 1024.0
    } else {
        size * 1024.0
    };
    let request = match (PER_CPU_FLAG..2.0 * PER_CPU_FLAG).contains(&kilobytes) {
        true => (kilobytes - PER_CPU_FLAG, Per::Processor),
        false => (kilobytes, per),
    };
    // Zero asks for all of a node's memory, however much that is.
    Ok(Some(request).filter(|(kilobytes, _)| *kilobytes > 0.0))
}

/// One entry of a list such as `cpu=8,mem=24000M,node=1`.
pub(super) fn resource<'a>(list: &'a str, name: &str) -> &'a str {
    let mut entries = list.split(',').filter_map(|entry| entry.split_once('='));
    let entry = entries.find(|(key, _)| key.trim().eq_ignore_ascii_case(name));
    entry.map_or("", |(_, value)| value.trim())
}

/// How a job in this state ended; [`Status::Unknown`] if it has not. `None` for no state of Slurm's.
pub(super) fn state(text: &str) -> Option<Status> {
    let word = text.split([' ', '+']).next()?.to_ascii_uppercase();
    Some(match word.as_str() {
        "COMPLETED" | "CD" => Status::Completed,
        "CANCELLED" | "CA" | "REVOKED" | "RV" => Status::Cancelled,
        "FAILED" | "F" | "TIMEOUT" | "TO" | "NODE_FAIL" | "NF" | "OUT_OF_MEMORY" | "OUT_OF_ME"
        | "OOM" | "BOOT_FAIL" | "BF" | "DEADLINE" | "DL" | "PREEMPTED" | "PR" | "REQUEUED"
        | "RQ" | "LAUNCH_FAILED" | "SPECIAL_EXIT" | "REQUEUE_HOLD" | "REQUEUE_FED" => {
            Status::Failed
        }
        "PENDING" | "PD" | "RUNNING" | "R" | "SUSPENDED" | "S" | "RESIZING" | "RS"
        | "COMPLETING" | "CG" | "CONFIGURING" | "CF" | "STAGE_OUT" | "STOPPED" | "SIGNALING"
        | "RESV_DEL_HOLD" => Status::Unknown,
        _ => return None,
    })
}

pub(super) fn is_resizing(state: &str) -> bool {
    ["RESIZING", "RS"].contains(&&*state.to_ascii_uppercase())
}

/// The job of a step such as `12.batch`. The dots that shorten `12_[1,5,...]` begin no step.
pub(super) fn owner_of_step(id: &str) -> Option<&str> {
    let (owner, _) = id.split_once('.')?;
    (!owner.contains('[') || owner.ends_with(']')).then_some(owner)
}

/// `12`, `12_3`, `12_[1-3%2]` or `12+0`, with or without a step after a dot.
pub(super) fn is_job_id(text: &str) -> bool {
    let job = owner_of_step(text).unwrap_or(text);
    job.starts_with(|c: char| c.is_ascii_digit())
        && (job.bytes()).all(|byte| byte.is_ascii_digit() || b"_+[]-,%:.".contains(&byte))
}

/// The list `tres` with the generic resources of an older release's `gres`, such as `gpu:k80:2`,
/// added as today's releases spell them. It is `None` if there are none to add.
pub(super) fn with_gres(tres: &str, gres: &str, nodes: Option<u32>) -> Option<String> {
    let mut counts = BTreeMap::<String, u64>::new();
    for entry in gres.split(',').filter(|entry| !is_blank(entry)).take(64) {
        // Counts are for the whole job, unless they say otherwise.
        let (entry, times) = match entry.split_once(':') {
            Some(("PER_NODE", rest)) => (rest, nodes.unwrap_or(1)),
            Some(("PER_JOB" | "PER_TASK" | "PER_SOCKET" | "gres", rest)) => (rest, 1),
            _ => (entry, 1),
        };
        let counted = |(kind, number)| Some((kind, count(number).ok()??));
        let (kind, each) = (entry.rsplit_once(':').and_then(counted)).unwrap_or((entry, 1));
        let untyped = kind.split_once(':').map(|(name, _)| name);
        for name in untyped.into_iter().chain([kind]) {
            let total = counts.entry(format!("gres/{name}")).or_default();
            *total = total.saturating_add(u64::from(each) * u64::from(times));
        }
    }
    counts.retain(|name, count| *count > 0 && resource(tres, name).is_empty());
    let added = counts
        .iter()
        .map(|(name, count)| format!(",{name}={count}"));
    let list: String = std::iter::once(tres.to_owned()).chain(added).collect();
    (!counts.is_empty()).then(|| list.trim_start_matches(',').to_owned())
}
