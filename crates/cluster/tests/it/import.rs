//! Slurm's files as a site.

use std::fs;

use gridloom_cluster::site::{FairShare, PreemptBy, PreemptMode, Tres};
use gridloom_cluster::{ClosureKind, Error, Memory, Site, expand_hosts};

use crate::support::fixture;

fn open(files: &[(&str, &str)]) -> Result<Site, Error> {
    let folder = tempfile::tempdir().unwrap();
    files
        .iter()
        .for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let site = Site::open(folder.path())?.site;
    assert_eq!(Site::parse(&site.print()).as_ref(), Ok(&site));
    Ok(site)
}

const CONF: &str = r#"
clustername = Big   # A comment.
SelectType=select/cons_tres
SELECTTYPEPARAMETERS=cr_core,CR_LLN
SchedulerParameters=bf_window=4320,bf_continue,\
    bf_max_job_user=20,kill_invalid_depend,sched_interval=30
PriorityType=priority/multifactor
PriorityFlags=NO_FAIR_TREE,INCR_ONLY
PriorityWeightTRES=CPU=10,License/x=5
PriorityDecayHalfLife=14-0
PreemptType=preempt/qos
PreemptMode=CANCEL
AccountingStorageEnforce=safe
TopologyPlugin=topology/tree
FutureSetting=on
SlurmdDebug=info
include /etc/slurm/%c-nodes.conf
NodeSet=fast Feature=ib
PartitionName=DEFAULT MaxTime=2-00:00:00 State=UP
PartitionName=main Nodes=c[08-11] Default=YES DefMemPerCPU=2000 TRESBillingWeights="CPU=1.0,Mem=0.25G"
partitionname=fast nodes=fast,c08 MaxTime=INFINITE OverSubscribe=EXCLUSIVE AllowGroups=staff
PartitionName=empty Nodes= PriorityTier=3
DownNodes=c11 State=DOWN Reason="no power"
"#;
const NODES: &str = "
NodeName=DEFAULT Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=64000
NodeName=c[08-11] MemSpecLimit=4000
NodeName=DEFAULT Weight=5
NodeName=g1 CPUs=8 CoreSpecCount=1 \\
  Gres=gpu:A100:2,gpu:t4:1,scratch:10G Features=ib,x
";

fn with_tables(tables: &[(&str, &str)]) -> Result<Site, Error> {
    open(&[&[("slurm.conf", CONF), ("Big-nodes.conf", NODES)], tables].concat())
}

fn tres(amounts: &[(&str, f64)]) -> Tres {
    amounts
        .iter()
        .map(|&(name, amount)| (name.into(), amount))
        .collect()
}

#[test]
fn a_conf_gives_types_partitions_and_settings() {
    let site = with_tables(&[]).unwrap();
    let types = site.node_types.iter().map(|node| {
        (
            &*node.name,
            node.hosts.as_deref().unwrap(),
            node.cores,
            node.memory_mb.unwrap(),
            node.gpu_count(),
            node.weight,
        )
    });
    assert_eq!(
        types.collect::<Vec<_>>(),
        [
            ("c", "c08", 16, 60_000, 0, 1),
            ("c-2", "c[09-11]", 16, 60_000, 0, 1),
            ("g", "g1", 7, 64_000, 3, 5)
        ]
    );
    let [main, fast, empty] = &site.partitions[..] else {
        panic!("{site:?}")
    };
    assert_eq!(
        [main, fast, empty].map(|partition| partition.node_types.join(" ")),
        ["c c-2", "c g", ""]
    );
    assert_eq!(
        (main.max_time, fast.max_time, fast.whole_nodes, empty.tier),
        (Some(172_800.0), None, true, 3)
    );
    assert_eq!(
        (main.default_memory, &main.billing),
        (
            Some(Memory::PerCore(2000)),
            &tres(&[("cpu", 1.0), ("mem", 0.25 / 1024.0)])
        )
    );
    let scheduler = &site.scheduler;
    assert!(
        !scheduler.whole_nodes
            && !scheduler.track_memory
            && scheduler.least_loaded
            && scheduler.enforce_limits
    );
    assert_eq!(
        (
            scheduler.interval,
            site.backfill.window,
            site.backfill.max_jobs_per_user
        ),
        (30.0, 259_200.0, Some(20))
    );
    assert_eq!(
        (site.priority.algorithm, site.priority.half_life),
        (FairShare::Classic, 1_209_600.0)
    );
    assert_eq!(
        (site.preemption.by, site.preemption.mode),
        (Some(PreemptBy::Qos), PreemptMode::Cancel)
    );
    assert_eq!(site.calendar[0].nodes[0].to_string(), "c-2[3]");
}

