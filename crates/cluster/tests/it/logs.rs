//! Records of a trace as jobs.

use gridloom_cluster::trace::{Workload, read};
use gridloom_cluster::{Array, Dependency, Gpus, Memory};
use gridloom_trace::Reader;

const T: f64 = 1.8e9;

/// A log of `rows`, whose times count from `T`, after the columns that every test needs.
fn log(columns: &str, rows: &[(&str, &str, [i32; 4], &str)]) -> Workload {
    let mut text = format!("JobID|State|Submit|Eligible|Start|End|NCPUS|{columns}\n");
    for (id, state, times, rest) in rows {
        let times = times.map(|time| {
            if time < 0 {
                "Unknown".into()
            } else {
                (T + f64::from(time)).to_string()
            }
        });
        text += &format!("{id}|{state}|{}|8|{rest}\n", times.join("|"));
    }
    read(Reader::new(text.as_bytes()).unwrap()).unwrap()
}

const RAN: [i32; 4] = [0, 40, 50, 60];

#[test]
fn resources_come_from_old_and_new_columns() {
    let new = log(
        "NNodes|ReqTRES|AllocTRES",
        &[
            (
                "1",
                "COMPLETED",
                RAN,
                "2|cpu=8,node=2,gres/gpu=4,gres/gpu:a100=4|cpu=8,mem=62.50G,node=2",
            ),
            (
                "2",
                "COMPLETED",
                RAN,
                "3|cpu=8,node=1|cpu=8,mem=8000M,node=3",
            ),
            (
                "3",
                "COMPLETED",
                RAN,
                "1|cpu=8,node=1|cpu=8,mem=186.53G,node=1",
            ),
        ],
    );
    let shapes: Vec<_> = new
        .jobs
        .iter()
        .map(|job| (job.base.nodes, job.memory.unwrap()))
        .collect();
    assert_eq!(
        shapes,
        [
            (Some(2), Memory::PerNode(32_000)),
            (None, Memory::PerCore(1000)),
            (Some(1), Memory::PerNode(191_001))
        ]
    );
    assert_eq!(new.jobs[0].gpus, Some(Gpus::new(2, Some("a100".into()))));

    let old = &log(
        "NNodes|ReqGRES|ReqMem",
        &[("1", "COMPLETED", RAN, "2|gpu:4|1000Mc")],
    )
    .jobs[0];
    assert_eq!(
        (old.memory, &old.gpus),
        (Some(Memory::PerNode(4000)), &Some(Gpus::new(2, None)))
    );
}

#[test]
fn the_submit_line_explains_a_wait_or_else_eligible_stands_in() {
    let workload = log(
        "Partition|SubmitLine",
        &[
            (
                "1_1",
                "COMPLETED",
                RAN,
                "a|sbatch -a 1-9%2 --exclusive -p b,a run.sh --hold",
            ),
            (
                "2",
                "COMPLETED",
                RAN,
                "a|sbatch -d afterok:1,after:1_1 --begin now+1minute -C ib --no-requeue run.sh",
            ),
            (
                "3",
                "COMPLETED",
                RAN,
                "a|sbatch --dependency=afterok:99 run.sh",
            ),
            (
                "4",
                "COMPLETED",
                RAN,
                "a|sbatch --dependency=afterok:2?afterok:3 run.sh",
            ),
            ("5", "COMPLETED", RAN, "a|sbatch -H run.sh"),
            ("6", "CANCELLED by 7", [0, -1, -1, 25], "a|sbatch run.sh"),
        ],
    );
    let jobs = &workload.jobs;
    assert_eq!(
        jobs.iter()
            .map(|job| job.base.eligible.unwrap() - T)
            .collect::<Vec<_>>(),
        [0.0, 60.0, 40.0, 40.0, 40.0, 25.0]
    );
    assert_eq!(
        (&jobs[0].array, jobs[0].exclusive, jobs[0].partitions.len()),
        (&Some(Array::new(1, Some(2))), true, 2)
    );
    assert_eq!(
        jobs[1].dependencies,
        [
            Dependency::Ended(1.into()),
            Dependency::Started("1_1".into())
        ]
    );
    assert_eq!(
        (jobs[1].feature_names().collect::<Vec<_>>(), jobs[1].requeue),
        (vec!["ib".into()], Some(false))
    );
    assert_eq!(
        (jobs[5].cancel_after, jobs[5].base.run_time),
        (Some(25.0), None)
    );
    assert!(
        workload.notes[0].contains("eligibility of 4 of the jobs"),
        "{:?}",
        workload.notes
    );
}

#[test]
fn a_switch_does_not_swallow_the_next_option() {
    for switch in ["--multi-prog", "--no-bell", "--kill-on-bad-exit", "-l"] {
        let line = format!("srun {switch} --exclusive run");
        let workload = log("SubmitLine", &[("1", "COMPLETED", RAN, &line)]);
        assert!(workload.jobs[0].exclusive, "{switch}");
    }
}

#[test]
fn attempts_are_one_job() {
    let workload = log(
        "NNodes",
        &[
            ("1", "PREEMPTED", [0, 0, 5, 20], "1"),
            ("2", "NODE_FAIL", [1, 1, 1, 8], "1"),
            ("3", "RESIZING", [2, 2, 3, 10], "1"),
            ("3", "COMPLETED", [10, 10, 10, 30], "1"),
            ("1", "COMPLETED", [20, 140, 150, 250], "1"),
        ],
    );
    let jobs = workload.jobs.iter().map(|job| {
        (
            job.base.submit - T,
            job.base.wait.unwrap(),
            job.base.run_time.unwrap(),
        )
    });
    assert_eq!(
        jobs.collect::<Vec<_>>(),
        [(0.0, 150.0, 100.0), (1.0, 0.0, 7.0), (2.0, 1.0, 27.0)]
    );
    assert!(
        workload.notes[0].contains("1 attempt after")
            && workload.notes[1].contains("1 job stopped")
    );
}

#[test]
fn an_archives_job_keeps_its_partition_queue_group_and_memory() {
    let swf = "; UnixStartTime: 1000\n1 5 0 60 4 -1 -1 4 100 2048 1 7 8 -1 2 3 -1 -1\n";
    let workload = read(Reader::new(swf.as_bytes()).unwrap()).unwrap();
    let job = &workload.jobs[0];
    assert_eq!(
        (&job.partitions[..], &job.qos, &job.account),
        (&[3.into()][..], &Some(2.into()), &Some(8.into()))
    );
    assert_eq!(
        (job.memory, workload.start_time, workload.notes.len()),
        (Some(Memory::PerCore(2)), Some(1000.0), 0)
    );
}
