//! Charts put data where their axes say, for any input, in a bounded size.

use gridloom_chart::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use roxmltree::Document;

use crate::gallery;

const BLUE: &str = "#0072b2";

fn texts(svg: &Svg) -> Vec<String> {
    let document = Document::parse(svg.as_str()).unwrap();
    let texts = document
        .descendants()
        .filter(|node| node.has_tag_name("text"));
    texts
        .map(|node| node.text().unwrap_or("").to_owned())
        .collect()
}

/// Where a tick's label says that its value is.
fn tick(svg: &Svg, label: &str, coordinate: &str) -> f64 {
    let document = Document::parse(svg.as_str()).unwrap();
    let node = document
        .descendants()
        .find(|node| node.is_element() && node.text() == Some(label));
    let at: f64 = node
        .expect(label)
        .attribute(coordinate)
        .unwrap()
        .parse()
        .unwrap();
    // Text is placed by its baseline.
    if coordinate == "y" { at - 4.0 } else { at }
}

/// The numbers in the paths that have the first colour as this attribute.
fn numbers(svg: &Svg, attribute: &str) -> Vec<f64> {
    let document = Document::parse(svg.as_str()).unwrap();
    let paths = document
        .descendants()
        .filter(|node| node.attribute(attribute) == Some(BLUE));
    let words = paths.flat_map(|node| {
        node.attribute("d")
            .unwrap()
            .split(|c: char| c == ' ' || c.is_alphabetic())
    });
    words
        .filter(|word| !word.is_empty())
        .map(|word| word.parse().unwrap())
        .collect()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64]) {
    let near = found.len() == expected.len()
        && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.6);
    assert!(near, "found {found:?}, expected {expected:?}");
}

#[test]
fn a_line_passes_through_the_ticks_of_its_values() {
    let svg = Plot::new("", Axis::new("x").with_log_scale(), Axis::duration("Wait"))
        .with_series(Series::line(
            "",
            [(1e4, 1800.0), (100.0, 600.0), (1e6, 3000.0)],
        ))
        .render();
    let at = |x, y| [tick(&svg, x, "x"), tick(&svg, y, "y")];
    assert_near(
        &numbers(&svg, "stroke"),
        &[at("100", "10"), at("10,000", "30"), at("1M", "50")].concat(),
    );
    assert!(texts(&svg).contains(&"Wait (min)".to_owned()));
}

#[test]
fn a_cdf_counts_values_that_never_came() {
    let svg = Plot::cdf("", Axis::new("x"))
        .with_series(Series::cdf(
            "",
            [3.0, 1.0, 1.0, f64::INFINITY, f64::INFINITY],
        ))
        .render();
    let heights: Vec<f64> = numbers(&svg, "stroke")
        .into_iter()
        .skip(1)
        .step_by(2)
        .collect();
    assert_near(
        &heights,
        &["0", "40", "40", "60"].map(|label| tick(&svg, label, "y")),
    );
}

#[test]
fn a_histogram_centres_whole_numbers_and_counts_them() {
    let svg = Plot::new("", Axis::count("x"), Axis::count("y"))
        .with_series(Series::histogram("", [11.0, 12.0, 12.0, 12.0, 13.0, 13.0]))
        .render();
    let found: Vec<f64> = numbers(&svg, "fill")
        .chunks(5)
        .flat_map(|bar| [bar[0].midpoint(bar[2]), bar[1]])
        .collect();
    let at = |x, y| [tick(&svg, x, "x"), tick(&svg, y, "y")];
    assert_near(
        &found,
        &[at("11", "1"), at("12", "3"), at("13", "2")].concat(),
    );
}

#[test]
fn bars_start_at_zero() {
    let svg = Bars::new("", Axis::new("y"), ["a", "b"])
        .with_series("", [100.0, 80.0])
        .render();
    let found: Vec<f64> = numbers(&svg, "fill")
        .chunks(5)
        .flat_map(|bar| [bar[1], bar[3]])
        .collect();
    assert_near(
        &found,
        &["0", "100", "0", "80"].map(|label| tick(&svg, label, "y")),
    );
}

#[test]
fn thinning_keeps_a_lone_spike() {
    let points = (0..50_000).map(|i| (f64::from(i), if i == 31_234 { 70.0 } else { 10.0 }));
    let svg = Plot::new("", Axis::new("x"), Axis::new("y"))
        .with_series(Series::line("", points))
        .render();
    let top = numbers(&svg, "stroke")
        .into_iter()
        .skip(1)
        .step_by(2)
        .fold(f64::MAX, f64::min);
    assert_near(&[top], &[tick(&svg, "70", "y")]);
}

