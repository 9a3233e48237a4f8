//! What ran where, and when.

use std::ops::Range;

use gridloom_text::units::format_count;

use crate::axis::{Axis, Ends, Scale};
use crate::canvas::{Anchor, Canvas, Drawing, FONT, Heading, Svg, rectangle};
use crate::frame::{Frame, Plan};
use crate::legend::{self, Key};
use crate::raster::Raster;
use crate::{heading_setters, palette, text};

/// Beyond this many, spans are shaded together rather than drawn one by one.
const MOST_SPANS: usize = 3000;

/// One bar of a [`Gantt`] chart.
#[derive(Debug, Clone, PartialEq)]
pub struct Span {
    start: f64,
    end: f64,
    rows: Range<usize>,
    group: Option<usize>,
    label: String,
}

impl Span {
    /// A bar in one lane, from `start` to `end` on the time axis.
    pub fn in_lane(lane: usize, start: f64, end: f64) -> Self {
        Self::on_nodes(lane..lane.saturating_add(1), start, end)
    }

    /// A bar across a range of nodes. A job on scattered nodes takes a span for each range.
    pub fn on_nodes(nodes: Range<usize>, start: f64, end: f64) -> Self {
        Self {
            start,
            end,
            rows: nodes,
            group: None,
            label: String::new(),
        }
    }

    /// Gives the bar the colour of this group. Colours repeat after eight.
    #[must_use]
    pub fn with_group(mut self, group: usize) -> Self {
        self.group = Some(group);
        self
    }

    /// Names the bar: under the pointer, and inside the bar if the name fits.
    #[must_use]
    pub fn with_label(mut self, label: impl Into<String>) -> Self {
        self.label = label.into();
        self
    }
}

#[derive(Debug, Clone)]
enum Rows {
    Lanes(Vec<String>),
    Nodes(Axis, usize),
}

/// Spans of time in named lanes, or on the numbered nodes of a pool.
///
/// Up to 3,000 spans are drawn one by one. More are shaded by how busy each spot is.
///
/// ```
/// use gridloom_chart::{Axis, Gantt, Span};
///
/// let svg = Gantt::lanes("Tasks", Axis::duration("Time"), ["alpha", "beta"])
///     .with_groups(["receiving", "computing"])
///     .with_spans([
///         Span::in_lane(0, 0.0, 2.0).with_group(0),
///         Span::in_lane(0, 2.0, 9.0).with_group(1).with_label("task 1"),
///     ])
///     .render();
/// assert!(svg.as_str().contains("task 1"));
/// ```
#[derive(Debug, Clone)]
pub struct Gantt {
    heading: Heading,
    time: Axis,
    rows: Rows,
    groups: Vec<String>,
    spans: Vec<Span>,
}

impl Gantt {
    fn new(title: impl Into<String>, time: Axis, rows: Rows) -> Self {
        Self {
            heading: Heading::wide(title),
            time,
            rows,
            groups: Vec::new(),
            spans: Vec::new(),
        }
    }

    /// A chart with a lane for each name, from the top down.
    pub fn lanes<S: Into<String>>(
        title: impl Into<String>,
        time: Axis,
        names: impl IntoIterator<Item = S>,
    ) -> Self {
        Self::new(
            title,
            time,
            Rows::Lanes(names.into_iter().map(Into::into).collect()),
        )
    }

    /// A chart of a pool of `count` nodes, numbered from the bottom up on the axis `nodes`.
    pub fn nodes(title: impl Into<String>, time: Axis, nodes: Axis, count: usize) -> Self {
        Self::new(title, time, Rows::Nodes(nodes, count))
    }

    heading_setters!();

    /// Names the groups of [`Span::with_group`] in a legend.
    #[must_use]
    pub fn with_groups<S: Into<String>>(mut self, names: impl IntoIterator<Item = S>) -> Self {
        self.groups = names.into_iter().map(Into::into).collect();
        self
    }

    /// Adds spans.
    #[must_use]
    pub fn with_spans(mut self, spans: impl IntoIterator<Item = Span>) -> Self {
        self.spans.extend(spans);
        self
    }

    /// Draws the chart.
    pub fn render(&self) -> Svg {
        self.heading.render(|canvas| self.draw(canvas))
    }

