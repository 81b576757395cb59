use async_trait::async_trait;
use serde_json::{Map, Value, json};
use sideman_query::Page;
use sideman_site::Access;

use super::reading::{Reading, take_selector};
use crate::arguments::Arguments;
use crate::models::{take_table, with_model};
use crate::{Context, Definition, Output, Tool, ToolError};

pub(super) struct CountModel;

#[async_trait]
impl Tool for CountModel {
    fn definition(&self, _: &Access) -> Option<Definition> {
        let properties =
            with_model(json!({"filter": {"type": "object"}, "exclude": {"type": "object"}}));
        Some(Definition::new("count_model", "How many rows match.", properties, &["model"]))
    }

    async fn run(
        &self,
        context: &Context<'_>,
        arguments: Map<String, Value>,
    ) -> Result<Output, ToolError> {
        let mut arguments = Arguments(arguments);
        let table = take_table(context.access, &mut arguments)?;
        Reading::Count(take_selector(&mut arguments)?)
            .output(context, table, Page { limit: 1, offset: 0 })
            .await
    }
}
