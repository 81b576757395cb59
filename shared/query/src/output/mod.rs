//! From the database's cells to JSON, and what accompanies a result.

pub(crate) mod admin_url;
pub(crate) mod columns;
pub(crate) mod rows;
pub(crate) mod summary;
mod times;
pub(crate) mod values;
