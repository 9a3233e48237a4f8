//! Nodes and the links between them.

use std::collections::BTreeMap;

use crate::canvas::{Anchor, Canvas, Drawing, FONT, Heading, MARGIN, Px, Svg, rectangle, segment};
use crate::layout::Layout;
use crate::legend::{self, Key};
use crate::markup::put;
use crate::palette::{self, MUTED, RULE, TEXT};
use crate::{heading_setters, text};

const MOST_NODES: usize = 2500;
const MOST_EDGES: usize = 5000;

type Point = (f64, f64);

/// The outline of a [`Node`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
#[non_exhaustive]
pub enum Shape {
    /// A circle.
    #[default]
    Circle,
    /// A square.
    Square,
    /// A triangle.
    Triangle,
    /// A diamond.
    Diamond,
}

/// One node of a [`Graph`].
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    name: String,
    kind: String,
    shape: Shape,
    position: Option<Point>,
    percent: Option<f64>,
    root: bool,
}

impl Node {
    /// A round node.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            kind: String::new(),
            shape: Shape::Circle,
            position: None,
            percent: None,
            root: false,
        }
    }

    /// Sets the node's shape, and what the legend calls nodes of that shape.
    #[must_use]
    pub fn with_kind(mut self, kind: impl Into<String>, shape: Shape) -> Self {
        (self.kind, self.shape) = (kind.into(), shape);
        self
    }

    /// Places the node, in any unit, with y downwards. Places count only if every node has one.
    #[must_use]
    pub fn with_position(mut self, x: f64, y: f64) -> Self {
        self.position = (x.abs() < 1e100 && y.abs() < 1e100).then_some((x, y));
        self
    }

    /// Shades the node by a percentage, from 0 to 100.
    #[must_use]
    pub fn with_percent(mut self, percent: f64) -> Self {
        self.percent = percent.is_finite().then_some(percent);
        self
    }

    /// Asks the automatic layout to put this node at the top of its tree.
    #[must_use]
    pub fn with_root(mut self, root: bool) -> Self {
        self.root = root;
        self
    }
}

/// A link between two nodes of a [`Graph`].
#[derive(Debug, Clone, PartialEq)]
pub struct Edge {
    ends: (usize, usize),
    percent: Option<f64>,
}

impl Edge {
    /// A link between the nodes at these indices. Links between the same two nodes are drawn as
    /// one, with the greatest of their percentages.
    pub fn new(from: usize, to: usize) -> Self {
        Self {
            ends: (from.min(to), from.max(to)),
            percent: None,
        }
    }

    /// Shades and thickens the link by a percentage, from 0 to 100.
    #[must_use]
    pub fn with_percent(mut self, percent: f64) -> Self {
        self.percent = percent.is_finite().then_some(percent);
        self
    }
}

/// A node-link diagram, laid out by [`Layout`] unless every node has a position.
///
/// Names are drawn where they have room. The first 2,500 nodes and 5,000 links are drawn.
///
/// ```
/// use gridloom_chart::{Edge, Graph, Node, Shape};
///
/// let svg = Graph::new("Topology")
///     .with_nodes([
///         Node::new("head").with_kind("master", Shape::Square),
///         Node::new("n1").with_kind("host", Shape::Circle).with_percent(80.0),
///     ])
///     .with_edges([Edge::new(0, 1)])
///     .with_shade_name("Busy")
///     .render();
/// assert!(svg.as_str().contains("n1: 80%"));
/// ```
#[derive(Debug, Clone)]
pub struct Graph {
    heading: Heading,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    shade_name: String,
}

