//! Box plots.

use crate::axis::{Axis, Ends, Scale};
use crate::canvas::{Canvas, Drawing, Heading, Px, Svg, rectangle, segment, whisker};
use crate::frame::{Frame, Plan, Reference};
use crate::palette::{self, TEXT};
use crate::{heading_setters, thin};

const MOST_BOXES: usize = 60;
const MOST_OUTLIERS: usize = 100;

/// What one box shows: its whiskers, its quartiles and the values beyond.
#[derive(Debug, Clone, PartialEq)]
pub struct Quartiles {
    marks: [f64; 5],
    outliers: Vec<f64>,
}

impl Quartiles {
    /// A box from its five marks, in rising order.
    pub fn new(low: f64, first: f64, median: f64, third: f64, high: f64) -> Self {
        Self {
            marks: [low, first, median, third, high],
            outliers: Vec::new(),
        }
    }

    /// Tukey's box of the finite `values`: the whiskers reach the furthest values within 1.5
    /// times the box's length. With no values, the box's row stays empty.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values
            .into_iter()
            .filter(|value| value.is_finite())
            .collect();
        values.sort_unstable_by(f64::total_cmp);
        let Some(last) = values.len().checked_sub(1) else {
            return Self {
                marks: [f64::NAN; 5],
                outliers: values,
            };
        };
        let [first, median, third] = [1, 2, 3].map(|quarter| {
            let (below, above) = (
                values[last * quarter / 4],
                values[(last * quarter).div_ceil(4)],
            );
            below + (above - below) * (last * quarter % 4) as f64 / 4.0
        });
        let reach = 1.5 * (third - first);
        let (inside, outliers): (Vec<f64>, _) = values
            .iter()
            .partition(|value| (first - reach..=third + reach).contains(*value));
        let low = inside.first().map_or(first, |low| low.min(first));
        let high = inside.last().map_or(third, |high| high.max(third));
        Self {
            marks: [low, first, median, third, high],
            outliers,
        }
    }

    /// Sets the values drawn as dots beyond the whiskers.
    #[must_use]
    pub fn with_outliers(mut self, outliers: impl IntoIterator<Item = f64>) -> Self {
        self.outliers = outliers.into_iter().collect();
        self
    }
}

/// A level box for each named group. The first 60 are drawn.
///
/// ```
/// use gridloom_chart::{Axis, BoxPlot, Quartiles};
///
/// let svg = BoxPlot::new("Latency by site", Axis::duration("Latency"))
///     .with_box("north", Quartiles::of([10.0, 20.0, 30.0, 40.0, 50.0]))
///     .render();
/// assert!(svg.as_str().contains("median 30 s, quartiles 20 s and 40 s"));
/// ```
#[derive(Debug, Clone)]
pub struct BoxPlot {
    heading: Heading,
    axis: Axis,
    boxes: Vec<(String, Quartiles)>,
    references: Vec<Reference>,
}

impl BoxPlot {
    /// A chart with no boxes yet, whose values `axis` measures.
    pub fn new(title: impl Into<String>, axis: Axis) -> Self {
        Self {
            heading: Heading::new(title),
            axis,
            boxes: Vec::new(),
            references: Vec::new(),
        }
    }

    heading_setters!();

    /// Adds a box under those before it.
    #[must_use]
    pub fn with_box(mut self, name: impl Into<String>, quartiles: Quartiles) -> Self {
        self.boxes.push((name.into(), quartiles));
        self
    }

    /// Draws a labelled dashed line across the boxes at `value`.
    #[must_use]
    pub fn with_reference(mut self, value: f64, label: impl Into<String>) -> Self {
        self.references.push((value, label.into()));
        self
    }

    /// Draws the chart.
    pub fn render(&self) -> Svg {
        self.heading.render(|canvas| self.draw(canvas))
    }

    fn draw(&self, mut canvas: Canvas<'_>) -> Drawing {
        let boxes = canvas.first(&self.boxes, MOST_BOXES, "groups");
        let values = boxes
            .iter()
            .flat_map(|(_, shape)| shape.marks.iter().chain(&shape.outliers));
        let Some((low, high)) = self.axis.extent(values.copied()) else {
            return canvas.finish_empty();
        };
        let references = self.references.iter().map(|reference| reference.0);
        let extent = self
            .axis
            .extent(references.chain([low, high]))
            .unwrap_or((low, high));
        let x = self.axis.scale(
            extent,
            (canvas.width / 85.0).max(5.0) as usize,
            Ends::Padded,
        );
        let y = Scale::slots(boxes.iter().map(|(name, _)| name.as_str())).reversed();
        let row = (250.0 / boxes.len() as f64).clamp(20.0, 48.0);
        let mut plan = Plan::new(x, y, row * boxes.len() as f64);
        plan.x_references = &self.references;
        let frame = plan.draw(&mut canvas);
        for (index, (name, shape)) in boxes.iter().enumerate() {
            if !shape.marks.iter().any(|mark| mark.is_nan()) {
                let [_, first, median, third, _] = shape.marks.map(|mark| self.axis.format(mark));
                let tip = format!("{name}: median {median}, quartiles {first} and {third}");
                let y = frame.y.at(index as f64 + 0.5);
                canvas.with_tip(&tip, |canvas| {
                    self.draw_box(canvas, &frame, shape, y, row * 0.28)
                });
            }
        }
        frame.draw_references(&mut canvas);
        canvas.finish()
    }

    fn draw_box(
        &self,
        canvas: &mut Canvas<'_>,
        frame: &Frame,
        shape: &Quartiles,
        y: f64,
        half: f64,
    ) {
        let colour = palette::colour(0);
        let [low, first, median, third, high] = shape.marks.map(|mark| frame.x.within(mark));
        let outline = rectangle((first, y - half), (third, y + half));
        canvas.fill(&outline, colour, 0.25);
        let whiskers = whisker((low, y), (first, y), false, half / 2.0)
            + &whisker((third, y), (high, y), false, half / 2.0);
        canvas.stroke(&(outline + &whiskers), colour, 1.2, "none");
        canvas.stroke(
            &segment((median, y - half), (median, y + half)),
            TEXT,
            2.2,
            "none",
        );
        let shown = shape
            .outliers
            .iter()
            .filter(|value| self.axis.admits(**value) && frame.x.contains(**value));
        let dots = thin::scatter(
            shown.map(|value| (frame.x.at(*value), y)).collect(),
            MOST_OUTLIERS,
        );
        let marker = palette::marker(0, 1.8);
        let dots: String = dots
            .into_iter()
            .map(|(x, y)| format!("M{} {}{marker}", Px(x), Px(y)))
            .collect();
        canvas.fill(&dots, colour, 0.55);
    }
}
