use gridloom_text::units::{
    format_count, format_fixed_percent, format_number, parse_duration, percent_of,
};

#[test]
fn durations_read_in_any_unit() {
    for (text, seconds) in [
        ("90s", 90.0),
        ("10m", 600.0),
        ("1.5H", 5400.0),
        ("1h 30min", 5400.0),
        ("2w", 1_209_600.0),
        ("250ms", 0.25),
        ("1us", 1e-6),
        ("1 µs", 1e-6),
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

#[test]
fn a_percentage_needs_a_whole_and_keeps_its_sign_only_if_it_shows() {
    assert_eq!(
        (percent_of(1.0, 8.0), percent_of(0.0, 0.0)),
        (Some(12.5), None)
    );
    for (value, decimals, text) in [
        (-0.04, 1, "0.0%"),
        (-0.06, 1, "-0.1%"),
        (-0.4, 0, "0%"),
        (-100.0, 2, "-100.00%"),
    ] {
        assert_eq!(format_fixed_percent(value, decimals), text);
    }
}
