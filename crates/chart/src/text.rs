//! Measures, shortens and wraps text without a font file.

/// Advance widths of the characters from space to `~` in Helvetica and Arial, per 1,000 units.
const WIDTHS: [u16; 95] = [
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
];

fn advance(c: char) -> f64 {
    match c {
        ' '..='~' => f64::from(WIDTHS[c as usize - 32]) / 1000.0,
        '\u{a0}'..='\u{52f}' => 0.72,
        _ => 1.05,
    }
}

/// The width of `text` at a font size, in pixels.
pub(crate) fn width(text: &str, size: f64) -> f64 {
    text.chars().map(advance).sum::<f64>() * size
}

/// How many bytes of these characters fit in `room` pixels.
fn fitting(characters: impl Iterator<Item = char>, size: f64, mut room: f64) -> usize {
    let fits = |c: &char| {
        room -= advance(*c) * size;
        room >= -1e-6
    };
    characters.take_while(fits).map(char::len_utf8).sum()
}

/// `text`, with its middle cut out if need be: names in a series often differ only at the end.
pub(crate) fn shorten(text: &str, size: f64, room: f64) -> String {
    if fitting(text.chars(), size, room) == text.len() {
        return text.to_owned();
    }
    let room = room - width("…", size);
    let head = fitting(text.chars(), size, room * 0.6);
    let tail = fitting(text.chars().rev(), size, room * 0.4);
    let (head, tail) = (&text[..head], &text[text.len() - tail..]);
    format!("{}…{}", head.trim_end(), tail.trim_start())
}

/// `text` in at most `most` lines, broken at spaces where it has any.
pub(crate) fn wrap(text: &str, size: f64, room: f64, most: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let fit = fitting(rest.chars(), size, room);
        if fit == rest.len() || fit == 0 || lines.len() + 1 >= most {
            lines.push(shorten(rest, size, room));
            break;
        }
        let cut = match rest[fit..].starts_with(' ') {
            true => fit,
            false => rest[..fit].rfind(' ').unwrap_or(fit),
        };
        lines.push(rest[..cut].to_owned());
        rest = rest[cut..].trim_start();
    }
    lines
}
