//! Choosing probes by the value of a factor.

use std::cmp::Ordering;
use std::str::FromStr;

use super::Factor;
use crate::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Test {
    Is,
    Contains,
    Below,
    Above,
}

/// Each operator, and whether it negates its test. Longer spellings come first.
const OPERATORS: [(&str, Test, bool); 9] = [
    ("!=", Test::Is, true),
    ("==", Test::Is, false),
    ("!~", Test::Contains, true),
    (">=", Test::Below, true),
    ("<=", Test::Above, true),
    ("=", Test::Is, false),
    ("~", Test::Contains, false),
    ("<", Test::Below, false),
    (">", Test::Above, false),
];

/// A condition on a [`Factor`], parsed from text. Letter case is ignored.
///
/// | Form | Keeps |
/// |---|---|
/// | `weekday=Sat,Sun`, `broker!=rb-a` | one of these values; none of them |
/// | `queue~pbs`, `queue!~test` | values that contain one of these; none of them |
/// | `hour>=8`, `date<2024-02-01` | by `<`, `<=`, `>` or `>=`: as numbers if the bound is one, else as text |
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Filter {
    factor: Factor,
    test: Test,
    negated: bool,
    operand: String,
}

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let (factor, rest) =
                text.split_at(text.find(['=', '!', '~', '<', '>']).filter(|&at| at > 0)?);
            let (operator, test, negated) = OPERATORS
                .into_iter()
                .find(|(operator, ..)| rest.starts_with(operator))?;
            let operand = Some(rest[operator.len()..].trim().to_lowercase())
                .filter(|text| !text.is_empty())?;
            Some(Self {
                factor: factor.into(),
                test,
                negated,
                operand,
            })
        };
        parse().ok_or_else(|| {
            Error::Selection(format!(
                "expected a filter such as broker=rb-a, queue~pbs or hour>=8, found `{text}`"
            ))
        })
    }
}

impl Filter {
    pub(super) fn factor(&self) -> &Factor {
        &self.factor
    }

    pub(super) fn accepts(&self, value: &str) -> bool {
        let value = value.to_lowercase();
        let mut choices = self
            .operand
            .split(',')
            .map(str::trim)
            .chain([self.operand.as_str()]);
        let number = |text: &str| text.replace(',', ".").parse::<f64>().ok();
        let order = match number(&self.operand) {
            Some(bound) => number(&value).and_then(|value| value.partial_cmp(&bound)),
            None => Some(value.cmp(&self.operand)),
        };
        let holds = match self.test {
            Test::Is => Some(choices.any(|choice| {
                choice == value || (self.factor == Factor::Hour && number(choice) == number(&value))
            })),
            Test::Contains => {
                Some(choices.any(|choice| !choice.is_empty() && value.contains(choice)))
            }
            Test::Below => order.map(Ordering::is_lt),
            Test::Above => order.map(Ordering::is_gt),
        };
        holds.is_some_and(|holds| holds != self.negated)
    }
}
