//! The site file, and changes to a site.

use gridloom_cluster::site::{FairShare, PreemptMode};
use gridloom_cluster::{Memory, Moment, Site};

use crate::support::{fixture, job, site, starts};

fn stored() -> Site {
    Site::open(fixture("compat/site-v1/site.toml"))
        .unwrap()
        .site
}

#[test]
fn a_file_of_version_1_opens_whole() {
    let site = stored();
    assert_eq!(
        (site.nodes(), site.cores(), site.gpus(), site.memory_mb()),
        (10, 320, 8, 2_048_000)
    );
    assert_eq!(
        (site.scheduler.default_memory, site.backfill.window),
        (Some(Memory::PerCore(2000)), 259_200.0)
    );
    assert_eq!(
        (site.priority.algorithm, site.preemption.mode),
        (FairShare::Classic, PreemptMode::Cancel)
    );
    assert_eq!(
        [site.calendar[0].start, site.calendar[1].end],
        [
            Some(Moment::Unix(1_772_352_000.0)),
            Some(Moment::Trace(3600.0))
        ]
    );
    // Every key in the file differs from its default, so that none can be lost unseen.
    assert_eq!(
        site.print(),
        std::fs::read_to_string(fixture("compat/site-v1/site.toml")).unwrap()
    );
}

#[test]
fn any_text_survives_the_file() {
    let mut site = site(1, "");
    site.name = "a \"name\"\nwith = [signs] \\ '''".into();
    site.node_types
        .push(gridloom_cluster::NodeType::new("to buy", 0, 1));
    site.node_types[0].gpus.insert("1g.5gb \"".into(), 1);
    assert_eq!(Site::parse(&site.print()), Ok(site));
}

#[test]
fn a_fault_has_its_line_and_cause() {
    let head = "version = 1\n[[node_types]]\nname = 'cpu'\ncount = 2\ncores = 4\n";
    for (more, line, cause) in [
        ("core = 4", 6, "unknown field `core`"),
        ("memory_mb = '8G'", 6, "expected a whole number"),
        ("gpus = 4", 6, "{ name = 4 }"),
        ("[scheduler]\ndefault_memory = 9", 7, "per_core_mb"),
        (
            "[[node_types]]\nname = 'gpu'\ncores = 1",
            6,
            "needs a `count`",
        ),
        ("price = -1", 6, "`price` must be 0 or more"),
        ("[[node_types]]\nname = 'cpu'", 7, "repeats `cpu`"),
        (
            "[[partitions]]\nname = 'p'\nnode_types = ['cpus']",
            8,
            "did you mean `cpu`?",
        ),
        (
            "[[partitions]]\nname = 'p'\ndefault = true\n[[partitions]]\nname = 'q'\ndefault = true",
            11,
            "another partition",
        ),
        (
            "[[qos]]\nname = 'high'\n[[associations]]\naccount = 'a'\ndefault_qos = 'hihg'",
            10,
            "no QOS `hihg`",
        ),
        ("[backfill]\ninterval = 'often'", 7, "often"),
        ("[backfill]\ninterval = 0", 7, "must be from 1 s"),
        ("[scheduler]\npolicy = 'slrum'", 7, "did you mean `slurm`?"),
        (
            "[[qos]]\nname = 'q'\ntotal.tres.cores = 1",
            8,
            "the resource `cores`",
        ),
        (
            "[[qos]]\nname = 'a'\npreempts = ['b']\n[[qos]]\nname = 'b'\npreempts = ['a']",
            8,
            "leads back",
        ),
        (
            "[[associations]]\naccount = 'a'\nparent = 'a'",
            8,
            "in a circle",
        ),
        (
            "[[calendar]]\nkind = 'drain'\nnodes = ['cpu[3]']",
            8,
            "has nodes 1 to 2",
        ),
        (
            "[[calendar]]\nkind = 'drain'\nstart = 2026-03-01T08:00:00",
            8,
            "offset from UTC",
        ),
        (
            "[[calendar]]\nkind = 'drain'\nstart = 5\nend = 4",
            9,
            "is before `start`",
        ),
    ] {
        let message = Site::parse(&format!("{head}{more}"))
            .unwrap_err()
            .to_string();
        let place = message
            .split(|c: char| !c.is_ascii_digit())
            .find(|number| !number.is_empty());
        assert!(
            place == Some(&line.to_string()) && message.contains(cause),
            "{message}"
        );
    }
    for (text, cause) in [
        ("", "version = 1"),
        ("version = 2\nnew = 1", "of version 1"),
        ("version = 1", "at least one node"),
    ] {
        assert!(Site::parse(text).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn a_refused_change_leaves_the_site_as_it_was() {
    let mut site = stored();
    for (path, value) in [
        ("priority.agee", "1"),
        ("qos.none.priority", "1"),
        ("node_types.cpu.cores", "0"),
        ("name.x", "1"),
        ("version", "2"),
    ] {
        assert!(
            site.set(path, value)
                .unwrap_err()
                .to_string()
                .contains(path)
        );
    }
    assert!(site.retire_nodes("gpu", 3).is_err() && site.add_nodes("tpu", 1).is_err());
    assert!(site.merge_partitions(&["batch"], "gpu").is_err());
    assert_eq!(site, stored());
}

#[test]
fn retired_nodes_leave_the_calendar() {
    let mut site = stored();
    site.retire_nodes("cpu", 5).unwrap();
    assert_eq!(site.calendar[0].nodes[0].to_string(), "cpu[2-3]");
    site.retire_nodes("cpu", 2).unwrap();
    assert_eq!((site.calendar.len(), site.validate()), (1, Ok(())));
}

#[test]
fn merged_partitions_take_the_jobs_of_both() {
    let two = "[[node_types]]\nname = 'm'\ncount = 1\ncores = 4\n[[partitions]]\nname = 'a'\nnode_types = ['n']\n[[partitions]]\nname = 'b'\nnode_types = ['m']";
    let (mut site, jobs) = (
        site(1, two),
        [1, 2].map(|id| job(id, 0.0, 4, 60.0).with_partition("b")),
    );
    assert_eq!(starts(&site, &jobs), [0.0, 60.0]);
    site.merge_partitions(&["a", "b"], "both").unwrap();
    assert_eq!(starts(&site, &jobs), [0.0, 0.0]);
}
