use async_trait::async_trait;
use serde_json::{Map, Value, json};
use sideman_query::RowsRequest;
use sideman_site::Access;

use super::query;
use super::reading::{DEFAULT_LIMIT, Reading, names, take_page};
use crate::arguments::Arguments;
use crate::models::{take_table, with_model};
use crate::{Context, Definition, Output, Tool, ToolError};

pub(super) struct SearchModel;

#[async_trait]
impl Tool for SearchModel {
    fn definition(&self, access: &Access) -> Option<Definition> {
        access.tables().find(|table| table.search_fields().next().is_some())?;
        let properties = with_model(json!({
            "query": {"type": "string"},
            "filter": {"type": "object"},
            "fields": names(),
            "limit": {"type": "integer"},
        }));
        Some(Definition::new(
            "search_model",
            "Find rows as the admin's search box does.",
            properties,
            &["model", "query"],
        ))
    }

    async fn run(
        &self,
        context: &Context<'_>,
        arguments: Map<String, Value>,
    ) -> Result<Output, ToolError> {
        let mut arguments = Arguments(arguments);
        let table = take_table(context.access, &mut arguments)?;
        let page = take_page(context, &mut arguments, DEFAULT_LIMIT)?;
        Reading::Rows(take_request(&mut arguments)?).output(context, table, page).await
    }
}

pub(super) fn take_request(arguments: &mut Arguments) -> Result<RowsRequest, ToolError> {
    let mut request = query::take_request(arguments)?;
    request.selector.search = Some(arguments.text("query")?.unwrap_or_default());
    Ok(request)
}
