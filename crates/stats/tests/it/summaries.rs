use gridloom_random::Seed;
use gridloom_stats::{
    Digest, Histogram, Interval, Moments, quantile, quantile_sorted, student_t_quantile,
};
use proptest::prelude::*;

use crate::assert_close;

#[test]
fn nothing_has_no_figures() {
    assert_eq!(Moments::new().mean(), None);
    assert_eq!(Digest::new().snapshot(), None);
    assert_eq!(quantile(&mut [], 0.5), None);
    assert_eq!(quantile(&mut [1.0], f64::NAN), None);
    assert_eq!(Interval::of_mean(&[1.0], 0.95), None);
    assert_eq!(Interval::of_mean(&[1.0, f64::NAN], 0.95), None);
    assert_eq!(Interval::of_mean(&[1.0, 2.0], 95.0), None);
    assert_eq!(
        Interval::of_paired_difference(&[1.0, 2.0, 3.0], &[1.0, 2.0], 0.95),
        None
    );
}

#[test]
fn every_percentile_of_a_hundred_is_its_own_rank() {
    let values: Vec<f64> = (1..=100).map(f64::from).collect();
    for &rank in &values {
        assert_eq!(quantile_sorted(&values, rank / 100.0), Some(rank));
    }
}

#[test]
fn variance_survives_a_large_mean() {
    let moments: Moments = [4.0, 7.0, 13.0, 16.0].iter().map(|x| x + 1e9).collect();
    assert_close(moments.variance().unwrap(), 30.0, 1e-9);
}

#[test]
fn a_long_digest_keeps_its_error_bound_however_it_is_merged() {
    let mut stream = Seed::new(1).stream("values");
    let mut values: Vec<f64> = (0..30_000)
        .map(|i| {
            if i % 5 == 0 {
                0.0
            } else {
                (8.0 * stream.standard_normal()).exp()
            }
        })
        .collect();
    let whole: Digest = values.iter().copied().collect();
    let merged = [100, 4000, 20_000].map(|size| {
        let mut merged = Digest::new();
        values
            .chunks(size)
            .for_each(|part| merged.merge(&part.iter().copied().collect()));
        merged
    });
    values.sort_by(f64::total_cmp);
    assert!(!whole.is_exact());
    for percent in 1..=100 {
        let q = percent as f64 / 100.0;
        assert_close(
            whole.quantile(q).unwrap(),
            values[300 * percent - 1],
            Digest::RELATIVE_ERROR,
        );
        assert!(
            merged
                .iter()
                .all(|digest| digest.quantile(q) == whole.quantile(q))
        );
    }
}

#[test]
fn counts_carry_and_whole_numbers_stay_exact() {
    let mut digest: Digest = (0..300_000).map(|i| [7.0, 601.0, 1023.0][i % 3]).collect();
    digest.merge(&digest.clone());
    let found = [0.333, 0.334, 0.666, 0.667].map(|q| digest.quantile(q).unwrap());
    assert_eq!(found, [7.0, 601.0, 601.0, 1023.0]);
}

#[test]
fn student_t_matches_the_tables() {
    for (df, expected) in [
        (1.0, 12.706_204_736),
        (4.0, 2.776_445_105),
        (30.0, 2.042_272_456),
        (1e6, 1.959_966_357),
    ] {
        assert_close(student_t_quantile(0.975, df).unwrap(), expected, 1e-8);
        assert_close(student_t_quantile(0.025, df).unwrap(), -expected, 1e-8);
    }
    let interval = Interval::of_mean(&[1.0, 2.0, 3.0, 4.0, 5.0], 0.95).unwrap();
    assert_close(interval.half_width(), 2.776_445_105 * 0.5_f64.sqrt(), 1e-8);
}

