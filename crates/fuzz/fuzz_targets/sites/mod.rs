//! What the targets that read a site share.

use gridloom::cluster::policy::Slurm;
use gridloom::cluster::{Error, Job, Simulator, Site};

/// A site is refused at a place in its text, or prints back the same and accounts for its jobs.
pub fn check(site: Result<Site, Error>) {
    match site {
        Ok(site) => {
            assert_eq!(Site::parse(&site.print()).unwrap().print(), site.print());
            if site.nodes() > 10_000 {
                return;
            }
            let job = |id: u64| {
                let job = gridloom::core::Job::new(id, id as f64).with_run_time(60.0);
                Job::from(job.with_processors(1 << id).with_user(id % 2))
            };
            let summary = Simulator::new(&site)
                .unwrap()
                .run((0..6).map(job), Slurm::new(), ());
            assert!(matches!(
                summary.map(|summary| summary.read),
                Ok(6) | Err(Error::Stalled { .. })
            ));
        }
        Err(Error::Text(faults)) => {
            let mut spans = faults.iter().flat_map(|fault| fault.span.clone());
            assert!(spans.all(|span| faults.text().get(span).is_some()));
        }
        Err(_) => {}
    }
}
