//! Charts from plain series, as SVG fit for a paper.
//!
//! | For | Use |
//! |---|---|
//! | lines, steps, bands, scatter, histograms, CDFs | [`Plot`] with [`Series`] |
//! | grouped or stacked bars, with error bars | [`Bars`] |
//! | box plots | [`BoxPlot`] with [`Quartiles`] |
//! | what ran where, and when | [`Gantt`] with [`Span`] |
//! | nodes and links | [`Graph`] with [`Node`] and [`Edge`] |
//!
//! Each builder's `render` gives an [`Svg`], and never fails. Text is escaped and shortened to
//! fit. Values that are not finite are left out. Dense data is thinned to what the picture can
//! show, so the size is bounded; whatever else is left out is stated under the chart.
//!
//! ```
//! use gridloom_report::chart::{Axis, Bars};
//!
//! let svg = Bars::new("Makespan", Axis::duration("Makespan"), ["workqueue", "round-robin"])
//!     .with_series("", [410.0, 655.0])
//!     .render();
//! assert!(svg.as_str().contains("6.83 min"));
//! ```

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
mod legend;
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
            self.heading.width = f64::from(width.clamp(320, 2000));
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
