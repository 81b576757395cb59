//! Cuts a result to size at a row, and says what was left out.

use serde_json::json;
use serde_json::value::RawValue;
use sideman_tools::Meta;

/// Room for the wrapping and the word of what was cut.
const MARGIN: usize = 200;
const STORED_SQL: usize = 16 << 10;

/// Cuts a result for storage. A list stays a list, and `meta` tells of the cut.
pub(crate) fn stored(json: &str, meta: &mut Meta, bytes: usize) -> String {
    if let Some(sql) = meta.sql.as_mut().filter(|sql| sql.len() > STORED_SQL) {
        *sql = format!("{}…", &sql[..sql.floor_char_boundary(STORED_SQL)]);
    }
    let Some((kept, word)) = cut(json, bytes) else { return json.to_owned() };
    meta.truncated = true;
    meta.hint = Some(meta.hint.take().map_or(word.clone(), |hint| format!("{word} {hint}")));
    kept
}

/// A result as a model reads it: as it is, or inside an object with a note.
pub(crate) fn told(content: &str, meta: &Meta, bytes: usize) -> String {
    let hint = meta.hint.as_deref().unwrap_or_default();
    let room = if hint.is_empty() && content.len() <= bytes {
        bytes
    } else {
        bytes.saturating_sub(MARGIN + hint.len())
    };
    let (kept, note, truncated) = match cut(content, room) {
        Some((kept, word)) => (kept, format!("{word} {hint}").trim_end().to_owned(), true),
        None if hint.is_empty() && !meta.truncated => return content.to_owned(),
        None => (content.to_owned(), hint.to_owned(), meta.truncated),
    };
    let kept = if serde_json::from_str::<&RawValue>(&kept).is_ok() {
        kept
    } else {
        json!(kept).to_string()
    };
    format!(
        "{{\"result\":{kept},{}\"note\":{}}}",
        if truncated { "\"truncated\":true," } else { "" },
        json!(note)
    )
}

/// JSON of at most `bytes` and a sentence about the rest, or `None` if all of it fits.
fn cut(content: &str, bytes: usize) -> Option<(String, String)> {
    if content.len() <= bytes {
        return None;
    }
    let rows: Vec<&RawValue> = serde_json::from_str(content).unwrap_or_default();
    let mut length = 1;
    let fitting = rows.iter().map(|row| row.get()).take_while(|row| {
        length += row.len() + 1;
        length <= bytes
    });
    let kept: Vec<_> = fitting.collect();
    if !kept.is_empty() {
        let word = format!(
            "Only the first {} of {} rows are here; the other {} were left out for size.",
            kept.len(),
            rows.len(),
            rows.len() - kept.len()
        );
        return Some((format!("[{}]", kept.join(",")), word));
    }
    let mut end = bytes;
    loop {
        let start = json!(content[..content.floor_char_boundary(end)]).to_string();
        if start.len() <= bytes || end == 0 {
            return Some((
                start,
                format!(
                    "Only the start of {} bytes is here; the rest was left out for size. Ask for \
                     fewer fields.",
                    content.len()
                ),
            ));
        }
        end = end * 3 / 4;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn a_list_is_cut_at_a_row_and_says_so() {
        let rows = json!(vec![json!({"id": 9007199254740993_i64, "name": "é".repeat(20)}); 100]);
        let told = told(&rows.to_string(), &Meta::default(), 1000);
        assert!(told.len() <= 1000);
        let told: Value = serde_json::from_str(&told).unwrap();
        assert_eq!(told["result"].as_array().unwrap()[..], rows.as_array().unwrap()[..10]);
        assert_eq!(told["truncated"], true);
        assert!(told["note"].as_str().unwrap().contains("first 10 of 100 rows"));
    }

    #[test]
    fn anything_else_is_cut_within_the_limit_and_stays_json() {
        for content in ["\"é\n".repeat(2000), json!([{"text": "\u{1}é".repeat(2000)}]).to_string()]
        {
            for bytes in [300, 301, 302, 1000] {
                let told = told(&content, &Meta::default(), bytes);
                assert!(told.len() <= bytes, "{told}");
                assert_eq!(serde_json::from_str::<Value>(&told).unwrap()["truncated"], true);
            }
        }
    }

    #[test]
    fn what_fits_is_unchanged() {
        assert_eq!(told("user declined", &Meta::default(), 13), "user declined");
    }
}
