//! Studies, for people. The results print themselves.

use std::path::Path;

use gridloom::core::units::{format_count, format_counted};
use gridloom::experiment::study::{Preview, Progress, Results, Shard, SweepSummary};

use crate::ui::{facts, paragraphs};

const MOST_PROBLEMS: usize = 50;
const MOST_NOTES: usize = 20;

fn runs(count: usize) -> String {
    format_counted(count as u64, "run")
}

pub(super) fn preview(preview: &Preview) -> String {
    let (planned, stored) = (runs(preview.planned), format_count(preview.stored as u64));
    let mut parts = vec![format!("{}: {planned}, {stored} stored", preview.name)];
    parts.extend(preview.simulations.iter().map(sweep));
    paragraphs(&parts)
}

fn sweep(sweep: &SweepSummary) -> String {
    let factors = sweep.factors.iter();
    let lines = factors.map(|factor| (format!("  {}", factor.name), factor.levels.join(", ")));
    let replications = ("  replications".to_owned(), sweep.replications.to_string());
    format!(
        "{}: {}\n{}",
        sweep.name,
        runs(sweep.run_count()),
        facts(lines.chain([replications]))
    )
}

pub(super) fn job_array(script: &Path, planned: usize, shards: usize) -> String {
    format!(
        "{}: {} in {}; submit it with sbatch, then use `study merge`",
        script.display(),
        runs(planned),
        format_counted(shards as u64, "task"),
    )
}

pub(super) fn reused(progress: Progress, store: &Path) -> Option<String> {
    let Progress { reused, total, .. } = progress;
    (reused > 0).then(|| {
        format!(
            "{reused} of {total} runs were already in {}",
            store.display()
        )
    })
}

pub(super) fn shard(shard: Shard, progress: Progress) -> String {
    let (done, total) = (progress.total - progress.failed, progress.total);
    format!("shard {shard}: {done} of {total} runs are done; `study merge` joins the shards")
}

pub(super) fn notes(results: &Results) -> impl Iterator<Item = String> {
    abridged(&results.notes, MOST_NOTES)
}

pub(super) fn problems(results: &Results) -> impl Iterator<Item = String> {
    abridged(&results.problems, MOST_PROBLEMS)
}

fn abridged(items: &[impl ToString], most: usize) -> impl Iterator<Item = String> {
    let more = (items.len() > most)
        .then(|| format!("and {} more, which --json lists", items.len() - most));
    items.iter().take(most).map(ToString::to_string).chain(more)
}
