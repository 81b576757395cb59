//! What the database tools share: their common arguments, and turning an answer into a result.

use serde_json::{Value, json};
use sideman_query::{AggregateRequest, Answer, Page, QueryError, Reader, RowsRequest, Selector};
use sideman_site::Table;

use super::recovery;
use crate::arguments::Arguments;
use crate::{Context, Meta, Need, Output, ToolError};

pub(super) const DEFAULT_LIMIT: u64 = 50;

pub(super) enum Reading {
    Count(Selector),
    Rows(RowsRequest),
    Aggregate(AggregateRequest),
}

pub(super) fn names() -> Value {
    json!({"type": "array", "items": {"type": "string"}})
}

pub(super) fn take_selector(arguments: &mut Arguments) -> Result<Selector, ToolError> {
    Ok(Selector {
        filter: arguments.conditions("filter")?,
        exclude: arguments.conditions("exclude")?,
        search: None,
    })
}

pub(super) fn take_page(
    context: &Context,
    arguments: &mut Arguments,
    default_limit: u64,
) -> Result<Page, ToolError> {
    let limit = arguments
        .whole_number("limit")?
        .unwrap_or(default_limit)
        .min(context.databases.limits().rows);
    Ok(Page { limit, offset: arguments.whole_number("offset")?.unwrap_or(0) })
}

impl Reading {
    pub async fn page(&self, reader: &mut Reader<'_>, page: Page) -> Result<Answer, QueryError> {
        match self {
            Self::Count(selector) => reader.count(selector).await,
            Self::Rows(request) => reader.rows(request, page).await,
            Self::Aggregate(request) => reader.aggregate(request, page).await,
        }
    }

    pub async fn answer(
        &self,
        context: &Context<'_>,
        table: Table<'_>,
        page: Page,
    ) -> Result<Answer, QueryError> {
        let mut reader = Reader::new(context.databases, table)?;
        let answer = self.page(&mut reader, page).await;
        reader.finish().await;
        answer
    }

    pub async fn output(
        &self,
        context: &Context<'_>,
        table: Table<'_>,
        page: Page,
    ) -> Result<Output, ToolError> {
        let answer = self.answer(context, table, page).await?;
        let mut hints = answer.summary.warnings.clone();
        if answer.truncated {
            hints.push(match self {
                Self::Rows(_) => format!(
                    "More rows match than these {}. Use count_model for \
                    their number, or offset for the next.",
                    answer.rows.len()
                ),
                _ => format!("There are more groups than these {}.", answer.rows.len()),
            });
        } else if page.offset == 0 && self.found_nothing(&answer) {
            hints.extend(recovery::hints(context, &answer.summary.probes).await);
        }
        let is_count = matches!(self, Self::Count(_));
        let mut output =
            result(table, if is_count { answer.rows.concat() } else { answer.json() }, answer);
        output.meta.hint = (!hints.is_empty()).then(|| hints.join(" "));
        if !is_count {
            output.meta.display.insert("export".into(), true.into());
        }
        Ok(output)
    }

    fn found_nothing(&self, answer: &Answer) -> bool {
        match (self, &answer.rows[..]) {
            (_, []) => true,
            (Self::Count(_), [count]) => count == "0",
            (Self::Aggregate(request), [figures]) if request.group_by.is_empty() => {
                serde_json::from_str::<serde_json::Map<String, Value>>(figures).is_ok_and(
                    |figures| figures.values().all(|figure| figure.is_null() || *figure == 0),
                )
            }
            _ => false,
        }
    }
}

pub(super) fn result(table: Table, json: String, answer: Answer) -> Output {
    let mut meta = Meta {
        truncated: answer.truncated,
        sql: Some(answer.sql),
        admin_url: answer.summary.admin_url,
        rows: Some(answer.rows.len() as u64),
        ..Meta::default()
    };
    let mut show = |key: &str, value: Value| meta.display.insert(key.to_owned(), value);
    show("model", table.name().into());
    show("title", table.model().verbose_name_plural.as_str().into());
    if !answer.summary.words.is_empty() {
        show("filter", answer.summary.words.into());
    }
    if !answer.columns.is_empty() {
        show("columns", json!(answer.columns));
        show("time_zone", table.access().time_zone().name().into());
    }
    Output { json, meta, needs: answer.models.into_iter().map(Need::Model).collect() }
}
