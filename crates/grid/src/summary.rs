//! The totals of a run.

use gridloom_core::Label;
use gridloom_stats::Snapshot;

/// The totals of a run. Shares and means are absent if no task ran or no time passed.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Summary {
    /// The tasks that finished, which in a run without error is all of them.
    pub completed: u64,
    /// The time of the last event: a result, or a control message still on its way by then.
    pub simulated_time_s: f64,
    /// The time from the first submission to the last result.
    pub makespan_s: Option<f64>,
    /// The mean over hosts of the share of their nominal power that nothing used.
    pub processor_idle_pct: Option<f64>,
    /// The same for the links and switches that transfers compete for.
    pub network_idle_pct: Option<f64>,
    /// The work of the finished tasks, as a share of what all hosts could do in the simulated time.
    pub efficiency_pct: Option<f64>,
    /// The mean of the users' [satisfaction](UserResult::satisfaction_pct).
    pub satisfaction_pct: Option<f64>,
    /// From submission to the arrival of the result. The next five add up to it.
    pub turnaround_s: Option<Snapshot>,
    /// At masters, and in earlier attempts.
    pub master_wait_s: Option<Snapshot>,
    /// Delay by other traffic, both ways.
    pub communication_wait_s: Option<Snapshot>,
    /// Transfer over an idle network, both ways.
    pub communication_time_s: Option<Snapshot>,
    /// In the host's queue.
    pub processing_wait_s: Option<Snapshot>,
    /// On a core.
    pub processing_time_s: Option<Snapshot>,
    /// The work of the finished tasks.
    pub work_mflop: f64,
    /// The work done for copies that were cancelled, preempted or lost.
    pub wasted_work_mflop: f64,
    /// That, as a share of all the work that was done.
    pub wasted_work_pct: Option<f64>,
    /// How often a task was sent while another copy of it was out.
    pub replicas: u64,
    /// How often a task was given back, after a recall or a preemption.
    pub returned: u64,
    /// How many of those were running.
    pub preempted: u64,
    /// How often a host failed.
    pub failures: u64,
    /// How often a task was lost in a failure, and so went back to its master.
    pub lost: u64,
    /// Each host that computes, in the platform's order.
    pub hosts: Vec<HostUse>,
    /// Each link, internet node and switch, in the platform's order.
    pub links: Vec<LinkUse>,
    /// The platform's owners, then the other users in order of first submission.
    pub users: Vec<UserResult>,
}

/// What one host did.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct HostUse {
    /// The host.
    pub name: Label,
    /// How many tasks it can run at once.
    pub cores: u32,
    /// The finished tasks that ran on it.
    pub tasks: u64,
    /// Their work.
    pub work_mflop: f64,
    /// The time that its cores spent processing, added up. Wasted work counts.
    pub busy_s: f64,
    /// That time, as a share of its cores' simulated time.
    pub utilisation_pct: Option<f64>,
    /// The time that it spent failed.
    pub down_s: f64,
}

/// What one link, internet node or switch carried.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct LinkUse {
    /// The element.
    pub name: Label,
    /// The tasks, results and control messages that crossed it.
    pub transfers: u64,
    /// Their size.
    pub data_mbit: f64,
    /// The time that they would occupy it, one after another.
    pub busy_s: f64,
    /// That time as a share of the simulated time. Absent where transfers do not compete.
    pub utilisation_pct: Option<f64>,
}

/// How one user fared.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct UserResult {
    /// The user.
    pub name: Label,
    /// Their finished tasks.
    pub tasks: u64,
    /// The work of those tasks.
    pub work_mflop: f64,
    /// Their mean turnaround.
    pub mean_turnaround_s: Option<f64>,
    /// The mean over their tasks of the time that a host of mean power would need, as a share of
    /// the time from submission to the end of processing. Fast hosts can take it past 100.
    pub satisfaction_pct: Option<f64>,
}
