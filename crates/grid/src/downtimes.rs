//! When hosts are down.

use std::ops::Range;
use std::sync::Arc;

use gridloom_model::{Platform, Schedule, Window};
use gridloom_random::{Sampler, Seed, Stream};

use crate::Error;

/// The times from each failure of one host to its repair, in order. Random ones never end.
#[derive(Debug, Clone)]
pub struct Downtimes {
    worker: u32,
    source: Source,
}

#[derive(Debug, Clone)]
enum Source {
    Listed {
        windows: Arc<[Window]>,
        next: usize,
    },
    Random {
        /// The laws of failure and repair.
        laws: Arc<(Sampler, Sampler)>,
        stream: Stream,
        repaired: f64,
    },
}

impl Downtimes {
    /// Those of each host that can fail, in the order of [`Platform::workers`]. Each host draws from
    /// a stream of its own name, so its outages depend on nothing else in a run.
    ///
    /// # Errors
    /// If a law is out of range.
    pub fn of(platform: &Platform, seed: Seed) -> Result<Vec<Self>, Error> {
        let seed = seed.named("outages");
        let sampler = |law| Sampler::new(law).map_err(|error| Error::Setting(error.to_string()));
        let mut hosts = Vec::new();
        for outage in platform.outages() {
            let workers = outage.workers.clone();
            match &outage.schedule {
                Schedule::Listed(windows) => {
                    let windows: Arc<[Window]> = windows[..].into();
                    hosts.extend(workers.map(|worker| {
                        let windows = windows.clone();
                        let source = Source::Listed { windows, next: 0 };
                        Self { worker, source }
                    }));
                }
                Schedule::Random { failure, repair } => {
                    let laws = Arc::new((sampler(failure)?, sampler(repair)?));
                    hosts.extend(workers.map(|worker| {
                        let name = platform.workers()[worker as usize].name.to_string();
                        let source = Source::Random {
                            laws: laws.clone(),
                            stream: seed.stream(&name.to_lowercase()),
                            repaired: 0.0,
                        };
                        Self { worker, source }
                    }));
                }
                other => {
                    let problem = format!("this simulator cannot follow the outages {other:?}");
                    return Err(Error::Setting(problem));
                }
            }
        }
        hosts.sort_by_key(|host| host.worker);
        Ok(hosts)
    }

    /// The host, as an index into [`Platform::workers`].
    pub fn worker(&self) -> u32 {
        self.worker
    }
}

impl Iterator for Downtimes {
    type Item = Range<f64>;

    fn next(&mut self) -> Option<Range<f64>> {
        match &mut self.source {
            Source::Listed { windows, next } => {
                let window = windows.get(*next)?;
                *next += 1;
                Some(window.start..window.end)
            }
            Source::Random {
                laws,
                stream,
                repaired,
            } => {
                let failure = *repaired + laws.0.sample(stream);
                *repaired = failure + laws.1.sample(stream);
                Some(failure..*repaired)
            }
        }
    }
}
