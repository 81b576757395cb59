//! One cell as `DjangoJSONEncoder` would write the value that Django reads from it.

use bigdecimal::{BigDecimal, RoundingMode, Signed, ToPrimitive};
use serde_json::{Value as Json, json};
use sideman_site::{Kind, ValueType};

use super::times::{
    aware_text, datetime_text, duration_text, naive_text, postgres_interval, stored_datetime,
    time_text, wall,
};
use crate::context::Context;
use crate::parse::operand::Operand;
use crate::value::Value;

/// How many places a quotient or an average has beyond its field's scale.
pub(crate) const EXTRA_PLACES: u32 = 4;

/// A field of a row. The cell holds the whole JSON value; its keys are followed here.
pub(crate) fn field(context: &Context, cell: &Value, operand: &Operand) -> Json {
    let mut value = typed(context, cell, &operand.value_type);
    if let (Kind::Decimal, Json::String(text)) = (operand.kind(), &mut value) {
        as_python_writes(text);
    }
    for key in &operand.json_path {
        value = match (value, key.parse::<isize>()) {
            (Json::Array(mut items), Ok(index)) => {
                let position = if index < 0 {
                    items.len().checked_add_signed(index)
                } else {
                    Some(index.unsigned_abs())
                };
                position
                    .and_then(|position| items.get_mut(position))
                    .map(Json::take)
                    .unwrap_or_default()
            }
            (Json::Object(mut object), _) => object.swap_remove(key).unwrap_or_default(),
            _ => Json::Null,
        };
    }
    let is_transformed = operand.column().is_some_and(|column| column.field.transformed);
    if is_transformed && !value.is_null() { json!({"$stored": value}) } else { value }
}

/// A group or metric. `is_hour` marks a bucket, which is in the user's wall-clock time.
pub(crate) fn figure(context: &Context, cell: &Value, output: &Operand, is_hour: bool) -> Json {
    match (output.value_type.scale, number(cell)) {
        _ if is_hour => wall(cell).map_or(Json::Null, |wall| match context.clock.aware {
            true => aware_text(wall, context.clock.local, context.clock.local).into(),
            false => naive_text(wall).into(),
        }),
        (Some(scale), Some(number)) if output.kind() == Kind::Decimal && output.inexact => {
            let rounded = number
                .with_scale_round((scale + EXTRA_PLACES).into(), RoundingMode::HalfUp)
                .normalized();
            rounded
                .with_scale(rounded.fractional_digit_count().max(scale.into()))
                .to_plain_string()
                .into()
        }
        _ => typed(context, cell, &output.value_type),
    }
}

pub(crate) fn typed(context: &Context, cell: &Value, value_type: &ValueType) -> Json {
    if *cell == Value::Null {
        return Json::Null;
    }
    // SQLite lets any column hold anything. Such a value is shown as text rather than dropped.
    read_as(context, cell, value_type).unwrap_or_else(|| cell.to_string().into())
}

fn read_as(context: &Context, cell: &Value, value_type: &ValueType) -> Option<Json> {
    Some(match (value_type.kind, cell) {
        (Kind::Integer, Value::Integer(number)) => (*number).into(),
        (Kind::Integer, _) => {
            let number = number(cell).filter(BigDecimal::is_integer)?;
            number.to_i64().map(Json::from).or_else(|| number.to_u64().map(Json::from))?
        }
        (Kind::Float, Value::Float(number)) => serde_json::Number::from_f64(*number)?.into(),
        (Kind::Float, _) => serde_json::Number::from_f64(cell.to_string().parse().ok()?)?.into(),
        (Kind::Decimal, _) => {
            let number = number(cell)?;
            let scale = value_type
                .scale
                .map_or(number.normalized().fractional_digit_count().max(0), i64::from);
            number.with_scale_round(scale, RoundingMode::HalfEven).to_plain_string().into()
        }
        (Kind::Boolean, Value::Boolean(flag)) => (*flag).into(),
        (Kind::Boolean, Value::Integer(number)) => (*number != 0).into(),
        (Kind::Boolean, _) => crate::parse::literal::boolean(&cell.to_string().into())?.into(),
        (Kind::Date, Value::Date(date)) => date.to_string().into(),
        (Kind::Date, _) => wall(cell)?.date().to_string().into(),
        (Kind::Time, Value::Time(time)) => time_text(*time).into(),
        (Kind::Time, _) => time_text(cell.to_string().parse().ok()?).into(),
        (Kind::Datetime, _) => datetime_text(context, stored_datetime(context, cell)?).into(),
        (Kind::Duration, Value::Duration(microseconds)) => duration_text(*microseconds).into(),
        (Kind::Duration, Value::Text(text)) => duration_text(postgres_interval(text)?).into(),
        (Kind::Duration, _) => duration_text(number(cell)?.round(0).to_i64()?).into(),
        (Kind::Uuid, _) => cell.to_string().parse::<uuid::Uuid>().ok()?.to_string().into(),
        (Kind::Binary, _) => format!("<{} bytes>", number(cell)?).into(),
        (Kind::Json, _) => {
            // Text that does not parse cannot be redacted, so it is not shown.
            let mut value = serde_json::from_str(&cell.to_string())
                .unwrap_or_else(|_| json!("<unreadable JSON>"));
            context.secrecy().redact(&mut value);
            value
        }
        (Kind::Array, _) => {
            array(context, serde_json::from_str(&cell.to_string()).ok()?, value_type)
        }
        (Kind::Other, _) if value_type.db_type.as_deref() == Some("hstore") => "<hstore>".into(),
        (Kind::Text | Kind::Ip | Kind::Other, _) => return None,
    })
}

/// PostgreSQL gives an array as JSON lists of each item's text.
fn array(context: &Context, value: Json, value_type: &ValueType) -> Json {
    match (value, value_type.item.as_deref()) {
        (Json::Array(items), item_type) => items
            .into_iter()
            .map(|item| array(context, item, item_type.unwrap_or(value_type)))
            .collect(),
        (Json::String(text), _) => match value_type.kind {
            Kind::Ip => text.trim_end_matches("/32").trim_end_matches("/128").into(),
            Kind::Binary => format!("<{} bytes>", text.len().saturating_sub(2) / 2).into(),
            _ => typed(context, &Value::Text(text), value_type),
        },
        (other, _) => other,
    }
}

fn number(cell: &Value) -> Option<BigDecimal> {
    match cell {
        Value::Decimal(number) => Some(number.clone()),
        Value::Integer(number) => Some((*number).into()),
        // Like Django, trust a float for fifteen digits.
        Value::Float(number) => format!("{number:.14e}").parse().ok(),
        Value::Text(text) => crate::parse::literal::parse_number(text),
        _ => None,
    }
}

/// Python writes a decimal under 0.000001 with an exponent.
fn as_python_writes(text: &mut String) {
    let Some(number) = text.contains("0.000000").then(|| text.parse::<BigDecimal>().ok()).flatten()
    else {
        return;
    };
    let (digits, scale) = number.abs().into_bigint_and_exponent();
    let digits = digits.to_string();
    let exponent = digits.len() as i64 - 1 - scale;
    if exponent < -6 {
        let (sign, point) =
            (if number.is_negative() { "-" } else { "" }, if digits.len() > 1 { "." } else { "" });
        *text = format!("{sign}{}{point}{}E{exponent}", &digits[..1], &digits[1..]);
    }
}
