//! Reading and printing rule files.

use gridloom_policy::rules::{
    self, Expression, MAX_BYTES, MAX_NESTING, MAX_OPERANDS, Rule, Rules, Scope, Update,
};
use proptest::prelude::*;

const CLEAN: &str = "SCHEDULER Partição
RESTRICT 2 TASKPER RESOURCE
DYNAMIC TIME INTERVAL 2.5
TASK SCHEDULER: DECREASING([TCP] - [0.5] * [TC])
RESOURCE SCHEDULER: RANDOM
";

fn faults(text: &str) -> String {
    rules::parse(text).unwrap_err().to_string()
}

fn with_resource_rule(expression: &str) -> String {
    format!("SCHEDULER S STATIC\nTASK SCHEDULER: FIFO\nRESOURCE SCHEDULER: CRESCENT({expression})")
}

#[test]
fn a_file_equals_the_values_that_it_spells() {
    let size = Expression::parse("[TCP]-[0.5]*[TC]", Scope::Task).unwrap();
    let built = Rules::new("Partição", Rule::Decreasing(size), Rule::Random)
        .and_then(|rules| rules.with_tasks_per_resource(2))
        .and_then(|rules| rules.with_update(Update::Interval(2.5)))
        .unwrap();
    assert_eq!(rules::parse(CLEAN).unwrap(), built);
    assert_eq!(rules::print(&built), CLEAN);
}

#[test]
fn the_first_release_s_file_still_opens() {
    let text = include_str!("../../../../fixtures/compat/v1/rules.gsx");
    let rules = rules::parse(text).unwrap();
    assert_eq!(
        (rules.tasks_per_resource(), rules.tasks_per_user()),
        (Some(2), Some(5))
    );
    assert_eq!(rules.update(), Update::TaskDispatch);
    assert_eq!(rules::print(&rules), text.replace("\r\n", "\n"));
}

#[test]
fn ordinary_variations_change_nothing() {
    let utf16 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [Vec<u8>; 10] = [
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', " // note\r").into(),
        CLEAN.replace(' ', " /* a\nnote */\t").into(),
        CLEAN.replace('\n', " ").trim().into(),
        CLEAN.replace('.', ",").replace('[', "[ ").into(),
        CLEAN.to_lowercase().replace("partição", "Partição").into(),
        CLEAN.lines().rev().collect::<Vec<_>>().join("\n\n").into(),
        CLEAN.replace("[0.5]", "+5e-1").into(),
        CLEAN.chars().map(|c| c as u8).collect(),
        utf16(format!("\u{feff}{CLEAN}")),
    ];
    for bytes in variants {
        assert_eq!(
            rules::read(&bytes[..]).unwrap(),
            rules::parse(CLEAN).unwrap()
        );
    }
}

#[test]
fn each_fault_is_reported_at_its_place() {
    for (from, to, expected) in [
        (
            "TASKPER",
            "TASKPR",
            "line 2, column 12: expected TASKPER, found `TASKPR` (did you",
        ),
        (
            "RESTRICT 2",
            "RESTRICT 0",
            "line 2, column 10: a restriction to 0 tasks",
        ),
        (
            "RESTRICT 2",
            "RESTRICT 1.5",
            "line 2, column 10: expected a whole number",
        ),
        (
            "RESTRICT 2",
            "RESTRICT 99999999999",
            "line 2, column 10: expected a whole number",
        ),
        (
            "2.5",
            "0",
            "line 3, column 23: expected an interval of at least",
        ),
        (
            "2.5",
            "1e999",
            "line 3, column 23: this number is too large",
        ),
        (
            "2.5",
            "1,500",
            "line 3, column 23: `1,500` can be read in two ways",
        ),
        (
            "[TC]",
            "[PP]",
            "line 4, column 45: `[PP]` (the slave's nominal power",
        ),
        (
            "[TC]",
            "[NTZ]",
            "line 4, column 45: expected a variable (TCP, TC,",
        ),
        (
            "[TC]",
            "TC",
            "line 4, column 44: a variable stands in brackets (write `[TC]`)",
        ),
        (
            "* [TC]",
            "/ (1 - [1])",
            "line 4, column 44: division by zero",
        ),
        (
            "[TC])",
            "[TC]",
            "line 5, column 1: expected an operator or `)`, found `RESOURCE`",
        ),
        (
            "RANDOM",
            "",
            "line 5, column 20: expected FIFO, RANDOM, CRESCENT or DECREASING",
        ),
        (
            "RANDOM",
            "RANDOM /* ",
            "line 5, column 28: this comment has no closing",
        ),
        (
            "RANDOM",
            "RANDOM STATIC",
            "line 5, column 28: a second update mode",
        ),
        (
            "RESOURCE SCHEDULER: RANDOM",
            "",
            "line 4, column 49: the scheduler has no resource rule",
        ),
    ] {
        let found = faults(&CLEAN.replace(from, to));
        assert!(
            found.starts_with(expected) && found.lines().count() == 1,
            "{found}"
        );
    }
}

