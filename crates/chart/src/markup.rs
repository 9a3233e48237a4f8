//! Writing SVG and HTML into a `String`.

pub(crate) use gridloom_text::escape_markup as escaped;

/// `write!` to a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt(&mut $out, format_args!($($format)*));
    }};
}
pub(crate) use put;
