//! Every variable, restriction and update mode at work. A task is known by its work.

use gridloom_policy::dispatch::{Decision, Dispatcher, Factory, Report, Request, Slave, TaskId};
use gridloom_policy::rules;
use proptest::prelude::*;

use crate::sent;

fn slaves() -> Vec<Slave> {
    vec![
        Slave::new("a", 100.0).with_link(50.0, 0.0).with_owner(0),
        Slave::new("b", 400.0).with_link(10.0, 0.0).with_owner(1),
        Slave::new("c", 200.0).with_link(90.0, 0.0),
    ]
}

fn master(header: &str, task_rule: &str, resource_rule: &str) -> Dispatcher {
    let text = format!(
        "SCHEDULER S {header} TASK SCHEDULER: {task_rule} RESOURCE SCHEDULER: {resource_rule}"
    );
    let policy = Factory::from(rules::parse(&text).unwrap()).build();
    let mut master = Dispatcher::new(policy, slaves());
    master.start(0.0).unwrap();
    master
}

fn task(work: f64) -> Request {
    Request::new(0.0, work, 0.0)
}

/// Submits the tasks in one instant; gives their ids and what was sent.
fn submit(master: &mut Dispatcher, tasks: &[Request]) -> (Vec<TaskId>, Vec<(f64, usize)>) {
    let (mut ids, mut sendings) = (Vec::new(), Vec::new());
    for task in tasks {
        ids.push(master.submit(0.0, *task).unwrap());
        sendings.extend(sent(master));
    }
    master.settle(0.0).unwrap();
    sendings.extend(sent(master));
    (ids, sendings)
}

fn finish(master: &mut Dispatcher, task: TaskId, slave: usize) -> Vec<(f64, usize)> {
    master.finish(1.0, task, slave).unwrap();
    [sent(master), submit(master, &[]).1].concat()
}

fn places(resource_rule: &str, tasks: &[Request]) -> Vec<usize> {
    let (_, sendings) = submit(&mut master("STATIC", "FIFO", resource_rule), tasks);
    sendings.iter().map(|&(_, slave)| slave).collect()
}

#[test]
fn task_variables_order_the_arrivals_of_one_instant() {
    let tasks = [
        Request::new(5.0, 2.0, 30.0).with_user(1),
        Request::new(4.0, 3.0, 10.0).with_user(0),
        Request::new(6.0, 1.0, 20.0).with_user(2),
        Request::new(7.0, 4.0, 20.0).with_user(1),
    ];
    for (rule, expected) in [
        ("FIFO", [2, 3, 1, 4]),
        ("CRESCENT([TCP])", [1, 2, 3, 4]),
        ("DECREASING([TC])", [2, 1, 4, 3]),
        ("CRESCENT([TCR])", [3, 2, 1, 4]),
        ("CRESCENT([NTS])", [3, 1, 2, 4]),
        ("DECREASING([PCU])", [2, 4, 3, 1]),
        ("CRESCENT([TCP] - [10] * [NTS])", [2, 4, 1, 3]),
        ("DECREASING(([TCP] - 2) / ([TCP] - 2))", [3, 1, 4, 2]),
    ] {
        let (_, sendings) = submit(&mut master("STATIC", rule, "FIFO"), &tasks);
        let order: Vec<_> = sendings.iter().map(|&(work, _)| work as u8).collect();
        assert_eq!(order, expected, "{rule}");
    }
}

#[test]
fn a_result_changes_the_rank_of_its_user_s_waiting_tasks() {
    for rule in ["CRESCENT([NTC])", "CRESCENT([NTC] + [TCP] / 100)"] {
        let mut master = master("STATIC RESTRICT 1 TASKPER RESOURCE", rule, "FIFO");
        let tasks = [
            task(1.0),
            task(2.0),
            task(3.0),
            task(4.0),
            task(5.0).with_user(1),
        ];
        let (ids, _) = submit(&mut master, &tasks);
        assert_eq!(finish(&mut master, ids[1], 1), [(5.0, 1)], "{rule}");
    }
    // One result turns the order of this user's tasks round.
    let rule = "CRESCENT([TCP] * (0.5 - [NTC]))";
    let mut master = master("STATIC RESTRICT 1 TASKPER USER", rule, "FIFO");
    let (ids, _) = submit(&mut master, &[1.0, 2.0, 3.0].map(task));
    assert_eq!(finish(&mut master, ids[0], 0), [(3.0, 1)]);
}

