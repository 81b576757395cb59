//! Datetimes, times and durations, from a cell to the text that `DjangoJSONEncoder` writes.

use bigdecimal::{BigDecimal, ToPrimitive};
use chrono::{DateTime, NaiveDateTime, NaiveTime, Timelike};

use crate::clock::{self, parse_wall};
use crate::context::Context;
use crate::value::Value;

pub(super) fn wall(cell: &Value) -> Option<NaiveDateTime> {
    match cell {
        Value::Datetime(wall) => Some(*wall),
        Value::Text(text) => parse_wall(text),
        _ => None,
    }
}

pub(super) fn stored_datetime(context: &Context, cell: &Value) -> Option<NaiveDateTime> {
    let with_offset =
        || DateTime::parse_from_str(&cell.to_string(), "%Y-%m-%d %H:%M:%S%.f%#z").ok();
    wall(cell).or_else(|| Some(context.clock.store_instant(with_offset()?)))
}

pub(super) fn datetime_text(context: &Context, stored: NaiveDateTime) -> String {
    let clock = &context.clock;
    match clock.aware {
        true => aware_text(stored, clock.stored, clock.connection),
        false => naive_text(clock::convert(stored, clock.stored, clock.connection)),
    }
}

pub(super) fn aware_text(wall: NaiveDateTime, from: chrono_tz::Tz, to: chrono_tz::Tz) -> String {
    let instant = clock::instant(wall, from);
    let instant = if from == to { instant } else { instant.with_timezone(&to).fixed_offset() };
    let offset = if instant.offset().local_minus_utc() == 0 {
        "Z".into()
    } else {
        instant.offset().to_string()
    };
    naive_text(instant.naive_local()) + &offset
}

pub(super) fn naive_text(wall: NaiveDateTime) -> String {
    format!("{}T{}", wall.date(), time_text(wall.time()))
}

pub(super) fn time_text(time: NaiveTime) -> String {
    let whole = format!("{:02}:{:02}:{:02}", time.hour(), time.minute(), time.second());
    if time.nanosecond() < 1000 {
        whole
    } else {
        format!("{whole}.{:03}", time.nanosecond() / 1_000_000)
    }
}

pub(super) fn duration_text(microseconds: i64) -> String {
    let sign = if microseconds < 0 { "-" } else { "" };
    let (seconds, fraction) =
        (microseconds.unsigned_abs() / 1_000_000, microseconds.unsigned_abs() % 1_000_000);
    let fraction = if fraction == 0 { String::new() } else { format!(".{fraction:06}") };
    format!(
        "{sign}P{}DT{:02}H{:02}M{:02}{fraction}S",
        seconds / 86_400,
        seconds / 3600 % 24,
        seconds / 60 % 60,
        seconds % 60
    )
}

/// Reads `-1 days +02:03:04.5`, which is how an interval inside an array arrives.
pub(super) fn postgres_interval(text: &str) -> Option<i64> {
    let (days, clock) = match text.split_once(" day") {
        Some((days, rest)) => (days.parse::<i64>().ok()?, rest.trim_start_matches('s').trim()),
        None => (0, text),
    };
    let mut seconds = BigDecimal::default();
    for part in clock.trim_start_matches(['+', '-']).split(':').filter(|part| !part.is_empty()) {
        seconds = seconds * 60 + part.parse::<BigDecimal>().ok()?;
    }
    let signed = if clock.starts_with('-') { -seconds } else { seconds };
    ((signed + BigDecimal::from(days) * 86_400_i64) * 1_000_000_i64).to_i64()
}
