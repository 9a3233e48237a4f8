//! The state in which a run begins.

use gridloom_core::TaskOutcome;
use gridloom_engine::Engine;
use gridloom_model::platform::Node;
use gridloom_policy::dispatch::Dispatcher;

use super::hosts::Site;
use super::masters::Master;
use super::polls::Polls;
use super::watchdog::Watchdog;
use super::{Channel, Run, express, outages};
use crate::network::Links;
use crate::slab::Slab;
use crate::tally::Tally;
use crate::{Error, Simulator, slaves};

impl<'a> Run<'a> {
    pub(crate) fn new(
        simulator: &Simulator<'a>,
        observer: &'a mut dyn FnMut(&TaskOutcome),
    ) -> Result<Self, Error> {
        let Simulator {
            platform,
            result_size,
            seed,
            network,
            ..
        } = *simulator;
        if !(result_size.is_finite() && result_size >= 0.0) {
            return Err(Error::Setting(format!(
                "the result size must be finite and not negative, found {result_size}"
            )));
        }
        let workers = platform.workers().len() as u32;
        let tally = Tally::new(platform);
        let (mut channels, mut masters) = (Vec::new(), Vec::new());
        let described = platform
            .masters()
            .iter()
            .zip(slaves::describe(platform, network));
        for (master, (policy, (model, slaves))) in
            (0..).zip(simulator.policies()?.into_iter().zip(described))
        {
            let seed = seed.named("policies").child(master.into());
            let mut dispatcher = Dispatcher::new(policy.build(), slaves).with_seed(seed);
            for user in 0..dispatcher.view(0.0).users().len() {
                dispatcher.name_user(user, tally.user_name(user));
            }
            masters.push(Master::new(
                dispatcher,
                policy,
                channels.len() as u32,
                model.owner,
            ));
            channels.extend((0..).zip(&model.slaves).map(|(slave, described)| {
                let site = match described.node {
                    Node::Worker(worker) => worker,
                    Node::Master(lower) => workers + lower,
                };
                Channel {
                    master,
                    slave,
                    site,
                    traffic: 0,
                }
            }));
        }
        let hosts = platform
            .workers()
            .iter()
            .map(|worker| Site::new(worker.speed(), worker.cores));
        let links = Links::new(platform, network);
        Ok(Self {
            lines: express::plan(platform, &links, &mut channels, result_size),
            platform,
            observer,
            result_size,
            now: 0.0,
            engine: Engine::new(),
            overflowed: false,
            links,
            sites: hosts
                .chain(masters.iter().map(|_| Site::new(0.0, 0)))
                .collect(),
            workers,
            attempts: Slab::default(),
            messages: Slab::default(),
            answers: Slab::default(),
            rolls: Vec::new(),
            timers: Slab::default(),
            fallible: outages::plan(platform, &channels, seed)?,
            polls: Polls::default(),
            channels,
            masters,
            unsettled: false,
            settling: Vec::new(),
            top_masters: platform.top_masters().collect(),
            next_top: 0,
            tally,
            watchdog: Watchdog::default(),
        })
    }
}
