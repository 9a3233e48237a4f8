//! Nelder and Mead's search for a minimum.

type Vertex = (Vec<f64>, f64);

/// A local minimum near `start`, and its value.
pub(super) fn minimise(start: Vec<f64>, function: impl Fn(&[f64]) -> f64) -> Vertex {
    // A simplex can collapse short of the minimum; a fresh one moves on.
    let (rough, _) = descend(start, 0.5, &function);
    descend(rough, 0.1, &function)
}

fn descend(start: Vec<f64>, size: f64, function: &impl Fn(&[f64]) -> f64) -> Vertex {
    let vertex = |point: Vec<f64>| {
        let value = function(&point);
        (point, value)
    };
    let towards = |from: &[f64], to: &[f64], share: f64| {
        vertex(
            from.iter()
                .zip(to)
                .map(|(from, to)| from + share * (to - from))
                .collect(),
        )
    };
    let last = start.len();
    let mut simplex: Vec<Vertex> = (0..=last)
        .map(|moved| {
            vertex(
                (0..last)
                    .map(|i| start[i] + if i == moved { size } else { 0.0 })
                    .collect(),
            )
        })
        .collect();
    for _ in 0..200 * last {
        simplex.sort_by(|a, b| a.1.total_cmp(&b.1));
        if simplex[last].1 - simplex[0].1 < 1e-9 {
            break;
        }
        let mean = |i: usize| {
            simplex[..last]
                .iter()
                .map(|vertex| vertex.0[i])
                .sum::<f64>()
                / last as f64
        };
        let centre: Vec<f64> = (0..last).map(mean).collect();
        let step = |share| towards(&centre, &simplex[last].0, share);
        let reflected = step(-1.0);
        if reflected.1 < simplex[0].1 {
            let expanded = step(-2.0);
            simplex[last] = if expanded.1 < reflected.1 {
                expanded
            } else {
                reflected
            };
        } else if reflected.1 < simplex[last - 1].1 {
            simplex[last] = reflected;
        } else if let Some(contracted) = Some(step(0.5)).filter(|vertex| vertex.1 < simplex[last].1)
        {
            simplex[last] = contracted;
        } else {
            simplex = simplex
                .iter()
                .map(|vertex| towards(&simplex[0].0, &vertex.0, 0.5))
                .collect();
        }
    }
    simplex.sort_by(|a, b| a.1.total_cmp(&b.1));
    simplex.swap_remove(0)
}
