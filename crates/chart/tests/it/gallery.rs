//! One of every chart, with ordinary, awkward and huge data.

use gridloom_chart::*;

pub(crate) const HOSTILE: &str = "<script>alert(\"x\")</script> & 'co'\u{1}";
const LONG: &str =
    "a-very-long-name-of-a-computing-element.grid.example.org:2119/jobmanager-pbs-short";

/// Evenly spread values in `0..1` that look random.
pub(crate) fn noise(index: usize) -> f64 {
    ((index as f64 * 12.9898).sin() * 43_758.545).rem_euclid(1.0)
}

fn skewed(count: usize, median: f64) -> impl Iterator<Item = f64> {
    (0..count).map(move |i| median * (3.0 * (noise(i) + noise(i + count) - 1.0)).exp())
}

fn star_of_stars(hubs: usize, leaves: usize) -> Graph {
    let count = 1 + hubs + hubs * leaves;
    let node = |i: usize| match i {
        0 => Node::new("master")
            .with_kind("master", Shape::Square)
            .with_root(true),
        _ if i <= hubs => Node::new(format!("net{i}")).with_kind("internet", Shape::Diamond),
        _ => Node::new(format!("host{i}"))
            .with_kind("host", Shape::Circle)
            .with_percent(100.0 * noise(i)),
    };
    let parent = |i: usize| {
        if i <= hubs {
            0
        } else {
            1 + (i - hubs - 1) / leaves
        }
    };
    Graph::new(format!("{count} nodes"))
        .with_nodes((0..count).map(node))
        .with_edges((1..count).map(|i| Edge::new(parent(i), i).with_percent(100.0 * noise(i + 7))))
        .with_shade_name("Busy")
}

pub(crate) fn ordinary() -> Vec<Svg> {
    let curve = |scale: f64| {
        (16..30).map(move |n| (f64::from(n), scale * (-f64::from(n - 16) / 4.0).exp()))
    };
    let around = |(x, y): (f64, f64)| (x, y * 0.8, y * 1.2);
    let policies = ["workqueue", "round-robin", "dynamic-fpltf"];
    let mesh = (0..30).flat_map(|i| {
        [
            (i % 6 < 5).then(|| Edge::new(i, i + 1)),
            Some(Edge::new(i, i + 6)),
        ]
    });
    vec![
        Plot::new(
            "Wait against pool size",
            Axis::count("Nodes"),
            Axis::duration("Mean wait"),
        )
        .with_subtitle("Bands and bars are 95% intervals")
        .with_series(
            Series::line("fcfs", curve(5000.0))
                .with_markers()
                .with_band(curve(5000.0).map(around)),
        )
        .with_series(
            Series::line("easy", curve(2500.0))
                .with_markers()
                .with_error_bars(curve(2500.0).map(around)),
        )
        .with_series(Series::scatter("answer", [(22.0, 558.0)]))
        .with_y_reference(600.0, "limit: mean wait of 10 min")
        .with_y_reference(650.0, "today")
        .with_x_reference(22.0, "22 nodes")
        .with_x_reference(22.5, "offered load")
        .render(),
        Plot::cdf(
            "Latency by site",
            Axis::duration("Latency").with_log_scale(),
        )
        .with_series(Series::cdf(LONG, skewed(500, 300.0).chain([0.0; 50])))
        .with_series(Series::cdf(
            HOSTILE,
            skewed(40, 900.0).chain([f64::INFINITY; 5]),
        ))
        .render(),
        Plot::new(
            "Run times",
            Axis::duration("Run time").with_log_scale(),
            Axis::count("Jobs"),
        )
        .with_series(Series::histogram("", skewed(5000, 600.0).chain([0.0; 12])))
        .render(),
        Plot::new(
            "Widths",
            Axis::count("Processors").with_log2_scale(),
            Axis::count("Jobs").with_log_scale(),
        )
        .with_series(Series::histogram("", skewed(5000, 16.0).map(f64::ceil)))
        .render(),
        Bars::new("Policies", Axis::duration("Makespan"), policies)
            .with_series("light", [410.0, 655.0, 380.0])
            .with_error_bars([(390.0, 430.0), (600.0, 710.0), (370.0, 390.0)])
            .with_series("heavy", [Some(900.0), None, Some(720.0)])
            .with_reference(800.0, "deadline")
            .render(),
        Bars::new(
            "Differences",
            Axis::percent("Change"),
            [LONG, HOSTILE, "sjf", "計算ノード"],
        )
        .with_series("", [-12.0, 30.5, 4.0, 0.0])
        .with_error_bars([(-15.0, -9.0), (22.0, 39.0)])
        .render(),
        Bars::new(
            "Stacked",
            Axis::new("Work").with_unit("MFlop"),
            ["a", "b", "c"],
        )
        .with_series("ann", [2e6, 3e6, 1e6])
        .with_series("bob", [1e6, 4e6, 2e6])
        .with_stacking()
        .render(),
        BoxPlot::new("Latency by queue", Axis::duration("Latency"))
            .with_box(LONG, Quartiles::of(skewed(300, 200.0)))
            .with_box("short", Quartiles::of(skewed(30, 500.0)))
            .with_box("none", Quartiles::of([]))
            .with_reference(1200.0, "timeout")
            .render(),
        Gantt::lanes("Tasks", Axis::duration("Time"), ["alpha", LONG, HOSTILE])
            .with_groups(["ann", "bob"])
            .with_spans((0..18).map(|i| {
                let start = (i / 3) as f64 * 100.0;
                Span::in_lane(i % 3, start, start + 20.0 + 80.0 * noise(i))
                    .with_group(i % 2)
                    .with_label(format!("task {i}"))
            }))
            .render(),
        star_of_stars(2, 4).render(),
        star_of_stars(5, 9).render(),
        Graph::new("A mesh")
            .with_nodes((0..30).map(|i| Node::new(format!("n{i}"))))
            .with_edges(mesh.flatten())
            .render(),
    ]
}