#[test]
fn what_is_not_modelled_is_listed() {
    let expected = [
        "AllowGroups=staff (partition fast)",
        "FutureSetting=on",
        "Gres=scratch",
        "PriorityFlags=INCR_ONLY",
        "PriorityWeightTRES=License/x=5",
        "SchedulerParameters=bf_continue",
        "TopologyPlugin=topology/tree",
    ];
    assert_eq!(with_tables(&[]).unwrap().ignored, expected);
}

#[test]
fn scontrols_exports_give_the_site_that_the_conf_gives() {
    let folder = fixture("slurm/multifactor/a");
    let read = |names: &[&str]| {
        let texts: Vec<_> = names
            .iter()
            .map(|name| fs::read_to_string(folder.join(name)).unwrap())
            .collect();
        open(
            &names
                .iter()
                .copied()
                .zip(texts.iter().map(String::as_str))
                .collect::<Vec<_>>(),
        )
        .unwrap()
    };
    let mut shown = read(&["config.txt", "nodes.txt", "partitions.txt"]);
    assert!(shown.scheduler.started.take().is_some() && shown.ignored.is_empty());
    assert_eq!(shown, read(&["slurm.conf"]));
}

#[test]
fn line_ends_marks_and_letter_case_change_nothing() {
    let windows = format!(
        "\u{feff}{}",
        CONF.replace('\n', "\r\n").replace("MaxTime", "maxtime")
    );
    assert_eq!(
        open(&[
            ("slurm.conf", &windows),
            ("Big-nodes.conf", &NODES.replace(' ', "\t"))
        ]),
        with_tables(&[])
    );
}

#[test]
fn sacctmgrs_tables_give_accounts_limits_and_a_calendar() {
    let site = with_tables(&[
        (
            "qos.txt",
            "Name|Preempt|PreemptMode|Flags|MaxWall|MaxTRESPU|MaxSubmitPA|\nhigh|low|cluster|OverPartQOS,NoDecay|1-00:00:00|mem=1.50T,gres/gpu:a100=2|9|\nlow||requeue|||||\n",
        ),
        (
            "associations.txt",
            "Cluster|Account|User|Share|GrpTRESMins\nbig|root||1|\nbig| sci||5|cpu=1000\nbig|  phys||parent|\nbig|   phys|ada|2|\nbig| arts||1|\nother|root||1|\n",
        ),
        (
            "events.txt",
            "NodeName|TimeStart|TimeEnd|State|Reason|User\nc09|2026-01-01T00:00:00|Unknown|DOWN*|a|b|root\nc10|2026-01-01T00:00:00|Unknown|DOWN|a|root\ng1|2026-01-01T00:00:00|Unknown|IDLE+POWERED_DOWN||\nold1|2026-01-01T00:00:00|Unknown|DRAIN||\n",
        ),
        (
            "reservations.txt",
            "Name|TRES|NodeNames|TimeStart|TimeEnd\ncourse|cpu=7|g1|2026-01-02T00:00:00|2026-01-03T00:00:00\n",
        ),
    ]);
    let site = site.unwrap();
    let high = &site.qos[0];
    assert_eq!(
        (
            high.over_partition_qos,
            high.per_job.time,
            high.per_account.submitted_jobs
        ),
        (true, Some(86_400.0), Some(9))
    );
    assert_eq!(
        high.per_user.tres,
        tres(&[("mem", 1_572_864.0), ("gres/gpu:a100", 2.0)])
    );
    for setting in [
        "Flags=NoDecay (QOS high)",
        "State=IDLE+POWERED_DOWN (events.txt)",
    ] {
        assert!(site.ignored.contains(&setting.into()), "{setting}");
    }
    let parents: Vec<_> = site
        .associations
        .iter()
        .map(|entry| (entry.parent.as_deref(), entry.shares_of_parent))
        .collect();
    assert_eq!(
        parents,
        [
            (None, false),
            (None, false),
            (Some("sci"), true),
            (None, false),
            (None, false)
        ]
    );
    let calendar = site.calendar[1..].iter().map(|entry| {
        (
            entry.kind,
            entry.nodes[0].to_string(),
            entry.start.unwrap().on_trace(1_767_225_600.0),
        )
    });
    assert_eq!(
        calendar.collect::<Vec<_>>(),
        [
            (ClosureKind::Outage, "c-2[1-2]".into(), 0.0),
            (ClosureKind::Reservation, "g[1]".into(), 86_400.0)
        ]
    );
    assert!(site.assumed[0].contains("1 event on nodes that the site no longer has"));
}

