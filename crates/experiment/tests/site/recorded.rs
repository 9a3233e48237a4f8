//! Predictions against what a real Slurm then did, and verdicts on real logs.

use std::path::{Path, PathBuf};

use gridloom_batch::{Rules, Width};
use gridloom_cluster::Site;
use gridloom_experiment::batch::{self, TraceFile};
use gridloom_experiment::fidelity::Verdict;
use gridloom_experiment::site::{Question, Scenario, Workload, draft};
use gridloom_trace::ReadOptions;

fn recording(name: &str) -> (PathBuf, TraceFile) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../fixtures/slurm")
        .join(name);
    let trace = TraceFile::new(folder.join("jobs.sacct.gz"));
    (folder, trace)
}

fn shared(name: &str) -> TraceFile {
    TraceFile::new(
        Path::new(&std::env::var("GRIDLOOM_SHARED").unwrap())
            .join("data/traces")
            .join(name),
    )
}

#[test]
fn the_effect_of_more_nodes_is_predicted_within_eight_points() {
    // Slurm's mean wait fell by so much when the same jobs were run again with these nodes.
    let changes = [("add:gpu=1", -31.0), ("add:cpu=2", -10.0)];
    let question = changes.iter().fold(Question::new(), |question, (text, _)| {
        question.with_variant(text.parse().unwrap())
    });
    for run in ["backfill/a", "backfill/b"] {
        let (folder, trace) = recording(run);
        let plan = question
            .answer(&Scenario::new(
                Workload::read(&trace).unwrap(),
                Site::open(folder).unwrap().site,
            ))
            .unwrap();
        assert_eq!(plan.fidelity.verdict, Verdict::Close);
        for (what_if, (_, shown)) in plan.what_ifs.iter().zip(changes) {
            let predicted = what_if.standing.change.unwrap().mean_wait_pct.unwrap();
            assert!(
                (predicted - shown).abs() <= 8.0,
                "{run}, {}: {predicted}",
                what_if.name
            );
        }
    }
}

#[test]
fn a_draft_finds_the_nodes_of_the_recorded_cluster() {
    let (_, trace) = recording("backfill/a");
    assert_eq!(
        batch::Scenario::new(trace.clone())
            .fidelity()
            .unwrap()
            .verdict,
        Verdict::Poor
    );
    let site = draft(&trace).unwrap();
    let mut types: Vec<_> = site
        .node_types
        .iter()
        .map(|node| (&*node.name, node.count, node.cores, node.gpu_count()))
        .collect();
    types.sort_unstable();
    assert_eq!(
        types,
        [("big", 2, 16, 0), ("cpu", 8, 8, 0), ("gpu", 2, 8, 4)]
    );
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn shared_xdmod_is_poor_on_one_pool_and_close_on_its_draft() {
    let columns = "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,Start,End,Elapsed,ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,JobName";
    let trace = shared("xdmod-phillips.sacct.gz")
        .with_options(ReadOptions::new().with_columns(columns.split(',')));
    assert_eq!(
        batch::Scenario::new(trace.clone())
            .fidelity()
            .unwrap()
            .verdict,
        Verdict::Poor
    );
    let run = Scenario::new(Workload::read(&trace).unwrap(), draft(&trace).unwrap())
        .run()
        .unwrap()
        .pool;
    assert_eq!(run.fidelity.unwrap().verdict, Verdict::Close);
    assert!(run.comparison.unwrap().wait_correlation >= Some(0.95));
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn shared_schedule_of_another_easy_is_close() {
    let scenario = batch::Scenario::new(shared("KTH-SP2-pyss-easy.swf.gz")).with_nodes(100);
    let run = scenario
        .with_rules(Rules::new().with_width(Width::Requested))
        .run()
        .unwrap();
    assert_eq!(run.fidelity.unwrap().verdict, Verdict::Close);
}
