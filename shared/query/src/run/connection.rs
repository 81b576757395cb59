//! One connection to any of the three databases.

use std::sync::Weak;
use std::time::Duration;

use futures_util::{Stream, TryStreamExt};
use sideman_site::Vendor;
use sqlx::{
    AssertSqlSafe, ConnectOptions, Executor, MySqlConnection, PgConnection, SqliteConnection,
};

use super::address::Address;
use super::failure::Failure;
use super::{Budget, Row, mysql, postgres, sqlite};
use crate::clock::Clock;
use crate::sql::Sql;
use crate::value::Value;

pub(super) enum Connection {
    Postgres(PgConnection),
    Mysql(MySqlConnection),
    Sqlite(SqliteConnection),
}

/// What a transaction is opened with.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub vendor: Vendor,
    pub clock: Clock,
    pub time_limit: Duration,
}

impl Connection {
    pub async fn open(address: &Address) -> sqlx::Result<Self> {
        Ok(match address {
            Address::Postgres(options) => Self::Postgres(options.connect().await?),
            Address::Mysql(options) => Self::Mysql(options.connect().await?),
            Address::Sqlite(options) => Self::Sqlite(sqlite::open(options).await?),
        })
    }

    /// Starts a read-only snapshot. Nothing is set for the session, as a pooler may share it.
    pub async fn begin(&mut self, terms: Terms) -> Result<(), Failure> {
        match self {
            Self::Postgres(_) => Ok(self.run(postgres::begin(terms)).await?),
            Self::Mysql(connection) => mysql::begin(connection, terms).await,
            Self::Sqlite(_) => Ok(self.run("BEGIN".into()).await?),
        }
    }

    pub async fn run(&mut self, statements: String) -> sqlx::Result<()> {
        let statements = sqlx::raw_sql(AssertSqlSafe(statements));
        match self {
            Self::Postgres(connection) => connection.execute(statements).await.map(drop),
            Self::Mysql(connection) => connection.execute(statements).await.map(drop),
            Self::Sqlite(connection) => connection.execute(statements).await.map(drop),
        }
    }

    /// SQLite has no server to notice a closed socket, so it stops when `wanted` is gone.
    pub async fn fetch(
        &mut self,
        sql: &Sql,
        terms: Terms,
        budget: Budget,
        wanted: Weak<()>,
    ) -> Result<Vec<Row>, Failure> {
        let (text, values) = sql.render(terms.vendor);
        if values.len() > MOST_VALUES {
            return Err(Failure::TooManyValues);
        }
        match self {
            Self::Postgres(connection) => {
                collect(connection.fetch(postgres::query(text, &values)), postgres::cell, budget)
                    .await
            }
            Self::Mysql(connection) => {
                collect(connection.fetch(mysql::query(&text, &values, terms)), mysql::cell, budget)
                    .await
            }
            Self::Sqlite(connection) => {
                sqlite::limit_time(connection, terms.time_limit, wanted).await?;
                collect(connection.fetch(sqlite::query(text, &values)), sqlite::cell, budget).await
            }
        }
    }
}

/// SQLite's limit, which is the lowest.
pub(super) const MOST_VALUES: usize = 32_766;

async fn collect<R: sqlx::Row>(
    mut stream: impl Stream<Item = sqlx::Result<R>> + Unpin,
    cell: fn(&R, usize) -> sqlx::Result<Value>,
    mut budget: Budget,
) -> Result<Vec<Row>, Failure> {
    let mut rows: Vec<Row> = Vec::new();
    while let Some(row) = stream.try_next().await? {
        // The last row may only show that more follow a page. If not, it is counted when written.
        if let Some(previous) = rows.last() {
            budget.spend(previous.iter().map(Value::size).sum()).map_err(Failure::Refused)?;
        }
        rows.push((0..row.len()).map(|index| cell(&row, index)).collect::<sqlx::Result<_>>()?);
    }
    Ok(rows)
}
