//! Job classes: a workload as a few rates and widths, after Lu et al., "A case study on grid
//! performance modeling" (2006).
//!
//! A [`ClassTable`] is plain data. A [`Workload`] adds how jobs are drawn from it, and gives an
//! endless stream of them in time order. A [`Finder`] makes a table from an accounting [`Log`].
//!
//! ```
//! use gridloom_workload::classes::{Class, ClassTable, Workload};
//!
//! let table = ClassTable::new([
//!     Class::new("short", 24.0, 12.0, 2.0),
//!     Class::new("wide", 1.5, 0.75, 16.0),
//! ])?;
//! assert_eq!(table.offered_load(), 36.0);
//!
//! let busier = Workload::new(table.scaled(1.5)?);
//! let first_hour = busier.jobs(1).take_while(|job| job.submit < 3600.0).count();
//! assert!((20..60).contains(&first_hour));
//! # Ok::<(), gridloom_workload::classes::Error>(())
//! ```

mod find;
mod found;
mod log;
mod log_csv;
mod peak;
mod scale;
mod stream;
mod table;
mod table_csv;
mod window;

pub use find::Finder;
pub use found::{Classification, Fit, FoundClass};
pub use log::{Entry, Log, feature};
pub use log_csv::ReadOptions;
pub use peak::RateMethod;
pub use scale::Scaling;
pub use stream::{Draw, Jobs, Rounding, Workload};
pub use table::{Class, ClassTable, Error, Remedy};
pub use window::DailyWindow;
