use async_trait::async_trait;
use serde_json::{Map, Value, json};
use sideman_query::AggregateRequest;
use sideman_site::Access;

use super::reading::{Reading, names, take_page, take_selector};
use crate::arguments::Arguments;
use crate::models::{take_table, with_model};
use crate::{Context, Definition, Output, Tool, ToolError};

pub(super) struct AggregateModel;

const DESCRIPTION: &str = "Totals and averages, by group or overall. \
    metrics: {\"name\":\"sum(a * b)\"} with count(), count_distinct, sum, avg, min, max. \
    group_by: fields, or hour/day/week/month/quarter/year(field). \
    having and order_by use those names.";

#[async_trait]
impl Tool for AggregateModel {
    fn definition(&self, _: &Access) -> Option<Definition> {
        let properties = with_model(json!({
            "metrics": {"type": "object"}, "group_by": names(), "filter": {"type": "object"},
            "exclude": {"type": "object"}, "having": {"type": "object"}, "order_by": names(),
            "limit": {"type": "integer"},
        }));
        Some(Definition::new("aggregate_model", DESCRIPTION, properties, &["model", "metrics"]))
    }

    async fn run(
        &self,
        context: &Context<'_>,
        arguments: Map<String, Value>,
    ) -> Result<Output, ToolError> {
        let mut arguments = Arguments(arguments);
        let table = take_table(context.access, &mut arguments)?;
        let page = take_page(context, &mut arguments, u64::MAX)?;
        Reading::Aggregate(take_request(&mut arguments)?).output(context, table, page).await
    }
}

pub(super) fn take_request(arguments: &mut Arguments) -> Result<AggregateRequest, ToolError> {
    Ok(AggregateRequest {
        selector: take_selector(arguments)?,
        metrics: arguments.metrics()?,
        group_by: arguments.names("group_by")?,
        having: arguments.conditions("having")?,
        order_by: arguments.order()?,
    })
}
