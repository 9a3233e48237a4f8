//! The CSV that load-testing tools write, whose columns have meanings of their own.

use std::io::BufRead;

use gridloom_core::table::{self, Row};

use super::Status;

/// JMeter or k6. Both count milliseconds.
pub(super) struct Tool {
    pub(super) name: &'static str,
    /// The column of the whole response time. JMeter's `Latency` is only that of the first byte.
    pub(super) latency: &'static str,
    /// The column that names each row's metric, in a log that has many.
    pub(super) metric: Option<usize>,
}

/// The metric of k6 that is a request's response time.
pub(super) const K6_METRIC: &str = "http_req_duration";

impl Tool {
    pub(super) const UNIT_S: f64 = 1e-3;

    pub(super) fn of(table: &table::Reader<impl BufRead>) -> Option<Self> {
        let find = |names: &[&str]| table.find(names).ok().flatten();
        let is_jmeter = find(&["timeStamp"]).and(find(&["elapsed"])).is_some()
            && find(&["responseCode", "threadName", "allThreads"]).is_some();
        let metric = find(&["metric_value"]).and(find(&["metric_name"]));
        let (name, latency) = match metric {
            Some(_) => ("k6", "metric_value"),
            None if is_jmeter => ("JMeter", "elapsed"),
            None => return None,
        };
        Some(Self {
            name,
            latency,
            metric,
        })
    }
}

/// The columns that say whether a request succeeded, and if not, whether it timed out.
pub(super) struct Success {
    /// `true` or `false`, or else an HTTP status.
    pub(super) column: usize,
    messages: Vec<usize>,
}

impl Success {
    pub(super) fn of(table: &table::Reader<impl BufRead>, is_tool: bool) -> Option<Self> {
        const MESSAGES: [&str; 4] = ["responseCode", "responseMessage", "failureMessage", "error"];
        let find = |names: &[&str]| table.find(names).ok().flatten();
        let code = || find(&["responseCode", "status"]).filter(|_| is_tool);
        Some(Self {
            column: find(&["success", "expected_response"]).or_else(code)?,
            messages: MESSAGES.iter().filter_map(|name| find(&[name])).collect(),
        })
    }

    /// `None` if the cell is neither a truth value nor an HTTP status.
    pub(super) fn status(&self, row: &Row<'_>) -> Option<Status> {
        let text = row.text(self.column).to_lowercase();
        let has_succeeded = match (text.as_str(), text.parse::<u16>()) {
            ("true" | "yes" | "1", _) | (_, Ok(200..400)) => true,
            ("false" | "no", _) | (_, Ok(_)) => false,
            _ if text.starts_with("non http") => false,
            _ => return None,
        };
        let says_timeout = |&column: &usize| {
            let message = row.text(column).to_lowercase();
            // A gateway's timeout is an answer, which the client sees at once.
            (message.contains("timeout") || message.contains("timed out"))
                && !message.contains("gateway")
        };
        Some(match has_succeeded {
            true => Status::Completed,
            false if self.messages.iter().any(says_timeout) => Status::Cancelled,
            false => Status::Failed,
        })
    }
}
