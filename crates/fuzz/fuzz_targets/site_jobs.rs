//! Any trace, with its lists of resources and its submit lines, replays on a site or is refused.
#![no_main]

use gridloom::cluster::policy::Slurm;
use gridloom::cluster::{NodeType, Simulator, Site, trace};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(workload) = gridloom::trace::Reader::new(bytes).and_then(trace::read) else {
        return;
    };
    let nodes = NodeType::new("n", 4, 8)
        .with_memory(8000)
        .with_gpus("a100", 2);
    let simulator = Simulator::new(&Site::new("small").with_node_type(nodes.with_feature("ib")));
    if let Ok(summary) = simulator.unwrap().run(&workload.jobs, Slurm::new(), ()) {
        assert_eq!(summary.read, workload.jobs.len() as u64);
    }
});
