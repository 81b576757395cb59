use async_trait::async_trait;
use serde_json::{Map, Value, json};
use sideman_query::RowsRequest;
use sideman_site::Access;

use super::reading::{DEFAULT_LIMIT, Reading, names, take_page, take_selector};
use crate::arguments::Arguments;
use crate::models::{take_table, with_model};
use crate::{Context, Definition, Output, Tool, ToolError};

pub(super) struct QueryModel;

#[async_trait]
impl Tool for QueryModel {
    fn definition(&self, _: &Access) -> Option<Definition> {
        let properties = with_model(json!({
            "filter": {"type": "object"}, "exclude": {"type": "object"}, "order_by": names(),
            "fields": names(), "select_related": names(), "prefetch_related": names(),
            "limit": {"type": "integer"}, "offset": {"type": "integer"},
        }));
        Some(Definition::new(
            "query_model",
            "List rows, 50 by default. order_by [\"-x\"] puts the highest x first.",
            properties,
            &["model"],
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
    Ok(RowsRequest {
        selector: take_selector(arguments)?,
        order_by: arguments.order()?,
        nest: [arguments.names("select_related")?, arguments.names("prefetch_related")?].concat(),
        fields: arguments.names("fields")?,
    })
}
