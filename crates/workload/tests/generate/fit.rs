//! Kolmogorov-Smirnov tests. The reference distributions come from statrs or from their formulas.

use gridloom_core::Law;
use gridloom_workload::generate::{Arrivals, JobGenerator, TaskGenerator};
use statrs::distribution::{
    ContinuousCDF, DiscreteCDF, Exp, Gamma, LogNormal, Poisson, Uniform, Weibull,
};

const DRAWS: u64 = 10_000;

type Cdf = Box<dyn Fn(f64) -> f64>;

fn continuous(law: impl ContinuousCDF<f64, f64> + 'static) -> Cdf {
    Box::new(move |x| law.cdf(x))
}

fn poisson(mean: f64) -> Cdf {
    let law = Poisson::new(mean).unwrap();
    Box::new(move |x| if x < 0.0 { 0.0 } else { law.cdf(x as u64) })
}

fn listed(values: &'static [f64]) -> Cdf {
    Box::new(move |x| values.iter().filter(|v| **v <= x).count() as f64 / values.len() as f64)
}

fn laws() -> Vec<(Law, Cdf)> {
    let two_stage = |x: f64| {
        0.7 * ((x - 11.0) / 17.0).clamp(0.0, 1.0) + 0.3 * ((x - 28.0) / 72.0).clamp(0.0, 1.0)
    };
    let gamma = |shape, scale: f64| continuous(Gamma::new(shape, scale.recip()).unwrap());
    let laws: Vec<(_, Cdf)> = vec![
        ("constant(7)", listed(&[7.0])),
        ("uniform(3, 9)", continuous(Uniform::new(3.0, 9.0).unwrap())),
        ("two-stage(11, 28, 100, 0.7)", Box::new(two_stage)),
        (
            "two-stage(1, 3, 9, 0)",
            continuous(Uniform::new(3.0, 9.0).unwrap()),
        ),
        ("exponential(4)", continuous(Exp::new(0.25).unwrap())),
        ("poisson(3.5)", poisson(3.5)),
        ("poisson(400)", poisson(400.0)),
        (
            "log-normal(350, 0.5)",
            continuous(LogNormal::new(350f64.ln(), 0.5).unwrap()),
        ),
        (
            "weibull(0.7, 20)",
            continuous(Weibull::new(0.7, 20.0).unwrap()),
        ),
        (
            "weibull(3, 20)",
            continuous(Weibull::new(3.0, 20.0).unwrap()),
        ),
        ("gamma(0.6, 5)", gamma(0.6, 5.0)),
        ("gamma(4.2, 0.94)", gamma(4.2, 0.94)),
        ("empirical(8, 1, 1, 2)", listed(&[8.0, 1.0, 1.0, 2.0])),
    ];
    let parse = |(text, cdf): (&str, _)| (text.parse().unwrap(), cdf);
    laws.into_iter().map(parse).collect()
}

/// Whether the sample passes at the 0.1% level. The test is conservative for a discrete law.
fn fits(sample: impl Iterator<Item = f64>, cdf: &Cdf) -> bool {
    let mut sample: Vec<_> = sample.collect();
    sample.sort_by(f64::total_cmp);
    let (size, mut below, mut distance) = (sample.len() as f64, 0.0, 0.0_f64);
    for ties in sample.chunk_by(|a, b| a == b) {
        distance = distance.max((below / size - cdf(ties[0].next_down())).abs());
        below += ties.len() as f64;
        distance = distance.max((below / size - cdf(ties[0])).abs());
    }
    distance * size.sqrt() < 1.95
}

fn submits(count: u64, arrivals: Arrivals, seed: u64) -> Vec<f64> {
    let one = Law::Constant { value: 1.0 };
    let generator = TaskGenerator::new(count, one.clone(), one).with_arrivals(arrivals);
    let tasks = generator.with_seed(seed).generate().unwrap();
    tasks.map(|task| task.submit).collect()
}

#[test]
fn sizes_follow_every_law() {
    for (law, cdf) in laws() {
        let tasks = TaskGenerator::new(DRAWS, law.clone(), law.clone());
        let tasks = tasks.generate().unwrap();
        assert!(fits(tasks.clone().map(|task| task.work), &cdf), "{law}");
        assert!(fits(tasks.map(|task| task.data), &cdf), "{law}");
        let jobs = JobGenerator::new(DRAWS, law.clone()).generate().unwrap();
        assert!(fits(jobs.filter_map(|job| job.run_time), &cdf), "{law}");
    }
}

#[test]
fn a_law_that_is_a_tenth_off_fails_the_test() {
    for (law, cdf) in laws() {
        let tasks = TaskGenerator::new(DRAWS, law.scaled(1.1), law.clone());
        let works = tasks.generate().unwrap().map(|task| task.work);
        assert!(!fits(works, &cdf), "{law}");
    }
}

#[test]
fn burst_instants_follow_every_law_in_order() {
    for (law, cdf) in laws() {
        let instants = submits(DRAWS, Arrivals::Burst(law.clone()), 1);
        assert!(instants.is_sorted(), "{law}");
        assert!(fits(instants.into_iter(), &cdf), "{law}");
    }
}

#[test]
fn a_small_burst_has_the_extremes_of_independent_draws() {
    for (law, cdf) in laws() {
        let bursts: Vec<_> = (0..1500)
            .map(|seed| submits(3, Arrivals::Burst(law.clone()), seed))
            .collect();
        let cdf = std::rc::Rc::new(cdf);
        let shared = cdf.clone();
        let least: Cdf = Box::new(move |x| 1.0 - (1.0 - shared(x)).powi(3));
        let greatest: Cdf = Box::new(move |x| cdf(x).powi(3));
        assert!(fits(bursts.iter().map(|at| at[0]), &least), "{law}");
        assert!(fits(bursts.iter().map(|at| at[2]), &greatest), "{law}");
    }
}

#[test]
fn renewal_gaps_follow_every_law() {
    for (law, cdf) in laws() {
        let instants = submits(DRAWS, Arrivals::Renewal(law.clone()), 1);
        let gaps = instants.windows(2).map(|pair| pair[1] - pair[0]);
        assert!(fits(gaps, &cdf), "{law}");
    }
}

#[test]
fn a_poisson_process_has_poisson_counts() {
    let mut counts = vec![0.0; 5000];
    for instant in submits(30_000, Arrivals::poisson(2.0), 1) {
        if let Some(count) = counts.get_mut((instant / 10.0) as usize) {
            *count += 1.0;
        }
    }
    assert!(fits(counts.into_iter(), &poisson(5.0)));
}
