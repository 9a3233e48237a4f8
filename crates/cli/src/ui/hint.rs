//! The flag that would get past an error. The libraries know only settings.

use gridloom::core::Diagnostic;
use gridloom::experiment::batch;
use gridloom::experiment::latency::{self, ErrorKind};
use gridloom::{exchange, latency as probes, trace};

use super::failure::trace_error;

pub(super) fn hint(error: &anyhow::Error) -> Option<&'static str> {
    if let Some(cause) = trace_error(error) {
        return for_trace(cause.remedy()?);
    }
    if let Some(gridloom::experiment::classes::Error::Classes(cause)) = error.downcast_ref() {
        let is_peak = cause.remedy()? == gridloom::workload::classes::Remedy::Peak;
        return is_peak.then_some("--peak takes other hours, or `all`");
    }
    if let Some(cause) = error.downcast_ref::<gridloom_editor::Error>() {
        return for_editor(cause.remedy()?);
    }
    match (
        error.downcast_ref(),
        error.downcast_ref().map(latency::Error::kind),
    ) {
        (Some(batch::Error::NoPoolSize), _) => Some("--nodes sets the size of the pool"),
        (_, Some(ErrorKind::Probes(cause))) => for_probes(cause.remedy()?),
        (_, Some(ErrorKind::NotATrace)) => Some("--where filters probes"),
        _ => None,
    }
}

fn for_trace(remedy: trace::Remedy) -> Option<&'static str> {
    Some(match remedy {
        trace::Remedy::Lenient => "--lenient skips and counts malformed records",
        trace::Remedy::TimeFormat => "--time-format takes a strftime pattern",
        trace::Remedy::Roles => {
            "--column ROLE=NAME says what a column is; the roles are submit, wait, run_time, \
             processors, nodes, requested_time, user and more"
        }
        trace::Remedy::DumpAgain => trace::SACCT_COMMAND,
        trace::Remedy::Columns => "--sacct-columns takes the names that sacct's --format did",
        _ => return None,
    })
}

fn for_probes(remedy: probes::Remedy) -> Option<&'static str> {
    Some(match remedy {
        probes::Remedy::LatencyColumn => "--column latency=NAME names the column of latencies",
        probes::Remedy::Statuses => "--completed, --failed and --cancelled take other statuses",
        probes::Remedy::DateOrder => "--date-order takes day-first or month-first",
        probes::Remedy::DecimalMark => "--decimal takes point or comma",
        _ => return None,
    })
}

fn for_editor(remedy: gridloom_editor::Remedy) -> Option<&'static str> {
    Some(match remedy {
        gridloom_editor::Remedy::Folder => "--folder names the folder that the editor works in",
        gridloom_editor::Remedy::Port => "--port 0 takes any free port",
        _ => return None,
    })
}

pub(super) fn for_model(diagnostic: &Diagnostic) -> Option<&'static str> {
    Some(match exchange::Remedy::of(diagnostic)? {
        exchange::Remedy::Master => "--master takes its name",
        exchange::Remedy::MasterOrDeployment => "--master takes a host, and --deployment a file",
        exchange::Remedy::Deployment => "--deployment takes this file",
        exchange::Remedy::MegaUnits => "--mega-units reads them so",
        _ => return None,
    })
}