#[test]
fn faults_in_several_clauses_are_reported_together() {
    let found = faults(
        &CLEAN
            .replace("DYNAMIC", "DINAMIC")
            .replace("RANDOM", "CRESCENT([TC])"),
    );
    let lines: Vec<_> = found.lines().map(|line| &line[..6]).collect();
    assert_eq!(lines, ["line 3", "line 5"]);
    assert_eq!(faults("").lines().count(), 4);
}

#[test]
fn sizes_are_accepted_up_to_their_limits_and_refused_beyond() {
    let nested = |depth| with_resource_rule(&("-(1+".repeat(depth) + "[PP]" + &")".repeat(depth)));
    let long = |operands: usize| with_resource_rule(&vec!["[PP]"; operands].join("+"));
    for text in [
        nested(MAX_NESTING),
        long(MAX_OPERANDS),
        with_resource_rule(&("-".repeat(99_999) + "1")),
    ] {
        let rules = rules::parse(&text).unwrap();
        assert_eq!(rules::parse(&rules::print(&rules)).unwrap(), rules);
    }
    assert!(faults(&nested(MAX_NESTING + 1)).contains("nest deeper"));
    assert!(faults(&nested(100_000)).contains("nest deeper"));
    assert!(faults(&long(MAX_OPERANDS + 1)).contains("operands"));
    assert!(faults(&" ".repeat(MAX_BYTES + 1)).contains("longer than"));
    assert_eq!(faults(&"TASK\n".repeat(10_000)).lines().count(), 20);
}

#[test]
fn built_rules_are_checked_like_parsed_ones() {
    let plain = || Rules::new("S", Rule::Fifo, Rule::Fifo).unwrap();
    let power = Expression::parse("[PP]", Scope::Resource).unwrap();
    assert!(Rules::new("S", Rule::Crescent(power), Rule::Fifo).is_err());
    assert!(Rules::new("S STATIC", Rule::Fifo, Rule::Fifo).is_err());
    assert!(plain().with_tasks_per_user(0).is_err());
    assert!(plain().with_update(Update::Interval(f64::NAN)).is_err());
    assert!(Expression::parse("[PP]) STATIC //", Scope::Resource).is_err());
}

fn expression_text() -> impl Strategy<Value = String> {
    let variables: Vec<_> = Scope::Resource
        .variables()
        .map(|one| one.to_string())
        .collect();
    let operand = prop_oneof![
        prop::sample::select(variables),
        (-9.0..9.0).prop_map(|value: f64| format!("[{value}]")),
    ];
    operand.prop_recursive(5, 24, 2, |inner| {
        let operator = prop::sample::select(&["+", "-", "*", "/"]);
        prop_oneof![
            (inner.clone(), operator, inner.clone()).prop_map(|(a, op, b)| format!("{a}{op}{b}")),
            inner.clone().prop_map(|text| format!("({text})")),
            inner.prop_map(|text| format!("-({text})")),
        ]
    })
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn print_then_parse_is_the_identity(text in expression_text()) {
        let rules = rules::parse(&with_resource_rule(&text)).unwrap();
        prop_assert_eq!(rules::parse(&rules::print(&rules)).unwrap(), rules);
    }

    #[test]
    fn a_damaged_file_gives_rules_or_a_placed_fault(at in 0..CLEAN.len(), cut in 0..9usize, new: char) {
        let (start, end) = (CLEAN.floor_char_boundary(at), CLEAN.ceil_char_boundary(at + cut));
        let text = format!("{}{new}{}", &CLEAN[..start], &CLEAN[end..]);
        if let Err(faults) = rules::parse(&text) {
            prop_assert!(faults.has_errors());
            prop_assert!(faults.iter().all(|fault| text.get(fault.span.clone().unwrap()).is_some()));
        }
    }
}
