use crate::support::{Scratch, repository};

const CONF: &str = "\
ClusterName=small
SelectType=select/cons_tres
Licenses=solver:4
Include nodes.conf
PartitionName=all Nodes=ALL
";

#[test]
fn import_counts_the_machine_and_writes_a_site_that_opens() {
    let scratch = Scratch::new();
    let exports = repository("fixtures/slurm/multifactor/a");
    let first = scratch.json(&["site", "import", exports.to_str().unwrap(), "site.toml"]);
    assert_eq!(
        [&first["nodes"], &first["cores"], &first["gpus"]],
        [12, 112, 8]
    );
    assert_eq!(first["ignored"], serde_json::json!([]));
    assert_eq!(
        scratch.json(&["site", "import", "site.toml", "again.toml"]),
        first
    );
    assert_eq!(scratch.read("again.toml"), scratch.read("site.toml"));
}

#[test]
fn import_lists_what_is_not_modelled_and_spares_included_files() {
    let scratch = Scratch::new();
    scratch.write("slurm.conf", CONF);
    scratch.write("nodes.conf", "NodeName=n[1-4] CPUs=8\n");
    let printed = scratch
        .run(&["site", "import", "slurm.conf", "site.toml"])
        .success();
    assert!(
        printed.contains("not modelled:\n  Licenses=solver:4"),
        "{printed}"
    );

    scratch
        .run(&["site", "import", ".", "nodes.conf"])
        .failure(2);
    assert_eq!(scratch.read("nodes.conf"), "NodeName=n[1-4] CPUs=8\n");
}

#[test]
fn a_fault_names_its_file_and_line_and_nothing_is_written() {
    let scratch = Scratch::new();
    scratch.write("slurm.conf", CONF);
    scratch.write("nodes.conf", "# The nodes.\nNodeName=n[1-4] CPUs=many\n");
    let message = scratch
        .run(&["site", "import", "slurm.conf", "site.toml"])
        .failure(1);
    assert!(
        message.contains("nodes.conf: line 2,") && message.contains("`many`"),
        "{message}"
    );
    assert!(!scratch.path("site.toml").exists());
}
