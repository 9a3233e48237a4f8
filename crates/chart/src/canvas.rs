//! The SVG document that every chart draws into, from the top down.

use std::fmt;

use gridloom_text::units::format_count;

use crate::markup::{escaped, put};
use crate::palette::{GRID, MUTED, TEXT};
use crate::text;

/// The space around a chart.
pub(crate) const MARGIN: f64 = 14.0;
/// The size of ordinary text.
pub(crate) const FONT: f64 = 12.0;
/// The height of a line of ordinary text.
pub(crate) const LINE: f64 = 15.0;

/// A chart that is wider than this takes a whole row of a page.
const WIDEST_HALF_ROW: u32 = 760;
/// For a sheet of A4 and for a phone: the widest chart that will do as it is, and the width at which
/// a wider one is drawn again. Shrinking it would make its text too small to read.
const REDRAWN: [(u32, u32); 2] = [(WIDEST_HALF_ROW, 660), (400, 340)];

/// A finished chart: a whole SVG document, which also stands inline in HTML.
#[derive(Clone, PartialEq, Eq)]
pub struct Svg {
    title: String,
    /// The chart at the width that was asked for, then at the narrower ones that a page may need.
    pub(crate) drawings: Vec<Drawing>,
}

/// A chart at one width.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Drawing {
    pub(crate) width: u32,
    pub(crate) text: String,
}

impl Svg {
    /// The chart's title.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The document.
    pub fn as_str(&self) -> &str {
        &self.drawings[0].text
    }

    pub(crate) fn is_wide(&self) -> bool {
        self.drawings[0].width > WIDEST_HALF_ROW
    }
}

impl fmt::Display for Svg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Debug for Svg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Svg")
            .field("title", &self.title)
            .finish_non_exhaustive()
    }
}

/// So that `std::fs::write(path, svg)` works.
impl AsRef<[u8]> for Svg {
    fn as_ref(&self) -> &[u8] {
        self.as_str().as_bytes()
    }
}

impl From<Svg> for String {
    fn from(mut svg: Svg) -> Self {
        svg.drawings.swap_remove(0).text
    }
}

/// A coordinate, printed to a tenth of a pixel.
#[derive(Clone, Copy)]
pub(crate) struct Px(pub(super) f64);

impl fmt::Display for Px {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", (self.0 * 10.0).round() / 10.0 + 0.0)
    }
}

/// What every chart has besides its data.
#[derive(Debug, Clone)]
pub(crate) struct Heading {
    pub(crate) title: String,
    pub(crate) subtitle: String,
    pub(crate) empty_message: String,
    pub(crate) width: u32,
}

impl Heading {
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            subtitle: String::new(),
            empty_message: "No data".to_owned(),
            width: 600,
        }
    }

    pub(crate) fn wide(title: impl Into<String>) -> Self {
        Self {
            width: 1000,
            ..Self::new(title)
        }
    }

    /// The chart that `draw` makes on a canvas of each width.
    pub(crate) fn render(&self, draw: impl Fn(Canvas<'_>) -> Drawing) -> Svg {
        let narrower = REDRAWN.iter().filter(|(widest, _)| self.width > *widest);
        let widths = [self.width]
            .into_iter()
            .chain(narrower.map(|(_, width)| *width));
        Svg {
            title: self.title.clone(),
            drawings: widths.map(|width| draw(Canvas::new(self, width))).collect(),
        }
    }
}

/// Which part of a text sits at its x coordinate.
#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

pub(crate) struct Canvas<'a> {
    heading: &'a Heading,
    pub(crate) body: String,
    pub(crate) width: f64,
    /// Where the next thing goes: all above this is taken.
    pub(crate) cursor: f64,
    notes: Vec<String>,
}

impl<'a> Canvas<'a> {
    /// A canvas with the title and subtitle drawn.
    fn new(heading: &'a Heading, width: u32) -> Self {
        let mut canvas = Self {
            heading,
            body: String::new(),
            width: width.into(),
            cursor: MARGIN - 4.0,
            notes: Vec::new(),
        };
        // Bold type is wider, so the title is measured as a larger size.
        for line in text::wrap(&heading.title, 16.8, canvas.room(), 4) {
            canvas.cursor += 19.0;
            put!(
                canvas.body,
                r#"<text x="{MARGIN}" y="{}" font-size="15" font-weight="bold" fill="{TEXT}">{}</text>"#,
                Px(canvas.cursor),
                escaped(&line)
            );
        }
        canvas.cursor += 3.0;
        canvas.paragraph(&heading.subtitle);
        canvas.cursor += 9.0;
        canvas
    }

    /// The width between the margins.
    pub(crate) fn room(&self) -> f64 {
        self.width - 2.0 * MARGIN
    }

    fn paragraph(&mut self, words: &str) {
        for line in text::wrap(words, FONT, self.room(), 8) {
            self.cursor += LINE;
            self.text((MARGIN, self.cursor), Anchor::Start, MUTED, &line);
        }
    }

