use async_trait::async_trait;
use serde_json::{Map, Value, json};
use sideman_query::{Answer, Page, RowsRequest, excerpt};
use sideman_site::{Access, Table};

use super::query::take_request;
use super::reading::{Reading, names, result};
use crate::arguments::Arguments;
use crate::models::{take_table, with_model};
use crate::tool::reject;
use crate::{Context, Definition, Output, Tool, ToolError};

pub(super) struct GetModelInstance;

#[async_trait]
impl Tool for GetModelInstance {
    fn definition(&self, _: &Access) -> Option<Definition> {
        let properties = with_model(
            json!({"pk": {"type": "string"}, "fields": names(), "select_related": names()}),
        );
        Some(Definition::new("get_model_instance", "One row by key.", properties, &["model", "pk"]))
    }

    async fn run(
        &self,
        context: &Context<'_>,
        arguments: Map<String, Value>,
    ) -> Result<Output, ToolError> {
        let mut arguments = Arguments(arguments);
        let table = take_table(context.access, &mut arguments)?;
        let request = take_request(&mut arguments)?;
        let answer = by_key(context, table, &mut arguments, request).await?;
        Ok(result(table, answer.rows.first().map_or("null", String::as_str).to_owned(), answer))
    }
}

/// Takes `pk`, and reads that row.
pub(super) async fn by_key(
    context: &Context<'_>,
    table: Table<'_>,
    arguments: &mut Arguments,
    mut request: RowsRequest,
) -> Result<Answer, ToolError> {
    let key =
        if table.model().key.len() > 1 { arguments.value("pk") } else { arguments.0.remove("pk") };
    match key {
        None | Some(Value::Null) => {
            reject!("pk is missing. To find a row by its fields, use query_model.")
        }
        Some(key @ Value::Object(_)) => reject!("pk takes the key's value, not {}.", excerpt(key)),
        Some(key) => request.selector.filter.insert("pk".into(), key),
    };
    Ok(Reading::Rows(request).answer(context, table, Page { limit: 1, offset: 0 }).await?)
}
