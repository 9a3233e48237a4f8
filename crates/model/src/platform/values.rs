//! Checks that each number and law of a model is in range.

use gridloom_core::Law;
use gridloom_core::units::format_count;

use super::checker::{Checker, Place, is_master};
use crate::limits::{MAX_CORES, MAX_HOSTS, MAX_TASKS, RATES, TIMES};
use crate::{Field, Load, Schedule, Subject, Tasks};

/// A number for a message: exact, but not hundreds of digits long.
fn show(value: f64) -> String {
    if value == 0.0 || (1e-6..1e16).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

impl Checker<'_> {
    pub(super) fn check_values(&mut self) {
        let model = self.model;
        for owner in &model.owners {
            self.text((Subject::Model, Field::Owner), "owner", owner);
        }
        for (subject, host) in (0..).map(Subject::Host).zip(&model.hosts) {
            // A master computes nothing, and iSPD saves one with a power of 0.
            if host.master.is_none() || host.power != 0.0 {
                self.rate((subject, Field::Power), "power", host.power, "MFlop/s");
            }
            self.fraction(subject, host.load);
            self.cores(subject, host.cores);
            self.text((subject, Field::Owner), "owner", &host.owner);
            if let Some(master) = &host.master {
                self.policy(subject, master.policy.as_deref());
            }
        }
        let mut hosts = model.hosts.len() as u64;
        let limit = format!("the limit of {} hosts", format_count(MAX_HOSTS));
        if hosts > MAX_HOSTS {
            self.error((Subject::Model, Field::Count), format!("is past {limit}"));
        }
        for (subject, cluster) in (0..).map(Subject::Cluster).zip(&model.clusters) {
            if cluster.nodes == 0 {
                self.error((subject, Field::Count), "has no nodes");
            } else if hosts.saturating_add(cluster.nodes) > MAX_HOSTS {
                let nodes = format_count(cluster.nodes);
                self.error(
                    (subject, Field::Count),
                    format!("has {nodes} nodes, which takes the model past {limit}"),
                );
            } else {
                hosts += cluster.nodes;
            }
            self.rate((subject, Field::Power), "power", cluster.power, "MFlop/s");
            self.cores(subject, cluster.cores);
            self.network(subject, cluster.bandwidth, cluster.latency, 0.0);
            self.text((subject, Field::Owner), "owner", &cluster.owner);
            if cluster.head {
                self.policy(subject, cluster.policy.as_deref());
            } else {
                self.unused_text(
                    (subject, Field::Policy),
                    "policy",
                    cluster.policy.as_deref(),
                );
            }
        }
        for (subject, node) in (0..).map(Subject::Internet).zip(&model.internets) {
            self.network(subject, node.bandwidth, node.latency, node.load);
        }
        for (subject, link) in (0..).map(Subject::Link).zip(&model.links) {
            self.network(subject, link.bandwidth, link.latency, link.load);
        }
        for (subject, outage) in (0..).map(Subject::Outage).zip(&model.outages) {
            self.schedule(subject, &outage.schedule);
        }
        self.load();
    }

    fn rate(&mut self, place: Place, what: &str, value: f64, unit: &str) {
        if RATES.contains(&value) {
            return;
        }
        let rule = if value > 0.0 {
            format!("between {:e} and {:e}", RATES.start(), RATES.end())
        } else {
            "above 0".to_owned()
        };
        self.error(
            place,
            format!("has a {what} of {} {unit}; it must be {rule}", show(value)),
        );
    }

    fn time(&mut self, place: Place, what: &str, value: f64) {
        if !TIMES.contains(&value) {
            let (value, most) = (show(value), TIMES.end());
            self.error(
                place,
                format!("has a {what} of {value} s; it must be between 0 and {most:e}"),
            );
        }
    }

    fn fraction(&mut self, subject: Subject, load: f64) {
        if !(0.0..1.0).contains(&load) {
            let percent = show((load * 1e8).round() / 1e6);
            let message = format!("has a load of {percent}%; it must be at least 0 and below 100%");
            if (2.0..100.0).contains(&load) {
                let help = format!(
                    "except in English text, a load is a fraction; for {load} per cent, write `{load}%`"
                );
                self.error_with_help((subject, Field::Load), message, help);
            } else {
                self.error((subject, Field::Load), message);
            }
        }
    }

    fn cores(&mut self, subject: Subject, cores: u32) {
        if !(1..=MAX_CORES).contains(&cores) {
            self.error(
                (subject, Field::Cores),
                format!("has {cores} cores; it must have 1 to {MAX_CORES}"),
            );
        }
    }

    /// A name that no run uses may be blank, but it is still saved with the model.
    fn unused_text(&mut self, place: Place, what: &str, text: Option<&str>) {
        if let Some(text) = text.filter(|text| !text.trim().is_empty()) {
            self.text(place, what, text);
        }
    }

    fn policy(&mut self, subject: Subject, policy: Option<&str>) {
        let place = (subject, Field::Policy);
        match policy {
            Some(policy) => self.text(place, "policy", policy),
            None => self.warning(place, "names no policy, so it uses round-robin"),
        }
    }

    fn network(&mut self, subject: Subject, bandwidth: f64, latency: f64, load: f64) {
        self.rate(
            (subject, Field::Bandwidth),
            "bandwidth",
            bandwidth,
            "Mbit/s",
        );
        self.time((subject, Field::Latency), "latency", latency);
        self.fraction(subject, load);
    }

    /// Whether the law is valid.
    fn law(&mut self, place: Place, what: &str, law: &Law) -> bool {
        let outcome = law.validate();
        if let Err(error) = &outcome {
            self.error(place, format!("has a faulty {what} law: {error}"));
        }
        outcome.is_ok()
    }

    fn schedule(&mut self, subject: Subject, schedule: &Schedule) {
        match schedule {
            Schedule::Listed(windows) => {
                if windows.is_empty() {
                    self.error((subject, Field::Name), "lists no times");
                }
                let mut previous_end = f64::NEG_INFINITY;
                for (index, window) in (0..).zip(windows) {
                    let place = (subject, Field::Item(index));
                    self.time(place, "start", window.start);
                    self.time(place, "finish", window.end);
                    let (start, end) = (show(window.start), show(window.end));
                    if window.end <= window.start {
                        self.error(
                            place,
                            format!("ends at {end} s, which is not after its start at {start} s"),
                        );
                    } else if window.start < previous_end {
                        self.error(
                            place,
                            format!("starts at {start} s, before the previous one has ended"),
                        );
                    }
                    previous_end = window.end;
                }
            }
            Schedule::Random { failure, repair } => {
                let place = (subject, Field::Item(0));
                if self.law(place, "failure", failure) && failure.mean() == 0.0 {
                    self.error(place, "leaves no time between failures");
                }
                self.law((subject, Field::Item(1)), "repair", repair);
            }
        }
    }

    fn load(&mut self) {
        let model = self.model;
        let first = Subject::Load(0);
        match &model.load {
            None => {}
            Some(Load::Random(tasks)) => self.tasks(first, tasks, 0),
            Some(Load::Trace(trace)) => self.text((first, Field::Name), "path", &trace.path),
            Some(Load::Machine(loads)) => {
                if loads.is_empty() {
                    self.error((first, Field::Name), "lists no master");
                }
                let mut earlier = 0_u64;
                for (subject, load) in (0..).map(Subject::Load).zip(loads) {
                    self.resolve((subject, Field::Name), &load.master, "a master", |icon| {
                        is_master(model, icon)
                    });
                    self.text((subject, Field::Owner), "owner", &load.owner);
                    self.unused_text(
                        (subject, Field::Name),
                        "application",
                        load.application.as_deref(),
                    );
                    self.tasks(subject, &load.tasks, earlier);
                    earlier = earlier.saturating_add(load.tasks.count);
                }
            }
        }
    }

    fn tasks(&mut self, subject: Subject, tasks: &Tasks, earlier: u64) {
        let total = earlier.saturating_add(tasks.count);
        if tasks.count == 0 {
            self.warning((subject, Field::Count), "has no tasks");
        } else if earlier <= MAX_TASKS && total > MAX_TASKS {
            let (total, limit) = (format_count(total), format_count(MAX_TASKS));
            self.error(
                (subject, Field::Count),
                format!("has {total} tasks, past the limit of {limit}"),
            );
        }
        self.law((subject, Field::Work), "work", &tasks.work);
        self.law((subject, Field::Data), "data", &tasks.data);
        self.time(
            (subject, Field::Arrivals),
            "mean arrival time",
            tasks.arrivals.mean(),
        );
    }
}
