//! Streams and seeds. The laws that are not fitted here are in the tests of `gridloom-workload`.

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

#[test]
fn draws_follow_their_distribution_functions() {
    const DRAWS: u32 = 20_000;
    // Each law, with points of its distribution function from its formula or the normal table.
    for (law, points) in [
        ("normal(10, 2)", [(8.0, 0.1587), (13.0, 0.9332)]),
        ("normal(0, 1)", [(0.5, 0.3829), (2.0, 0.9545)]),
        ("triangular(1, 2, 5)", [(1.5, 0.0625), (3.0, 0.6667)]),
        ("triangular(3, 3, 3)", [(2.999, 0.0), (3.0, 1.0)]),
        ("pareto(3, 2)", [(2.5, 0.488), (4.0, 0.875)]),
        ("erlang(2, 4)", [(2.0, 0.2642), (6.0, 0.8009)]),
        ("log-uniform(1, 1000)", [(10.0, 0.3333), (100.0, 0.6667)]),
    ] {
        let (sampler, mut stream) = (law.parse::<Sampler>().unwrap(), Seed::new(1).stream(law));
        let draws: Vec<_> = (0..DRAWS).map(|_| sampler.sample(&mut stream)).collect();
        assert!(draws.iter().all(|&draw| draw >= 0.0), "{law}");
        for (value, share) in points {
            let below = draws.iter().filter(|&&draw| draw <= value).count();
            assert!(
                (below as f64 / f64::from(DRAWS) - share).abs() < 0.012,
                "{law} at {value}"
            );
        }
    }
}

#[test]
fn an_impossible_draw_gives_no_number() {
    let mut stream = Seed::new(1).stream("a");
    assert!(stream.exponential(-1.0).is_nan());
    for mean in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(stream.try_exponential(mean).is_err());
    }
    assert_eq!(
        stream.clone().try_exponential(2.0),
        Ok(stream.exponential(2.0))
    );
    assert_eq!(
        (stream.choose::<u8>(&[]), stream.choose(&[7])),
        (None, Some(&7))
    );
}

#[cfg(feature = "rand")]
#[test]
fn rand_draws_the_same_sequence() {
    use rand::RngExt;
    let mut stream = Seed::new(1).stream("a");
    assert_eq!(stream.clone().random::<u64>(), stream.bits());
}

#[cfg(feature = "serde")]
#[test]
fn a_restored_stream_goes_on_where_it_was() {
    use gridloom_random::Stream;
    let (sampler, mut stream) = (
        "gamma(2, 3)".parse::<Sampler>().unwrap(),
        Seed::new(1).stream("a"),
    );
    stream.bits();
    let saved = serde_json::to_string(&(&sampler, &stream)).unwrap();
    let (law, mut restored): (Sampler, Stream) = serde_json::from_str(&saved).unwrap();
    assert_eq!(law.sample(&mut restored), sampler.sample(&mut stream));
    assert!(serde_json::from_str::<Stream>(r#""pcg64-mcg:12""#).is_err());
}
