//! Rows as CSV that a spreadsheet opens properly.

use serde_json::Value;
use sideman_query::ColumnInfo;
use sideman_site::Kind;

/// Without it, Excel reads UTF-8 as a legacy encoding.
pub(crate) const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(crate) fn header(columns: &[ColumnInfo]) -> Vec<u8> {
    records([columns.iter().map(|column| inert(&column.label)).collect()])
}

pub(crate) fn body(rows: &[String], columns: &[ColumnInfo], zone: chrono_tz::Tz) -> Vec<u8> {
    records(rows.iter().map(|row| {
        let row: Value = serde_json::from_str(row).unwrap_or_default();
        columns.iter().map(|column| cell(&row[&column.key], column.kind, zone)).collect()
    }))
}

pub(crate) fn records(records: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    // Every text is quoted, so that a semicolon in it starts no new cell where that is the
    // separator.
    let mut writer = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(Vec::new());
    for record in records {
        let _ = writer.write_record(record);
    }
    writer.into_inner().unwrap_or_default()
}

fn cell(value: &Value, kind: Kind, zone: chrono_tz::Tz) -> String {
    match (value, kind) {
        (Value::Null, _) => String::new(),
        (Value::Number(number), _) => number.to_string(),
        (Value::String(number), Kind::Decimal)
            if number.parse::<f64>().is_ok_and(f64::is_finite) =>
        {
            number.clone()
        }
        // Spreadsheets know no offsets, so a time is written as the admin shows it.
        (Value::String(text), Kind::Datetime) => match chrono::DateTime::parse_from_rfc3339(text) {
            Ok(instant) => instant.with_timezone(&zone).naive_local().to_string(),
            Err(_) => inert(&text.replacen('T', " ", 1)),
        },
        (Value::String(text), _) => inert(text),
        (other, _) => other.to_string(),
    }
}

/// Keeps text that looks like a formula as text.
fn inert(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn formulas_stay_text_and_numbers_stay_numbers() {
        let cell = |value: Value, kind| cell(&value, kind, chrono_tz::America::New_York);
        assert_eq!(cell(json!("=1+1"), Kind::Text), "'=1+1");
        assert_eq!(cell(json!(" @SUM(A1)"), Kind::Text), "' @SUM(A1)");
        assert_eq!(cell(json!("-0.30"), Kind::Text), "'-0.30");
        assert_eq!(cell(json!("-0.30"), Kind::Decimal), "-0.30");
        assert_eq!(cell(json!("=1+1"), Kind::Decimal), "'=1+1");
        assert_eq!(cell(json!(9007199254740993_i64), Kind::Integer), "9007199254740993");
        assert_eq!(cell(json!("2026-03-01T03:30:00Z"), Kind::Datetime), "2026-02-28 22:30:00");
        assert_eq!(records([vec!["a;=1".into(), "1.50".into()]]), b"\"a;=1\",1.50\r\n");
    }
}
