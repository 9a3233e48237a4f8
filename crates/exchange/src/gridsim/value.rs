//! What a Java expression is known to be.

use std::rc::Rc;

/// Strings are names, so a longer one is of no use, and doubling one must not fill the memory.
const MAX_TEXT_BYTES: usize = 4096;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Value {
    /// Anything that does not follow from constants.
    Unknown,
    Null,
    Bool(bool),
    Int(i64),
    Real(f64),
    Text(Rc<str>),
    /// A list or an array, by its index among the lists.
    List(usize),
    /// A processing element, with its rating.
    Pe(f64),
    Machine {
        cores: u32,
        rating: f64,
    },
    /// The list of a resource's machines, and whether they are shared in time.
    Characteristics {
        machines: usize,
        time_shared: bool,
    },
    /// An index among the grid's links.
    Link(usize),
    /// An index among the grid's resources, users and routers.
    Entity(usize),
}

impl Value {
    pub(super) fn literal(text: &str) -> Option<Self> {
        if let Some(quoted) = text.strip_prefix('"') {
            return Some(unescape(quoted.strip_suffix('"')?).map_or(Self::Unknown, Self::text));
        }
        if !text
            .trim_start_matches('.')
            .starts_with(|c: char| c.is_ascii_digit())
        {
            return [
                ("true", Self::Bool(true)),
                ("false", Self::Bool(false)),
                ("null", Self::Null),
            ]
            .into_iter()
            .find_map(|(word, value)| (word == text).then_some(value));
        }
        let digits = text.replace('_', "").to_ascii_lowercase();
        let whole = digits.trim_end_matches('l');
        let integer = match (whole.strip_prefix("0x"), whole.strip_prefix('0')) {
            (Some(hex), _) => i64::from_str_radix(hex, 16),
            (None, Some(octal)) if !octal.is_empty() => i64::from_str_radix(octal, 8),
            _ => whole.parse(),
        };
        let real = || {
            digits
                .trim_end_matches(['d', 'f'])
                .parse()
                .map_or(Self::Unknown, Self::Real)
        };
        Some(integer.map_or_else(|_| real(), Self::Int))
    }

    fn text(text: String) -> Self {
        if text.len() > MAX_TEXT_BYTES {
            Self::Unknown
        } else {
            Self::Text(text.into())
        }
    }

    pub(super) fn number(&self) -> Option<f64> {
        match *self {
            Self::Int(value) => Some(value as f64),
            Self::Real(value) => Some(value),
            _ => None,
        }
    }

    /// The value as a variable of this type holds it, or as a cast makes it.
    pub(super) fn converted(self, to: &str) -> Self {
        match (to, self) {
            ("double" | "float", Self::Int(value)) => Self::Real(value as f64),
            ("int" | "long", Self::Real(value)) => Self::Int(value as i64),
            (_, other) => other,
        }
    }

    fn printed(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.to_string()),
            Self::Int(value) => Some(value.to_string()),
            Self::Real(value) => Some(format!("{value:?}")),
            _ => None,
        }
    }

    pub(super) fn combined(&self, operator: &str, other: &Self) -> Self {
        self.try_combine(operator, other).unwrap_or(Self::Unknown)
    }

    fn try_combine(&self, operator: &str, other: &Self) -> Option<Self> {
        let is_object = |value: &Self| {
            matches!(
                value,
                Self::Entity(_) | Self::Link(_) | Self::List(_) | Self::Null
            )
        };
        Some(match (self, operator, other) {
            (Self::Text(_), "+", _) | (_, "+", Self::Text(_)) => {
                Self::text(self.printed()? + &other.printed()?)
            }
            (&Self::Bool(a), "&&", &Self::Bool(b)) => Self::Bool(a && b),
            (&Self::Bool(a), "||", &Self::Bool(b)) => Self::Bool(a || b),
            (Self::Bool(_), "==" | "!=", Self::Bool(_)) => {
                Self::Bool((self == other) == (operator == "=="))
            }
            (_, "==" | "!=", _) if is_object(self) && is_object(other) => {
                Self::Bool((self == other) == (operator == "=="))
            }
            (&Self::Int(a), "+", &Self::Int(b)) => Self::Int(a.checked_add(b)?),
            (&Self::Int(a), "-", &Self::Int(b)) => Self::Int(a.checked_sub(b)?),
            (&Self::Int(a), "*", &Self::Int(b)) => Self::Int(a.checked_mul(b)?),
            (&Self::Int(a), "/", &Self::Int(b)) => Self::Int(a.checked_div(b)?),
            (&Self::Int(a), "%", &Self::Int(b)) => Self::Int(a.checked_rem(b)?),
            _ => {
                let (a, b) = (self.number()?, other.number()?);
                match operator {
                    "+" => Self::Real(a + b),
                    "-" => Self::Real(a - b),
                    "*" => Self::Real(a * b),
                    "/" => Self::Real(a / b),
                    "%" => Self::Real(a % b),
                    "<" => Self::Bool(a < b),
                    "<=" => Self::Bool(a <= b),
                    ">" => Self::Bool(a > b),
                    ">=" => Self::Bool(a >= b),
                    "==" => Self::Bool(a == b),
                    "!=" => Self::Bool(a != b),
                    _ => return None,
                }
            }
        })
    }
}

fn unescape(literal: &str) -> Option<String> {
    let mut units = Vec::new();
    let mut chars = literal.chars();
    while let Some(c) = chars.next() {
        match (c, (c == '\\').then(|| chars.next()).flatten()) {
            (_, Some('u')) => units
                .push(u16::from_str_radix(&chars.by_ref().take(4).collect::<String>(), 16).ok()?),
            (_, Some(c @ ('\\' | '"' | '\''))) | (c, None) => {
                units.extend(c.encode_utf16(&mut [0; 2]).iter())
            }
            _ => return None,
        }
    }
    String::from_utf16(&units).ok()
}