#[test]
fn quartiles_follow_tukey() {
    let expected = Quartiles::new(1.0, 2.25, 3.5, 4.75, 5.0).with_outliers([100.0]);
    assert_eq!(
        Quartiles::of([5.0, 1.0, 100.0, 2.0, f64::NAN, 4.0, 3.0]),
        expected
    );
}

#[test]
fn huge_inputs_give_small_charts_that_say_what_is_left_out() {
    let charts = gallery::dense(100_000);
    for chart in &charts {
        assert!(
            chart.as_str().len() < 700_000,
            "{chart:?}: {}",
            chart.as_str().len()
        );
    }
    let all: Vec<String> = charts.iter().flat_map(texts).collect();
    for note in [
        "first 24 of 100 series",
        "first 60 of 100,000 categories",
        "The 100,000 bars",
    ] {
        assert!(all.iter().any(|text| text.contains(note)), "{note}");
    }
}

#[test]
fn a_log_scale_reports_the_values_that_it_cannot_show() {
    let svg = Plot::new("", Axis::new("x").with_log_scale(), Axis::new("y"))
        .with_series(Series::scatter("", [(0.0, 1.0), (-1.0, 1.0)]))
        .with_empty_message("Nothing ran")
        .render();
    assert_eq!(
        texts(&svg),
        [
            "Nothing ran",
            "2 values of zero or less are not shown on the log scale."
        ]
    );
}

fn value() -> impl Strategy<Value = f64> {
    prop_oneof![
        any::<f64>(),
        proptest::num::f64::ANY,
        -5.0..5.0,
        0.0..1e7,
        Just(0.0),
        Just(1.0)
    ]
}

fn axis() -> impl Strategy<Value = Axis> {
    let ends = || proptest::option::weighted(0.2, value());
    (0..4usize, 0..4, ends(), ends()).prop_map(|(kind, scale, min, max)| {
        let axis = [Axis::new, Axis::count, Axis::duration, Axis::percent][kind]("name");
        let axis = match scale {
            0 => axis.with_log_scale(),
            1 => axis.with_log2_scale(),
            _ => axis,
        };
        let axis = min.into_iter().fold(axis, Axis::with_min);
        max.into_iter().fold(axis, Axis::with_max)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_data_gives_well_formed_svg_with_finite_coordinates(
        x in axis(),
        y in axis(),
        data in proptest::collection::vec((value(), value(), value()), 0..5),
        name in "[<>&\"'\\x00-\\x1f é計x]{0,80}",
        line in value(),
        width in 0..1200u32,
    ) {
        let name = name.as_str();
        let points = || data.iter().map(|row| (row.0, row.1));
        let values = || data.iter().map(|row| row.0);
        let series = [
            Series::line(name, points()).with_markers().with_error_bars(data.clone()),
            Series::steps(name, points()).with_fill().with_band(data.clone()),
            Series::scatter(name, points()),
            Series::cdf(name, values()),
            Series::histogram(name, values()),
            Series::bins(name, data.clone()),
        ];
        let plot = Plot::new(name, x.clone(), y.clone()).with_width(width).with_x_reference(line, name).with_y_reference(line, name);
        let mut charts = Vec::from(series.map(|series| plot.clone().with_series(series).render()));
        let bars = Bars::new(name, x.clone(), vec![name; data.len()]).with_width(width).with_series(name, values());
        let nodes = data.iter().map(|row| Node::new(name).with_position(row.0, row.1).with_percent(row.2));
        charts.extend([
            bars.clone().with_error_bars(points()).with_reference(line, name).render(),
            bars.with_series(name, values()).with_stacking().render(),
            BoxPlot::new(name, x.clone()).with_box(name, Quartiles::of(values())).render(),
            Gantt::nodes(name, x, y, data.len()).with_spans(points().map(|(a, b)| Span::on_nodes(0..3, a, b).with_label(name))).render(),
            Graph::new(name).with_nodes(nodes).with_edges([Edge::new(0, 1), Edge::new(2, 2).with_percent(line)]).render(),
        ]);
        for chart in charts {
            let document = Document::parse(chart.as_str()).unwrap();
            for attribute in document.descendants().flat_map(|node| node.attributes()) {
                prop_assert!(!attribute.value().contains("NaN") && !attribute.value().contains("inf"), "{attribute:?}");
            }
            prop_assert!(chart.as_str().len() < 50_000);
        }
    }
}
