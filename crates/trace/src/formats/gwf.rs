//! GWF.

use gridloom_gwf::{FIELDS, Job, Record};

use super::archive::{COMMON_FIELDS, Dialect, Slot};
use crate::record::{Field, FieldSet};
use crate::{Comments, Format, Header, Label};

const KILOBYTES_PER_MBIT: f64 = 125.0;

#[derive(Default)]
pub(super) struct Gwf {
    has_respelt: bool,
}

impl Dialect for Gwf {
    type Native = Record;
    const FORMAT: Format = Format::Gwf;
    const OTHERS: &[&str] = FIELDS.split_at(COMMON_FIELDS).1;
    const UNUSED: &[usize] = &[5, 6, 9, 21, 24, 25];
    const PLACEHOLDER: &str = " No jobs";

    fn others(native: &mut Record) -> impl Iterator<Item = Slot<'_>> {
        [
            Slot::Name(&mut native.origin_site),
            Slot::Name(&mut native.last_run_site),
            Slot::Name(&mut native.structure),
            Slot::Name(&mut native.structure_parameters),
            Slot::Number(&mut native.network),
            Slot::Number(&mut native.disk_space),
            Slot::Name(&mut native.resources),
            Slot::Name(&mut native.requested_platform),
            Slot::Number(&mut native.requested_network),
            Slot::Number(&mut native.requested_disk_space),
            Slot::Name(&mut native.requested_resources),
            Slot::Name(&mut native.organisation),
            Slot::Name(&mut native.project),
        ]
        .into_iter()
    }

    fn holds(name: &str) -> bool {
        Self::OTHERS
            .iter()
            .any(|own| own.eq_ignore_ascii_case(name))
    }

    fn comments(header: &Header) -> Comments {
        let mut comments = header.to_comments();
        if !header.keeps_format() {
            comments.remove("Version");
            comments.push(&format!(" {}", FIELDS.join("\t")));
        }
        comments
    }

    fn spell(&mut self, _index: usize, name: &Label, _is_own: bool) -> Option<Label> {
        let is_unknown = |text: &str| matches!(text, "" | "-1" | "-1.0");
        let is_unfit = |text: &&str| {
            is_unknown(text) || text.trim_ascii() != *text || text.contains(|c| c < ' ')
        };
        let Some(text) = name.as_text().filter(is_unfit) else {
            return Some(name.clone());
        };
        self.has_respelt = true;
        let text = text.replace(|c| c < ' ', " ");
        (!is_unknown(text.trim_ascii())).then(|| text.trim_ascii().into())
    }

    fn complete(native: &mut Record, job: &Job) -> FieldSet {
        let rate = job.data.zip(job.run_time);
        let rate = rate.map(|(data, time)| data * KILOBYTES_PER_MBIT / time);
        native.network = native.network.or(rate.filter(|rate| rate.is_finite()));
        FieldSet::ARCHIVE.with(Field::Data, native.network.is_some())
    }

    fn change(&self) -> Option<String> {
        let change = "names that a field cannot hold (tabs, line breaks, -1) were respelt";
        self.has_respelt.then(|| change.to_owned())
    }
}
