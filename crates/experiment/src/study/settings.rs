//! The settings of a sweep or a trace, which are both printed and hashed.

use gridloom_text::xml::Writer;

use super::{Input, Sweep};
use crate::given::Given;

/// Settings as a study file writes them. Those at their default are left out, so that a setting
/// added by a later release does not change the hash of a stored run.
#[derive(Debug, Default)]
pub(super) struct Settings(Vec<(&'static str, String)>);

impl Settings {
    pub(super) fn with(mut self, name: &'static str, value: Option<impl ToString>) -> Self {
        self.0.extend(value.map(|value| (name, value.to_string())));
        self
    }

    pub(super) fn with_changed<T: Default + PartialEq + ToString>(
        self,
        name: &'static str,
        value: T,
    ) -> Self {
        self.with(name, (value != T::default()).then_some(value))
    }

    /// Writes them as attributes of the open element.
    pub(super) fn print(&self, xml: &mut Writer) {
        for (name, value) in &self.0 {
            xml.set(name, value);
        }
    }

    /// Those that have one of these names, such as `since 1h, first 50`.
    pub(super) fn describe(&self, names: &[&str]) -> String {
        let wanted = self.0.iter().filter(|(name, _)| names.contains(name));
        Vec::from_iter(wanted.map(|(name, value)| format!("{name} {value}"))).join(", ")
    }

    /// Makes every run of `sweep` depend on them.
    pub(super) fn bind(&self, sweep: Sweep) -> Sweep {
        sweep.given(self.input("settings"), Sweep::with_input)
    }

    pub(super) fn input(&self, name: &str) -> Option<Input> {
        let lines: String = self
            .0
            .iter()
            .map(|(name, value)| format!("{name}={value:?}\n"))
            .collect();
        (!lines.is_empty()).then(|| Input::new(name, lines))
    }
}
