use gridloom_random::Seed;
use gridloom_stats::kmeans::{Error, KMeans, Points, Start};
use proptest::prelude::*;

#[test]
fn planted_clusters_are_found_and_are_the_knee() {
    let mut stream = Seed::new(1).stream("points");
    let centres = [[0.0, 0.0], [20.0, 40.0], [40.0, 0.0]];
    let values: Vec<f64> = (0..900)
        .flat_map(|i| centres[i % 3].map(|x| x + stream.standard_normal()))
        .collect();
    let points = Points::new(&values, 2).unwrap();
    for start in [Start::PlusPlus, Start::ScrambledMidpoints] {
        let search = KMeans::new().with_start(start).with_sample_size(200);
        let curve = search.fit_curve(points, 8).unwrap();
        assert_eq!(curve.knee(), 3);
        assert!(curve.fits.is_sorted_by(|a, b| a.inertia >= b.inertia));
        assert!(
            curve.fits[2]
                .labels
                .iter()
                .enumerate()
                .all(|(i, &label)| label == i % 3)
        );
    }
}

#[test]
fn impossible_requests_are_errors() {
    let points = Points::new(&[1.0, 1.0, 2.0], 1).unwrap();
    let search = KMeans::new();
    assert!(matches!(
        search.fit(points, 3),
        Err(Error::TooFewPoints {
            clusters: 3,
            distinct: 2,
            ..
        })
    ));
    assert!(matches!(
        search.fit(points, 0),
        Err(Error::Clusters { clusters: 0, .. })
    ));
    assert_eq!(search.fit_curve(points, 5).unwrap().fits.len(), 2);
    assert!(Points::new(&[1.0], 0).is_err());
    assert!(Points::new(&[1.0, f64::NAN], 1).is_err());
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn no_cluster_is_empty_and_each_point_is_nearest_its_own(
        rows in prop::collection::vec([0..6_u8, 0..6_u8], 1..80),
        seed: u64,
        start in prop_oneof![Just(Start::PlusPlus), Just(Start::ScrambledMidpoints)],
    ) {
        let values: Vec<f64> = rows.as_flattened().iter().map(|&x| f64::from(x).powi(3)).collect();
        let search = KMeans::new().with_start(start).with_seed(seed).with_restarts(1);
        for fit in search.fit_curve(Points::new(&values, 2).unwrap(), 7).unwrap().fits {
            prop_assert!(fit.converged && !fit.sizes.contains(&0));
            for (point, &label) in values.chunks(2).zip(&fit.labels) {
                let distance = |c: &Vec<f64>| (c[0] - point[0]).hypot(c[1] - point[1]);
                let own = distance(&fit.centres[label]);
                prop_assert!(fit.centres.iter().all(|centre| distance(centre) >= own - 1e-9));
            }
        }
    }
}
