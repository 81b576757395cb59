//! A result without its page limit, read page by page from one snapshot.

use serde_json::Value;
use sideman_query::{Answer, Page, Reader};

use super::reading::Reading;
use super::{aggregate, query, search};
use crate::arguments::Arguments;
use crate::models::take_table;
use crate::tool::reject;
use crate::{Context, Registry, ToolError};

const PAGE_ROWS: u64 = 2000;

pub struct Export<'a> {
    reader: Reader<'a>,
    reading: Reading,
    /// `None` once the last page has been read.
    offset: Option<u64>,
    /// Such as `shop.Order`.
    pub model: String,
}

impl<'a> Export<'a> {
    /// Refuses a result of more than `most_rows` before any of it is read.
    pub async fn open(
        registry: &Registry,
        context: &Context<'a>,
        name: &str,
        arguments: Value,
        most_rows: u64,
    ) -> Result<Self, ToolError> {
        let mut arguments =
            Arguments(registry.prepare(context.access, name, arguments)?.into_arguments());
        let reading = match name {
            "query_model" => Reading::Rows(query::take_request(&mut arguments)?),
            "search_model" => Reading::Rows(search::take_request(&mut arguments)?),
            "aggregate_model" => Reading::Aggregate(aggregate::take_request(&mut arguments)?),
            _ => reject!(
                "Only the results of query_model, search_model and aggregate_model can be exported."
            ),
        };
        let table = take_table(context.access, &mut arguments)?;
        let mut reader = Reader::new(context.databases, table)?;
        let is_too_long = match &reading {
            Reading::Rows(request) => reader
                .count(&request.selector)
                .await?
                .rows
                .concat()
                .parse()
                .is_ok_and(|count: u64| count > most_rows),
            _ => reading.page(&mut reader, Page { limit: 0, offset: most_rows }).await?.truncated,
        };
        if is_too_long {
            reader.finish().await;
            reject!(
                "An export holds at most {most_rows} rows, and this has more. Narrow the filter."
            );
        }
        Ok(Self { reader, reading, offset: Some(0), model: table.name() })
    }

    pub async fn next_page(&mut self) -> Result<Option<Answer>, ToolError> {
        let Some(offset) = self.offset.take() else { return Ok(None) };
        let answer = self.reading.page(&mut self.reader, Page { limit: PAGE_ROWS, offset }).await?;
        self.offset = answer.truncated.then_some(offset + PAGE_ROWS);
        Ok(Some(answer))
    }

    pub async fn finish(self) {
        self.reader.finish().await;
    }
}
