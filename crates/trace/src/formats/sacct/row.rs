//! One job or step of a dump, as cells under named columns.

use std::ops::Range;

use gridloom_core::Position;
use gridloom_core::records::Malformed;

use super::columns::{Columns, Role};
use super::values::{Parsed, uncut_limit};
use crate::Log;
use crate::error::EXPECTED_WHOLE_VALUE;
use crate::formats::times::Clock;

pub(super) struct Row<'a> {
    pub(super) line: u64,
    pub(super) text: &'a str,
    pub(super) cells: &'a [Range<usize>],
    /// Whether a value that is too long for its column has been cut short, and ends in `+`.
    pub(super) is_aligned: bool,
    pub(super) columns: &'a Columns,
    pub(super) clock: &'a Clock,
    pub(super) log: &'a Log,
}

/// A cell without the spaces or the quotation marks around it.
pub(super) fn bare(cell: &str) -> &str {
    let cell = cell.trim();
    let quoted = cell
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    quoted.filter(|inner| !inner.contains('"')).unwrap_or(cell)
}

impl<'a> Row<'a> {
    pub(super) fn cell(&self, index: usize) -> &'a str {
        bare(&self.text[self.cells[index].clone()])
    }

    pub(super) fn is_cut_short(&self, index: usize) -> bool {
        let fills = |cell: &str| cell.ends_with('+') && cell.len() >= self.cells[index].len();
        self.is_aligned && fills(self.cell(index))
    }

    pub(super) fn has(&self, role: Role) -> bool {
        self.columns.index(role).is_some()
    }

    /// A column's text, which is empty if the dump lacks the column.
    pub(super) fn text(&self, role: Role) -> &'a str {
        self.columns
            .index(role)
            .map_or("", |index| self.cell(index))
    }

    pub(super) fn id_role(&self) -> Role {
        self.columns
            .index(Role::Id)
            .map_or(Role::RawId, |_| Role::Id)
    }

    pub(super) fn id(&self) -> &'a str {
        self.text(self.id_role())
    }

    /// A column's value, which is `None` if the dump lacks the column.
    pub(super) fn parse<T>(
        &self,
        role: Role,
        parse: impl FnOnce(&'a str) -> Parsed<T>,
    ) -> Result<Option<T>, Malformed> {
        let Some(index) = self.columns.index(role) else {
            return Ok(None);
        };
        let cell = self.cell(index);
        let value = match role {
            // The list of an array's tasks is of use even when it has been cut.
            _ if !self.is_cut_short(index) || cell.contains("_[") => parse(cell),
            Role::Limit => uncut_limit(cell).map_or(Err(EXPECTED_WHOLE_VALUE), parse),
            _ => Err(EXPECTED_WHOLE_VALUE),
        };
        value.map_err(|expected| {
            let within = Position::at(self.text, self.cells[index].start);
            let place = Position::new(self.line + within.line - 1, within.column);
            let name = self.columns.all[index].name.to_string();
            Malformed::in_field(place, &name, expected, cell)
        })
    }

    /// The value of a column that no job's times or width depend on. An odd one is unknown.
    pub(super) fn parse_or_warn<T>(
        &self,
        role: Role,
        parse: impl FnOnce(&'a str) -> Parsed<T>,
    ) -> Option<T> {
        self.parse(role, parse).unwrap_or_else(|fault| {
            self.log.warn_of_odd_value(&fault);
            None
        })
    }
}
