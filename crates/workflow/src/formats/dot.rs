//! Graphviz's DOT language, for drawing a workflow.

use std::fmt::Write;

use gridloom_core::units::format_number;

use crate::Workflow;

/// The workflow as a directed graph. Tasks show their ids and work, dependencies the data that
/// they carry, and the critical path is bold.
pub fn print(workflow: &Workflow) -> String {
    let quoted = |text: &str| {
        text.replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
            .replace(char::is_control, " ")
    };
    let mut is_critical = vec![false; workflow.tasks().len()];
    workflow
        .critical_path()
        .0
        .into_iter()
        .for_each(|task| is_critical[task] = true);
    let mut text = format!(
        "digraph \"{}\" {{\n  node [shape=box];\n",
        quoted(workflow.name())
    );
    for (index, task) in workflow.tasks().iter().enumerate() {
        let style = if is_critical[index] {
            ", style=bold"
        } else {
            ""
        };
        _ = writeln!(
            text,
            "  t{index} [label=\"{}\\n{} MFlop\"{style}];",
            quoted(&task.id),
            format_number(task.work, 3)
        );
        for edge in workflow.children(index) {
            let label = edge
                .data
                .map(|data| format!(" [label=\"{} Mbit\"]", format_number(data.total, 3)));
            _ = writeln!(
                text,
                "  t{index} -> t{}{};",
                edge.task,
                label.unwrap_or_default()
            );
        }
    }
    text + "}\n"
}
