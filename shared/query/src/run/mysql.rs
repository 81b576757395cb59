use sideman_site::Vendor;
use sqlx::mysql::{MySqlArguments, MySqlRow};
use sqlx::query::Query;
use sqlx::{AssertSqlSafe, Executor, MySql, MySqlConnection, Row, TypeInfo, ValueRef};

use super::connection::Terms;
use super::failure::Failure;
use crate::QueryError;
use crate::value::Value;

pub(super) async fn begin(connection: &mut MySqlConnection, terms: Terms) -> Result<(), Failure> {
    let (stored, local) = (terms.clock.stored.name(), terms.clock.local.name());
    let probe = format!(
        "; SELECT 1 FROM DUAL WHERE CONVERT_TZ('2020-01-01', '{stored}', '{local}') IS NULL"
    );
    let statements =
        format!("START TRANSACTION READ ONLY{}", if stored == local { "" } else { &probe });
    if connection.fetch_all(sqlx::raw_sql(AssertSqlSafe(statements))).await?.is_empty() {
        return Ok(());
    }
    // Without them every date part would be NULL, and every answer quietly wrong.
    Err(Failure::Refused(QueryError(format!(
        "MySQL does not know the time zone {local}. Load its time zone tables with mysql_tzinfo_to_sql."
    ))))
}

pub(super) fn query(
    text: &str,
    values: &[&Value],
    terms: Terms,
) -> Query<'static, MySql, MySqlArguments> {
    let limited = match terms.vendor {
        // Table elimination drops a join that only a subquery's ON clause uses, and rows with it.
        Vendor::Mariadb => format!(
            "SET STATEMENT max_statement_time = {}, optimizer_switch = 'table_elimination=off' \
             FOR {text}",
            terms.time_limit.as_secs_f64()
        ),
        _ => text.replacen(
            "SELECT",
            &format!("SELECT /*+ MAX_EXECUTION_TIME({}) */", terms.time_limit.as_millis()),
            1,
        ),
    };
    values.iter().fold(sqlx::query(AssertSqlSafe(limited)).persistent(false), |query, value| {
        match value {
            Value::Boolean(flag) => query.bind(flag),
            Value::Integer(number) | Value::Duration(number) => query.bind(number),
            Value::Float(number) => query.bind(number),
            Value::Decimal(number) => query.bind(number),
            Value::Bytes(bytes) => query.bind(bytes),
            Value::Date(date) => query.bind(date),
            Value::Time(time) => query.bind(time),
            Value::Datetime(wall) => query.bind(wall),
            other => query.bind(other.to_string()),
        }
    })
}

pub(super) fn cell(row: &MySqlRow, index: usize) -> sqlx::Result<Value> {
    let raw = row.try_get_raw(index)?;
    if raw.is_null() {
        return Ok(Value::Null);
    }
    Ok(match raw.type_info().name() {
        name if name.ends_with("UNSIGNED") || matches!(name, "YEAR" | "BIT") => {
            let number: u64 = row.try_get_unchecked(index)?;
            i64::try_from(number).map_or_else(|_| Value::Decimal(number.into()), Value::Integer)
        }
        name if name.ends_with("INT") || name == "BOOLEAN" => {
            Value::Integer(row.try_get_unchecked(index)?)
        }
        "FLOAT" => Value::Text(row.try_get_unchecked::<f32, _>(index)?.to_string()),
        "DOUBLE" => Value::Float(row.try_get_unchecked(index)?),
        "DECIMAL" => Value::Decimal(row.try_get_unchecked(index)?),
        "DATE" => Value::Date(row.try_get_unchecked(index)?),
        "TIME" => Value::Time(row.try_get_unchecked(index)?),
        "DATETIME" | "TIMESTAMP" => Value::Datetime(row.try_get_unchecked(index)?),
        _ => Value::Text(String::from_utf8_lossy(row.try_get_unchecked(index)?).into_owned()),
    })
}