#[test]
fn resource_variables_choose_the_slave() {
    let tasks = [(900.0, 1.0), (100.0, 900.0), (300.0, 1.0), (100.0, 1.0)];
    let tasks = tasks.map(|(work, data)| Request::new(0.0, work, data));
    for (rule, expected) in [
        ("FIFO", [0, 1, 2, 0]),
        ("DECREASING([PP])", [1, 1, 1, 1]),
        ("DECREASING([LC])", [2, 2, 2, 2]),
        ("CRESCENT([NTE])", [0, 1, 2, 0]),
        ("CRESCENT([MFE])", [0, 1, 2, 1]),
        ("CRESCENT(([MFE] + [TCT]) / [PP])", [1, 2, 2, 0]),
        ("CRESCENT([TCT] / [PP] + [TCMT] / [LC])", [1, 2, 1, 1]),
        // An idle slave is worth infinity, so each is used once before power counts.
        ("DECREASING([PP] / [NTE])", [0, 1, 2, 1]),
        // An idle slave is worth 0/0, which comes last.
        ("DECREASING([MFE] / [NTE])", [0, 0, 0, 0]),
        ("CRESCENT([TCT] * [MFE] / [NTE])", [0, 0, 0, 0]),
    ] {
        assert_eq!(places(rule, &tasks), expected, "{rule}");
    }
}

#[test]
fn a_restriction_per_resource_keeps_to_its_number() {
    let mut master = master(
        "STATIC RESTRICT 2 TASKPER RESOURCE",
        "FIFO",
        "DECREASING([PP])",
    );
    let (ids, sendings) = submit(&mut master, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0].map(task));
    assert_eq!(
        sendings,
        [(1.0, 1), (2.0, 1), (3.0, 2), (4.0, 2), (5.0, 0), (6.0, 0)]
    );
    assert_eq!(finish(&mut master, ids[3], 2), [(7.0, 2)]);
}

#[test]
fn a_restriction_per_user_lets_other_users_pass() {
    let mut master = master("STATIC RESTRICT 2 TASKPER USER", "FIFO", "FIFO");
    let (ids, sendings) = submit(
        &mut master,
        &[task(1.0), task(2.0), task(3.0), task(4.0).with_user(1)],
    );
    assert_eq!(sendings, [(1.0, 0), (2.0, 1), (4.0, 2)]);
    assert_eq!(finish(&mut master, ids[3], 2), []);
    assert_eq!(finish(&mut master, ids[0], 0), [(3.0, 0)]);
}

#[test]
fn random_rules_choose_evenly() {
    let (mut tasks, mut slaves) = ([0; 3], [0; 3]);
    let text = "SCHEDULER S STATIC RESTRICT 9 TASKPER USER TASK SCHEDULER: RANDOM RESOURCE SCHEDULER: RANDOM";
    let factory = Factory::from(rules::parse(text).unwrap());
    for seed in 0..900 {
        let mut master = Dispatcher::new(factory.build(), self::slaves()).with_seed(seed);
        master.start(0.0).unwrap();
        let (work, slave) =
            submit(&mut master, &[task(0.0), task(1.0), task(2.0).with_user(1)]).1[0];
        tasks[work as usize] += 1;
        slaves[slave] += 1;
    }
    // Each count has a mean of 300 and a standard deviation of 14.
    assert!(
        tasks
            .iter()
            .chain(&slaves)
            .all(|count| (250..350).contains(count))
    );
}

