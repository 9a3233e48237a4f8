use gridloom_core::units::{format_count, format_number, parse_duration};

#[test]
fn durations_read_in_any_unit() {
    for (text, seconds) in [
        ("90s", 90.0),
        ("10m", 600.0),
        ("1.5H", 5400.0),
        ("1h 30min", 5400.0),
        ("2w", 1_209_600.0),
        ("250ms", 0.25),
        ("1e3", 1000.0),
    ] {
        assert_eq!(parse_duration(text), Ok(seconds), "{text}");
    }
    for text in ["", "m", "-1s", "1h-5m", "1h30", "inf", "nan", "3 years"] {
        assert!(parse_duration(text).is_err(), "{text}");
    }
}

#[test]
fn numbers_round_and_group() {
    for (value, text) in [
        (-1234.5678, "-1,235"),
        (999.96, "1,000"),
        (0.5, "0.5"),
        (-0.0, "0"),
        (1.5e20, "1.50e20"),
    ] {
        assert_eq!(format_number(value, 3), text);
    }
    assert_eq!(format_count(447_794), "447,794");
}
