//! Hundreds of flows at once, which are rated in bundles, against plain progressive filling.

use gridloom_grid::{Network, Transfers};
use gridloom_model::{Duplex, Link, Platform};
use gridloom_random::Seed;

use crate::flows::routed;

struct Flow {
    route: Vec<u32>,
    start: f64,
    mbit: f64,
}

/// The end of each flow, with every rate worked out afresh at every change.
fn plain_ends(platform: &Platform, flows: &[Flow]) -> Vec<f64> {
    let links = platform.elements();
    let latency = |flow: &Flow| {
        flow.route
            .iter()
            .map(|&link| links[link as usize].latency)
            .sum()
    };
    let latencies: Vec<f64> = flows.iter().map(latency).collect();
    let entry = |flow: usize| flows[flow].start + latencies[flow];
    let mut left: Vec<_> = flows.iter().map(|flow| flow.mbit).collect();
    let (mut ends, mut now) = (vec![f64::INFINITY; flows.len()], 0.0);
    while ends.contains(&f64::INFINITY) {
        let open = (0..flows.len()).filter(|&flow| ends[flow].is_infinite());
        let (active, later): (Vec<_>, Vec<_>) = open.partition(|&flow| entry(flow) <= now);
        let mut spare: Vec<_> = links.iter().map(|link| link.bandwidth).collect();
        let (mut rates, mut unrated) = (vec![0.0; flows.len()], active.clone());
        while !unrated.is_empty() {
            let mut claims = vec![0.0; links.len()];
            for &flow in &unrated {
                (flows[flow].route.iter())
                    .for_each(|&link| claims[link as usize] += 1.0 / latencies[flow]);
            }
            let levels: Vec<f64> = spare
                .iter()
                .zip(claims)
                .map(|(spare, claim)| spare / claim)
                .collect();
            let limit = |flow: usize| {
                (flows[flow].route.iter())
                    .map(|&link| levels[link as usize])
                    .fold(f64::MAX, f64::min)
            };
            let level = unrated
                .iter()
                .map(|&flow| limit(flow))
                .fold(f64::MAX, f64::min);
            for flow in unrated.extract_if(.., |flow| limit(*flow) == level) {
                rates[flow] = level / latencies[flow];
                (flows[flow].route.iter()).for_each(|&link| spare[link as usize] -= rates[flow]);
            }
        }
        let finishes = active.iter().map(|&flow| now + left[flow] / rates[flow]);
        let next = finishes
            .chain(later.into_iter().map(entry))
            .fold(f64::MAX, f64::min);
        for flow in active {
            if now + left[flow] / rates[flow] <= next {
                ends[flow] = next;
            }
            left[flow] = (left[flow] - rates[flow] * (next - now)).max(0.0);
        }
        now = next;
    }
    ends
}

#[test]
fn bundled_flows_end_when_plain_ones_do() {
    const HOSTS: usize = 100;
    for seed in 0..12 {
        let mut random = Seed::new(seed).stream("flows");
        let (kinds, sites) = ([1, 2, 4][random.index(3)], [1, 3, 12][random.index(3)]);
        let link = |name: String, speed, latency| {
            Link::new(name, speed, latency).with_duplex(Duplex::Shared)
        };
        // Link 0 is the trunk, the sites' links follow, and then the hosts' own.
        let mut links = vec![link(
            "trunk".into(),
            [100.0, 600.0, 5000.0][random.index(3)],
            0.01,
        )];
        links.extend(
            (0..sites).map(|site| link(format!("s{site}"), random.between(100.0, 900.0), 0.001)),
        );
        links.extend((0..HOSTS).map(|host| {
            let (speed, latency) = (
                10.0 / (1 + random.index(kinds)) as f64,
                [0.01, 0.02, 0.0, 9.0][random.index(kinds)],
            );
            link(format!("h{host}"), speed, latency)
        }));
        let platform = routed("rr", links, &[(1.0, vec!["trunk".to_owned()])]);

        let mut start = 0.0;
        let flows: Vec<_> = (0..170)
            .map(|count| {
                start += if count < 110 || random.chance(0.3) {
                    0.0
                } else {
                    random.between(0.0, 1.0)
                };
                let host = if count < 90 {
                    count
                } else {
                    random.index(HOSTS)
                };
                let route = [0, 1 + host % sites, 1 + sites + host].map(|link| link as u32);
                let mbit = [50.0, random.between(0.0, 100.0), 0.0][random.index(5) / 2];
                Flow {
                    route: route[usize::from(random.chance(0.1))..].to_vec(),
                    start,
                    mbit,
                }
            })
            .collect();

        let mut network = Transfers::new(&platform, Network::Flow);
        let (mut routes, mut ends) = (std::collections::HashMap::new(), vec![0.0; flows.len()]);
        let mut play = |network: &mut Transfers<usize>, until| {
            while let Some(delivery) = network.pop_finished(until).unwrap() {
                ends[delivery.tag] = delivery.time;
            }
        };
        for (index, flow) in flows.iter().enumerate() {
            play(&mut network, flow.start);
            let route = *routes
                .entry(&flow.route)
                .or_insert_with(|| network.add_route(&flow.route).unwrap());
            network.start(flow.start, route, flow.mbit, index).unwrap();
        }
        play(&mut network, f64::INFINITY);
        for (index, (found, expected)) in ends.iter().zip(plain_ends(&platform, &flows)).enumerate()
        {
            assert!(
                (found / expected - 1.0).abs() < 1e-9,
                "seed {seed}, flow {index}: {found}, not {expected}"
            );
        }
    }
}
