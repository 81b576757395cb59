//! Runs a request through every stage, in one read-only transaction.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde_json::{Map, Value as Json};
use sideman_site::Table;

use crate::context::Context;
use crate::error::{Result, refuse};
use crate::output::columns::{self, ColumnInfo};
use crate::output::rows::{Nested, identity, list, row_text};
use crate::output::summary::{Summary, summarize};
use crate::output::values;
use crate::parse::arguments::Argument;
use crate::parse::filter::{Condition, Test};
use crate::parse::literal;
use crate::parse::lookup::Lookup;
use crate::parse::path::Column;
use crate::plan::Selection;
use crate::plan::aggregate::AggregatePlan;
use crate::plan::rows::{Member, RowsPlan, Shape};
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
        let (cells, truncated) =
            self.fetch_page(print::rows(&plan, &selection, Some(page))?, page).await?;
        let rows = self.write(&plan, &cells).await?;
        Ok(self.answer(rows, truncated, columns::of_rows(&plan), &selection, &request.selector))
    }

    /// The answer's one row is the number.
    pub async fn count(&mut self, selector: &Selector) -> Result<Answer> {
        let selection = Selection::new(&self.context, selector)?;
        let cells = self.fetch(print::count(&self.context, &selection)?).await?;
        let rows = cells.iter().flatten().map(Value::to_string).collect();
        Ok(self.answer(rows, false, Vec::new(), &selection, selector))
    }

    pub async fn aggregate(&mut self, request: &AggregateRequest, page: Page) -> Result<Answer> {
        let selection = Selection::new(&self.context, &request.selector)?;
        let plan = AggregatePlan::new(&self.context, request)?;
        let (cells, truncated) = self
            .fetch_page(print::aggregate(&self.context, &plan, &selection, page)?, page)
            .await?;
        let (names, mut budget) = (plan.names(), self.budget());
        let mut rows = Vec::new();
        for row in &cells {
            let figure = |(index, cell)| {
                let is_hour =
                    plan.groups.get(index).is_some_and(|group: &crate::plan::aggregate::Group| {
                        group.operand.bucket() == Some("hour")
                    });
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

    async fn fetch_page(&mut self, sql: Sql, page: Page) -> Result<(Vec<Row>, bool)> {
        let mut rows = self.fetch(sql).await?;
        let truncated = rows.len() as u64 > page.limit;
        rows.truncate(page.limit as usize);
        Ok((rows, truncated))
    }

    async fn fetch(&mut self, sql: Sql) -> Result<Vec<Row>> {
        self.statements.push(sql.display());
        self.models.extend(sql.models().map(str::to_owned));
        let mut session = match self.session.take() {
            Some(session) => session,
            None => self.databases.begin(&self.context).await?,
        };
        // After a failure the connection may be in any state, so it is dropped with the session.
        let rows = session.fetch(&sql, self.budget()).await?;
        self.session = Some(session);
        Ok(rows)
    }

    /// Fetches what is nested in the rows, one statement for each relation, and writes them.
    async fn write(&mut self, plan: &RowsPlan<'a>, rows: &[Row]) -> Result<Vec<String>> {
        let mut nested = Nested::new();
        let mut shapes: Vec<&Shape<'a>> = vec![&plan.shape];
        while let Some(shape) = shapes.pop() {
            for (_, member) in &shape.members {
                match member {
                    Member::One { shape, .. } => shapes.push(shape),
                    Member::Many { key, present, plan } => {
                        let keys = distinct(rows, key);
                        nested.insert(key[0], self.by_key(plan, keys, Some(present)).await?);
                    }
                    Member::Generic { content_type, id } => {
                        nested.insert(
                            *content_type,
                            self.generic_rows(distinct(rows, &[*content_type, *id])).await?,
                        );
                    }
                    Member::Cell(_) | Member::Cells(_) => {}
                }
            }
        }
        let mut budget = self.budget();
        rows.iter().map(|row| row_text(plan, row, &nested, &mut budget)).collect()
    }

    /// The plan's rows for these keys of its own model, by key.
    async fn by_key(
        &mut self,
        plan: &RowsPlan<'a>,
        keys: Vec<Row>,
        present: Option<&Column<'a>>,
    ) -> Result<HashMap<String, Vec<String>>> {
        let mut found: HashMap<String, Vec<String>> = HashMap::new();
        if keys.is_empty() {
            return Ok(found);
        }
        let test = |column: Column<'a>, lookup, values: Vec<Value>| {
            let arguments = values.into_iter().map(Argument::Value).collect();
            Condition::from(Test { operand: column.into(), lookup, arguments, given: Json::Null })
        };
        // For a composite key this may fetch more than is needed; the extra rows find no owner.
        let columns = Column::key(&[], plan.context.root)?.into_iter().enumerate();
        let mut tests: Vec<_> = columns
            .map(|(index, column)| {
                test(column, Lookup::In, keys.iter().map(|key| key[index].clone()).collect())
            })
            .collect();
        tests.extend(
            present.map(|column| test(column.clone(), Lookup::IsNull, vec![Value::Boolean(false)])),
        );
        let rows =
            self.fetch(print::rows(plan, &Selection::of(Condition::All(tests)), None)?).await?;
        for (row, text) in rows.iter().zip(Box::pin(self.write(plan, &rows)).await?) {
            found.entry(identity(row, &plan.key)).or_default().push(text);
        }
        Ok(found)
    }

    /// One statement for each model that is named. A model that the user may not read gives null.
    async fn generic_rows(&mut self, references: Vec<Row>) -> Result<HashMap<String, Vec<String>>> {
        let mut by_type: BTreeMap<String, Vec<Row>> = BTreeMap::new();
        for reference in references {
            by_type.entry(reference[0].to_string()).or_default().push(reference);
        }
        let mut found = HashMap::new();
        for (content_type, references) in by_type {
            let is_target = |table: &Table| {
                table.model().content_type.is_some_and(|id| id.to_string() == content_type)
                    && !table.model().is("proxy")
            };
            let Some(table) = self.context.root.access().tables().find(is_target) else { continue };
            if table.alias() != self.context.root.alias() {
                refuse!("{} is in another database, so it cannot be nested here.", table.name());
            }
            let [key] = &Column::key(&[], table)?[..] else { continue };
            let read = |reference: &Row| {
                literal::read(
                    &reference[1].to_string().into(),
                    &key.field.value_type,
                    &self.context.clock,
                )
                .map(|key| vec![key])
            };
            let keyed: Vec<_> = references
                .iter()
                .filter_map(|reference| Some((reference, read(reference)?)))
                .collect();
            let plan = RowsPlan::by_key(Context { root: table, ..self.context })?;
            let rows = self
                .by_key(&plan, keyed.iter().map(|(_, key)| key.clone()).collect(), None)
                .await?;
            found.extend(keyed.iter().filter_map(|(reference, key)| {
                Some((identity(reference, &[0, 1]), rows.get(&identity(key, &[0]))?.clone()))
            }));
        }
        Ok(found)
    }
}

fn distinct(rows: &[Row], cells: &[usize]) -> Vec<Row> {
    let mut seen = HashSet::new();
    let present = rows.iter().filter(|row| cells.iter().all(|&cell| row[cell] != Value::Null));
    present
        .filter(|row| seen.insert(identity(row, cells)))
        .map(|row| cells.iter().map(|&cell| row[cell].clone()).collect())
        .collect()
}
