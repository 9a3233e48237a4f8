//! Writing WfFormat 1.5.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::formats::BYTES_PER_MBIT;
use crate::{Edge, Error, Workflow};

/// The workflow as a WfFormat 1.5 instance, with the run times that its tasks have at
/// `reference_speed` MFlop/s.
///
/// Sizes are rounded to bytes. Ids are changed where the schema forbids their characters or they
/// would repeat; a task keeps its own as its name. The schema asks when the workflow ran and for
/// how long, so these are written as the start of 1970 and as zero.
///
/// # Errors
/// If the speed is not positive and finite, or a task has a table of run times.
pub fn print(workflow: &Workflow, reference_speed: f64) -> Result<String, Error> {
    if !(reference_speed > 0.0 && reference_speed.is_finite()) {
        return Err(Error::Setting(format!(
            "the reference speed must be positive and finite, found {reference_speed}"
        )));
    }
    if let Some(task) = workflow
        .tasks()
        .iter()
        .find(|task| task.run_times.is_some())
    {
        return Err(Error::Setting(format!(
            "task `{}` has a run time for each host, which WfFormat cannot hold",
            task.id
        )));
    }
    let task_ids = lawful_ids(workflow.tasks().iter().map(|task| &*task.id), "-_.");
    let file_ids = lawful_ids(workflow.files().iter().map(|file| &*file.id), "-_./");
    let tasks = |edges: &[Edge]| {
        edges
            .iter()
            .map(|edge| &task_ids[edge.task])
            .collect::<Vec<_>>()
    };
    let files = |files: &[usize]| {
        files
            .iter()
            .map(|&file| &file_ids[file])
            .collect::<Vec<_>>()
    };
    let specified =
        workflow
            .tasks()
            .iter()
            .zip(&task_ids)
            .enumerate()
            .map(|(index, (task, id))| {
                json!({
                    "name": if task.id.is_empty() { id } else { &task.id },
                    "id": id,
                    "parents": tasks(workflow.parents(index)),
                    "children": tasks(workflow.children(index)),
                    "inputFiles": files(workflow.inputs(index)),
                    "outputFiles": files(workflow.outputs(index)),
                })
            });
    let sized = workflow.files().iter().zip(&file_ids).map(|(file, id)| {
        let bytes = (file.size * BYTES_PER_MBIT).round();
        json!({ "id": id, "sizeInBytes": if bytes < 1e19 { json!(bytes as u64) } else { json!(bytes) } })
    });
    let measured = workflow.tasks().iter().zip(&task_ids).map(|(task, id)| {
        json!({
            "id": id,
            "runtimeInSeconds": task.work / reference_speed,
            "coreCount": task.cores,
            "memoryInBytes": task.memory,
        })
    });
    let name = Value::from(
        Some(workflow.name())
            .filter(|name| !name.is_empty())
            .unwrap_or("workflow"),
    );
    let [specified, sized, measured] = [lines(specified), lines(sized), lines(measured)];
    Ok(format!(
        r#"{{
  "name": {name},
  "schemaVersion": "1.5",
  "workflow": {{
    "specification": {{
      "tasks": [{specified}
      ],
      "files": [{sized}
      ]
    }},
    "execution": {{
      "makespanInSeconds": 0,
      "executedAt": "1970-01-01T00:00:00Z",
      "tasks": [{measured}
      ]
    }}
  }}
}}
"#
    ))
}

/// One item to a line keeps the file short enough to edit.
fn lines(items: impl Iterator<Item = Value>) -> String {
    items
        .map(|item| format!("\n        {item}"))
        .collect::<Vec<_>>()
        .join(",")
}

/// Distinct ids of letters, digits and `marks`.
fn lawful_ids<'a>(ids: impl Iterator<Item = &'a str>, marks: &str) -> Vec<String> {
    let mut taken = HashSet::from([String::new()]);
    let lawful = |(index, id): (usize, &str)| {
        let mut id = id.replace(
            |c: char| !c.is_ascii_alphanumeric() && !marks.contains(c),
            "_",
        );
        while !taken.insert(id.clone()) {
            id = format!("{id}_{index}");
        }
        id
    };
    ids.enumerate().map(lawful).collect()
}
