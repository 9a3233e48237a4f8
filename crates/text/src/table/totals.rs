//! Knows a row of totals by its numbers, whatever language its label is in.

/// How far a row looks like the total, or the mean, of the rows above it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Totalling {
    /// It is an ordinary row.
    No,
    /// Its numbers are the sums. That may be chance, unless the table ends with it.
    IfLast,
    /// Its label and its numbers both say so.
    Yes,
}

/// The running sums of `N` columns.
///
/// ```
/// use gridloom_text::table::{Totalling, Totals};
///
/// let mut totals = Totals::new();
/// assert_eq!(totals.add("1", [Some(100.0)]), Totalling::No);
/// assert_eq!(totals.add("2", [Some(250.0)]), Totalling::No);
/// assert_eq!(totals.add("Summe", [Some(350.0)]), Totalling::Yes);
/// ```
#[derive(Debug, Clone)]
pub struct Totals<const N: usize> {
    /// Each column's sum, and how many values went into it.
    sums: [(f64, u64); N],
    /// Whether every label so far had a digit in it, as identifiers and dates do.
    is_numbered: bool,
}

impl<const N: usize> Default for Totals<N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const N: usize> Totals<N> {
    /// So many values must add up, before a row that has an ordinary label is suspected.
    const CONVINCING: u64 = 6;

    /// Sums of no rows.
    pub fn new() -> Self {
        Self {
            sums: [(0.0, 0); N],
            is_numbered: true,
        }
    }

    /// Judges the next row, by the cell that names it and by its numbers. Unless it is
    /// [surely](Totalling::Yes) a total, it is added to the sums.
    pub fn add(&mut self, label: &str, values: [Option<f64>; N]) -> Totalling {
        let known = || {
            let columns = values.iter().zip(&self.sums);
            columns.filter_map(|(value, &(sum, count))| Some(((*value)?, sum, count)))
        };
        // A sheet may show a sum with fewer digits than it has.
        let is_near = |a: f64, b: f64, share: f64| b > 0.0 && (a - b).abs() <= share * b;
        let is_sum = |(value, sum, count): (f64, f64, u64)| count > 1 && is_near(value, sum, 1e-6);
        let is_mean = |(value, sum, count)| count > 1 && is_near(value, sum / count as f64, 5e-3);
        let has_digit = label.contains(|c: char| c.is_ascii_digit());
        let is_all_means = !label.is_empty() && known().count() > 0 && known().all(is_mean);
        if self.is_numbered && !has_digit && (known().any(is_sum) || is_all_means) {
            return Totalling::Yes;
        }
        let summed: u64 = known().map(|(.., count)| count).sum();
        let is_suspect = summed >= Self::CONVINCING && known().all(is_sum);
        self.is_numbered &= has_digit;
        for (value, (sum, count)) in values.into_iter().zip(&mut self.sums) {
            if let Some(value) = value.filter(|&value| value >= 0.0) {
                (*sum, *count) = (*sum + value, *count + 1);
            }
        }
        match is_suspect {
            true => Totalling::IfLast,
            false => Totalling::No,
        }
    }
}