pub(crate) fn sparse() -> Vec<Svg> {
    let plot = |title| Plot::new(title, Axis::duration("Time"), Axis::count("Jobs"));
    vec![
        plot("No series").with_y_reference(1.0, "limit").render(),
        plot("One point")
            .with_series(Series::line("", [(5.0, 1.0)]))
            .render(),
        plot("One value")
            .with_series(Series::histogram("", [90.0]))
            .render(),
        plot("All zero")
            .with_series(Series::steps("", [(0.0, 0.0), (0.0, 0.0)]))
            .render(),
        Plot::cdf(LONG.repeat(3), Axis::duration(LONG.repeat(2)))
            .with_series(Series::cdf("", [3.0]))
            .render(),
        Bars::new("One bar", Axis::count("Jobs"), ["only"])
            .with_series("", [1.0])
            .render(),
        BoxPlot::new("One value", Axis::duration("Wait").with_log_scale())
            .with_box("a", Quartiles::of([4.0]))
            .render(),
        Graph::new("One node")
            .with_width(600)
            .with_nodes([Node::new(HOSTILE)])
            .render(),
        Gantt::nodes("One job", Axis::duration("Time"), Axis::count("Nodes"), 4)
            .with_spans([Span::on_nodes(0..2, 0.0, 60.0).with_label("job 1")])
            .render(),
    ]
}

pub(crate) fn dense(count: usize) -> Vec<Svg> {
    let queue = (0..count).map(|i| {
        (
            i as f64 * 60.0,
            (40.0 * (i as f64 * 9.0 / count as f64).sin().abs() * noise(i)).floor(),
        )
    });
    let log = |name| Axis::duration(name).with_log_scale();
    let span = |i: usize| {
        let (start, node) = ((i / 16) as f64 * 600.0, i % 16 * 64);
        Span::on_nodes(
            node..node + 1 + (noise(i) * 64.0) as usize,
            start,
            start + 600.0 * noise(i / 900),
        )
        .with_group(i / 50 % 3)
    };
    let ray = |i: usize| Series::line(format!("series {i}"), [(0.0, 0.0), (1.0, i as f64)]);
    vec![
        Plot::new("Queue", Axis::duration("Time"), Axis::count("Jobs"))
            .with_series(Series::steps("", queue).with_fill())
            .render(),
        Plot::new(
            "Simulated against measured",
            log("Measured"),
            log("Simulated"),
        )
        .with_series(Series::scatter(
            "",
            skewed(count, 900.0)
                .enumerate()
                .map(|(i, x)| (x, x * (0.3 + noise(i * 3)))),
        ))
        .render(),
        Plot::new("Many series", Axis::new("x"), Axis::new("y"))
            .with_all_series((0..100).map(ray))
            .render(),
        Bars::new(
            "Work per host",
            Axis::new("Work"),
            (0..count).map(|i| format!("host{i}")),
        )
        .with_series("", (0..count).map(noise))
        .render(),
        Gantt::nodes(
            "Jobs",
            Axis::duration("Time"),
            Axis::count("Processors"),
            1024,
        )
        .with_spans((0..count).map(span))
        .render(),
        star_of_stars(8, 120).render(),
    ]
}

pub(crate) fn page() -> Page {
    let table = Table::new(["Policy", "Mean wait", "Remark"])
        .with_title("Policies")
        .with_highlighted_row(["easy", "7 min", "best"])
        .with_row([HOSTILE, "1.2 h", LONG]);
    Page::new(format!("Gallery {HOSTILE}"))
        .with_subtitle("Synthetic data, seed 1")
        .with_answer("22 nodes keep the mean wait under 10 min with easy backfilling.")
        .with_key_figure("Nodes", "22")
        .with_detailed_key_figure("Mean wait", "9.3 min", "8.8 to 9.8 min")
        .with_key_figure(HOSTILE, HOSTILE)
        .with_warning(HOSTILE)
        .with_section(HOSTILE)
        .with_text(HOSTILE)
        .with_table(table)
        .with_charts(ordinary())
        .with_section("Little data")
        .with_charts(sparse())
        .with_section("Much data")
        .with_charts(dense(20_000))
        .with_code(HOSTILE)
        .with_note(HOSTILE)
}
