//! Expected values are SciPy's, unless stated.

use gridloom_stats::compare::{anova, f_p_value, kolmogorov_smirnov, kruskal_wallis, tukey_kramer};

use crate::assert_close;

const GROUPS: [&[f64]; 4] = [
    &[1.0, 2.0, 2.0, 5.0],
    &[],
    &[4.0, 5.0, 9.0],
    &[7.0, 8.0, 8.0, 12.0, 20.0],
];

#[test]
fn small_unequal_groups_with_ties() {
    let (variance, ranks) = (anova(&GROUPS).unwrap(), kruskal_wallis(&GROUPS).unwrap());
    assert_close(variance.f, 5.306_654_676, 1e-9);
    assert_close(variance.p_value, 0.030_033_942_15, 1e-8);
    assert_close(ranks.h, 7.355_035_336, 1e-9);
    assert_close(ranks.p_value, 0.025_285_664_41, 1e-8);
    let pair = tukey_kramer(&GROUPS, 0.95).unwrap()[1];
    assert_eq!((pair.first, pair.second), (0, 3));
    assert_close(pair.low, -15.860_523_26, 1e-7);
    assert_close(pair.p_value, 0.025_510_24, 1e-6);
}

#[test]
fn f_gives_the_p_values_of_lingrand_et_al() {
    assert_close(f_p_value(19.651, 1, 78).unwrap(), 3.003e-5, 2e-4);
    assert_close(f_p_value(0.2334, 1, 22).unwrap(), 0.6338, 1e-4);
}

#[test]
fn f_holds_for_millions_of_values() {
    assert_close(f_p_value(1.5, 6, 5_000_000).unwrap(), 0.173_578_324, 1e-6);
    assert_close(f_p_value(1.1, 300, 1_000_000).unwrap(), 0.112_575_170, 1e-6);
}

#[test]
fn undefined_tests_are_absent() {
    for groups in [&[[1.0, 2.0]][..], &[[3.0, 3.0], [3.0, 3.0]], &[]] {
        assert_eq!(anova(groups), None);
        assert_eq!(kruskal_wallis(groups), None);
        assert_eq!(tukey_kramer(groups, 0.95), None);
    }
    assert_eq!(anova(&[[1.0], [2.0]]), None);
    assert_eq!(kolmogorov_smirnov(&mut [], |x| x), None);
}

#[test]
fn goodness_of_fit_is_near_the_exact_test() {
    let test = kolmogorov_smirnov(&mut [0.9, 0.1, 0.15, 0.2, 0.3, 0.35, 0.4, 0.5], |x| x).unwrap();
    assert_close(test.distance, 0.375, 1e-12);
    assert_close(test.p_value, 0.161_576, 0.02);
}

#[test]
fn tukeys_test_of_two_groups_is_anova_however_small_the_p_value() {
    for shift in [0.1, 1.0, 3.0, 10.0, 30.0] {
        let groups = [0.0, shift].map(|shift| {
            (0..100)
                .map(|i| f64::from(i % 7) + shift)
                .collect::<Vec<_>>()
        });
        let ratio =
            tukey_kramer(&groups, 0.95).unwrap()[0].p_value / anova(&groups).unwrap().p_value;
        assert!((ratio - 1.0).abs() < 1e-3, "{shift}: {ratio}");
    }
}
