//! Readable positions for the nodes of a graph.

mod hubs;
mod stress;
mod tree;

type Point = (f64, f64);
/// Each node's neighbours.
type Adjacency = [Vec<usize>];

/// Places the nodes of a graph, the same way on every run.
///
/// A small tree hangs from its root. In a larger graph, the nodes that have a single link circle
/// their hub, and the hubs keep distances like those along the links. Unconnected parts sit side
/// by side.
///
/// ```
/// use gridloom_chart::layout::Layout;
///
/// let places = Layout::new(3, [(0, 2), (1, 2)]).with_roots([2]).positions();
/// assert_eq!(places, [(0.0, 1.25), (1.0, 1.25), (0.5, 0.0)]);
/// ```
#[derive(Debug, Clone)]
pub struct Layout {
    neighbours: Vec<Vec<usize>>,
    roots: Vec<usize>,
}

impl Layout {
    /// A graph of `nodes` nodes, numbered from 0. Edges have no direction; those that repeat,
    /// loop or name no node are ignored.
    pub fn new(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut neighbours = vec![Vec::new(); nodes];
        for (a, b) in edges
            .into_iter()
            .filter(|&(a, b)| a != b && a.max(b) < nodes)
        {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        for list in &mut neighbours {
            list.sort_unstable();
            list.dedup();
        }
        Self {
            neighbours,
            roots: Vec::new(),
        }
    }

    /// Names the nodes to put at the top of their trees, the most wanted first.
    #[must_use]
    pub fn with_roots(mut self, roots: impl IntoIterator<Item = usize>) -> Self {
        self.roots = roots
            .into_iter()
            .filter(|root| *root < self.neighbours.len())
            .collect();
        self
    }

    /// Each node's `(x, y)`, from 0 up, with y downwards. No two are less than about 1 apart.
    pub fn positions(&self) -> Vec<(f64, f64)> {
        let count = self.neighbours.len();
        let mut local = vec![None; count];
        let mut parts = Vec::new();
        for root in self.roots.iter().copied().chain(0..count) {
            if local[root].is_none() {
                let members = self.reach(root, &mut local);
                let renumbered = |node: &usize| {
                    self.neighbours[*node]
                        .iter()
                        .filter_map(|next| local[*next])
                        .collect()
                };
                let part: Vec<Vec<usize>> = members.iter().map(renumbered).collect();
                parts.push((
                    members,
                    tree::place(&part).unwrap_or_else(|| hubs::place(&part)),
                ));
            }
        }
        let boxes: Vec<_> = parts.iter().map(|(_, places)| bounds(places)).collect();
        let sizes: Vec<_> = boxes
            .iter()
            .map(|(low, high)| (high.0 - low.0 + 1.25, high.1 - low.1 + 1.25))
            .collect();
        let mut positions = vec![(0.0, 0.0); count];
        for (((members, places), (low, _)), corner) in parts.iter().zip(boxes).zip(shelve(&sizes)) {
            for (node, (x, y)) in members.iter().zip(places) {
                positions[*node] = (corner.0 + x - low.0, corner.1 + y - low.1);
            }
        }
        positions
    }

    /// The nodes connected to `root`, breadth first. Records each one's index in that order.
    fn reach(&self, root: usize, local: &mut [Option<usize>]) -> Vec<usize> {
        let mut members = vec![root];
        local[root] = Some(0);
        let mut visited = 0;
        while let Some(&node) = members.get(visited) {
            for &next in &self.neighbours[node] {
                if local[next].is_none() {
                    local[next] = Some(members.len());
                    members.push(next);
                }
            }
            visited += 1;
        }
        members
    }
}

/// The top-left and bottom-right corners of the box around `places`.
pub(crate) fn bounds(places: &[Point]) -> (Point, Point) {
    let nothing = (
        (f64::INFINITY, f64::INFINITY),
        (f64::NEG_INFINITY, f64::NEG_INFINITY),
    );
    places.iter().fold(nothing, |(low, high), &(x, y)| {
        ((low.0.min(x), low.1.min(y)), (high.0.max(x), high.1.max(y)))
    })
}

/// The top-left corners of boxes of these sizes, set in rows that fill a landscape page.
fn shelve(sizes: &[Point]) -> Vec<Point> {
    let page = (2.0
        * sizes
            .iter()
            .map(|(width, height)| width * height)
            .sum::<f64>())
    .sqrt();
    let (mut x, mut y, mut row_height) = (0.0, 0.0, 0.0_f64);
    let place = |&(width, height): &Point| {
        if x > 0.0 && x + width / 2.0 > page {
            (x, y, row_height) = (0.0, y + row_height, 0.0);
        }
        row_height = row_height.max(height);
        x += width;
        (x - width, y)
    };
    sizes.iter().map(place).collect()
}
