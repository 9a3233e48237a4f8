//! Shades a grid of cells in place of more rectangles than a picture can hold.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::canvas::{Canvas, Px};
use crate::markup::put;
use crate::palette;

/// The steps of opacity that show how much of a cell is covered.
const LEVELS: f32 = 4.0;

/// How much of each cell each colour covers.
pub(crate) struct Raster {
    origin: (f64, f64),
    cell: (f64, f64),
    columns: usize,
    rows: usize,
    cover: Vec<[f32; palette::DISTINCT]>,
}

/// The cells that `from..to` touches, with the share of each that it covers.
fn overlaps(from: f64, to: f64, cells: usize) -> impl Iterator<Item = (usize, f64)> {
    let touched: Range<usize> = from as usize..(to.ceil() as usize).min(cells);
    touched.map(move |cell| (cell, to.min(cell as f64 + 1.0) - from.max(cell as f64)))
}

impl Raster {
    pub(crate) fn new(origin: (f64, f64), size: (f64, f64), columns: usize, rows: usize) -> Self {
        let cell = (size.0 / columns as f64, size.1 / rows as f64);
        Self {
            origin,
            cell,
            columns,
            rows,
            cover: vec![[0.0; palette::DISTINCT]; columns * rows],
        }
    }

    /// Adds the rectangle with these top-left and bottom-right corners, in pixels.
    pub(crate) fn add(&mut self, from: (f64, f64), to: (f64, f64), colour: usize) {
        let in_cells = |(x, y): (f64, f64)| {
            (
                (x - self.origin.0) / self.cell.0,
                (y - self.origin.1) / self.cell.1,
            )
        };
        let (from, to) = (in_cells(from), in_cells(to));
        for (row, height) in overlaps(from.1, to.1, self.rows) {
            for (column, width) in overlaps(from.0, to.0, self.columns) {
                self.cover[row * self.columns + column][colour % palette::DISTINCT] +=
                    (width * height) as f32;
            }
        }
    }

    /// Draws each run of like cells in a row as one stroke, in the colour that covers most.
    pub(crate) fn draw(&self, canvas: &mut Canvas<'_>) {
        let look = |cover: &[f32; palette::DISTINCT]| {
            let most = (0..cover.len()).max_by(|a, b| cover[*a].total_cmp(&cover[*b]));
            let level = (cover.iter().sum::<f32>().min(1.0) * LEVELS - 1e-4).ceil() as u8;
            (most.unwrap_or(0), level)
        };
        let mut paths: BTreeMap<(usize, u8), String> = BTreeMap::new();
        for (row, cells) in self.cover.chunks(self.columns).enumerate() {
            let looks: Vec<_> = cells.iter().map(look).collect();
            let mut column = 0;
            for run in looks.chunk_by(|a, b| a == b) {
                if run[0].1 > 0 {
                    put!(
                        *paths.entry(run[0]).or_default(),
                        "M{column} {row}h{}",
                        run.len()
                    );
                }
                column += run.len();
            }
        }
        put!(
            canvas.body,
            r#"<g transform="translate({} {})scale({:.4} {:.4})" shape-rendering="crispEdges">"#,
            Px(self.origin.0),
            Px(self.origin.1 + self.cell.1 / 2.0),
            self.cell.0,
            self.cell.1
        );
        for ((colour, level), path) in paths {
            let (colour, opacity) = (palette::colour(colour), f32::from(level) / LEVELS);
            put!(
                canvas.body,
                r#"<path d="{path}" stroke="{colour}" stroke-opacity="{opacity}"/>"#
            );
        }
        canvas.body.push_str("</g>");
    }
}
