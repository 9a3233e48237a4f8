//! The layout keeps nodes apart and links short.

use gridloom_chart::layout::Layout;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn distance(a: (f64, f64), b: (f64, f64)) -> f64 {
    (a.0 - b.0).hypot(a.1 - b.1)
}

fn closest(places: &[(f64, f64)]) -> f64 {
    assert!(places.iter().all(|(x, y)| x.is_finite() && y.is_finite()));
    let pairs = places
        .iter()
        .enumerate()
        .flat_map(|(i, a)| places[..i].iter().map(|b| distance(*a, *b)));
    pairs.fold(f64::INFINITY, f64::min)
}

#[test]
fn a_mesh_unfolds() {
    let edges: Vec<_> = (0..36)
        .flat_map(|i| [(i, if i % 6 < 5 { i + 1 } else { i }), (i, i + 6)])
        .collect();
    let places = Layout::new(36, edges).positions();
    for (a, b) in [(0, 35), (5, 30)] {
        assert!(distance(places[a], places[b]) > 6.0 * closest(&places));
    }
}

#[test]
fn a_thousand_nodes_stay_apart_on_a_compact_page() {
    let shapes: [fn(usize) -> usize; 4] = [|_| 0, |i| i - 1, |i| i / 30, |i| i];
    for parent in shapes {
        let places = Layout::new(1000, (1..1000).map(|i| (i, parent(i)))).positions();
        assert!(closest(&places) > 0.99);
        assert!(places.iter().all(|(x, y)| x.max(*y) < 250.0));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_two_nodes_overlap(nodes in 0..40usize, edges in proptest::collection::vec((0..40usize, 0..12usize), 0..70)) {
        let places = Layout::new(nodes, edges).with_roots([7]).positions();
        prop_assert_eq!(places.len(), nodes);
        prop_assert!(closest(&places) > 0.99);
    }
}