#[test]
fn a_table_reads_the_same_in_aligned_columns_and_from_a_spreadsheet() {
    let read = |text: &str| {
        with_tables(&[("associations.txt", text)])
            .unwrap()
            .associations
    };
    let tree = read(
        "Account|User|GrpTRES|GrpTRESRunMins\nroot|||\n sci||cpu=4,node=1|cpu=60\n  phys|||\n   phys|ada||\n",
    );
    assert_eq!(tree[2].parent.as_deref(), Some("sci"));
    assert_eq!(tree[1].total.running_minutes, tres(&[("cpu", 60.0)]));
    let aligned = |accounts: [&str; 4]| {
        let row = |[account, user, tres, minutes, qos]: [&str; 5]| {
            format!("{account:>10} {user:>10} {tres:>13} {minutes:>13} {qos:>5} \n")
        };
        [
            ["Account", "User", "GrpTRES", "GrpTRESRunMin", "QOS"],
            [
                "----------",
                "----------",
                "-------------",
                "-------------",
                "-----",
            ],
            [accounts[0], "", "", "", "high+"],
            [accounts[1], "", "cpu=4,node=1", "cpu=60", ""],
            [accounts[2], "", "", "", ""],
            [accounts[3], "ada", "", "", ""],
        ]
        .map(row)
        .concat()
    };
    for text in [
        &aligned(["root      ", " sci      ", "  phys    ", "   phys   "]),
        "Our accounts\n\nAccount,User,GrpTRES,GrpTRESRunMins\nroot,,,\n sci,,\"cpu=4,node=1\",cpu=60\n  phys,,,\n   phys,ada,,\n,,,\n",
        "Account;User;GrpTRES;GrpTRESRunMins\nroot;;;\n sci;;cpu=4,node=1;cpu=60\n  phys;;;\n   phys;ada;;\n",
    ] {
        assert_eq!(read(text), tree, "{text}");
    }
    // Without `tree`, the spaces before a short name say nothing of its parent.
    let flat = read(&aligned(["root", "sci", "phys", "phys"]));
    assert!(flat.len() == 4 && flat.iter().all(|entry| entry.parent.is_none()));
}

#[test]
fn what_a_spreadsheet_does_to_values_changes_nothing() {
    let plain = with_tables(&[
        (
            "associations.txt",
            "Account|User|Share\nroot||1\na||40\nb||1000000\n",
        ),
        (
            "events.txt",
            "NodeName|State|Start|End\ng1|DOWN|2026-12-02T08:00:00|2026-12-25T08:00:00\n",
        ),
    ]);
    let saved = with_tables(&[
        (
            "associations.txt",
            "\"Account\"|\"User\"|\"Share\"\nroot||1\na||40.0\n\" b\"||1E+06\n",
        ),
        (
            "events.txt",
            "NodeName;State;Start;End\ng1;DOWN;02/12/2026 08:00;25/12/2026 08:00\n",
        ),
    ]);
    assert_eq!(saved.unwrap(), plain.unwrap());
}

#[test]
fn a_row_of_totals_is_no_qos() {
    let read = |last: &str| {
        let table = format!("Name;Priority;UsageFactor\nlow;40;1\nhigh;100;1\n{last}\n");
        with_tables(&[("qos.txt", &table)])
    };
    let refusal = read("Summe;140;2").unwrap_err().to_string();
    assert!(refusal.contains("a row of totals"), "{refusal}");
    assert_eq!(read("urgent;140;1").unwrap().qos.len(), 3);
}

#[test]
fn an_export_that_failed_is_said_to_be_empty() {
    let conf = "NodeName=n\nAccountingStorageEnforce=limits";
    let files = [
        ("slurm.conf", conf),
        ("qos.txt", ""),
        ("associations.txt", "Account|User\n"),
    ];
    let assumed = open(&files).unwrap().assumed.join(" ");
    for start in [
        "No partition",
        "qos.txt is missing or empty",
        "associations.txt is missing or empty",
    ] {
        assert!(assumed.contains(start), "{assumed}");
    }
}

#[test]
fn a_limit_that_is_not_read_is_listed() {
    let site = with_tables(&[
        (
            "qos.txt",
            "Name|MaxTRESPer|MaxJobsAccruePU|GraceTime\nq|cpu=2|5|00:00:00\n",
        ),
        ("associations.txt", "Account|User|Def QOS\na||gone\n"),
    ]);
    let mut ignored = site.unwrap().ignored;
    ignored.retain(|setting| setting.ends_with("(QOS q)") || setting.ends_with("association)"));
    assert_eq!(
        ignored,
        [
            "DefaultQOS=gone (an association)",
            "MaxJobsAccruePU=5 (QOS q)",
            "MaxTRESPer=cpu=2 (QOS q)"
        ]
    );
}