#[test]
fn each_update_mode_polls_at_its_own_event() {
    let polls = |master: &Dispatcher| {
        let is_poll = |decision: &&Decision| matches!(decision, Decision::Poll { .. });
        master.decisions().iter().filter(is_poll).count()
    };
    // The second task enters at 1, is sent at 2 when the first completes, and completes at 3.
    for (mode, expected, period) in [
        ("STATIC", [0, 0, 0], None),
        ("DYNAMIC TASK ENTRY", [3, 0, 0], None),
        ("DYNAMIC TASK DISPACTH", [0, 3, 0], None),
        ("DYNAMIC TASK DISPATCH", [0, 3, 0], None),
        ("DYNAMIC TASK COMPLETED", [0, 3, 3], None),
        ("DYNAMIC TIME INTERVAL 7", [0, 0, 0], Some(7.0)),
    ] {
        let mut master = master(&format!("RESTRICT 1 TASKPER USER {mode}"), "FIFO", "FIFO");
        let first = master.submit(0.0, task(1.0)).unwrap();
        let second = master.submit(1.0, task(2.0)).unwrap();
        let at_entry = polls(&master);
        master.finish(2.0, first, 0).unwrap();
        assert_eq!(sent(&master), [(2.0, 1)], "{mode}");
        let at_dispatch = polls(&master);
        master.finish(3.0, second, 1).unwrap();
        assert_eq!([at_entry, at_dispatch, polls(&master)], expected, "{mode}");
        assert_eq!(master.poll_period(), period);
    }
}

#[test]
fn a_report_adds_other_masters_tasks_and_takes_off_progress() {
    let after = |rule, slave: usize, progress, others: (usize, f64)| {
        let mut master = master("DYNAMIC TIME INTERVAL 1", "FIFO", rule);
        let (ids, _) = submit(&mut master, &[10.0, 20.0, 30.0].map(task));
        let running = [master.view(1.0).task(ids[slave]).unwrap()];
        let report = Report::new(slave, &[], &running).with_progress(progress);
        master
            .report(1.0, &report.with_others(others.0, others.1))
            .unwrap();
        submit(&mut master, &[task(1.0)]).1[0].1
    };
    assert_eq!(after("CRESCENT([MFE])", 2, 19.0, (0, 0.0)), 0);
    assert_eq!(after("CRESCENT([MFE])", 2, 21.0, (0, 0.0)), 2);
    assert_eq!(after("CRESCENT([MFE])", 0, 0.0, (1, 11.0)), 1);
    assert_eq!(after("CRESCENT([NTE])", 0, 0.0, (1, 0.0)), 1);
}

/// An expression's text, and its value for each idle slave and a task of 3 MFlop.
fn valued_expression() -> impl Strategy<Value = (String, [f64; 3])> {
    let operand = prop::sample::select(vec![
        ("[PP]".to_owned(), [100.0, 400.0, 200.0]),
        ("[LC]".to_owned(), [50.0, 10.0, 90.0]),
        ("[TCT]".to_owned(), [3.0; 3]),
        ("[-2.5]".to_owned(), [-2.5; 3]),
    ]);
    operand.prop_recursive(4, 16, 3, |inner| {
        (inner.clone(), inner.clone(), inner, 0..4).prop_map(|((a, x), (b, y), (c, z), shape)| {
            let (text, value): (_, fn(f64, f64, f64) -> f64) = match shape {
                0 => (format!("({a} - {b} * {c})"), |x, y, z| x - y * z),
                1 => (format!("({a} - {b} - {c})"), |x, y, z| x - y - z),
                2 => (format!("({a} / {b} / {c})"), |x, y, z| x / y / z),
                _ => (format!("(-{a} * {b} + {c})"), |x, y, z| -x * y + z),
            };
            (text, [0, 1, 2].map(|at| value(x[at], y[at], z[at])))
        })
    })
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn expressions_have_rust_s_arithmetic((text, values) in valued_expression()) {
        prop_assume!(values.iter().all(|value| value.is_finite()));
        prop_assume!(rules::Expression::parse(&text, rules::Scope::Resource).is_ok());
        for (kind, extreme) in [("CRESCENT", f64::min as fn(_, _) -> _), ("DECREASING", f64::max)] {
            let best = values.into_iter().reduce(extreme).unwrap();
            let first = values.iter().position(|value| *value == best).unwrap();
            prop_assert_eq!(places(&format!("{kind}({text})"), &[task(3.0)]), [first]);
        }
    }
}
