//! Numbers with SimGrid's unit suffixes.

use std::ops::Range;

use gridloom_syntax::Numbers;

/// A unit as a power of ten and a further factor. The power is applied to the digits, so that
/// `98.095Mf` is exactly 98.095 MFlop/s.
type Scale = (i32, f64);

const PREFIXES: [(&str, &str); 8] = [
    ("k", "kilo"),
    ("m", "mega"),
    ("g", "giga"),
    ("t", "tera"),
    ("p", "peta"),
    ("e", "exa"),
    ("z", "zetta"),
    ("y", "yotta"),
];

/// What a number without a unit means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Bare {
    /// Flop and bytes, since version 1.
    Base,
    /// MFlop and megabytes, in the unversioned form.
    Unversioned,
    /// MFlop and Mbit, as iSPD writes them.
    Mega,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Quantity {
    /// Also work, which is a speed's number without the seconds.
    Speed,
    /// Also data.
    Bandwidth,
    Time,
}

/// How many thousands a prefix stands for. Since no unit here is "milli", case does not matter.
fn thousands(prefix: &str) -> Option<i32> {
    // SimGrid spells it with one `t`.
    let prefix = if prefix == "zeta" { "zetta" } else { prefix };
    let found = PREFIXES.iter().position(|(short, long)| {
        prefix.eq_ignore_ascii_case(short) || prefix.eq_ignore_ascii_case(long)
    });
    found
        .map(|index| index as i32 + 1)
        .or(prefix.is_empty().then_some(0))
}

impl Quantity {
    pub(super) fn expected(self) -> &'static str {
        match self {
            Self::Speed => "a speed such as `2Gf`",
            Self::Bandwidth => "a bandwidth such as `125MBps` (bytes) or `1Gbps` (bits)",
            Self::Time => "a time such as `50us`",
        }
    }

    fn scale(self, unit: &str, bare: Bare) -> Option<Scale> {
        let lower = unit.to_ascii_lowercase();
        Some(match (self, lower.as_str(), bare) {
            (Self::Speed, "", Bare::Base) => (-6, 1.0),
            (Self::Bandwidth, "", Bare::Base) => (-6, 8.0),
            (Self::Bandwidth, "", Bare::Unversioned) => (0, 8.0),
            (_, "", _) | (Self::Time, "s", _) => (0, 1.0),
            (Self::Speed, unit, _) => (
                3 * thousands(unit.strip_suffix("flops").or(unit.strip_suffix('f'))?)? - 6,
                1.0,
            ),
            (Self::Bandwidth, ..) => {
                // Only the case of the `b` tells bytes from bits, so `MBPS` is refused.
                let (prefix, bits) = unit
                    .strip_suffix("Bps")
                    .zip(Some(8.0))
                    .or(unit.strip_suffix("bps").zip(Some(1.0)))?;
                match prefix.strip_suffix('i') {
                    Some(binary) => (-6, bits * 1024_f64.powi(thousands(binary)?)),
                    None => (3 * thousands(prefix)? - 6, bits),
                }
            }
            (_, "ms", _) => (-3, 1.0),
            (_, "us", _) => (-6, 1.0),
            (_, "ns", _) => (-9, 1.0),
            (_, "ps", _) => (-12, 1.0),
            (_, "m" | "h" | "d" | "w", _) => (
                0,
                gridloom_core::units::parse_duration(&format!("1{unit}")).ok()?,
            ),
            _ => return None,
        })
    }

    /// `text` in MFlop/s, Mbit/s or seconds.
    pub(super) fn read(
        self,
        numbers: &mut Numbers,
        text: &str,
        span: &Range<usize>,
        bare: Bare,
    ) -> Option<f64> {
        let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let (power, factor) = self.scale(&text[digits.len()..], bare)?;
        Some(numbers.scaled(digits.trim_end(), power, span)? * factor)
    }
}

/// The speeds of a host's power states. With `decimal_commas`, `98,5Mf` is one speed.
pub(super) fn power_states(text: &str, decimal_commas: bool) -> Vec<&str> {
    let pieces: Vec<_> = text.split(',').map(str::trim).collect();
    let whole_number = pieces[0].bytes().all(|byte| byte.is_ascii_digit());
    if decimal_commas && pieces.len() == 2 && whole_number && !text.contains(['.', ' ']) {
        vec![text]
    } else {
        pieces
    }
}
