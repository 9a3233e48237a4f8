//! Builder calls for the settings that were given.

pub(crate) trait Given: Sized {
    /// Calls `set` with each of `values`: an `Option` of one, or a list.
    fn given<T>(
        self,
        values: impl IntoIterator<Item = T>,
        set: impl FnMut(Self, T) -> Self,
    ) -> Self {
        values.into_iter().fold(self, set)
    }
}

impl<Builder> Given for Builder {}
