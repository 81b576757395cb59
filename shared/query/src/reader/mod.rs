//! Runs a request through every stage, in one read-only transaction.

mod nesting;

use std::collections::BTreeSet;

use serde_json::{Map, Value as Json};
use sideman_site::Table;

use crate::context::Context;
use crate::error::Result;
use crate::output::columns::{self, ColumnInfo};
use crate::output::rows::list;
use crate::output::summary::{Summary, summarize};
use crate::output::values;
use crate::plan::Selection;
use crate::plan::aggregate::{AggregatePlan, Group};
use crate::plan::rows::RowsPlan;
use crate::print;
use crate::request::{AggregateRequest, Page, RowsRequest, Selector};
use crate::run::{Budget, Databases, Row, Session};
use crate::sql::Sql;
use crate::value::Value;

/// Reads one model. The transaction starts with the first statement, so a refused request costs none.
pub struct Reader<'a> {
    databases: &'a Databases,
    context: Context<'a>,
    session: Option<Session>,
    statements: Vec<String>,
    models: BTreeSet<String>,
}

#[derive(Debug)]
pub struct Answer {
    /// Each row's JSON text.
    pub rows: Vec<String>,
    /// Whether more rows follow this page.
    pub truncated: bool,
    pub sql: String,
    /// The labels of the models that were read.
    pub models: Vec<String>,
    pub columns: Vec<ColumnInfo>,
    pub summary: Summary,
}

impl Answer {
    pub fn json(&self) -> String {
        list(&self.rows)
    }
}

impl<'a> Reader<'a> {
    pub fn new(databases: &'a Databases, table: Table<'a>) -> Result<Self> {
        Ok(Self {
            databases,
            context: Context::new(table, databases.limits())?,
            session: None,
            statements: Vec::new(),
            models: BTreeSet::new(),
        })
    }

    pub async fn rows(&mut self, request: &RowsRequest, page: Page) -> Result<Answer> {
        let selection = Selection::new(&self.context, &request.selector)?;
        let plan = RowsPlan::new(self.context, &request.fields, &request.nest, &request.order_by)?;
        self.check_patterns(&selection).await?;
        let (cells, truncated) =
            self.fetch_page(print::rows(&plan, &selection, Some(page))?, page).await?;
        let rows = self.write(&plan, &cells).await?;
        Ok(self.answer(rows, truncated, columns::of_rows(&plan), &selection, &request.selector))
    }

    /// The answer's one row is the number.
    pub async fn count(&mut self, selector: &Selector) -> Result<Answer> {
        let selection = Selection::new(&self.context, selector)?;
        self.check_patterns(&selection).await?;
        let cells = self.fetch(print::count(&self.context, &selection)?).await?;
        let rows = cells.iter().flatten().map(Value::to_string).collect();
        Ok(self.answer(rows, false, Vec::new(), &selection, selector))
    }

    pub async fn aggregate(&mut self, request: &AggregateRequest, page: Page) -> Result<Answer> {
        let selection = Selection::new(&self.context, &request.selector)?;
        let plan = AggregatePlan::new(&self.context, request)?;
        self.check_patterns(&selection).await?;
        let (cells, truncated) = self
            .fetch_page(print::aggregate(&self.context, &plan, &selection, page)?, page)
            .await?;
        let (names, mut budget) = (plan.names(), self.budget());
        let mut rows = Vec::new();
        for row in &cells {
            let figure = |(index, cell)| {
                let is_hour = plan.groups.get(index).is_some_and(Group::is_hour);
                values::figure(&self.context, cell, &plan.outputs[index], is_hour)
            };
            let object: Map<String, Json> =
                names.iter().cloned().zip(row.iter().enumerate().map(figure)).collect();
            let text = Json::Object(object).to_string();
            budget.spend(text.len())?;
            rows.push(text);
        }
        let mut answer = self.answer(
            rows,
            truncated,
            columns::of_aggregate(&plan),
            &selection,
            &request.selector,
        );
        if !plan.having.is_empty() {
            answer.summary.admin_url = None;
        }
        Ok(answer)
    }

    /// Ends the transaction. Lambda may freeze the process next, and an open one would block migrations.
    pub async fn finish(mut self) {
        if let Some(session) = self.session.take() {
            session.finish().await;
        }
    }

    fn answer(
        &mut self,
        rows: Vec<String>,
        truncated: bool,
        columns: Vec<ColumnInfo>,
        selection: &Selection,
        selector: &Selector,
    ) -> Answer {
        let summary = summarize(&self.context, selection, selector.search.as_deref());
        Answer {
            rows,
            truncated,
            sql: std::mem::take(&mut self.statements).join(";\n"),
            models: self.models.iter().cloned().collect(),
            columns,
            summary,
        }
    }

    fn budget(&self) -> Budget {
        Budget::new(self.context.limits.result_bytes)
    }

    /// A database may compile a pattern only when a row reaches it. The error would then tell
    /// whether some row, perhaps a hidden one, passed the other conditions.
    async fn check_patterns(&mut self, selection: &Selection<'a>) -> Result<()> {
        match print::patterns(&self.context, selection) {
            Some(sql) => self.run(&sql).await.map(drop),
            None => Ok(()),
        }
    }

    async fn fetch_page(&mut self, sql: Sql, page: Page) -> Result<(Vec<Row>, bool)> {
        let mut rows = self.fetch(sql).await?;
        let truncated = rows.len() as u64 > page.limit;
        rows.truncate(page.limit as usize);
        Ok((rows, truncated))
    }

    async fn fetch(&mut self, sql: Sql) -> Result<Vec<Row>> {
        self.statements.push(sql.display());
        self.models.extend(sql.models().map(str::to_owned));
        self.run(&sql).await
    }

    async fn run(&mut self, sql: &Sql) -> Result<Vec<Row>> {
        let mut session = match self.session.take() {
            Some(session) => session,
            None => self.databases.begin(&self.context).await?,
        };
        // After a failure the connection may be in any state, so it is dropped with the session.
        let rows = session.fetch(sql, self.budget()).await?;
        self.session = Some(session);
        Ok(rows)
    }
}
