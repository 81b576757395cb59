//! What callers ask for, before any name or value has been checked.

use serde_json::{Map, Value};

/// Which rows.
#[derive(Debug, Clone, Default)]
pub struct Selector {
    pub filter: Map<String, Value>,
    pub exclude: Map<String, Value>,
    /// Words for the admin's `search_fields`.
    pub search: Option<String>,
}

#[derive(Debug, Clone, Copy)]
pub struct Page {
    pub limit: u64,
    pub offset: u64,
}

#[derive(Debug, Clone, Default)]
pub struct RowsRequest {
    pub selector: Selector,
    pub order_by: Vec<String>,
    /// Relations to nest, to-one and to-many alike.
    pub nest: Vec<String>,
    pub fields: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct AggregateRequest {
    pub selector: Selector,
    /// Each metric's name and expression.
    pub metrics: Vec<(String, String)>,
    pub group_by: Vec<String>,
    pub having: Map<String, Value>,
    pub order_by: Vec<String>,
}
