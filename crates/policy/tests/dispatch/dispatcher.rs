//! The books that a policy sees, and the decisions that are refused.

use gridloom_policy::dispatch::{
    Decision, Decisions, Dispatcher, Error, Factory, Moment, Policy, Release, Request, Slave,
    TaskId, Traffic, View,
};

use crate::sent;

/// Answers every arrival in the same way.
struct Scripted(fn(TaskId, &mut Decisions));

impl Policy for Scripted {
    fn on_arrival(&mut self, task: &Request, _: &View, decisions: &mut Decisions) {
        self.0(task.id, decisions);
    }
}

fn master(script: fn(TaskId, &mut Decisions)) -> Dispatcher {
    let slaves = vec![Slave::new("a", 1.0), Slave::new("b", 1.0)];
    let mut master = Dispatcher::new(Box::new(Scripted(script)), slaves);
    master.start(0.0).unwrap();
    master
}

fn task() -> Request {
    Request::new(0.0, 7.0, 0.0)
}

fn to_both(task: TaskId, decisions: &mut Decisions) {
    decisions.send(task, 0);
    decisions.send(task, 1);
}

#[test]
fn impossible_decisions_are_errors() {
    let refusal = |script| master(script).submit(0.0, task()).unwrap_err();
    assert!(matches!(
        refusal(|task, out| out.send(task, 2)),
        Error::UnknownSlave { slave: 2, .. }
    ));
    assert!(matches!(
        refusal(|_, out| out.poll(9)),
        Error::UnknownSlave { slave: 9, .. }
    ));
    assert_eq!(
        refusal(|_, out| out.send(TaskId::default(), 0)),
        Error::UnknownTask
    );
    assert!(matches!(
        refusal(|_, out| out.wake_in(-1.0, 0)),
        Error::BadDelay { .. }
    ));
    let twice = refusal(|task, out| (0..2).for_each(|_| out.send(task, 1)));
    assert!(twice.to_string().contains("`b`"));
}

#[test]
fn no_policy_starts_without_slaves() {
    for name in Factory::names() {
        let policy = Factory::named(name).unwrap().build();
        assert_eq!(
            Dispatcher::new(policy, Vec::new()).start(0.0),
            Err(Error::NoSlaves)
        );
    }
}

#[test]
fn the_first_result_cancels_the_other_copies() {
    let mut master = master(to_both);
    let task = master.submit(0.0, task()).unwrap();
    assert!(
        master
            .view(0.0)
            .slaves()
            .iter()
            .all(|slave| slave.outstanding_work == 7.0)
    );
    master.finish(1.0, task, 1).unwrap();
    assert_eq!(master.decisions(), [Decision::Cancel { task, slave: 0 }]);
    master.finish(2.0, task, 0).unwrap();
    assert_eq!(master.view(2.0).users()[0].completed, 1);
    assert!(
        master
            .view(2.0)
            .slaves()
            .iter()
            .all(|slave| slave.outstanding == 0)
    );
    assert_eq!(master.open_tasks(), 0);
}

#[test]
fn a_task_arrives_again_only_when_its_last_copy_is_lost() {
    let mut master = master(to_both);
    let task = master.submit(0.0, task()).unwrap();
    master.take_back(1.0, task, 0, Release::Lost).unwrap();
    assert_eq!(sent(&master), []);
    master.take_back(2.0, task, 1, Release::Lost).unwrap();
    assert_eq!(sent(&master), [(7.0, 0), (7.0, 1)]);
    assert_eq!(master.view(2.0).users()[0].submitted, 1);
}

#[test]
fn a_late_result_does_not_finish_the_next_task_in_its_slot() {
    let mut master = master(to_both);
    let old = master.submit(0.0, task()).unwrap();
    master.finish(1.0, old, 0).unwrap();
    let new = master.submit(1.0, task()).unwrap();
    assert_eq!(new.index(), old.index());
    master.finish(2.0, old, 1).unwrap();
    assert_eq!(master.open_tasks(), 1);
}

#[test]
fn policies_are_found_by_ispd_s_names() {
    for (written, name) in [
        ("RoundRobin", "round-robin"),
        ("RR", "round-robin"),
        ("DynamicFPLTF", "dynamic-fpltf"),
        ("WQR", "wqr"),
        ("M_OSEP", "m-osep"),
        ("MinMin", "min-min"),
    ] {
        assert_eq!(Factory::named(written).unwrap().name(), name);
    }
    let typo = Factory::named("suferage").unwrap_err().to_string();
    assert!(typo.contains("did you mean `sufferage`?"), "{typo}");
}