    fn draw(&self, mut canvas: Canvas<'_>) -> Drawing {
        let (rows, y, height) = match &self.rows {
            Rows::Lanes(names) => {
                let height = (names.len() as f64 * 26.0)
                    .min(360.0)
                    .max(names.len() as f64 * 15.0);
                (
                    names.len(),
                    Scale::slots(names.iter().map(String::as_str)).reversed(),
                    height.clamp(40.0, 780.0),
                )
            }
            Rows::Nodes(axis, count) => {
                let top = (*count).max(1) as f64;
                (
                    *count,
                    axis.clone()
                        .with_range(0.0, top)
                        .scale((0.0, top), 8, Ends::Tight),
                    320.0,
                )
            }
        };
        let drawable = |span: &&Span| {
            self.time.admits(span.start)
                && self.time.admits(span.end)
                && span.start <= span.end
                && span.rows.start < span.rows.end.min(rows)
        };
        let mut spans: Vec<&Span> = self.spans.iter().filter(drawable).collect();
        let Some(extent) = self
            .time
            .extent(spans.iter().flat_map(|span| [span.start, span.end]))
        else {
            return canvas.finish_empty();
        };
        let groups = canvas
            .first(&self.groups, palette::DISTINCT, "names of groups")
            .iter()
            .enumerate();
        legend::draw(
            &mut canvas,
            groups.map(|(index, name)| Key::patch(name, palette::colour(index))),
        );
        let x = self
            .time
            .scale(extent, (canvas.width / 80.0).max(6.0) as usize, Ends::Tight);
        spans.retain(|span| span.end >= x.low && span.start <= x.high);
        let frame = Plan::new(x, y, height).draw(&mut canvas);
        if spans.len() <= MOST_SPANS {
            let mut plain = [const { String::new() }; palette::DISTINCT];
            for span in spans {
                self.draw_span(&mut canvas, &frame, span, &mut plain);
            }
            for (group, path) in plain.iter().enumerate() {
                canvas.fill(path, palette::colour(group), 0.9);
            }
        } else {
            shade(&mut canvas, &frame, &spans, rows);
        }
        canvas.finish()
    }

    /// A bar that shows no label joins the path of its colour in `plain`, which takes fewer bytes.
    fn draw_span(&self, canvas: &mut Canvas<'_>, frame: &Frame, span: &Span, plain: &mut [String]) {
        let ((left, top), (right, bottom)) = corners(frame, span);
        // A hairline of white tells neighbours apart.
        let gap = |length: f64| if length > 3.0 { 0.4 } else { 0.0 };
        let inset = match self.rows {
            Rows::Lanes(_) => (bottom - top) * 0.12,
            Rows::Nodes(..) => gap(bottom - top),
        };
        let (left, right) = (
            left + gap(right - left),
            (right - gap(right - left)).max(left + 0.6),
        );
        let (top, bottom) = (top + inset, (bottom - inset).max(top + 0.4));
        let group = span.group.unwrap_or(0) % palette::DISTINCT;
        let outline = rectangle((left, top), (right, bottom));
        let fits = bottom - top >= 14.0 && text::width(&span.label, FONT) + 6.0 < right - left;
        if span.label.is_empty() || !(fits || canvas.has_tips()) {
            return plain[group].push_str(&outline);
        }
        canvas.with_tip(&span.label, |canvas| {
            canvas.fill(&outline, palette::colour(group), 0.9);
            if fits {
                let centre = (left.midpoint(right), top.midpoint(bottom) + 4.0);
                canvas.text(centre, Anchor::Middle, palette::text_on(group), &span.label);
            }
        });
    }
}

/// A span's top-left and bottom-right corners, within the frame.
fn corners(frame: &Frame, span: &Span) -> ((f64, f64), (f64, f64)) {
    let (a, b) = (
        frame.y.within(span.rows.start as f64),
        frame.y.within(span.rows.end as f64),
    );
    (
        (frame.x.within(span.start), a.min(b)),
        (frame.x.within(span.end), a.max(b)),
    )
}

fn shade(canvas: &mut Canvas<'_>, frame: &Frame, spans: &[&Span], rows: usize) {
    let ((left, right), (bottom, top)) = (frame.x.pixels, frame.y.pixels);
    let mut raster = Raster::new(
        (left, top),
        (right - left, bottom - top),
        (canvas.width * 0.45).min(450.0) as usize,
        rows.min(128),
    );
    for span in spans {
        let (from, to) = corners(frame, span);
        raster.add(from, to, span.group.unwrap_or(0));
    }
    raster.draw(canvas);
    let count = format_count(spans.len() as u64);
    canvas.note(format!(
        "The {count} bars are too many to draw one by one: a stronger shade is a busier spot."
    ));
}