impl Graph {
    /// A diagram with no nodes yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            heading: Heading::wide(title),
            nodes: Vec::new(),
            edges: Vec::new(),
            shade_name: String::new(),
        }
    }

    heading_setters!();

    /// Adds nodes, which are numbered from 0 in the order they are added.
    #[must_use]
    pub fn with_nodes(mut self, nodes: impl IntoIterator<Item = Node>) -> Self {
        self.nodes.extend(nodes);
        self
    }

    /// Adds links.
    #[must_use]
    pub fn with_edges(mut self, edges: impl IntoIterator<Item = Edge>) -> Self {
        self.edges.extend(edges);
        self
    }

    /// Says in the legend what the percentages measure.
    #[must_use]
    pub fn with_shade_name(mut self, name: impl Into<String>) -> Self {
        self.shade_name = name.into();
        self
    }

    /// Draws the chart.
    pub fn render(&self) -> Svg {
        self.heading.render(|canvas| self.draw(canvas))
    }

    fn draw(&self, mut canvas: Canvas<'_>) -> Drawing {
        let nodes = canvas.first(&self.nodes, MOST_NODES, "nodes");
        if nodes.is_empty() {
            return canvas.finish_empty();
        }
        let edges = self.merged_edges(nodes.len());
        let edges = canvas.first(&edges, MOST_EDGES, "links");
        let shaded = nodes.iter().any(|node| node.percent.is_some())
            || edges.iter().any(|edge| edge.percent.is_some());
        self.draw_legend(&mut canvas, nodes, shaded);

        let given: Option<Vec<Point>> = nodes.iter().map(|node| node.position).collect();
        let places = given
            .filter(|places| !all_coincide(places))
            .unwrap_or_else(|| {
                let roots = (0..nodes.len()).filter(|index| nodes[*index].root);
                Layout::new(nodes.len(), edges.iter().map(|edge| edge.ends))
                    .with_roots(roots)
                    .positions()
            });
        let places = fit(&mut canvas, &places);
        let radius = (spacing(&places) * 0.3).clamp(2.0, 13.0);
        for edge in edges {
            let line = segment(places[edge.ends.0], places[edge.ends.1]);
            let share = edge
                .percent
                .map(|percent| (percent / 100.0).clamp(0.0, 1.0));
            let width = (radius / 9.0).min(1.0) * (1.2 + 3.0 * share.unwrap_or(0.0));
            // The palest shades would vanish as thin lines on white.
            let colour = share.filter(|share| *share > 0.15).map(palette::shade);
            canvas.stroke(&line, colour.as_deref().unwrap_or("#b4bcc6"), width, "none");
        }
        for (node, place) in nodes.iter().zip(&places) {
            draw_node(&mut canvas, node, *place, radius, shaded);
        }
        draw_names(&mut canvas, nodes, edges, &places, radius);
        canvas.finish()
    }

    fn merged_edges(&self, nodes: usize) -> Vec<Edge> {
        let mut merged: BTreeMap<(usize, usize), Option<f64>> = BTreeMap::new();
        for edge in self.edges.iter().filter(|edge| edge.ends.1 < nodes) {
            let percent = merged.entry(edge.ends).or_default();
            *percent = percent.iter().copied().chain(edge.percent).reduce(f64::max);
        }
        merged
            .into_iter()
            .map(|(ends, percent)| Edge { ends, percent })
            .collect()
    }

    fn draw_legend(&self, canvas: &mut Canvas<'_>, nodes: &[Node], shaded: bool) {
        let kinds: BTreeMap<Shape, &str> = nodes
            .iter()
            .map(|node| (node.shape, node.kind.as_str()))
            .collect();
        let key = |(shape, name): (Shape, _)| Key {
            name,
            colour: if shaded {
                RULE
            } else {
                palette::colour(shape as usize)
            },
            marker: Some(palette::marker(shape as usize, 5.0)),
            ..Key::default()
        };
        legend::draw(canvas, kinds.into_iter().map(key));
        if shaded {
            let y = canvas.cursor + 12.0;
            let name = format!("{} 0%", text::shorten(&self.shade_name, FONT, 100.0));
            canvas.text((MARGIN, y), Anchor::Start, TEXT, name.trim_start());
            let left = MARGIN + text::width(&name, FONT) + 6.0;
            for step in 0..20 {
                let x = left + f64::from(step) * 5.0;
                canvas.fill(
                    &rectangle((x, y - 9.0), (x + 5.5, y + 1.0)),
                    &palette::shade(f64::from(step) / 19.0),
                    1.0,
                );
            }
            canvas.text((left + 106.0, y), Anchor::Start, TEXT, "100%");
            canvas.cursor += 20.0;
        }
    }
}

fn all_coincide(places: &[Point]) -> bool {
    places
        .iter()
        .all(|place| (place.0 - places[0].0).abs() + (place.1 - places[0].1).abs() < 1e-9)
}

/// The median distance from a node to its nearest neighbour.
fn spacing(places: &[Point]) -> f64 {
    let nearest = |from: &Point| {
        let squares = places
            .iter()
            .map(|to| (to.0 - from.0).powi(2) + (to.1 - from.1).powi(2));
        squares
            .filter(|square| *square > 0.0)
            .fold(f64::INFINITY, f64::min)
            .sqrt()
    };
    let mut distances: Vec<f64> = places
        .iter()
        .step_by(places.len().div_ceil(100))
        .map(nearest)
        .collect();
    distances.sort_by(f64::total_cmp);
    distances[distances.len() / 2]
}

