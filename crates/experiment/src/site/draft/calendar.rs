//! Outages and changes of size, from the recorded schedule.

use gridloom_cluster::{Closure, ClosureKind, Moment, Nodes, Site};
use gridloom_core::units::{format_count, format_duration};

use super::{Run, history};
use crate::fidelity::History;

pub(super) fn infer(site: &mut Site, runs: &[Run], whole: &History, start_time: Option<f64>) {
    let moment =
        |time: f64| start_time.map_or(Moment::Trace(time), |start| Moment::Unix(start + time));
    for outage in &whole.outages {
        let (start, end) = (outage.time.start, outage.time.end);
        // A scheduler that knows of an outage starts no job whose time limit reaches into it.
        let reaches_in = |run: &Run| {
            run.start() < start
                && run
                    .job
                    .base
                    .requested_time
                    .is_none_or(|limit| run.start() + limit > start + 0.5 * (end - start))
        };
        let kind = if runs.iter().any(reaches_in) {
            ClosureKind::Drain
        } else {
            ClosureKind::Reservation
        };
        let mut closure = Closure::new(kind, Some(moment(start)), Some(moment(end)));
        closure.inferred = Some(format!(
            "Nothing ran for {}, while up to {} jobs waited.",
            format_duration(end - start),
            format_count(outage.waiting)
        ));
        site.calendar.push(closure);
    }

    // A size is that of a type only if no partition can do without the type.
    let is_apart = site.node_types.len() == 1
        || site
            .partitions
            .iter()
            .all(|partition| partition.node_types.len() == 1);
    for node in site.node_types.iter().filter(|_| is_apart) {
        let serves = |run: &&Run| {
            let name = run.partition().map(ToString::to_string);
            let partition = site
                .partitions
                .iter()
                .find(|partition| Some(&partition.name) == name.as_ref());
            partition.is_none_or(|partition| partition.node_types[0] == node.name)
        };
        let own = history(runs.iter().filter(serves));
        // Nested eras close different nodes, so that no node is absent twice.
        let (mut early_top, mut late_top) = (node.count, node.count);
        for era in own.smaller_eras(u64::from(node.count) * u64::from(node.cores)) {
            // A wide job that the replay delays into a smaller machine could never run.
            let (top, cores) = match era.until {
                Some(_) => (&mut early_top, era.peak),
                None => (&mut late_top, era.peak.max(own.widest.into())),
            };
            let kept = u32::try_from(cores.div_ceil(node.cores.into())).unwrap_or(u32::MAX);
            if kept < *top {
                let closure = Closure::new(
                    ClosureKind::Absent,
                    era.from.map(moment),
                    era.until.map(moment),
                );
                let mut closure = closure.with_nodes(Nodes::new(&node.name, kept + 1..=*top));
                closure.inferred = Some(format!(
                    "For {} weeks, jobs queued but never held more than {} processors.",
                    era.weeks,
                    format_count(era.peak)
                ));
                site.calendar.push(closure);
                *top = kept;
            }
        }
    }
}
