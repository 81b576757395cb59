//! Django's lookups, answered by SQL, within a grant.
//!
//! A request passes through `parse` (names and values, checked against the grant), `plan` (what to
//! select), `print` (SQL for one database), `run` (the only I/O) and `output` (JSON). Every stage
//! reaches columns through [`sideman_site::Table`], and `print::joins` alone writes a table's name.

mod clock;
mod context;
mod error;
mod output;
mod parse;
mod plan;
mod print;
#[cfg(test)]
mod properties;
mod reader;
mod request;
mod run;
mod sql;
mod value;

pub use context::Limits;
pub use error::{QueryError, excerpt, nearest, suggestion};
pub use output::columns::ColumnInfo;
pub use output::summary::{Probe, Summary};
pub use parse::period::period_days;
pub use reader::{Answer, Reader};
pub use request::{AggregateRequest, Page, RowsRequest, Selector};
pub use run::{Databases, Health};
