//! The axes, grid and reference lines around a chart's data.

use crate::axis::Scale;
use crate::canvas::{Anchor, Canvas, FONT, LINE, MARGIN, Px, segment};
use crate::markup::{escaped, put};
use crate::palette::{GRID, MUTED, RULE, TEXT};
use crate::text;

/// More reference lines than this on one axis would leave no room for their labels.
const MOST_REFERENCES: usize = 6;
/// The width of the margin that labels level reference lines.
const REFERENCE_ROOM: f64 = 96.0;

/// A labelled line across a chart.
pub(crate) type Reference = (f64, String);

/// What a frame is drawn from.
pub(crate) struct Plan<'a> {
    x: Scale,
    y: Scale,
    height: f64,
    pub(crate) x_references: &'a [Reference],
    pub(crate) y_references: &'a [Reference],
    /// Room to keep on the right, for labels.
    pub(crate) right_room: f64,
}

/// A drawn frame, whose scales give pixels.
pub(crate) struct Frame {
    pub(crate) x: Scale,
    pub(crate) y: Scale,
    /// The reference lines, to be drawn over the data.
    references: String,
}

impl Plan<'_> {
    pub(crate) fn new(x: Scale, y: Scale, height: f64) -> Self {
        Self {
            x,
            y,
            height,
            x_references: &[],
            y_references: &[],
            right_room: 0.0,
        }
    }

    pub(crate) fn draw(self, canvas: &mut Canvas<'_>) -> Frame {
        let Self {
            mut x,
            mut y,
            height,
            ..
        } = self;
        let upright = visible(canvas, self.x_references, &x);
        let level = visible(canvas, self.y_references, &y);
        let y_title = text::wrap(&y.title, FONT, height + 20.0, 2);
        let label_room = widest(y.ticks.iter().map(|tick| &tick.1)).min(canvas.width * 0.3);
        let left = MARGIN + y_title.len() as f64 * LINE + label_room + 14.0;
        let reference_room = widest(level.iter().map(|reference| &reference.1)).min(REFERENCE_ROOM);
        let right = canvas.width - MARGIN - 8.0 - reference_room.max(self.right_room);
        x.pixels = (left, right);

        let mut references = label_upright(canvas, &upright, &x);
        let top = canvas.cursor + 6.0;
        let bottom = top + height;
        y.pixels = (bottom, top);
        for (at, _) in &upright {
            references += &segment((x.at(*at), top), (x.at(*at), bottom));
        }
        for (at, _) in &level {
            references += &segment((left, y.at(*at)), (right + 3.0, y.at(*at)));
        }
        label_level(canvas, &level, &y, right + 7.0);
        draw_y_ticks(canvas, &y, (left, right), label_room);
        draw_x_ticks(canvas, &x, (top, bottom));
        let axes = format!("M{} {}V{}H{}", Px(left), Px(top), Px(bottom), Px(right));
        canvas.stroke(&axes, RULE, 1.0, "none");
        for (index, line) in y_title.iter().enumerate() {
            put!(
                canvas.body,
                r#"<text transform="translate({} {})rotate(-90)" text-anchor="middle" fill="{TEXT}">{}</text>"#,
                Px(MARGIN + 10.0 + index as f64 * LINE),
                Px(top.midpoint(bottom)),
                escaped(line)
            );
        }
        canvas.cursor = bottom + 20.0;
        if !x.title.is_empty() {
            canvas.cursor += 18.0;
            let title = text::shorten(&x.title, FONT, right - left + 16.0);
            canvas.text(
                (left.midpoint(right), canvas.cursor),
                Anchor::Middle,
                TEXT,
                &title,
            );
        }
        Frame { x, y, references }
    }
}

impl Frame {
    pub(crate) fn at(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (self.x.at(x), self.y.at(y))
    }

    /// Draws something that is cut off at the frame. An inner `svg` does that with no `id`,
    /// which would clash with other charts on a page.
    pub(crate) fn clipped(&self, canvas: &mut Canvas<'_>, draw: impl FnOnce(&mut Canvas<'_>)) {
        let ((left, right), (bottom, top)) = (self.x.pixels, self.y.pixels);
        let [x, y, w, h] = [
            left - 1.0,
            top - 1.0,
            right - left + 2.0,
            bottom - top + 2.0,
        ]
        .map(Px);
        put!(
            canvas.body,
            r#"<svg x="{x}" y="{y}" width="{w}" height="{h}" viewBox="{x} {y} {w} {h}">"#
        );
        draw(canvas);
        canvas.body.push_str("</svg>");
    }

    pub(crate) fn draw_references(&self, canvas: &mut Canvas<'_>) {
        canvas.stroke(&self.references, TEXT, 1.2, "5 3");
    }
}

pub(crate) fn widest(labels: impl IntoIterator<Item = impl AsRef<str>>) -> f64 {
    labels
        .into_iter()
        .map(|label| text::width(label.as_ref(), FONT))
        .fold(0.0, f64::max)
}

