//! Building, checking and generating graphs.

use gridloom_workflow::{Builder, Generator, Subject, Task};

fn diamond() -> Builder {
    let mut graph = Builder::new("diamond");
    let [join, left, right, split] = [("join", 1.0), ("left", 5.0), ("right", 7.0), ("split", 2.0)]
        .map(|(id, work)| graph.task(Task::new(id, work)));
    graph.edge(split, left, 3.0);
    graph.edge(split, left, 4.0);
    for (parent, child) in [
        (split, left),
        (split, right),
        (left, join),
        (right, join),
        (right, join),
    ] {
        graph.precedes(parent, child);
    }
    graph
}

#[test]
fn a_graph_knows_its_levels_and_its_critical_path() {
    let workflow = diamond().build().unwrap();
    assert_eq!(
        (
            workflow.dependencies(),
            workflow.levels(),
            workflow.widths()
        ),
        (4, &[2, 1, 1, 0][..], vec![1, 2, 1])
    );
    assert_eq!(workflow.critical_path(), (vec![3, 2, 0], 10.0));
    let data = workflow.parents(1)[0].data.unwrap();
    assert_eq!(
        (data.largest, data.total, workflow.parents(2)[0].data),
        (4.0, 7.0, None)
    );
    assert!(workflow.children(99).is_empty());
}

#[test]
fn each_fault_is_named() {
    let cases: [(fn(&mut Builder), _); 8] = [
        (
            |graph| graph.precedes(0, 3),
            "`join` -> `split` -> `left` -> `join`",
        ),
        (|graph| graph.precedes(2, 2), "`right` -> `right`"),
        (
            |graph| _ = graph.task(Task::new("left", 1.0)),
            "two tasks have the id `left`",
        ),
        (
            |graph| _ = graph.task(Task::new("x", f64::NAN)),
            "work of task `x`",
        ),
        (
            |graph| _ = graph.task(Task::new("x", 1.0).with_cores(0)),
            "at least one core",
        ),
        (|graph| _ = graph.file("f", -1.0), "size of file `f`"),
        (|graph| graph.writes(2, 0), "written by both"),
        (|graph| graph.reads(0, 9), "no file has the index 9"),
    ];
    for (spoil, expected) in cases {
        let mut graph = diamond();
        spoil(&mut graph);
        let message = graph.build().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(
        Builder::new("empty").build().unwrap_err().subject,
        Subject::Workflow
    );
}

#[test]
fn generators_repeat_and_have_their_shapes() {
    let layered = Generator::layered(4, 6, 3).generate().unwrap();
    assert_eq!((layered.widths(), layered.dependencies()), (vec![6; 4], 54));
    assert_eq!(layered, Generator::layered(4, 6, 3).generate().unwrap());
    assert_ne!(
        layered,
        Generator::layered(4, 6, 3).with_seed(2).generate().unwrap()
    );
    assert_eq!(
        Generator::fork_join(3, 4)
            .generate()
            .unwrap()
            .dependencies(),
        24
    );
    assert!(
        (5700..6300).contains(
            &Generator::random(2000, 3)
                .generate()
                .unwrap()
                .dependencies()
        )
    );
    for generator in [
        Generator::layered(0, 5, 1),
        Generator::layered(5, 0, 1),
        Generator::fork_join(usize::MAX, usize::MAX),
        Generator::random(1 << 20, 1 << 20),
    ] {
        assert!(generator.generate().is_err());
    }
}
