use base64::Engine;
use bigdecimal::BigDecimal;
use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};
use sideman_site::ScopeValue;

use crate::clock::{Clock, django_text, django_time_text, parse_wall};

/// A value that is bound to a statement or read from a row.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Value {
    Null,
    Boolean(bool),
    Integer(i64),
    Float(f64),
    Decimal(BigDecimal),
    Text(String),
    Bytes(Vec<u8>),
    Date(NaiveDate),
    Time(NaiveTime),
    /// In the clock's `stored` zone.
    Datetime(NaiveDateTime),
    /// In microseconds.
    Duration(i64),
    Uuid(uuid::Uuid),
    Json(String),
    Ip(String),
    Array(Vec<Value>),
}

impl Value {
    pub fn from_scope(value: &ScopeValue, clock: &Clock) -> Option<Self> {
        Some(match value {
            ScopeValue::Null(_) => Self::Null,
            ScopeValue::Boolean(flag) => Self::Boolean(*flag),
            ScopeValue::Integer(number) => Self::Integer(*number),
            ScopeValue::Float(number) => Self::Float(*number),
            ScopeValue::Decimal(text) => Self::Decimal(text.parse().ok()?),
            ScopeValue::Text(text) => Self::Text(text.clone()),
            ScopeValue::Bytes(text) => {
                Self::Bytes(base64::prelude::BASE64_STANDARD.decode(text).ok()?)
            }
            ScopeValue::Date(date) => Self::Date(*date),
            ScopeValue::Time(time) => Self::Time(*time),
            ScopeValue::Datetime(text) => {
                Self::Datetime(match DateTime::parse_from_rfc3339(text) {
                    Ok(instant) => clock.store_instant(instant),
                    Err(_) => clock.store_literal(parse_wall(text)?, clock.connection),
                })
            }
            ScopeValue::Duration(microseconds) => Self::Duration(*microseconds),
            ScopeValue::Uuid(text) => Self::Uuid(text.parse().ok()?),
            ScopeValue::Json(text) => Self::Json(text.clone()),
            ScopeValue::Ip(text) => Self::Ip(text.clone()),
            ScopeValue::Array(items) => Self::Array(
                items.iter().map(|item| Self::from_scope(item, clock)).collect::<Option<_>>()?,
            ),
        })
    }

    /// Roughly what it takes in memory and in a result.
    pub fn size(&self) -> usize {
        match self {
            Self::Text(text) | Self::Json(text) => text.len() + 4,
            Self::Bytes(bytes) => bytes.len(),
            _ => 8,
        }
    }
}

/// The text that Django would store in a database with no native type for the value.
impl std::fmt::Display for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Null => out.write_str("NULL"),
            Self::Boolean(flag) => write!(out, "{}", u8::from(*flag)),
            Self::Integer(number) | Self::Duration(number) => write!(out, "{number}"),
            Self::Float(number) => write!(out, "{number}"),
            Self::Decimal(number) => out.write_str(&number.to_plain_string()),
            Self::Text(text) | Self::Json(text) | Self::Ip(text) => out.write_str(text),
            Self::Bytes(bytes) => write!(out, "<{} bytes>", bytes.len()),
            Self::Date(date) => write!(out, "{date}"),
            Self::Time(time) => out.write_str(&django_time_text(*time)),
            Self::Datetime(wall) => out.write_str(&django_text(*wall)),
            Self::Uuid(id) => write!(out, "{}", id.simple()),
            Self::Array(items) => write!(
                out,
                "[{}]",
                items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
            ),
        }
    }
}
