//! The tools that describe the site.

mod admin;
mod internals;
mod listing;
mod schema;

use std::sync::Arc;

use crate::Tool;

pub(crate) fn tools() -> Vec<Arc<dyn Tool>> {
    vec![
        Arc::new(schema::InspectModelSchema),
        Arc::new(listing::FindModels),
        Arc::new(listing::ListModels),
        Arc::new(admin::ListAdminModels),
        Arc::new(admin::InspectModelAdmin),
        Arc::new(internals::Internals::Apps),
        Arc::new(internals::Internals::Urls),
        Arc::new(internals::Internals::Signals),
        Arc::new(internals::Internals::Settings),
    ]
}

/// Leaves out what says nothing, to spare the model's context.
fn without_blanks(mut object: serde_json::Value) -> serde_json::Value {
    if let Some(object) = object.as_object_mut() {
        object.retain(|_, value| {
            !value.is_null()
                && *value != ""
                && value.as_array().is_none_or(|items| !items.is_empty())
        });
    }
    object
}
