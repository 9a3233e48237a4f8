//! Users publish these schedules, so work on speed must leave them as they are, to the last bit and
//! in the order of leaving. The reference schedulers say that they are right; this, that they stay.

use gridloom_batch::policy::Builtin;
use gridloom_batch::{Job, JobOutcome, Overrun, Rules, Simulator};

/// Synthetic jobs on a grid of 10 s, which overload the pool and let it drain by turns.
fn waves(nodes: u32, widest: u64, count: u64) -> Vec<Job> {
    let mut state = u64::from(nodes);
    let mut below = |limit: u64| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) % limit
    };
    let mut clock = -500.0;
    let job = |id: u64| {
        let most = 1 + below(widest);
        let (width, run_time) = (1 + below(most), 10.0 * below(100) as f64);
        let load = if id % 600 < 300 { 3.0 } else { 0.5 };
        clock += width as f64 * run_time / (load * f64::from(nodes));
        Job::new(id, 10.0 * (clock / 10.0).floor())
            .with_run_time(run_time)
            .with_processors(width as u32)
            .with_requested_time(run_time + 10.0 * below(60) as f64 - 100.0)
            .with_user(below(5))
    };
    (0..count).map(job).collect()
}

fn fingerprint(policy: Builtin) -> u64 {
    let mut hash = 0;
    let mut note = |outcome: &JobOutcome| {
        let run = outcome.execution.as_ref().unwrap();
        let id = outcome.id.as_number().unwrap();
        for word in [id, run.start.to_bits(), run.released.to_bits()] {
            hash = u64::rotate_left(hash ^ word, 23).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
    };
    let late = Rules::new()
        .with_overrun(Overrun::Extend)
        .with_allocation_delay(5.0)
        .with_release_delay(0.1);
    let count = if policy == Builtin::Conservative {
        200
    } else {
        1200
    };
    for (nodes, widest) in [(16, 16), (100, 12), (150, 4), (400, 60)] {
        let jobs = waves(nodes, widest, count);
        for rules in [Rules::new(), late] {
            let simulator = Simulator::new(nodes).with_rules(rules);
            simulator.run(&jobs, policy.build(), &mut note).unwrap();
        }
    }
    hash
}

#[test]
fn every_policy_keeps_its_schedule() {
    let released = 9;
    let found = Builtin::ALL[..released]
        .iter()
        .map(|&policy| (policy.name(), fingerprint(policy)));
    assert_eq!(
        found.collect::<Vec<_>>(),
        [
            ("fcfs", 0xf4d4_727e_c7fc_0aa8),
            ("fill-in", 0x83d8_499a_009a_13e3),
            ("easy", 0xdb35_95fa_aed4_e506),
            ("conservative", 0x923e_db21_73d5_6031),
            ("shortest-job-first", 0xd587_2383_756e_d5b8),
            ("easy-shortest", 0x2382_dd13_802a_43ad),
            ("easy-widest", 0x7c31_f00d_8485_4bd2),
            ("easy-expansion", 0xc136_3e24_304b_a92c),
            ("fair-share", 0xbb14_16a0_b7a2_be7a)
        ]
    );
}
