//! Numbers for the formats that have no place for names.

use std::collections::{HashMap, HashSet};

use gridloom_lines::UNKNOWN_ID;

use crate::Label;

/// Keeps job numbers until the first name comes, and counts on from there, so that two jobs
/// never come to share a number.
#[derive(Default)]
pub(super) struct JobNumbers {
    highest: u64,
    counting: bool,
}

impl JobNumbers {
    #[inline]
    pub(super) fn number(&mut self, id: &Label) -> Option<u64> {
        match id.as_number() {
            Some(number) if !self.counting => {
                self.highest = self.highest.max(number);
                Some(number)
            }
            None if id.as_text() == Some(UNKNOWN_ID) => None,
            _ => {
                self.counting = true;
                self.highest = self.highest.wrapping_add(1);
                Some(self.highest)
            }
        }
    }

    pub(super) fn change(&self) -> Option<String> {
        let change = "jobs were numbered afresh, because some have names and not numbers";
        self.counting.then(|| change.to_owned())
    }
}

/// Gives each name of one field its own number. A number stays as it is, unless a name has it.
#[derive(Default)]
pub(super) struct NameNumbers {
    given: HashMap<Label, u64>,
    taken: HashSet<u64>,
    last: u64,
}

impl NameNumbers {
    pub(super) fn number(&mut self, name: &Label) -> Label {
        let number = self.given.entry(name.clone()).or_insert_with(|| {
            let own = name.as_number().filter(|&own| self.taken.insert(own));
            own.unwrap_or_else(|| {
                self.last += 1;
                while !self.taken.insert(self.last) {
                    self.last += 1;
                }
                self.last
            })
        });
        Label::from(*number)
    }

    pub(super) fn has_replaced(&self) -> bool {
        self.last > 0
    }
}
