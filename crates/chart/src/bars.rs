//! Bars for named categories.

use crate::axis::{Axis, Ends, Scale};
use crate::canvas::{Anchor, Canvas, Drawing, FONT, Heading, Svg, rectangle, whisker};
use crate::frame::{Frame, Plan, Reference, widest};
use crate::legend::{self, Key};
use crate::palette::{self, TEXT};
use crate::{heading_setters, text};

const MOST_CATEGORIES: usize = 60;
/// The share of a category's slot that its bars fill.
const FILL: f64 = 0.76;

#[derive(Debug, Clone)]
struct Group {
    name: String,
    values: Vec<f64>,
    intervals: Vec<Option<(f64, f64)>>,
}

/// One bar, in the units of the two scales.
struct Bar {
    category: usize,
    series: usize,
    /// Its two sides, in slots.
    sides: (f64, f64),
    base: f64,
    value: f64,
    interval: Option<(f64, f64)>,
}

/// Bars for named categories: one for each series, side by side or stacked.
///
/// Bars stand upright while their names fit beneath them, and lie level otherwise. The first 60
/// categories and 8 series are drawn, so put the most telling first.
#[derive(Debug, Clone)]
pub struct Bars {
    heading: Heading,
    axis: Axis,
    categories: Vec<String>,
    series: Vec<Group>,
    references: Vec<Reference>,
    horizontal: bool,
    stacked: bool,
}

impl Bars {
    /// A chart of these categories, whose values `axis` measures.
    pub fn new<S: Into<String>>(
        title: impl Into<String>,
        axis: Axis,
        categories: impl IntoIterator<Item = S>,
    ) -> Self {
        Self {
            heading: Heading::new(title),
            axis: axis.with_zero(),
            categories: categories.into_iter().map(Into::into).collect(),
            series: Vec::new(),
            references: Vec::new(),
            horizontal: false,
            stacked: false,
        }
    }

    heading_setters!();

    /// Adds a series with a value, or `None`, for each category. An empty name keeps it out of
    /// the legend.
    #[must_use]
    pub fn with_series<V: Into<Option<f64>>>(
        mut self,
        name: impl Into<String>,
        values: impl IntoIterator<Item = V>,
    ) -> Self {
        let values = values
            .into_iter()
            .map(|value| value.into().unwrap_or(f64::NAN))
            .collect();
        self.series.push(Group {
            name: name.into(),
            values,
            intervals: Vec::new(),
        });
        self
    }

    /// Gives the series added last a `(low, high)` error bar, or `None`, for each category.
    #[must_use]
    pub fn with_error_bars<I: Into<Option<(f64, f64)>>>(
        mut self,
        intervals: impl IntoIterator<Item = I>,
    ) -> Self {
        if let Some(series) = self.series.last_mut() {
            series.intervals = intervals.into_iter().map(Into::into).collect();
        }
        self
    }

    /// Draws a labelled dashed line across the bars at `value`.
    #[must_use]
    pub fn with_reference(mut self, value: f64, label: impl Into<String>) -> Self {
        self.references.push((value, label.into()));
        self
    }

    /// Lays the bars level, even if their names would fit beneath them.
    #[must_use]
    pub fn with_horizontal_bars(mut self) -> Self {
        self.horizontal = true;
        self
    }

    /// Stacks the series, which then have no error bars.
    #[must_use]
    pub fn with_stacking(mut self) -> Self {
        self.stacked = true;
        self
    }

    /// Draws the chart.
    pub fn render(&self) -> Svg {
        self.heading.render(|canvas| self.draw(canvas))
    }

    fn draw(&self, mut canvas: Canvas<'_>) -> Drawing {
        let categories = canvas.first(&self.categories, MOST_CATEGORIES, "categories");
        let series = canvas.first(&self.series, palette::DISTINCT, "series");
        let bars = self.bars(categories.len(), series);
        let ends = bars
            .iter()
            .flat_map(|bar| [bar.base + bar.value, bar.reach().0, bar.reach().1]);
        let extent = self
            .axis
            .extent(ends.chain(self.references.iter().map(|reference| reference.0)));
        let Some((low, high)) = extent.filter(|_| !bars.is_empty()) else {
            return canvas.finish_empty();
        };
        // On a log scale the shortest bar still needs some length.
        let low = if self.axis.admits(0.0) {
            low
        } else {
            low / 2.0
        };
        let keys = series.iter().enumerate();
        legend::draw(
            &mut canvas,
            keys.map(|(index, series)| Key::patch(&series.name, palette::colour(index))),
        );

        let abreast = if self.stacked {
            1.0
        } else {
            series.len() as f64
        };
        let slots = Scale::slots(categories.iter().map(String::as_str));
        let margins = if self.references.is_empty() {
            130.0
        } else {
            230.0
        };
        let slot = (canvas.width - margins) / categories.len() as f64;
        let upright =
            !self.horizontal && widest(categories) + 10.0 < slot.min(170.0) && slot > 6.0 * abreast;
        let plan = if upright {
            let mut plan = Plan::new(slots, self.axis.scale((low, high), 6, Ends::Round), 250.0);
            plan.y_references = &self.references;
            canvas.cursor += 10.0;
            plan
        } else {
            let row = (abreast * 17.0 + 7.0).min(1300.0 / categories.len() as f64);
            let height = (row * categories.len() as f64).max(48.0);
            let mut plan = Plan::new(
                self.axis.scale(
                    (low, high),
                    (canvas.width / 100.0).min(6.0) as usize,
                    Ends::Round,
                ),
                slots.reversed(),
                height,
            );
            plan.x_references = &self.references;
            plan.right_room = widest(bars.iter().map(|bar| self.axis.format(bar.value))).min(90.0);
            plan
        };
        let frame = plan.draw(&mut canvas);
        for bar in &bars {
            self.draw_bar(&mut canvas, &frame, upright, bar);
        }
        frame.draw_references(&mut canvas);
        if !self.stacked {
            self.label_values(&mut canvas, &frame, upright, &bars);
        }
        canvas.finish()
    }

