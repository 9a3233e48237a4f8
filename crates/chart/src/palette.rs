//! Colours, dashes and markers that stay apart for colour-blind readers and in grey print.

pub(crate) const TEXT: &str = "#1c2530";
pub(crate) const MUTED: &str = "#56616e";
pub(crate) const RULE: &str = "#8a94a0";
pub(crate) const GRID: &str = "#e6e9ed";

/// Okabe and Ito's palette, with grey in place of its yellow, which fades on white.
const COLOURS: [&str; 8] = [
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#222222", "#999999",
];

/// How many series have a colour to themselves.
pub(crate) const DISTINCT: usize = COLOURS.len();

pub(crate) fn colour(index: usize) -> &'static str {
    COLOURS[index % DISTINCT]
}

/// Series beyond the palette repeat its colours with another dash.
pub(crate) fn dash(index: usize) -> &'static str {
    ["none", "7 4", "2 3"][index / DISTINCT % 3]
}

/// A shade from pale yellow at 0 to dark blue at 1, darkening all the way.
pub(crate) fn shade(share: f64) -> String {
    const STOPS: [[f64; 3]; 4] = [
        [250.0, 243.0, 190.0],
        [134.0, 203.0, 180.0],
        [40.0, 140.0, 190.0],
        [24.0, 48.0, 120.0],
    ];
    let at = share.clamp(0.0, 1.0) * 3.0;
    let stop = (at as usize).min(2);
    let [r, g, b] = [0, 1, 2].map(|channel| {
        let (from, to) = (STOPS[stop][channel], STOPS[stop + 1][channel]);
        (from + (to - from) * (at - stop as f64)).round() as u8
    });
    format!("#{r:02x}{g:02x}{b:02x}")
}

/// The outline of a series' marker, as path steps from the marker's centre.
pub(crate) fn marker(index: usize, radius: f64) -> String {
    let size = |factor: f64| crate::canvas::Px(radius * factor);
    match index % 5 {
        0 => format!(
            "m-{r} 0a{r} {r} 0 1 0 {d} 0a{r} {r} 0 1 0-{d} 0",
            r = size(1.0),
            d = size(2.0)
        ),
        1 => format!("m-{r}-{r}h{d}v{d}h-{d}z", r = size(0.9), d = size(1.8)),
        2 => format!(
            "m0-{r}l{r} {h}h-{d}z",
            r = size(1.2),
            h = size(2.1),
            d = size(2.4)
        ),
        3 => format!("m0-{r}l{r} {r}-{r} {r}-{r}-{r}z", r = size(1.25)),
        _ => format!(
            "m0 {r}l{r}-{h}h-{d}z",
            r = size(1.2),
            h = size(2.1),
            d = size(2.4)
        ),
    }
}

/// The colour of text that reads on `colour(index)`.
pub(crate) fn text_on(index: usize) -> &'static str {
    if matches!(index % DISTINCT, 0 | 2 | 3 | 6) {
        "#fff"
    } else {
        TEXT
    }
}
