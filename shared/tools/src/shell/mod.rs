//! The tools that query the database.

mod admin_history;
mod aggregate;
mod count;
mod export;
mod instance;
mod query;
mod reading;
mod recovery;
mod search;

use std::sync::Arc;

pub use export::Export;

use crate::Tool;

pub(crate) fn tools() -> Vec<Arc<dyn Tool>> {
    vec![
        Arc::new(count::CountModel),
        Arc::new(query::QueryModel),
        Arc::new(aggregate::AggregateModel),
        Arc::new(instance::GetModelInstance),
        Arc::new(search::SearchModel),
        Arc::new(admin_history::GetAdminHistory),
    ]
}