/// The references that fall on the scale, in rising order.
fn visible<'a>(canvas: &mut Canvas<'_>, all: &'a [Reference], scale: &Scale) -> Vec<&'a Reference> {
    let first = canvas.first(all, MOST_REFERENCES, "reference lines");
    let mut shown: Vec<_> = first
        .iter()
        .filter(|(at, _)| (scale.low..=scale.high).contains(at))
        .collect();
    shown.sort_by(|a, b| a.0.total_cmp(&b.0));
    shown
}

/// Labels upright references above the frame, in rows. Gives the path of their leaders.
fn label_upright(canvas: &mut Canvas<'_>, references: &[&Reference], x: &Scale) -> String {
    let mut row_ends: Vec<f64> = Vec::new();
    let mut placed = Vec::new();
    for (at, label) in references {
        let label = text::shorten(label, FONT, 220.0);
        let half = text::width(&label, FONT) / 2.0;
        let centre = x.at(*at).clamp(MARGIN + half, canvas.width - MARGIN - half);
        let row = row_ends.iter().position(|end| end + 10.0 < centre - half);
        let row = row.unwrap_or(row_ends.len());
        row_ends.resize(row_ends.len().max(row + 1), 0.0);
        row_ends[row] = centre + half;
        placed.push((row, centre, label, x.at(*at)));
    }
    canvas.cursor += row_ends.len() as f64 * LINE;
    let mut leaders = String::new();
    for (row, centre, label, at) in placed {
        canvas.text(
            (centre, canvas.cursor - 2.0 - row as f64 * LINE),
            Anchor::Middle,
            TEXT,
            &label,
        );
        leaders += &segment((at, canvas.cursor + 2.0), (at, canvas.cursor + 6.0));
    }
    leaders
}

/// Labels level references in the right margin, moved apart where they would collide.
fn label_level(canvas: &mut Canvas<'_>, references: &[&Reference], y: &Scale, x: f64) {
    let most_lines = if references.len() > 3 { 1 } else { 3 };
    let wrapped = |label: &str| text::wrap(label, FONT, REFERENCE_ROOM, most_lines);
    let labels: Vec<_> = references
        .iter()
        .rev()
        .map(|(at, label)| (y.at(*at), wrapped(label)))
        .collect();
    let mut to_come = labels
        .iter()
        .map(|(_, lines)| lines.len() as f64 * LINE)
        .sum::<f64>();
    let mut free = y.pixels.1 - 8.0;
    for (at, lines) in labels {
        let height = lines.len() as f64 * LINE;
        free = (at - height / 2.0)
            .min(y.pixels.0 + 4.0 - to_come)
            .max(free);
        to_come -= height;
        for line in lines {
            free += LINE;
            canvas.text((x, free - 3.5), Anchor::Start, TEXT, &line);
        }
    }
}

/// Every tick, or every second, third and so on: the most whose labels keep apart.
fn spaced(scale: &Scale, size: impl Fn(&str) -> f64) -> impl Iterator<Item = &(f64, String)> {
    let extents: Vec<_> = scale
        .ticks
        .iter()
        .map(|(at, label)| (scale.at(*at), size(label)))
        .collect();
    let apart = |stride: &usize| {
        let kept = extents.iter().step_by(*stride);
        kept.clone()
            .zip(kept.skip(1))
            .all(|(a, b)| (a.0 - b.0).abs() >= a.1.midpoint(b.1))
    };
    let stride = (1..extents.len())
        .find(apart)
        .unwrap_or(extents.len().max(1));
    scale.ticks.iter().step_by(stride)
}

fn draw_y_ticks(canvas: &mut Canvas<'_>, y: &Scale, (left, right): (f64, f64), room: f64) {
    let mut grid = String::new();
    for (at, label) in spaced(y, |_| 14.0) {
        let at = y.at(*at);
        let short = text::shorten(label, FONT, room);
        canvas.with_tip(if short == *label { "" } else { label }, |canvas| {
            canvas.text(
                (left - 7.0, at + 4.0),
                Anchor::End,
                if y.grid { MUTED } else { TEXT },
                &short,
            );
        });
        if y.grid {
            grid += &segment((left, at), (right, at));
        }
    }
    canvas.stroke(&grid, GRID, 1.0, "none");
}

fn draw_x_ticks(canvas: &mut Canvas<'_>, x: &Scale, (top, bottom): (f64, f64)) {
    const ROOM: f64 = 160.0;
    let (mut grid, mut marks) = (String::new(), String::new());
    let mut taken = 0.0;
    for (at, label) in spaced(x, |label| text::width(label, FONT).min(ROOM) + 8.0) {
        let at = x.at(*at);
        let label = text::shorten(label, FONT, ROOM);
        let half = text::width(&label, FONT) / 2.0;
        let centre = at.clamp(half + 2.0, canvas.width - half - 2.0);
        // A label pushed in from the edge may no longer clear its neighbour.
        if centre - half > taken {
            canvas.text(
                (centre, bottom + 18.0),
                Anchor::Middle,
                if x.grid { MUTED } else { TEXT },
                &label,
            );
            taken = centre + half + 2.0;
        }
        if x.grid {
            grid += &segment((at, top), (at, bottom));
            marks += &segment((at, bottom), (at, bottom + 4.0));
        }
    }
    canvas.stroke(&grid, GRID, 1.0, "none");
    canvas.stroke(&marks, RULE, 1.0, "none");
}