    fn bars(&self, categories: usize, series: &[Group]) -> Vec<Bar> {
        // One or two bars would be slabs if they filled their slots.
        let fill = FILL * ((categories * series.len()) as f64 / 3.0).clamp(0.45, 1.0);
        let thickness = if self.stacked {
            fill
        } else {
            fill / series.len() as f64
        };
        let mut bars = Vec::new();
        for category in 0..categories {
            let (mut above, mut below) = (0.0, 0.0);
            for (index, group) in series.iter().enumerate() {
                let Some(&value) = group
                    .values
                    .get(category)
                    .filter(|value| value.abs() < 1e98)
                else {
                    continue;
                };
                let stack = if value < 0.0 { &mut below } else { &mut above };
                let (place, base) = if self.stacked {
                    (0.0, *stack)
                } else {
                    (index as f64, 0.0)
                };
                *stack += value;
                let side = category as f64 + (1.0 - fill) / 2.0 + place * thickness;
                let interval = group.intervals.get(category).copied().flatten();
                let interval = interval.filter(|(low, high)| !self.stacked && low <= high);
                bars.push(Bar {
                    category,
                    series: index,
                    sides: (side, side + thickness),
                    base,
                    value,
                    interval,
                });
            }
        }
        bars
    }

    fn draw_bar(&self, canvas: &mut Canvas<'_>, frame: &Frame, upright: bool, bar: &Bar) {
        let at = |slot: f64, value: f64| match upright {
            true => (frame.x.at(slot), frame.y.within(value)),
            false => (frame.x.within(value), frame.y.at(slot)),
        };
        let names = [
            self.categories[bar.category].as_str(),
            &self.series[bar.series].name,
        ];
        let tip = format!(
            "{}: {}",
            names.join(" ").trim_end(),
            self.axis.format(bar.value)
        );
        let outline = rectangle(
            at(bar.sides.0, bar.base),
            at(bar.sides.1, bar.base + bar.value),
        );
        canvas.with_tip(&tip, |canvas| {
            canvas.fill(&outline, palette::colour(bar.series), 0.9)
        });
        if let Some((low, high)) = bar.interval {
            let middle = bar.sides.0.midpoint(bar.sides.1);
            canvas.stroke(
                &whisker(at(middle, low), at(middle, high), upright, 3.0),
                TEXT,
                1.2,
                "none",
            );
        }
    }

    /// Writes each value past the end of its bar, if all of them fit.
    fn label_values(&self, canvas: &mut Canvas<'_>, frame: &Frame, upright: bool, bars: &[Bar]) {
        let (slots, values) = if upright {
            (&frame.x, &frame.y)
        } else {
            (&frame.y, &frame.x)
        };
        let pitch = match self.series.len() {
            1 => (slots.at(1.0) - slots.at(0.0)).abs(),
            _ => (slots.at(bars[0].sides.1) - slots.at(bars[0].sides.0)).abs(),
        };
        let labels: Vec<_> = bars.iter().map(|bar| self.axis.format(bar.value)).collect();
        if pitch < if upright { widest(&labels) + 2.0 } else { 14.0 } {
            return;
        }
        for (bar, label) in bars.iter().zip(labels) {
            let middle = slots.at(bar.sides.0.midpoint(bar.sides.1));
            let mut end = values.within(bar.reach().1.max(0.0));
            let (length, sign) = if upright {
                (15.0, -1.0)
            } else {
                (text::width(&label, FONT) + 5.0, 1.0)
            };
            // A reference line must not strike the label through.
            for (value, _) in self
                .references
                .iter()
                .filter(|(value, _)| values.contains(*value))
            {
                if (0.0..length).contains(&((values.at(*value) - end) * sign)) {
                    end = values.at(*value);
                }
            }
            match upright {
                true => canvas.text((middle, end - 4.0), Anchor::Middle, TEXT, &label),
                false => canvas.text(
                    (end + 5.0, middle + 4.0),
                    Anchor::Start,
                    TEXT,
                    &text::shorten(&label, FONT, 90.0),
                ),
            }
        }
    }
}

impl Bar {
    /// The least and greatest value that the bar and its error bar reach.
    fn reach(&self) -> (f64, f64) {
        let end = self.base + self.value;
        self.interval
            .map_or((end, end), |(low, high)| (low.min(end), high.max(end)))
    }
}
