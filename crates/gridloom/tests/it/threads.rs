//! What may cross threads. A private field could change this unseen, and break users' programs.

use std::fs::File;
use std::io::BufReader;

use gridloom::*;

macro_rules! require {
    ($check:ident: $($kind:ty),* $(,)?) => { const _: () = { $($check::<$kind>();)* }; };
}

const fn sent<T: Send>() {}
const fn shared<T: Send + Sync + Clone>() {}
const fn error<T: std::error::Error + Send + Sync + 'static>() {}

require! { sent:
    swf::Reader<BufReader<File>>, gwf::Reader<BufReader<File>>, wms::Reader<BufReader<File>>,
    swf::Writer<File>, gwf::Writer<File>, wms::Writer<File>,
    trace::Reader<'_>, trace::Jobs<'_>, trace::Records<'_>, trace::Writer<'_>,
    policy::dispatch::Dispatcher, core::output::OutputFile,
}

require! { shared:
    core::Job, core::Task, core::JobOutcome, core::TaskOutcome, core::Law,
    engine::Engine<u8>, random::Stream, random::Sampler, stats::Digest,
    trace::ReadOptions, trace::Record, trace::Log, workload::classes::ClassTable,
    model::Model, model::Platform,
    policy::dispatch::Factory, policy::batch::Factory, policy::batch::Pool, policy::batch::Easy,
    grid::Simulator<'_>, grid::Summary, batch::Simulator, batch::Measurements,
    latency::Empirical, latency::ProbeLog, latency::OnlineEstimator,
    experiment::grid::Scenario, experiment::batch::Scenario, experiment::capacity::Answer,
    experiment::study::Study, experiment::study::Results, report::Page,
}

require! { error:
    core::Diagnostics, core::table::Error, engine::TimeError, swf::Error, trace::Error,
    workload::classes::Error, workload::generate::Error, model::Error,
    policy::dispatch::Error, policy::batch::Error, policy::rules::Error,
    grid::Error, batch::Error, latency::Error,
    experiment::model::Error, experiment::grid::Error, experiment::batch::Error,
    experiment::classes::Error, experiment::generate::Error, experiment::latency::Error,
    experiment::study::Error,
}
