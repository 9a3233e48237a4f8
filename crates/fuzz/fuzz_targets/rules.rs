//! Any rule file is refused with its place, or prints back the same and places every task.
#![no_main]

use gridloom::policy::dispatch::{Decision, Dispatcher, Factory, Request, Slave};
use gridloom::policy::rules::{self, Error, Rules};

fn places_every_task(rules: Rules) {
    let slaves = vec![
        Slave::new("a", 1.0).with_owner(0),
        Slave::new("b", 3.0).with_link(5.0, 0.1),
    ];
    let mut master = Dispatcher::new(Factory::from(rules).build(), slaves);
    let (mut arrivals, mut out, mut must_settle) = (0..6_u8, Vec::new(), false);
    master.start(0.0).unwrap();
    loop {
        for decision in master.decisions() {
            match *decision {
                Decision::Send { task, slave } => out.push((task, slave)),
                Decision::Settle => must_settle = true,
                _ => {}
            }
        }
        if let Some(at) = arrivals.next() {
            let task = Request::new(0.0, at.into(), (at % 3).into()).with_user((at % 2).into());
            master.submit(0.0, task).unwrap();
        } else if std::mem::take(&mut must_settle) {
            master.settle(0.0).unwrap();
        } else if let Some((task, slave)) = out.pop() {
            master.finish(0.0, task, slave).unwrap();
        } else {
            return assert_eq!(master.open_tasks(), 0);
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match rules::read(bytes) {
        Ok(rules) => {
            assert_eq!(rules::parse(&rules::print(&rules)).unwrap(), rules);
            places_every_task(rules);
        }
        Err(Error::Text(faults)) => {
            assert!(faults.has_errors());
            let mut spans = faults.iter().flat_map(|fault| fault.span.clone());
            assert!(spans.all(|span| faults.text().get(span).is_some()));
        }
        Err(_) => {}
    }
});
