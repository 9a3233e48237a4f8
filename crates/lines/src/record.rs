//! What a format must say of itself, and the 16 fields with which every record starts.

use gridloom_core::Status;

use crate::{Extras, Job, Label, Row, RowPrinter};

/// The name of a job whose number the file does not know.
pub const UNKNOWN_ID: &str = "-1";

/// What a status number of SWF, GWF or WMS means.
#[inline]
pub fn status_of(code: Option<u32>) -> Status {
    match code {
        Some(1 | 3) => Status::Completed,
        Some(0 | 4) => Status::Failed,
        Some(5) => Status::Cancelled,
        _ => Status::Unknown,
    }
}

/// What sets one line format apart from another.
#[derive(Debug)]
pub struct Layout {
    /// The format's name.
    pub name: &'static str,
    /// The name of each field, for messages.
    pub fields: &'static [&'static str],
    pub(crate) comment: u8,
    pub(crate) separator: u8,
}

impl Layout {
    /// A format that is written with `comment` (`;` or `#`) before its comments, and `separator`
    /// (a space or a tab) between its fields. With a tab, names may hold spaces.
    ///
    /// # Panics
    /// With other marks, or fewer than 16 or more than 30 fields. In a constant, that is an error
    /// at compile time.
    pub const fn new(
        name: &'static str,
        fields: &'static [&'static str],
        comment: u8,
        separator: u8,
    ) -> Self {
        assert!(matches!(
            (fields.len(), comment, separator),
            (16..=30, b';' | b'#', b' ' | b'\t')
        ));
        Self {
            name,
            fields,
            comment,
            separator,
        }
    }
}

/// A format, which is known by the type of its records.
pub trait Format: Record {
    /// How its lines are laid out.
    const LAYOUT: &'static Layout;

    /// The data that the job moved, in Mbit, if the format has a field for that.
    fn job_data(&self) -> Option<f64> {
        None
    }
}

