//! Which limits hold for a job. Errors describe the limit that the job passes on its own.

use std::sync::Arc;

use gridloom_core::Label;
use gridloom_core::units::MINUTE;

use super::Demand;
use crate::gates::{Gate, GateName};
use crate::layout::{Layout, resources};
use crate::site::{JobLimits, Limits, Tres};
use crate::state::{Charge, Cluster, Measure, Resource, Scope};

/// The partition's QOS and the job's, in the order in which their limits count.
fn qos_in_order(demand: &Demand, layout: &Layout) -> Vec<usize> {
    let mut both = [layout.partitions[demand.partition].qos, demand.qos];
    if demand
        .qos
        .is_some_and(|qos| layout.site.qos[qos].over_partition_qos)
    {
        both.reverse();
    }
    let mut listed: Vec<usize> = both.into_iter().flatten().collect();
    listed.dedup();
    listed
}

/// Checks the limits on a single job. One that states no time limit passes none on time.
pub(super) fn check_job(
    demand: &Demand,
    limit: Option<f64>,
    cluster: &Cluster,
) -> Result<(), String> {
    let (layout, site) = (&cluster.layout, &cluster.layout.site);
    let (partition, amounts) = (
        &layout.partitions[demand.partition].settings,
        &demand.amounts,
    );
    let qos = demand.qos.map(|qos| &site.qos[qos]);
    let passes_time = |max: Option<f64>| limit.zip(max).is_some_and(|(limit, max)| limit > max);
    if passes_time(partition.max_time) && !qos.is_some_and(|qos| qos.over_partition_time) {
        return Err(format!(
            "the limit of partition `{}` on a job's time",
            partition.name
        ));
    }
    let too_few = demand
        .shape
        .nodes
        .is_some_and(|nodes| nodes < partition.min_nodes);
    let too_many = partition
        .max_nodes
        .is_some_and(|max| amounts.nodes > max.into());
    if (too_few && !qos.is_some_and(|qos| qos.under_partition_nodes))
        || (too_many && !qos.is_some_and(|qos| qos.over_partition_nodes))
    {
        return Err(format!(
            "the limit of partition `{}` on a job's nodes",
            partition.name
        ));
    }
    if !site.scheduler.enforce_limits {
        return Ok(());
    }

    let of_qos = qos_in_order(demand, layout)
        .into_iter()
        .map(|qos| ("QOS", &site.qos[qos].name, &site.qos[qos].per_job));
    let of_accounts = cluster
        .accounts
        .line(demand.member, site)
        .map(|(_, entry)| ("account", &entry.account, &entry.per_job));
    let owners: Vec<(&str, &String, &JobLimits)> = of_qos.chain(of_accounts).collect();
    let with_time = owners.iter().find(|(.., limits)| limits.time.is_some());
    if let Some((kind, name, _)) = with_time.filter(|(.., limits)| passes_time(limits.time)) {
        return Err(format!("the limit of {kind} `{name}` on a job's time"));
    }
    let check = |list: fn(&JobLimits) -> &Tres, what: &str, passes: &dyn Fn(f64, f64) -> bool| {
        let mut settled: Vec<Resource> = Vec::new();
        for (kind, name, limits) in &owners {
            for (resource, bound) in resources(list(limits)) {
                if !settled.contains(&resource) && passes(amounts.of(&resource), bound) {
                    return Err(format!(
                        "the limit of {kind} `{name}` on a job's {resource}{what}"
                    ));
                }
                settled.push(resource);
            }
        }
        Ok(())
    };
    check(|limits| &limits.tres, "", &|amount, max| amount > max)?;
    check(
        |limits| &limits.tres_per_node,
        " on one node",
        &|amount, max| amount / amounts.nodes > max,
    )?;
    check(
        |limits| &limits.minutes,
        " times its minutes",
        &|amount, max| amount * limit.unwrap_or(0.0) > max * MINUTE,
    )?;
    check(
        |limits| &limits.min_tres,
        ", which is a least amount",
        &|amount, min| amount < min,
    )
}

/// Whom a limit is on. Of the limits of one kind on the same thing, only the first holds.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Total,
    PerAccount,
    PerUser,
}

/// Finds the counters that a job adds to.
pub(super) fn add(demand: &mut Demand, user: &Label, cluster: &mut Cluster) -> Result<(), String> {
    let layout = Arc::clone(&cluster.layout);
    let site = &layout.site;
    if !site.scheduler.enforce_limits {
        return Ok(());
    }
    let account = &cluster.accounts.members[demand.member].account;
    let mut sets: Vec<(Scope, Kind, &Limits, &String)> = Vec::new();
    for index in qos_in_order(demand, &layout) {
        let qos = &site.qos[index];
        sets.push((Scope::Qos(index), Kind::Total, &qos.total, &qos.name));
        sets.push((
            Scope::QosAndAccount(index, account.clone()),
            Kind::PerAccount,
            &qos.per_account,
            &qos.name,
        ));
        sets.push((
            Scope::QosAndUser(index, user.clone()),
            Kind::PerUser,
            &qos.per_user,
            &qos.name,
        ));
    }
    for (member, entry) in cluster.accounts.line(demand.member, site) {
        sets.push((
            Scope::Under(member),
            Kind::Total,
            &entry.total,
            &entry.account,
        ));
        sets.push((
            Scope::User(demand.member),
            Kind::PerUser,
            &entry.per_user,
            &entry.account,
        ));
    }

    let mut settled: Vec<(Kind, Measure)> = Vec::new();
    for (scope, kind, limits, name) in sets {
        let of_qos = !matches!(scope, Scope::Under(_) | Scope::User(_));
        for (measure, max) in Measure::all_in(limits) {
            let is_enforced = !settled.iter().any(|(earlier, same)| {
                *same == measure
                    && (*earlier == kind
                        || !of_qos && kind == Kind::PerUser && *earlier == Kind::PerAccount)
            });
            if is_enforced && measure.of(&demand.amounts, demand.estimate) > max {
                let owner = if of_qos { "QOS" } else { "account" };
                return Err(format!("the limit of {owner} `{name}` on {measure}"));
            }
            // The totals of all the accounts above a job hold together.
            if of_qos || kind == Kind::PerUser {
                settled.push((kind, measure.clone()));
            }
            let is_gate = measure == Measure::SubmittedJobs;
            let counter = cluster.counters.counter(scope.clone(), measure, max);
            if is_gate && is_enforced {
                demand.gates.push(Gate {
                    name: GateName::Limit(counter),
                    max: max as u32,
                });
            } else if !is_gate
                && demand
                    .charges
                    .iter()
                    .all(|charge| charge.counter != counter)
            {
                demand.charges.push(Charge {
                    counter,
                    is_enforced,
                });
            }
        }
    }
    Ok(())
}
