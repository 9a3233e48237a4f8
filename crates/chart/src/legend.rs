//! The legend, which sits above the data and so never covers it.

use crate::canvas::{Anchor, Canvas, FONT, MARGIN, Px, rectangle, segment};
use crate::palette::TEXT;
use crate::text;

/// The sample beside a name. A line and a marker may go together.
#[derive(Default)]
pub(crate) struct Key<'a> {
    pub(crate) name: &'a str,
    pub(crate) colour: &'a str,
    /// The dash pattern of a line.
    pub(crate) line: Option<&'a str>,
    /// The outline of a marker.
    pub(crate) marker: Option<String>,
    /// The opacity of a patch.
    pub(crate) patch: Option<f64>,
}

impl<'a> Key<'a> {
    pub(crate) fn patch(name: &'a str, colour: &'a str) -> Self {
        Self {
            name,
            colour,
            patch: Some(1.0),
            ..Self::default()
        }
    }
}

/// Draws the keys that have a name, in as many rows as they need.
pub(crate) fn draw<'a>(canvas: &mut Canvas<'_>, keys: impl IntoIterator<Item = Key<'a>>) {
    const ROW: f64 = 18.0;
    let mut x = MARGIN;
    for key in keys.into_iter().filter(|key| !key.name.is_empty()) {
        let name = text::shorten(key.name, FONT, (canvas.room() - 30.0).min(250.0));
        let sample = if key.line.is_some() { 22.0 } else { 12.0 };
        let width = sample + 6.0 + text::width(&name, FONT);
        if x > MARGIN && x + width > canvas.width - MARGIN {
            x = MARGIN;
            canvas.cursor += ROW;
        }
        let y = canvas.cursor + ROW / 2.0;
        if let Some(opacity) = key.patch {
            canvas.fill(
                &rectangle((x, y - 6.0), (x + sample, y + 6.0)),
                key.colour,
                opacity,
            );
        }
        if let Some(dash) = key.line {
            canvas.stroke(&segment((x, y), (x + sample, y)), key.colour, 2.0, dash);
        }
        if let Some(marker) = key.marker {
            canvas.fill(
                &format!("M{} {}{marker}", Px(x + sample / 2.0), Px(y)),
                key.colour,
                1.0,
            );
        }
        canvas.with_tip(if name == key.name { "" } else { key.name }, |canvas| {
            canvas.text((x + sample + 6.0, y + 4.0), Anchor::Start, TEXT, &name);
        });
        x += width + 16.0;
    }
    if x > MARGIN {
        canvas.cursor += ROW + 4.0;
    }
}
