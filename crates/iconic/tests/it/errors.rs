use gridloom_iconic::parse;

#[track_caller]
fn errors(text: &str) -> String {
    parse(text)
        .and_then(|parsed| parsed.check())
        .unwrap_err()
        .to_string()
}

#[test]
fn every_fault_is_listed_once_in_order_without_echoes() {
    let text = "\
HOST m 1000 0 MASTER RR HOST_LIST a b rakc
HOTS a 1000 0 SLAVE
HOST b 1000 SLAVE
HOST d 1000 130 SLAVE
CLUSTER rack 8 2500 1000 0.0001
LINK l 100 0.001 0 CONECTS m a
LINK k 100 0.001 0 CONNECTS m
HOST d 1 0 SLAVE";
    assert_eq!(
        errors(text).lines().collect::<Vec<_>>(),
        [
            "line 1, column 39: host `m` names `rakc`, which does not exist",
            "line 2, column 1: expected HOST, CLUSTER, INET, LINK, LOAD, VERSION, USERS, ROUTE, OUTAGE or SUBMIT, found `HOTS` (did you mean `HOST`?)",
            "line 3, column 13: expected a load, such as `0` or `30%`, found `SLAVE`",
            "line 4, column 13: host `d` has a load of 130%; it must be at least 0 and below 100%",
            "line 5, column 26: expected a policy, or `---` for none, found the end of the statement",
            "line 6, column 20: expected CONNECTS, found `CONECTS` (did you mean `CONNECTS`?)",
            "line 7, column 29: expected the icon that the link reaches, found the end of the statement",
            "line 8, column 6: host `d` has the same name as host `d`",
        ]
    );
}

#[test]
fn each_fault_is_named_at_its_place() {
    #[rustfmt::skip]
    let cases = [
        ("", "the model has no hosts"),
        ("HOST a 1 0 SLAVE\nMAQ b 1 0 SLAVE", "line 2, column 1: the English keyword `HOST` and the Portuguese `MAQ` are mixed"),
        ("MAQ a 1 30 ESCRAVO", "line 1, column 9: host `a` has a load of 3000%"),
        ("HOST m 1 0 MASTER RR LMAQ a\nHOST a 1 0 SLAVE", "line 1, column 27: host `m` has no route to its slave `a`"),
        ("HOST m 1 0 MASTER RR LMAQ\nHOST a 1 0 SLAVE", "line 1, column 6: host `m` is a master without slaves"),
        ("CLUSTER c 1000000000000 1 1 0 RR", "line 1, column 11: cluster `c` has 1,000,000,000,000 nodes"),
        ("CLUSTER c 1e300 1 1 0 RR", "past the limit"),
        ("CLUSTER c 2.5 1 1 0 RR", "expected a whole number of nodes, found `2.5`"),
        ("CLUSTER c 1,000 1 1 0 RR", "expected a whole number of nodes, found `1,000`"),
        ("CLUSTER c 2 1,500 1 0.1 RR", "line 1, column 13: `1,500` is ambiguous"),
        ("CLUSTER c 2 1.500 1 0,1 RR", "line 1, column 13: `1.500` is ambiguous"),
        ("CLUSTER c 2 NaN 1 0 RR", "found `NaN`"),
        ("CLUSTER c 2 1e999 1 0 RR", "found `1e999`"),
        ("CLUSTER \"c 2 1 1 0 RR", "line 1, column 9: this quote is not closed"),
        ("CLUSTER c 2 1 1 0 RR CORES 2", "`CORES` is an extension of the language (start the text with `VERSION 1`)"),
        ("VERSION 2\nANYTHING", "line 1, column 9: the text is in version 2 of the language, but this release reads version 1"),
        ("CLUSTER c 2 1 1 0 RR\nVERSION 1", "must come first"),
        ("VERSION 1\nCLUSTER c 2 1 1 0 RR HEADLES", "did you mean `HEADLESS`?"),
        ("VERSION 1\nLINK l 1 0 0 SPLIT SHARED", "already has `SPLIT`"),
        ("LOAD TRACE a\nLOAD TRACE b", "line 2, column 1: a model has only one"),
        ("LOAD RANDOM 1 2 3 0.5 1 2", "expected a maximum size, found the end of the text"),
        ("LOAD RANDOM 3 2 1 0.5 1 2 3 1 0 1 1", "min, mid and max must be in rising order"),
        ("VERSION 1 LOAD RANDOM TASKS 1 WORK 1 DATA 1 POISON 2", "did you mean `POISSON`?"),
        ("VERSION 1 LOAD RANDOM TASKS 1 WORK gauss(1, 2) DATA 1", "unknown law `gauss`"),
        ("VERSION 1 LOAD RANDOM TASKS 1 WORK empirical(1,5) DATA 1", "commas in this law are ambiguous"),
    ];
    for (text, expected) in cases {
        assert!(errors(text).contains(expected), "{text}\n{}", errors(text));
    }
}

#[test]
fn a_text_that_is_no_model_is_given_up_on() {
    let errors = errors(&"HOST x\n".repeat(100_000));
    assert_eq!(errors.lines().count(), 101);
    assert!(errors.ends_with("only the first 100 errors are listed"));
}
