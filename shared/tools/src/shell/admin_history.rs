use async_trait::async_trait;
use serde_json::{Map, Value, json};
use sideman_query::{Page, RowsRequest};
use sideman_site::{Access, Table};

use super::instance::by_key;
use super::reading::{DEFAULT_LIMIT, Reading, result};
use crate::arguments::Arguments;
use crate::models::{take_table, with_model};
use crate::tool::reject;
use crate::{Context, Definition, Need, Output, Tool, ToolError};

const LOG: &str = "admin.logentry";

pub(super) struct GetAdminHistory;

#[async_trait]
impl Tool for GetAdminHistory {
    fn definition(&self, access: &Access) -> Option<Definition> {
        access.table(LOG)?;
        Some(Definition::new(
            "get_admin_history",
            "Who changed a row, and when.",
            with_model(json!({"pk": {"type": "string"}})),
            &["model", "pk"],
        ))
    }

    async fn run(
        &self,
        context: &Context<'_>,
        arguments: Map<String, Value>,
    ) -> Result<Output, ToolError> {
        let mut arguments = Arguments(arguments);
        let table = take_table(context.access, &mut arguments)?;
        let (Some(log), Some(content_type)) = (
            context.access.table(LOG),
            table.model().log_content_type.or(table.model().content_type),
        ) else {
            reject!("The admin keeps no history of {}.", table.name());
        };
        // The log holds a key as Django prints it, which the row itself gives.
        let row = by_key(
            context,
            table,
            &mut arguments,
            RowsRequest { fields: vec!["pk".into()], ..RowsRequest::default() },
        )
        .await?;
        let Some(row) = row.rows.first().and_then(|row| serde_json::from_str::<Value>(row).ok())
        else {
            reject!("There is no {} with that key.", table.model().verbose_name);
        };
        let mut request = RowsRequest {
            fields: fields(log),
            order_by: vec!["-action_time".into()],
            ..RowsRequest::default()
        };
        request.selector.filter.extend([
            ("content_type".into(), content_type.into()),
            ("object_id".into(), row["pk"].clone()),
        ]);
        let answer = Reading::Rows(request)
            .answer(context, log, Page { limit: DEFAULT_LIMIT, offset: 0 })
            .await?;
        let mut output =
            result(log, answer.json(), answer).needing(Need::Model(table.label().to_owned()));
        output.meta.hint = Some("action_flag: 1 added, 2 changed, 3 deleted.".into());
        Ok(output)
    }
}

fn fields(log: Table) -> Vec<String> {
    let user_name = log.link("user").and_then(|link| {
        ["username", "email"].into_iter().find(|name| link.target.field(name).is_some())
    });
    let own = ["action_time", "action_flag", "change_message", "user"]
        .into_iter()
        .filter(|name| log.field(name).is_some());
    own.map(str::to_owned).chain(user_name.map(|name| format!("user__{name}"))).collect()
}
