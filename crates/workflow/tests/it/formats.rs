//! Reading and writing files.

use std::io::Write;

use gridloom_workflow::formats::{Parsed, ReadOptions, dot, parse, read, wfformat};
use gridloom_workflow::{Builder, Error, Task};

use crate::fixture;

const FLAT: &str = r#"{"name": "old", "schemaVersion": "1.3", "workflow": {"tasks": [
  {"name": "a", "id": "1", "runtime": 2, "cores": 2, "memory": 3, "parents": [],
   "files": [{"link": "output", "name": "f", "size": 250000}]},
  {"name": "b", "id": "2", "runtime": 5, "parents": ["a"],
   "files": [{"link": "input", "name": "f", "size": 250000}]}]}}"#;

fn parsed(text: &str) -> Parsed {
    parse(text, ReadOptions::new()).unwrap()
}

#[test]
fn every_version_of_wfformat_gives_the_same_workflow() {
    let old = parsed(FLAT).workflow;
    assert_eq!(
        old.tasks()[0],
        Task::new("a", 2000.0).with_cores(2).with_memory(3000.0)
    );
    assert_eq!((old.files()[0].size, old.dependencies()), (2.0, 1));
    let newer = FLAT
        .replace("1.3", "1.4")
        .replace("\"runtime", "\"runtimeInSeconds")
        .replace("\"size", "\"sizeInBytes");
    assert_eq!(
        parsed(&newer.replace("memory\": 3", "memory\": 3, \"memoryInBytes\": 3000")).workflow,
        old
    );
    assert_eq!(parsed(&FLAT.replace("[\"a\"]", "[\"1\"]")).workflow, old);
    let written = wfformat::print(&old, 1000.0).unwrap();
    assert_eq!(parsed(&written).workflow, old);
    let latest = parsed(&written.replace("\"1.5\",", "\"1.6\", \"metrics\": {},"));
    assert_eq!((&*latest.format, latest.workflow), ("WfFormat 1.6", old));
}

const CATALOGUED: &str = r#"<adag version="3.6" name="catalogued">
  <file name="in"><metadata key="size">125000</metadata><pfn url="file:///in"/></file>
  <executable namespace="n" name="sort" version="1">
    <profile namespace="pegasus" key="cores">4</profile>
  </executable>
  <job id="a" namespace="n" name="sort" version="1">
    <profile namespace="env" key="runtime">java</profile>
    <profile namespace="pegasus" key="runtime">7</profile>
    <profile namespace="pegasus" key="cores">2</profile>
    <profile namespace="pegasus" key="memory">300</profile>
    <stdin name="in"/><stdout name="sorted"/>
    <uses name="sorted" link="output"/>
  </job>
  <job id="b" namespace="n" name="sort" version="2">
    <metadata key="runtime">3</metadata>
    <uses name="sorted" link="input" size="250000"/>
  </job>
  <child ref="b"><parent ref="a"/></child>
</adag>"#;

#[test]
fn a_dax_is_read_with_its_catalogues_profiles_and_streams() {
    let mut graph = Builder::new("catalogued");
    let a = graph.task(Task::new("a", 7000.0).with_cores(4).with_memory(300e6));
    let b = graph.task(Task::new("b", 3000.0));
    let (sorted, input) = (graph.file("sorted", 2.0), graph.file("in", 1.0));
    graph.reads(a, input);
    graph.writes(a, sorted);
    graph.reads(b, sorted);
    let found = parsed(CATALOGUED);
    assert_eq!(
        (found.workflow, found.warnings),
        (graph.build().unwrap(), vec![])
    );
}

#[test]
fn what_is_left_out_is_said() {
    let mosaic = fixture("mosaic.json");
    for (text, old, new, warning) in [
        (CATALOGUED, " link=\"input\"", "", "with no link"),
        (CATALOGUED, "child", "edge", "passed over: `edge`"),
        (CATALOGUED, "<parent", "<father", "passed over: `father`"),
        (CATALOGUED, "<stdin", "<input", "passed over: `input`"),
        (
            CATALOGUED,
            "pegasus\" key=\"memory",
            "condor\" key=\"request_memory",
            "HTCondor or Globus: `a`",
        ),
        (&mosaic, "[\"raw2\"]", "[]", "left out: `raw2`"),
    ] {
        let warnings = parsed(&text.replace(old, new)).warnings;
        assert!(
            warnings.iter().any(|it| it.contains(warning)),
            "{new}: {warnings:?}"
        );
    }
}

#[test]
fn a_dax_gives_each_writer_of_one_name_its_own_file() {
    let text = fixture("diamond.dax");
    let Parsed {
        workflow,
        warnings,
        stated_dependencies,
        ..
    } = parsed(&text);
    assert_eq!((stated_dependencies, warnings), (4, vec![]));
    assert_eq!(workflow.critical_path(), (vec![0, 2, 3], 23_500.0));
    let sizes: Vec<_> = workflow
        .parents(3)
        .iter()
        .map(|edge| edge.data.unwrap().total)
        .collect();
    assert_eq!(
        (sizes, workflow.staged_in(0).unwrap().total),
        (vec![1.0, 2.0], 8.0)
    );
    let third = text.replace("file=", "name=").replace(
        " runtime=\"20\">",
        "><profile namespace=\"pegasus\" key=\"runtime\">20</profile>",
    );
    assert_eq!(parsed(&third).workflow, workflow);
    assert_eq!(
        parsed(&wfformat::print(&workflow, 1000.0).unwrap())
            .workflow
            .critical_path(),
        workflow.critical_path()
    );
}