#[test]
fn spare_cpus_take_their_cores_and_later_releases_settings_are_read() {
    let conf = "NodeName=n CoresPerSocket=8 ThreadsPerCore=2 CpuSpecList=0-2\n\
        PreemptParameters=youngest_first,strict_order\n\
        AuthInfo=cred_expire=30\nSchedulerParameters=requeue_delay=5";
    let site = open(&[("slurm.conf", conf)]).unwrap();
    assert_eq!(
        (
            site.cores(),
            site.preemption.youngest_first,
            site.scheduler.requeue_delay
        ),
        (12, true, 5.0)
    );
    assert_eq!(site.ignored, ["PreemptParameters=strict_order"]);
}

#[test]
fn dates_are_read_in_the_zone_that_is_given() {
    let start = |zone| {
        Site::open_in(fixture("slurm/whole-nodes/a"), zone)
            .unwrap()
            .site
            .calendar[0]
            .start
            .unwrap()
            .on_trace(0.0)
    };
    assert_eq!(
        [start("UTC"), start("+02:00")],
        [1_798_220_419.0, 1_798_213_219.0]
    );
}

#[test]
fn a_fault_has_its_file_line_and_cause() {
    for (line, cause) in [
        ("NodeName=m[1-4 CPUs=2", "not of a form"),
        ("NodeName=m[1-4000000000]", "more than 1,048,576"),
        ("NodeName=n1", "`n1` is defined twice"),
        ("NodeName=m CPUs=0", "CPUs: expected at least 1"),
        ("NodeName=m Gres=gpu:a:b:c", "at most 255 GPUs"),
        ("PartitionName=p Nodes=n[1-3]", "defines the node `n3`"),
        ("PartitionName=p MaxTime=1:2:3:4", "expected a time"),
        (
            "SchedulerParameters=defer,bf_interval=soon",
            "bf_interval: expected a whole number",
        ),
        (
            "SchedulerType=sched/wiki",
            "sched/backfill or sched/builtin",
        ),
        ("Include slurm.conf", "in a circle"),
        ("Include missing.conf", "there is no file"),
        ("words without a key", "expected Key=value"),
    ] {
        let message = open(&[("slurm.conf", &format!("NodeName=n[1-2]\n{line}\n"))])
            .unwrap_err()
            .to_string();
        assert!(
            message.contains("slurm.conf: line 2,") && message.contains(cause),
            "{message}"
        );
    }
    for (name, text, place) in [
        (
            "qos.txt",
            "      Name   Priority\n    normal          0\n",
            "qos.txt: line 1,",
        ),
        (
            "qos.txt",
            "  Name Priority\n------ --------\nnorma+        0\n",
            "qos.txt: line 3, column 1: Name: sacctmgr cut",
        ),
        ("qos.txt", "Name;MaxWall\n\na;12:00\n", "qos.txt: line 3,"),
        (
            "qos.txt",
            "Name|GrpTRES\na|\nb|cpu=some\n",
            "qos.txt: line 3,",
        ),
        (
            "associations.txt",
            "Account|User|Share\nroot|\n",
            "associations.txt: line 2,",
        ),
        (
            "events.txt",
            "NodeName|State|TimeStart\ng1|DOWN|yesterday\n",
            "events.txt: line 2,",
        ),
        (
            "events.txt",
            "NodeName|State|TimeStart\ng1|DOWN|46381.73\n",
            "events.txt: line 2,",
        ),
        (
            "reservations.txt",
            "Name|TimeStart\ncourse|46381\n",
            "reservations.txt: line 2,",
        ),
    ] {
        let message = with_tables(&[(name, text)]).unwrap_err().to_string();
        assert!(message.contains(place), "{message}");
    }
    assert!(
        open(&[])
            .unwrap_err()
            .to_string()
            .contains("neither a slurm.conf")
    );
    assert!(
        open(&[("slurm.conf", "")])
            .unwrap_err()
            .to_string()
            .contains("no nodes are defined")
    );
}

#[test]
fn host_lists_keep_their_padding() {
    assert_eq!(
        expand_hosts("r[1-2]n[09-10,7], x").unwrap().join(" "),
        "r1n09 r1n10 r1n7 r2n09 r2n10 r2n7 x"
    );
    assert!(
        ["a[2-1]", "a]", "a[]", "a[[1]]"]
            .iter()
            .all(|list| expand_hosts(list).is_err())
    );
}
