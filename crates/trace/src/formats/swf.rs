//! SWF.

use gridloom_swf::{FIELDS, Record};

use super::archive::{Dialect, FIRST_NAME, Slot};
use super::numbering::NameNumbers;
use crate::{Format, Label};

#[derive(Default)]
pub(super) struct Swf {
    names: [NameNumbers; 5],
}

impl Dialect for Swf {
    type Native = Record;
    const FORMAT: Format = Format::Swf;
    const OTHERS: &[&str] = &["preceding_job", "think_time"];
    const UNUSED: &[usize] = &[5, 6, 9, 16, 17];
    const PLACEHOLDER: &str = " Version: 2.2";

    fn others(native: &mut Record) -> impl Iterator<Item = Slot<'_>> {
        [
            Slot::Whole(&mut native.preceding_job),
            Slot::Number(&mut native.think_time),
        ]
        .into_iter()
    }

    fn holds(name: &str) -> bool {
        Self::OTHERS.contains(&name)
    }

    /// Other tools expect numbers, so only an SWF file's own names are kept.
    fn spell(&mut self, index: usize, name: &Label, is_own: bool) -> Option<Label> {
        Some(match is_own {
            true => name.clone(),
            false => self.names[index - FIRST_NAME].number(name),
        })
    }

    fn change(&self) -> Option<String> {
        let fields = FIELDS[FIRST_NAME..].iter().zip(&self.names);
        let replaced = fields.filter(|(_, numbers)| numbers.has_replaced());
        let replaced: Vec<_> = replaced.map(|(field, _)| *field).collect();
        (!replaced.is_empty())
            .then(|| format!("names were replaced by numbers in: {}", replaced.join(", ")))
    }
}