/// Scales places into the canvas, keeping their shape, and takes the room that they need.
fn fit(canvas: &mut Canvas<'_>, places: &[Point]) -> Vec<Point> {
    let (low, high) = crate::layout::bounds(places);
    let size = (high.0 - low.0, high.1 - low.1);
    let scale = ((canvas.room() - 100.0) / size.0)
        .min(640.0 / size.1)
        .min(100.0 / spacing(places));
    let origin = ((canvas.width - size.0 * scale) / 2.0, canvas.cursor + 36.0);
    canvas.cursor = origin.1 + size.1 * scale + 36.0;
    places
        .iter()
        .map(|(x, y)| {
            (
                origin.0 + (x - low.0) * scale,
                origin.1 + (y - low.1) * scale,
            )
        })
        .collect()
}

fn draw_node(canvas: &mut Canvas<'_>, node: &Node, (x, y): Point, radius: f64, shaded: bool) {
    let (fill, tip) = match node.percent {
        Some(percent) => (
            palette::shade(percent / 100.0),
            format!("{}: {percent:.0}%", node.name),
        ),
        None if shaded => ("#fff".to_owned(), node.name.clone()),
        None => (
            palette::colour(node.shape as usize).to_owned(),
            node.name.clone(),
        ),
    };
    let outline = format!(
        "M{} {}{}",
        Px(x),
        Px(y),
        palette::marker(node.shape as usize, radius)
    );
    let width = Px((radius / 8.0).min(1.0));
    canvas.with_tip(&tip, |canvas| {
        put!(
            canvas.body,
            r#"<path d="{outline}" fill="{fill}" stroke="{MUTED}" stroke-width="{width}"/>"#
        );
    });
}

/// Puts each name under, over or beside its node, wherever it touches no node and no other name,
/// and as far from the node's links as it can.
fn draw_names(
    canvas: &mut Canvas<'_>,
    nodes: &[Node],
    edges: &[Edge],
    places: &[Point],
    radius: f64,
) {
    if radius < 5.0 {
        return canvas.note("The nodes are too close to name.".to_owned());
    }
    let reach = radius * 1.25;
    // Each is a centre, with half a width and half a height.
    let mut taken: Vec<(Point, Point)> = places
        .iter()
        .map(|place| (*place, (reach, reach)))
        .collect();
    // How nearly a link leaves each node downwards, upwards, to the right and to the left.
    let mut crowding = vec![[0.5_f64; 4]; nodes.len()];
    for (from, to) in edges
        .iter()
        .flat_map(|edge| [edge.ends, (edge.ends.1, edge.ends.0)])
    {
        let (down, right) = (places[to].1 - places[from].1)
            .atan2(places[to].0 - places[from].0)
            .sin_cos();
        for (side, toward) in crowding[from].iter_mut().zip([down, -down, right, -right]) {
            *side = side.max(toward);
        }
    }
    let mut unnamed = false;
    put!(
        canvas.body,
        r##"<g stroke="#fff" stroke-width="3" paint-order="stroke">"##
    );
    for ((node, &(x, y)), crowding) in nodes.iter().zip(places).zip(crowding) {
        let name = text::shorten(&node.name, FONT, 92.0);
        let half = (text::width(&name, FONT) / 2.0 + 1.0, 7.5);
        let (dx, dy) = (reach + half.0 + 1.0, reach + half.1 + 1.0);
        let free = |centre: &Point| {
            let clear = |(other, size): &(Point, Point)| {
                (centre.0 - other.0).abs() >= half.0 + size.0
                    || (centre.1 - other.1).abs() >= half.1 + size.1
            };
            (half.0..canvas.width - half.0).contains(&centre.0) && taken.iter().all(clear)
        };
        let mut sides: Vec<_> = crowding
            .into_iter()
            .zip([(x, y + dy), (x, y - dy), (x + dx, y), (x - dx, y)])
            .collect();
        sides.sort_by(|a, b| a.0.total_cmp(&b.0));
        match sides.into_iter().map(|(_, centre)| centre).find(free) {
            Some(centre) => {
                canvas.text((centre.0, centre.1 + 4.0), Anchor::Middle, TEXT, &name);
                taken.push((centre, half));
            }
            None => unnamed = true,
        }
    }
    canvas.body.push_str("</g>");
    if unnamed {
        canvas.note("Names that have no room are left out.".to_owned());
    }
}