#[test]
fn decades_fall_in_their_own_bins() {
    let mut histogram = Histogram::logarithmic(1.0, 1e6, 6).unwrap();
    histogram.extend([0.0, 1.0, 10.0, 100.0, 1e3, 1e4, 1e5, 1e6, 2e6]);
    assert_eq!(histogram.counts(), [1, 1, 1, 1, 1, 2]);
    assert_eq!((histogram.below(), histogram.above()), (1, 1));
    assert_eq!(Histogram::linear(1.0, 1.0, 3), None);
    assert_eq!(Histogram::logarithmic(0.0, 1.0, 1), None);
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn merged_moments_match_the_definition(values in prop::collection::vec(1.0..1e3, 2..60), cut in 0..60_usize) {
        let (left, right) = values.split_at(cut.min(values.len()));
        let mut moments: Moments = left.iter().copied().collect();
        moments.merge(&right.iter().copied().collect());
        let n = values.len() as f64;
        let mean = values.iter().sum::<f64>() / n;
        let squares: f64 = values.iter().map(|x| (x - mean).powi(2)).sum();
        assert_close(moments.mean().unwrap(), mean, 1e-12);
        assert_close(moments.variance().unwrap(), squares / (n - 1.0), 1e-9);
        prop_assert_eq!(moments.min(), values.iter().copied().reduce(f64::min));
    }

    #[test]
    fn a_short_digest_is_exact(mut values in prop::collection::vec(prop_oneof![Just(0.0), 0.0..1e9], 1..200), q in 0.0..=1.0) {
        let digest: Digest = values.iter().copied().collect();
        prop_assert_eq!(digest.quantile(q), quantile(&mut values, q));
    }
}

#[test]
fn a_level_counts_for_as_long_as_it_is_held() {
    let mut level = gridloom_stats::TimeWeighted::new(10.0, 99.0);
    assert_eq!(level.mean(), None);
    // 1e9 + 1 for three seconds and 1e9 + 5 for one. The other levels last an instant.
    for (time, value) in [(10.0, 1e9 + 1.0), (13.0, 0.0), (13.0, 1e9 + 5.0)] {
        level.set(time, value).unwrap();
    }
    for (time, value) in [
        (12.0, 1.0),
        (f64::NAN, 1.0),
        (f64::INFINITY, 1.0),
        (14.0, f64::NAN),
    ] {
        assert!(level.set(time, value).is_err());
    }
    let whole = level.until(14.0).unwrap();
    assert_eq!(
        (whole.mean(), whole.variance()),
        (Some(1e9 + 2.0), Some(3.0))
    );
    assert_eq!(
        (whole.min(), whole.max()),
        (Some(1e9 + 1.0), Some(1e9 + 5.0))
    );
    level.restart(20.0).unwrap();
    assert_eq!(level.until(22.0).unwrap().integral(), 2e9 + 10.0);
}

#[cfg(feature = "serde")]
#[test]
fn restored_summaries_go_on_as_the_originals() {
    use gridloom_stats::{Digest, Histogram, Moments};
    type All = (Digest, Moments, Histogram);
    let push = |all: &mut All, count: u32| {
        let values = (0..count).map(|value| f64::from(value % 50) / 7.0);
        all.0.extend(values.clone());
        all.1.extend(values.clone());
        all.2.extend(values);
    };
    for count in [0, 100, 9000] {
        let mut all = (
            Digest::new(),
            Moments::new(),
            Histogram::linear(0.0, 5.0, 4).unwrap(),
        );
        push(&mut all, count);
        let mut restored: All =
            serde_json::from_str(&serde_json::to_string(&all).unwrap()).unwrap();
        push(&mut all, 5000);
        push(&mut restored, 5000);
        assert_eq!(restored, all);
    }
    let uneven = r#"{"edges":[0,1],"counts":[],"below":0,"above":0}"#;
    assert!(serde_json::from_str::<Histogram>(uneven).is_err());
    let upside_down =
        r#"{"version":1,"zeros":0,"sum":1,"min_positive":2,"max":1,"exact":[1],"buckets":[]}"#;
    assert!(serde_json::from_str::<Digest>(upside_down).is_err());
}
