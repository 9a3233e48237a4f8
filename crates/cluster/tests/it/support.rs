use std::path::{Path, PathBuf};

use gridloom_cluster::policy::{Policy, Slurm};
use gridloom_cluster::{Job, Outcome, Simulator, Site};

pub(crate) fn fixture(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../fixtures")
        .join(relative)
}

/// A site of `count` nodes of 4 cores, called `n`, that acts on a submission at once, with `more`
/// added to its file.
pub(crate) fn site(count: u32, more: &str) -> Site {
    let nodes = format!("[[node_types]]\nname = 'n'\ncount = {count}\ncores = 4");
    let mut site = Site::parse(&format!("version = 1\n{nodes}\n{more}")).unwrap();
    site.scheduler.submit_delay = 0.0;
    site
}

/// A job that runs for the whole of its time limit.
pub(crate) fn job(id: u64, submit: f64, cores: u32, time: f64) -> Job {
    let job = gridloom_core::Job::new(id, submit).with_processors(cores);
    job.with_run_time(time).with_requested_time(time).into()
}

pub(crate) fn changed(mut job: Job, change: impl FnOnce(&mut Job)) -> Job {
    change(&mut job);
    job
}

pub(crate) fn by(user: &str, job: Job) -> Job {
    changed(job, |job| job.base.user = Some(user.into()))
}

/// The outcomes under `policy`, in the order of their names.
pub(crate) fn outcomes_under(site: &Site, jobs: &[Job], policy: impl Policy) -> Vec<Outcome> {
    let mut outcomes: Vec<Outcome> = Vec::new();
    Simulator::new(site)
        .unwrap()
        .run(jobs, policy, &mut outcomes)
        .unwrap();
    outcomes.sort_by(|a, b| a.base.id.cmp(&b.base.id));
    outcomes
}

pub(crate) fn outcomes(site: &Site, jobs: &[Job]) -> Vec<Outcome> {
    outcomes_under(site, jobs, Slurm::new())
}

/// Each job's last start; -1 if it did not run.
pub(crate) fn starts_of(outcomes: &[Outcome]) -> Vec<f64> {
    outcomes
        .iter()
        .map(|job| job.base.execution.as_ref().map_or(-1.0, |run| run.start))
        .collect()
}

pub(crate) fn starts(site: &Site, jobs: &[Job]) -> Vec<f64> {
    starts_of(&outcomes(site, jobs))
}

/// A copy of `site` with one value changed.
pub(crate) fn with(site: &Site, path: &str, value: &str) -> Site {
    let mut site = site.clone();
    site.set(path, value).unwrap();
    site
}