/// A link that carries something else until the given time.
struct BusyUntil(f64);

impl Traffic for BusyUntil {
    fn transfer_time(&self, now: f64, _: usize, _: f64) -> f64 {
        (self.0 - now).max(0.0)
    }
}

#[test]
fn network_aware_waits_out_a_queue_in_few_steps_however_small_its_lead() {
    for lead in [3e-9, 1e-7, 1e-5, 1e-3, 1.0] {
        let policy = Factory::named("network-aware").unwrap().build();
        let mut master = Dispatcher::new(policy, vec![Slave::new("a", 1.0)]);
        master.start(0.0).unwrap();
        master.submit(0.0, task()).unwrap();
        master.settle(0.0).unwrap();
        // The first task ends at 7 s, and the second would land a little before that.
        let (link, mut now, mut looks) = (BusyUntil(7.0 - lead), 1.0, 0);
        master.submit(now, task()).unwrap();
        master.settle(Moment::new(now, &link)).unwrap();
        while let [Decision::Wake { delay, token }] = *master.decisions() {
            (now, looks) = (now + delay, looks + 1);
            assert!(looks < 25_000, "still waiting at {now} s, for {lead} s");
            master.wake(now, token).unwrap();
            master.settle(Moment::new(now, &link)).unwrap();
        }
        assert_eq!(sent(&master), [(7.0, 0)]);
        assert!((now - 7.0).abs() < 1e-6, "sent at {now} s");
    }
}

#[test]
fn misuse_by_a_simulator_is_an_error() {
    for name in Factory::names() {
        let policy = || Factory::named(name).unwrap().build();
        let mut without_slaves = Dispatcher::new(policy(), Vec::new());
        assert_eq!(without_slaves.submit(0.0, task()), Err(Error::NoSlaves));

        let mut never_started = Dispatcher::new(policy(), vec![Slave::new("a", 1.0)]);
        let id = never_started.submit(5.0, task()).unwrap();
        never_started.settle(5.0).unwrap();
        assert!(never_started.view(5.0).holders(id).eq([0]), "{name}");
        for time in [f64::NAN, f64::INFINITY] {
            let refusal = never_started.finish(time, id, 0);
            assert!(matches!(refusal, Err(Error::BadTime { .. })), "{name}");
        }
        for bad in [
            Request::new(5.0, f64::NAN, 0.0),
            Request::new(5.0, 1.0, -1.0),
            task().with_user(usize::MAX),
        ] {
            assert_eq!(never_started.submit(5.0, bad), Err(Error::BadTask));
        }
        assert_eq!(never_started.decide(5.0, |_, _| {}), Err(Error::NotManual));
    }
}

#[test]
fn a_used_policy_starts_afresh() {
    /// Hands out a copy of the policy that it wraps, in the state that a run has left.
    struct Spy(Box<dyn Policy>, std::sync::mpsc::Sender<Box<dyn Policy>>);

    impl Policy for Spy {
        fn on_start(&mut self, view: &View, decisions: &mut Decisions) {
            self.0.on_start(view, decisions);
        }

        fn on_arrival(&mut self, task: &Request, view: &View, decisions: &mut Decisions) {
            self.0.on_arrival(task, view, decisions);
            self.1.send(self.0.fork().unwrap()).unwrap();
        }

        fn on_settled(&mut self, view: &View, decisions: &mut Decisions) {
            self.0.on_settled(view, decisions);
        }
    }

    let decisions = |policy, slaves: u64| {
        let mut master = Dispatcher::new(
            policy,
            (0..slaves).map(|name| Slave::new(name, 1.0)).collect(),
        );
        master.start(0.0).unwrap();
        let mut all = Vec::new();
        for _ in 0..7 {
            master.submit(0.0, task()).unwrap();
            all.extend_from_slice(master.decisions());
            master.settle(0.0).unwrap();
            all.extend_from_slice(master.decisions());
        }
        all
    };
    for name in Factory::names() {
        let (fresh, (sender, copies)) = (
            || Factory::named(name).unwrap().build(),
            std::sync::mpsc::channel(),
        );
        decisions(Box::new(Spy(fresh(), sender)), 5);
        assert_eq!(
            decisions(copies.iter().last().unwrap(), 3),
            decisions(fresh(), 3),
            "{name}"
        );
    }
}
