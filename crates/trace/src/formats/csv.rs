//! Tables with a row per job: our own, and Batsim's `out_jobs.csv`.

mod reader;
mod writer;

pub(super) use reader::open;
pub(super) use writer::Writer;

use crate::Status;

macro_rules! columns {
    ($($column:ident [$($name:literal),*],)*) => {
        /// A column that a record is made from.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        enum Column {
            $($column,)*
        }

        /// Each column's names. The first is the one that is written.
        const NAMES: &[&[&str]] = &[$(&[$($name),*],)*];
    };
}

columns! {
    Id ["id", "job_id"],
    Submit ["submit_s", "submit", "submission_time"],
    Wait ["wait_s", "wait", "waiting_time"],
    RunTime ["run_time_s", "run_time", "execution_time"],
    Processors ["processors", "nprocs", "cpus"],
    RequestedProcessors [
        "requested_processors",
        "requested_number_of_resources",
        "requested_number_of_processors"
    ],
    RequestedTime ["requested_time_s", "requested_time"],
    Status ["status", "final_state"],
    User ["user"],
    Group ["group"],
    Executable ["executable"],
    Queue ["queue"],
    Partition ["partition"],
    CpuTime ["cpu_time_s"],
    Memory ["memory_kb"],
    RequestedMemory ["requested_memory_kb"],
    Nodes ["nodes"],
    Class ["class"],
    Work ["work_mflop"],
    Data ["data_mbit"],
    StatusCode ["status_code"],
    Version ["gridloom_format"],
    // Only Batsim has the rest.
    Start ["starting_time"],
    Finish ["finish_time"],
    Allocation ["allocated_resources", "allocated_processors"],
    Success ["success"],
}

/// How many of the columns are written.
const WRITTEN: usize = Column::Start as usize;

/// What each row that we write says of its layout. It is no number, so that no formula yields it.
const VERSION: &str = "v1";

/// Each status's name, and then Batsim's.
const STATUSES: [(&str, Status); 9] = [
    ("completed", Status::Completed),
    ("failed", Status::Failed),
    ("cancelled", Status::Cancelled),
    ("unknown", Status::Unknown),
    ("completed_successfully", Status::Completed),
    ("completed_failed", Status::Failed),
    ("completed_walltime_reached", Status::Failed),
    ("completed_killed", Status::Cancelled),
    ("rejected", Status::Cancelled),
];
