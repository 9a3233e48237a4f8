//! Tables with a row per job: our own, a site's own, and Batsim's `out_jobs.csv`.

mod columns;
mod reader;
mod writer;

pub(crate) use columns::{has_given_name, knows, listed, role_called, role_names};
pub(super) use reader::open;
pub(super) use writer::Writer;

use crate::Status;

macro_rules! roles {
    ($($role:ident $name:literal [$($own:literal),*] [$($other:literal),*],)*) => {
        /// What a column gives to a record.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        enum Role {
            $($role,)*
        }

        const ROLES: &[Role] = &[$(Role::$role,)*];

        impl Role {
            /// What a user calls the role.
            fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }

            /// Its names in our tables and Batsim's. The first is the one that is written.
            fn names(self) -> &'static [&'static str] {
                const NAMES: &[&[&str]] = &[$(&[$($own),*],)*];
                NAMES[self as usize]
            }

            /// Those, and then the names that other tables give it.
            fn all_names(self) -> impl Iterator<Item = &'static str> {
                const OTHERS: &[&[&str]] = &[$(&[$($other),*],)*];
                self.names().iter().chain(OTHERS[self as usize]).copied()
            }
        }
    };
}

roles! {
    Id "id" ["id", "job_id"] ["job", "job_number"],
    Submit "submit" ["submit_s", "submit", "submission_time"] ["submit_time", "submitted", "arrival"],
    Wait "wait" ["wait_s", "wait", "waiting_time"] ["wait_time"],
    RunTime "run_time" ["run_time_s", "run_time", "execution_time"] ["elapsed", "duration"],
    Processors "processors" ["processors", "nprocs", "cpus"] ["ncpus", "cores", "procs", "cpu_num"],
    RequestedProcessors "requested_processors" [
        "requested_processors",
        "requested_number_of_resources",
        "requested_number_of_processors"
    ] ["req_cpus"],
    RequestedTime "requested_time" ["requested_time_s", "requested_time"] ["time_limit"],
    Status "status" ["status", "final_state"] ["state"],
    User "user" ["user"] ["user_name", "user_id"],
    Group "group" ["group"] [],
    Executable "executable" ["executable"] [],
    Queue "queue" ["queue"] ["qos"],
    Partition "partition" ["partition"] [],
    CpuTime "cpu_time" ["cpu_time_s"] [],
    Memory "memory" ["memory_kb"] [],
    RequestedMemory "requested_memory" ["requested_memory_kb"] [],
    Nodes "nodes" ["nodes"] ["nnodes", "node_count", "node_num"],
    Class "class" ["class"] [],
    Work "work" ["work_mflop"] [],
    Data "data" ["data_mbit"] [],
    StatusCode "status_code" ["status_code"] [],
    Version "gridloom_format" ["gridloom_format"] [],
    // This one is written only for a trace that has it.
    Eligible "eligible" ["eligible_s"] ["eligible", "eligible_time"],
    // The rest are only read.
    Start "start" ["starting_time"] ["start", "start_time"],
    End "end" ["finish_time"] ["end", "end_time"],
    Account "account" [] ["account", "project"],
    Cluster "cluster" [] ["cluster"],
    Allocation "allocation" ["allocated_resources", "allocated_processors"] [],
    Success "success" ["success"] [],
}

impl Role {
    fn is_time(self) -> bool {
        use Role::{CpuTime, Eligible, End, RequestedTime, RunTime, Start, Submit, Wait};
        matches!(
            self,
            Submit | Wait | RunTime | RequestedTime | CpuTime | Eligible | Start | End
        )
    }
}

/// What each row that we write says of its layout. It is no number, so that no formula yields it.
const VERSION: &str = "v1";

/// Each status's name; then Batsim's words for it, and then those of other tables.
const STATUSES: &[(&str, Status)] = &[
    ("completed", Status::Completed),
    ("failed", Status::Failed),
    ("cancelled", Status::Cancelled),
    ("unknown", Status::Unknown),
    ("completed_successfully", Status::Completed),
    ("completed_failed", Status::Failed),
    ("completed_walltime_reached", Status::Failed),
    ("completed_killed", Status::Cancelled),
    ("rejected", Status::Cancelled),
    ("success", Status::Completed),
    ("pass", Status::Completed),
    ("timeout", Status::Failed),
    ("node_fail", Status::Failed),
    ("out_of_memory", Status::Failed),
    ("canceled", Status::Cancelled),
    ("killed", Status::Cancelled),
];
