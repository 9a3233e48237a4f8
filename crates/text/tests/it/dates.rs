//! Expected instants are from GNU `date -u -d ... +%s`.

use gridloom_text::dates::{DateOrder, DateParser, TimeZone};

/// 2024-01-31 21:30:00 UTC.
const INSTANT: f64 = 1_706_736_600.0;

#[test]
fn every_spelling_gives_the_same_instant() {
    for text in [
        "2024-01-31T21:30:00Z",
        "2024-01-31 21:30",
        "2024/1/31 21:30:00.000 UTC",
        "2024-02-01T03:00:00+05:30",
        "2024-01-31T16:30:00-0500",
        "2024-01-31 22:30:00+01",
        "31.01.2024 21:30",
        "31/01/2024, 21:30:00",
        "1/31/24 9:30 PM",
        "31-Jan-2024 21:30",
        "January 31, 2024 9:30pm",
        "Wed, 31 Jan 2024 21:30:00 GMT",
        "Wed Jan 31 21:30:00 UTC 2024",
        "Wednesday, 31 January 2024 21:30",
        "2024-Jan-31_21:30",
        "20240131T21:30",
        "31Jan2024 21:30",
        "2024-01-31 21:30:00.0000000000",
        "2024/02/01 3:00 GMT+5:30",
        "1706736600",
        "1706736600000",
    ] {
        assert_eq!(DateParser::default().parse(text), Ok(INSTANT), "{text}");
    }
}

#[test]
fn midnight_and_noon_are_told_apart() {
    let parse = |text| DateParser::default().parse(text).unwrap();
    assert_eq!(parse("1970-01-01 12:05 AM"), 300.0);
    assert_eq!(parse("1970-01-01 12:00:00,5 PM"), 43_200.5);
}

#[test]
fn an_ambiguous_order_is_refused_until_something_settles_it() {
    let text = "01/02/1970";
    assert!(
        DateParser::default()
            .parse(text)
            .unwrap_err()
            .is_ambiguous()
    );
    assert_eq!(
        DateParser::default()
            .with_order(DateOrder::MonthFirst)
            .parse(text),
        Ok(86_400.0)
    );
    let day_first = DateParser::default().with_examples(["02/02/1970", "13/02/1970"]);
    assert_eq!(day_first.parse(text), Ok(31.0 * 86_400.0));
    assert!(day_first.parse("02/13/1970").is_err());
}

#[test]
fn a_column_of_spreadsheet_days_is_recognised() {
    let parser = DateParser::default().with_examples(["45322", "45322,8958333333"]);
    assert_eq!(parser.parse("45322,8958333333"), Ok(INSTANT));
    assert_eq!(
        DateParser::default()
            .with_examples(["0", "45322.5"])
            .parse("45322.5"),
        Ok(45_322.5)
    );
}

#[test]
fn impossible_dates_and_zones_are_refused() {
    for text in [
        "2023-02-29",
        "2024-01-31 25:00",
        "2024-01-31 13:00 PM",
        "2024-01-31 9:30 XYZ",
        "NaN",
        "soon",
        "",
    ] {
        assert!(DateParser::default().parse(text).is_err(), "{text}");
    }
    assert!("Mars/Olympus".parse::<TimeZone>().is_err());
    assert_eq!(TimeZone::utc().local_time(f64::NAN), None);
}

#[test]
fn local_times_follow_daylight_saving() {
    let zone: TimeZone = "America/New_York".parse().unwrap();
    let parser = DateParser::new(zone.clone());
    assert_eq!(parser.parse("2024-01-31 16:30"), Ok(INSTANT));
    assert_eq!(parser.parse("2024-11-03 01:30"), Ok(1_730_611_800.0));
    assert_eq!(zone.offset_at(1_730_611_800.0), Some(-4 * 3600));
    assert_eq!(
        zone.local_time(INSTANT).unwrap().to_string(),
        "2024-01-31T16:30:00"
    );
    for name in ["UTC", "America/New_York", "+05:30"] {
        assert_eq!(name.parse::<TimeZone>().unwrap().to_string(), name);
    }
}

#[test]
fn digits_run_together_are_a_date_and_not_milliseconds() {
    for text in ["20240131213000", "202401312130", "20240131T213000"] {
        assert_eq!(DateParser::default().parse(text), Ok(INSTANT), "{text}");
    }
    let days = DateParser::default().with_examples(["20240131", "20240201"]);
    assert_eq!(days.parse("20240131"), Ok(INSTANT - 21.5 * 3600.0));
    assert!(days.assumption("these").is_some());
    let seconds = DateParser::default().with_examples(["20240131", "20240132"]);
    assert_eq!(
        (seconds.parse("20240131"), seconds.assumption("these")),
        (Ok(20_240_131.0), None)
    );
}

#[test]
fn only_a_local_time_in_the_hour_that_came_twice_has_two_meanings() {
    let parser = DateParser::new("America/New_York".parse().unwrap());
    let again = |text| parser.read(text).unwrap().again;
    assert_eq!(again("2024-11-03 01:30"), Some(1_730_615_400.0));
    for text in [
        "2024-11-03 02:30",
        "2024-03-10 02:30",
        "2024-11-03T01:30-04:00",
        "1730611800",
    ] {
        assert_eq!(again(text), None, "{text}");
    }
}

#[test]
fn a_pattern_keeps_the_fraction_of_a_second() {
    for (pattern, text) in [
        ("%d|%m|%Y %H:%M:%S%.f", "31|01|2024 21:30:00.25"),
        ("%d|%m|%Y %H:%M:%S%.f %z", "31|01|2024 22:30:00.25 +0100"),
    ] {
        let parser = DateParser::default().with_format(pattern);
        assert_eq!(parser.parse(text), Ok(INSTANT + 0.25), "{text}");
    }
}
