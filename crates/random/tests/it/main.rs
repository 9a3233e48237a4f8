//! Streams and seeds. The fit of each law is tested with the generators, in `gridloom-workload`.

use std::collections::HashSet;

use gridloom_random::{Law, Sampler, Seed};

#[test]
fn seeds_names_and_children_all_give_different_streams() {
    let mut first_draws = HashSet::new();
    for seed in (0..20).map(Seed::new) {
        let families = (0..20)
            .map(|index| seed.child(index))
            .chain([seed, seed.named("x")]);
        for family in families {
            for name in ["", "a", "b", "ab", "ba", "a\0"] {
                assert!(first_draws.insert(family.stream(name).bits()));
            }
        }
    }
}

#[test]
fn neighbouring_streams_are_uncorrelated() {
    const DRAWS: u32 = 40_000;
    let seed = Seed::new(1);
    for mut other in [
        seed.stream("b"),
        seed.child(0).stream("a"),
        Seed::new(2).stream("a"),
    ] {
        let mut stream = seed.stream("a");
        let sum: f64 = (0..DRAWS)
            .map(|_| (stream.uniform() - 0.5) * (other.uniform() - 0.5))
            .sum();
        let correlation = 12.0 * sum / f64::from(DRAWS);
        assert!(
            correlation.abs() < 4.0 / f64::from(DRAWS).sqrt(),
            "{correlation}"
        );
    }
}

#[test]
fn a_shuffle_favours_no_order() {
    let mut stream = Seed::new(1).stream("shuffle");
    let mut counts = std::collections::HashMap::new();
    for _ in 0..6000 {
        let mut items = [0, 1, 2];
        stream.shuffle(&mut items);
        *counts.entry(items).or_insert(0.0_f64) += 1.0;
    }
    let chi_square: f64 = counts
        .values()
        .map(|count| (count - 1000.0).powi(2) / 1000.0)
        .sum();
    // The 99.9th percentile on five degrees of freedom.
    assert!(counts.len() == 6 && chi_square < 20.52, "{counts:?}");
}

#[test]
fn a_law_that_was_built_wrongly_is_refused() {
    assert!(Sampler::new(&Law::Uniform { min: 2.0, max: 1.0 }).is_err());
    assert!(Sampler::new(&Law::Empirical { values: [].into() }).is_err());
}
