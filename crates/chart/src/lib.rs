#![doc = include_str!("../README.md")]

// The SVG is written directly rather than with plotters, whose legend sits inside the plotting
// area, and which leaves shortening labels, thinning data and tooltips to its caller.

mod axis;
mod bars;
mod boxes;
mod canvas;
mod frame;
mod gantt;
mod graph;
mod histogram;
pub mod layout;
mod legend;
mod markup;
mod page;
mod palette;
mod plot;
mod raster;
mod series;
mod text;
mod thin;
mod ticks;

pub use axis::Axis;
pub use bars::Bars;
pub use boxes::{BoxPlot, Quartiles};
pub use canvas::Svg;
pub use gantt::{Gantt, Span};
pub use graph::{Edge, Graph, Node, Shape};
pub use page::{Page, Provenance, Table};
pub use plot::Plot;
pub use series::Series;

/// The setters that every chart has, on its `heading` field.
macro_rules! heading_setters {
    () => {
        /// Adds a line under the title, such as what an interval means.
        #[must_use]
        pub fn with_subtitle(mut self, subtitle: impl Into<String>) -> Self {
            self.heading.subtitle = subtitle.into();
            self
        }

        /// Sets the width in pixels, from 320 to 2,000. Above 760, a chart takes a whole row
        /// of a page.
        #[must_use]
        pub fn with_width(mut self, width: u32) -> Self {
            self.heading.width = width.clamp(320, 2000);
            self
        }

        /// Sets what the chart says in place of data when there is none.
        #[must_use]
        pub fn with_empty_message(mut self, message: impl Into<String>) -> Self {
            self.heading.empty_message = message.into();
            self
        }
    };
}
use heading_setters;