    /// Ordinary text, with its baseline at `y`.
    pub(crate) fn text(&mut self, (x, y): (f64, f64), anchor: Anchor, fill: &str, words: &str) {
        let anchor = match anchor {
            Anchor::Start => "",
            Anchor::Middle => r#" text-anchor="middle""#,
            Anchor::End => r#" text-anchor="end""#,
        };
        let (x, y, words) = (Px(x), Px(y), escaped(words));
        put!(
            self.body,
            r#"<text x="{x}" y="{y}"{anchor} fill="{fill}">{words}</text>"#
        );
    }

    /// A stroked path.
    pub(crate) fn stroke(&mut self, path: &str, colour: &str, width: f64, dash: &str) {
        if path.is_empty() {
            return;
        }
        put!(
            self.body,
            r#"<path d="{path}" fill="none" stroke="{colour}" stroke-width="{}""#,
            Px(width)
        );
        if dash != "none" {
            put!(self.body, r#" stroke-dasharray="{dash}""#);
        }
        self.body.push_str("/>");
    }

    /// A filled path.
    pub(crate) fn fill(&mut self, path: &str, colour: &str, opacity: f64) {
        if !path.is_empty() {
            put!(
                self.body,
                r#"<path d="{path}" fill="{colour}" fill-opacity="{opacity}"/>"#
            );
        }
    }

    /// Paper and phones have no pointer, so a chart that is redrawn for them is kept small.
    pub(crate) fn has_tips(&self) -> bool {
        self.width == f64::from(self.heading.width)
    }

    /// Draws something that shows `tip` under the pointer.
    pub(crate) fn with_tip(&mut self, tip: &str, draw: impl FnOnce(&mut Self)) {
        if tip.is_empty() || !self.has_tips() {
            return draw(self);
        }
        let tip = text::shorten(tip, FONT, 800.0);
        put!(self.body, "<g><title>{}</title>", escaped(&tip));
        draw(self);
        self.body.push_str("</g>");
    }

    /// Adds a remark under the chart.
    pub(crate) fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    /// The first `most` of `items`, with a remark if there are more.
    pub(crate) fn first<'b, T>(&mut self, items: &'b [T], most: usize, what: &str) -> &'b [T] {
        if items.len() > most {
            let (shown, all) = (format_count(most as u64), format_count(items.len() as u64));
            self.note(format!("Only the first {shown} of {all} {what} are shown."));
        }
        &items[..items.len().min(most)]
    }

    /// Ends a chart that has nothing to show.
    pub(crate) fn finish_empty(mut self) -> Drawing {
        let top = self.cursor;
        self.cursor += 110.0;
        self.stroke(
            &rectangle((MARGIN, top), (self.width - MARGIN, self.cursor)),
            GRID,
            1.0,
            "none",
        );
        let lines = text::wrap(&self.heading.empty_message, FONT, self.room() - 24.0, 3);
        let mut y = top + 59.0 - (lines.len() as f64 - 1.0) * LINE / 2.0;
        for line in lines {
            self.text((self.width / 2.0, y), Anchor::Middle, MUTED, &line);
            y += LINE;
        }
        self.finish()
    }

    pub(crate) fn finish(mut self) -> Drawing {
        let notes = self.notes.join(" ");
        self.cursor += 3.0;
        self.paragraph(&notes);
        let (width, height) = (self.width, (self.cursor + MARGIN - 3.0).ceil());
        let label = text::shorten(&self.heading.title, FONT, 2000.0);
        let text = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\" aria-label=\"{}\" \
             font-family=\"Helvetica,Arial,'Liberation Sans',sans-serif\" font-size=\"{FONT}\" \
             stroke-linejoin=\"round\"><rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\
             {}</svg>\n",
            escaped(&label),
            self.body
        );
        Drawing {
            width: width as u32,
            text,
        }
    }
}

/// The path of a straight line.
pub(crate) fn segment(from: (f64, f64), to: (f64, f64)) -> String {
    format!("M{} {}L{} {}", Px(from.0), Px(from.1), Px(to.0), Px(to.1))
}

/// The path of the rectangle with these opposite corners.
pub(crate) fn rectangle(from: (f64, f64), to: (f64, f64)) -> String {
    let (x, y) = (Px(from.0), Px(from.1));
    format!("M{x} {y}H{}V{}H{x}z", Px(to.0), Px(to.1))
}

/// The path of an upright or level error bar, with a cap at each end.
pub(crate) fn whisker(from: (f64, f64), to: (f64, f64), upright: bool, cap: f64) -> String {
    let (dx, dy) = if upright { (cap, 0.0) } else { (0.0, cap) };
    let across = |(x, y): (f64, f64)| segment((x - dx, y - dy), (x + dx, y + dy));
    segment(from, to) + &across(from) + &across(to)
}
