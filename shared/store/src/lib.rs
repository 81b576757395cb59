//! Threads, limits and the audit trail, in one DynamoDB table. docs/storage.md gives the format.
//!
//! This crate keeps a thread's messages as opaque text. It knows nothing of models or tools.

mod audit;
mod connector;
mod error;
mod item;
mod lease;
mod messages;
mod table;
mod threads;
mod usage;

pub use audit::{AuditCall, AuditFilter, AuditPage, AuditRecord, Tokens};
pub use error::StoreError;
pub use lease::{Lease, Renewal};
pub use messages::Batch;
pub use table::Store;
pub use threads::{Thread, ThreadKey, ThreadSummary};
pub use usage::Admission;