/// The fields of one line. [`record!`](crate::record) implements this.
pub trait Record: Default {
    /// Sets every field from `row`.
    fn read_fields(&mut self, row: &mut Row<'_>);

    /// Gives every field to `row`, in order.
    fn write_fields(&self, row: &mut RowPrinter<'_>);

    /// Sets the fields of `job` that every format has.
    fn fill_job(&self, job: &mut Job);

    /// The fields that every format has, for code that serves them all.
    fn common_fields(&mut self) -> CommonFields<'_>;

    /// What the file holds beside the fields.
    fn extras(&self) -> &Extras;

    /// The same, to be changed.
    fn extras_mut(&mut self) -> &mut Extras;
}

/// The 16 fields with which the records of every format start, under the records' own names.
#[derive(Debug)]
#[allow(missing_docs, reason = "each record documents them")]
pub struct CommonFields<'a> {
    pub id: &'a mut Option<u64>,
    pub submit: &'a mut Option<f64>,
    pub wait: &'a mut Option<f64>,
    pub run_time: &'a mut Option<f64>,
    pub processors: &'a mut Option<u32>,
    pub cpu_time: &'a mut Option<f64>,
    pub memory: &'a mut Option<f64>,
    pub requested_processors: &'a mut Option<u32>,
    pub requested_time: &'a mut Option<f64>,
    pub requested_memory: &'a mut Option<f64>,
    pub status: &'a mut Option<u32>,
    pub user: &'a mut Option<Label>,
    pub group: &'a mut Option<Label>,
    pub executable: &'a mut Option<Label>,
    pub queue: &'a mut Option<Label>,
    pub partition: &'a mut Option<Label>,
}

/// A type that a field of a record can have. `None` is an unknown value.
pub trait Field {
    /// Reads field `index` of `row`, counting from 0.
    fn read(row: &mut Row<'_>, index: usize) -> Self;

    /// Adds the value to `row`.
    fn write(&self, row: &mut RowPrinter<'_>);
}

macro_rules! field_types {
    ($($kind:ty: $read:ident, $write:ident;)*) => {$(
        impl Field for Option<$kind> {
            #[inline(always)]
            fn read(row: &mut Row<'_>, index: usize) -> Self {
                row.$read(index)
            }

            #[inline]
            fn write(&self, row: &mut RowPrinter<'_>) {
                row.$write(self);
            }
        }
    )*};
}

field_types! {
    f64: real, real;
    u64: whole, whole;
    u32: count, whole;
    Label: label, label;
}

/// Defines the record of a format: a struct with the 16 common fields, then the given ones, then
/// `extras`. It implements [`Record`], and `From` the record for [`Job`]. The crate's page has an
/// example.
#[macro_export]
macro_rules! record {
    ($(#[$attribute:meta])* pub struct $name:ident { $($own:tt)* }) => {
        $crate::record! {
            @define $(#[$attribute])* $name
            /// The job's number. The pieces of an interrupted job share one.
            pub id: Option<u64>,
            /// When it was submitted, in seconds.
            pub submit: Option<f64>,
            /// How long it waited, in seconds.
            pub wait: Option<f64>,
            /// How long it ran, in seconds.
            pub run_time: Option<f64>,
            /// The processors that it was given.
            pub processors: Option<u32>,
            /// The mean CPU time of its processors, in seconds.
            pub cpu_time: Option<f64>,
            /// The memory that it used, in KB per processor.
            pub memory: Option<f64>,
            /// The processors that it asked for.
            pub requested_processors: Option<u32>,
            /// The time limit that it asked for, in seconds.
            pub requested_time: Option<f64>,
            /// The memory that it asked for, in KB per processor.
            pub requested_memory: Option<f64>,
            /// 0 failed, 1 completed, 5 cancelled; 2 to 4 mark pieces. Some logs hold exit codes.
            pub status: Option<u32>,
            /// Who submitted it.
            pub user: Option<$crate::Label>,
            /// The user's group.
            pub group: Option<$crate::Label>,
            /// The program that it ran.
            pub executable: Option<$crate::Label>,
            /// The queue that it was submitted to.
            pub queue: Option<$crate::Label>,
            /// The partition that it ran in.
            pub partition: Option<$crate::Label>,
            $($own)*
        }
    };
    (@define $(#[$attribute:meta])* $name:ident $($(#[$doc:meta])* pub $field:ident: $kind:ty,)*) => {
        $(#[$attribute])*
        pub struct $name {
            $($(#[$doc])* pub $field: $kind,)*
            /// What the file holds beside the fields.
            pub extras: $crate::Extras,
        }

        impl $crate::Record for $name {
            #[inline]
            fn read_fields(&mut self, row: &mut $crate::Row<'_>) {
                #[allow(non_camel_case_types)]
                enum Index { $($field,)* }
                $(self.$field = $crate::Field::read(row, Index::$field as usize);)*
            }

            #[inline]
            fn write_fields(&self, row: &mut $crate::RowPrinter<'_>) {
                $($crate::Field::write(&self.$field, row);)*
            }

            #[inline]
            fn fill_job(&self, job: &mut $crate::Job) {
                job.id = self.id.map_or_else(|| $crate::UNKNOWN_ID.into(), Into::into);
                job.submit = self.submit.unwrap_or(0.0);
                job.run_time = self.run_time;
                job.wait = self.wait;
                job.processors = self.processors;
                job.requested_processors = self.requested_processors;
                job.requested_time = self.requested_time;
                job.data = $crate::Format::job_data(self);
                job.status = $crate::status_of(self.status);
                job.user.clone_from(&self.user);
            }

            #[inline]
            fn common_fields(&mut self) -> $crate::CommonFields<'_> {
                $crate::CommonFields {
                    id: &mut self.id,
                    submit: &mut self.submit,
                    wait: &mut self.wait,
                    run_time: &mut self.run_time,
                    processors: &mut self.processors,
                    cpu_time: &mut self.cpu_time,
                    memory: &mut self.memory,
                    requested_processors: &mut self.requested_processors,
                    requested_time: &mut self.requested_time,
                    requested_memory: &mut self.requested_memory,
                    status: &mut self.status,
                    user: &mut self.user,
                    group: &mut self.group,
                    executable: &mut self.executable,
                    queue: &mut self.queue,
                    partition: &mut self.partition,
                }
            }

            #[inline]
            fn extras(&self) -> &$crate::Extras {
                &self.extras
            }

            #[inline]
            fn extras_mut(&mut self) -> &mut $crate::Extras {
                &mut self.extras
            }
        }

        /// The job of one line, for a simulator. An unknown number becomes the name `-1`, and an
        /// unknown submit time 0. Each piece of an interrupted job (status 2 to 4) gives a job of
        /// its own; `gridloom-trace` joins them.
        impl From<&$name> for $crate::Job {
            #[inline]
            fn from(record: &$name) -> Self {
                let mut job = Self::default();
                $crate::Record::fill_job(record, &mut job);
                job
            }
        }

        /// As for a reference.
        impl From<$name> for $crate::Job {
            #[inline]
            fn from(record: $name) -> Self {
                Self::from(&record)
            }
        }
    };
}
