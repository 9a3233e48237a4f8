//! Reading the values of flags.

use clap::builder::RangedI64ValueParser;
use gridloom::core::dates::DateOrder;
use gridloom::core::units::parse_duration;

pub(crate) fn not_negative(text: &str) -> Result<f64, &'static str> {
    let number = text
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number.ok_or("expected a number that is not negative")
}

pub(crate) fn positive(text: &str) -> Result<f64, &'static str> {
    let number = not_negative(text).ok().filter(|&number| number > 0.0);
    number.ok_or("expected a number above 0")
}

pub(crate) fn positive_duration(text: &str) -> anyhow::Result<f64> {
    let seconds = parse_duration(text)?;
    anyhow::ensure!(seconds > 0.0, "expected a duration above 0");
    Ok(seconds)
}

/// A whole number from 1.
pub(crate) fn count() -> RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..)
}

/// `5%`, `5` and `0.05` are the same.
pub(crate) fn share(text: &str) -> Result<f64, &'static str> {
    let is_percentage = |number| text.ends_with('%') || number >= 1.0;
    let number = text.trim_end_matches('%').parse::<f64>().ok();
    number
        .map(|number| {
            if is_percentage(number) {
                number / 100.0
            } else {
                number
            }
        })
        .filter(|share| (0.0..1.0).contains(share))
        .ok_or("expected a percentage below 100, such as 5%")
}

/// What a column of a CSV means, and what it is called.
pub(crate) fn role_and_name(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=');
    let (role, name) = parts.ok_or("expected a role and a name, such as submit=Queued")?;
    Ok((role.to_owned(), name.to_owned()))
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub(crate) enum Order {
    DayFirst,
    MonthFirst,
}

impl From<Order> for DateOrder {
    fn from(order: Order) -> Self {
        match order {
            Order::DayFirst => Self::DayFirst,
            Order::MonthFirst => Self::MonthFirst,
        }
    }
}