#[test]
fn what_is_assumed_is_said() {
    let implied = parsed(&FLAT.replace("[\"a\"]", "[]"));
    assert_eq!(
        (
            implied.stated_dependencies,
            implied.workflow.dependencies(),
            implied.warnings.len()
        ),
        (0, 1, 1)
    );
    let bare = FLAT
        .replace("\"runtime\": 5,", "")
        .replace(", \"size\": 250000", "");
    let guessed = parse(&bare, ReadOptions::new().with_default_run_time(7.0)).unwrap();
    assert_eq!(
        (guessed.workflow.tasks()[1].work, guessed.warnings.len()),
        (7000.0, 2)
    );
}

#[test]
fn gzip_and_encodings_change_nothing() {
    for text in [fixture("mosaic.json"), fixture("diamond.dax")] {
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packed.write_all(text.as_bytes()).unwrap();
        let (packed, marked) = (
            packed.finish().unwrap(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
        );
        for bytes in [
            &packed,
            marked.as_bytes(),
            &marked
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect::<Vec<_>>(),
        ] {
            assert_eq!(
                read(bytes, ReadOptions::new()).unwrap().workflow,
                parsed(&text).workflow
            );
        }
        assert!(read(&packed[..packed.len() - 20], ReadOptions::new()).is_err());
    }
}

#[test]
fn a_fault_comes_with_its_line() {
    let (dax, new) = (fixture("diamond.dax"), fixture("mosaic.json"));
    let nested = format!("\"x\": {}", "[".repeat(100_000));
    for (text, old, spoilt, line, cause) in [
        (
            FLAT,
            "[\"a\"]",
            "[\"z\"]",
            4,
            "`z` is named as a parent of `b`",
        ),
        (
            FLAT,
            "\"parents\": []",
            "\"parents\": [\"b\"]",
            2,
            "`a` -> `b` -> `a`",
        ),
        (
            FLAT,
            "\"b\", \"id\": \"2\"",
            "\"a\", \"id\": \"1\"",
            4,
            "id of two tasks",
        ),
        (FLAT, "250000", "-1", 3, "size of -1"),
        (FLAT, "\"runtime\": 5,", "", 4, "no run time"),
        (FLAT, "5,", "\"five\",", 4, "not valid WfFormat"),
        (FLAT, "\"input\"", "\"both\"", 5, "expected input or output"),
        (FLAT, "1.3", "2.0", 1, "not a version"),
        (FLAT, "\"name\": \"old\"", &nested, 1, "not valid WfFormat"),
        (
            &new,
            "[\"raw2\"]",
            "[\"raw\"]",
            9,
            "not among the workflow's files",
        ),
        (
            &new,
            "\"sizeInBytes\": ",
            "\"sizeInBytes\": -",
            29,
            "has a size of -",
        ),
        (
            &dax,
            "<parent ref=\"left\"",
            "<parent ref=\"lost\"",
            22,
            "no task has that id",
        ),
        (&dax, "id=\"right\"", "id=\"left\"", 12, "id of two tasks"),
        (&dax, "\"10\"", "\"-10\"", 8, "run time of -10"),
        (&dax, "\"250\"", "\"NaN\"", 18, "size of NaN"),
        (&dax, "\"250\"", "\"big\"", 18, "expected a number"),
    ] {
        let Err(Error::Text(faults)) = parse(&text.replacen(old, spoilt, 1), ReadOptions::new())
        else {
            panic!("{spoilt} was accepted");
        };
        let position = faults.position(faults.iter().next().unwrap()).unwrap();
        assert!(
            position.line == line && faults.to_string().contains(cause),
            "{faults}"
        );
    }
}

#[test]
fn awkward_ids_stay_text() {
    let mut graph = Builder::new("a \"name\"");
    let [first, second] = ["x\"]\\", "x___"].map(|id| graph.task(Task::new(id, 5.0)));
    graph.edge(first, second, 8.0);
    let workflow = graph.build().unwrap();
    let expected = r#"digraph "a \"name\"" {
  node [shape=box];
  t0 [label="x\"]\\\n5 MFlop", style=bold];
  t0 -> t1 [label="8 Mbit"];
  t1 [label="x___\n5 MFlop", style=bold];
}
"#;
    assert_eq!(dot::print(&workflow), expected);
    let again = parsed(&wfformat::print(&workflow, 1000.0).unwrap()).workflow;
    assert_eq!(
        (
            &*again.tasks()[0].id,
            &*again.tasks()[1].id,
            again.dependencies()
        ),
        ("x___", "x____1", 1)
    );
}
