//! Finds the columns of a row whose text holds bars, which `sacct` does not escape.
//!
//! Each surplus piece must belong to a column of free text, and every other column must get a
//! value of its shape. A column's *shift* is how many surplus pieces lie before it.

use std::ops::Range;

use super::columns::{Column, Shape};
use crate::formats::times::Clock;

pub(super) const MOST_SURPLUS: usize = 1024;

pub(super) enum Failure {
    Impossible,
    /// This column, which a record is made from, could have either of two values.
    Ambiguous(usize),
}

/// The span of each column, given the spans of the pieces between the bars of `text`.
///
/// Where only free text that no record is made from is in doubt, the earlier column gets it.
pub(super) fn rejoin(
    text: &str,
    pieces: &[Range<usize>],
    columns: &[Column],
    clock: &Clock,
) -> Result<Vec<Range<usize>>, Failure> {
    let surplus = pieces.len().checked_sub(columns.len());
    let surplus = surplus
        .filter(|&n| n <= MOST_SURPLUS)
        .ok_or(Failure::Impossible)?;

    // Whether the columns from `index` on can take the rest of the row, by their shift.
    let mut completes = vec![vec![false; surplus + 1]; columns.len() + 1];
    completes[columns.len()][surplus] = true;
    for (index, column) in columns.iter().enumerate().rev() {
        let mut some_later = false;
        for shift in (0..=surplus).rev() {
            let exactly = completes[index + 1][shift];
            some_later |= exactly;
            completes[index][shift] = match column.shape {
                Shape::Free => some_later,
                shape => exactly && shape.fits(&text[pieces[index + shift].clone()], clock),
            };
        }
    }
    if !completes[0][0] {
        return Err(Failure::Impossible);
    }

    // Every shift with which the column at hand starts in some whole reading, ascending.
    let mut shifts = vec![0];
    let mut spans = Vec::with_capacity(columns.len());
    for (index, column) in columns.iter().enumerate() {
        let span = |from: usize, to: usize| pieces[index + from].start..pieces[index + to].end;
        let chosen = shifts[shifts.len() - 1];
        let in_doubt = if column.shape == Shape::Free {
            let starts = shifts.len();
            shifts = (shifts[0]..=surplus)
                .filter(|&s| completes[index + 1][s])
                .collect();
            spans.push(span(chosen, shifts[shifts.len() - 1]));
            starts > 1 || shifts.len() > 1
        } else {
            spans.push(span(chosen, chosen));
            let value = &text[span(chosen, chosen)];
            shifts
                .iter()
                .any(|&shift| &text[span(shift, shift)] != value)
        };
        if in_doubt && column.role.is_some() {
            return Err(Failure::Ambiguous(index));
        }
    }
    Ok(spans)
}
