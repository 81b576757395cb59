//! Reads a call's arguments. What has one plain meaning is accepted; the rest is refused with a fix.

use serde_json::{Map, Value};
use sideman_query::{excerpt, nearest, suggestion};

use crate::tool::reject;
use crate::{Definition, ToolError};

type Result<T> = std::result::Result<T, ToolError>;

const ALIASES: [(&str, &str); 6] = [
    ("app", "app_label"),
    ("filters", "filter"),
    ("model_name", "model"),
    ("ordering", "order_by"),
    ("id", "pk"),
    ("excludes", "exclude"),
];

/// The arguments under the definition's own names.
pub(crate) fn named(definition: &Definition, arguments: Value) -> Result<Map<String, Value>> {
    let known: Vec<&str> = definition.parameters["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, _)| name.as_str())
        .collect();
    let given = match decoded(arguments) {
        Value::Object(given) => given,
        Value::Null => Map::new(),
        other => reject!("The arguments must be one JSON object, and {} is not.", excerpt(other)),
    };
    let mut named = Map::new();
    for (name, value) in given {
        let alias = ALIASES.iter().find(|(alias, _)| *alias == name).map(|(_, meant)| *meant);
        let Some(meant) =
            [Some(name.as_str()), alias].into_iter().flatten().find(|name| known.contains(name))
        else {
            return Err(unknown_argument(definition, &known, &name));
        };
        if named.insert(meant.to_owned(), value).is_some() {
            reject!("{meant} is given twice, under two names. Give it once.");
        }
    }
    Ok(named)
}

fn unknown_argument(definition: &Definition, known: &[&str], name: &str) -> ToolError {
    let advice = match name {
        "group_by" | "metrics" | "annotate" | "aggregate" | "distinct"
            if !known.contains(&"metrics") =>
        {
            "For groups, sums and distinct values, use aggregate_model.".into()
        }
        "where" if known.contains(&"filter") => {
            "Give filter, an object of Django lookups such as {\"total__gt\": 5}.".into()
        }
        "order_by" | "limit" | "fields" if definition.name == "count_model" => {
            "Leave it out to count, or use query_model for rows.".into()
        }
        _ if known.contains(&"filter") && nearest(name, known.iter().copied()).is_empty() => {
            format!(
                "A condition on a field goes inside filter, as in {{\"filter\": {{\"{}\": \
                 ...}}}}. The arguments are {}.",
                excerpt(name),
                known.join(", ")
            )
        }
        _ => suggestion(name, known),
    };
    ToolError(format!("{} has no argument '{}'. {advice}", definition.name, excerpt(name)))
}

/// Small models often write an object or a list as text.
fn decoded(value: Value) -> Value {
    match &value {
        Value::String(text) if text.trim_start().starts_with(['{', '[']) => {
            serde_json::from_str(text).unwrap_or(value)
        }
        _ => value,
    }
}

pub(crate) struct Arguments(pub Map<String, Value>);

impl Arguments {
    /// Null and blank text count as not given.
    pub fn value(&mut self, name: &str) -> Option<Value> {
        self.0
            .remove(name)
            .filter(|value| {
                !value.is_null() && value.as_str().is_none_or(|text| !text.trim().is_empty())
            })
            .map(decoded)
    }

    pub fn text(&mut self, name: &str) -> Result<Option<String>> {
        match self.0.remove(name) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => {
                Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
            }
            Some(Value::Number(number)) => Ok(Some(number.to_string())),
            Some(other) => reject!("{name} takes text, not {}.", excerpt(other)),
        }
    }

    pub fn whole_number(&mut self, name: &str) -> Result<Option<u64>> {
        let Some(value) = self.value(name) else { return Ok(None) };
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        match number.filter(|number| *number >= 0.0 && number.fract() == 0.0) {
            Some(number) => Ok(Some(number as u64)),
            None => reject!("{name} takes a whole number from 0 up, not {}.", excerpt(value)),
        }
    }

    /// A list of names, one name, or names with commas between.
    pub fn names(&mut self, name: &str) -> Result<Vec<String>> {
        let wrong = |value: &Value| {
            ToolError(format!(
                "{name} takes a list of names, such as [\"first\", \"second\"], not {}.",
                excerpt(value)
            ))
        };
        match self.value(name) {
            None => Ok(Vec::new()),
            Some(Value::String(text)) => Ok(text
                .split(',')
                .map(str::trim)
                .filter(|name| !name.is_empty())
                .map(str::to_owned)
                .collect()),
            Some(Value::Array(items)) => items
                .iter()
                .map(|item| item.as_str().map(str::to_owned).ok_or_else(|| wrong(item)))
                .collect(),
            Some(Value::Object(object)) if object.is_empty() => Ok(Vec::new()),
            Some(other) => Err(wrong(&other)),
        }
    }

    /// As [`Arguments::names`], or with directions: `{"total": "desc"}`, `[["total", "desc"]]`.
    pub fn order(&mut self) -> Result<Vec<String>> {
        match self.0.get("order_by").and_then(directed_terms) {
            Some(terms) => Ok(terms),
            None => self.names("order_by"),
        }
    }

    /// An object, or a list of just one. A longer list could mean all of them or any.
    pub fn conditions(&mut self, name: &str) -> Result<Map<String, Value>> {
        match self.value(name) {
            None => Ok(Map::new()),
            Some(Value::Object(object)) => Ok(object),
            Some(Value::Array(items)) if items.is_empty() => Ok(Map::new()),
            Some(Value::Array(items)) if items.iter().all(Value::is_object) => {
                match <[Value; 1]>::try_from(items) {
                    Ok([Value::Object(only)]) => Ok(only),
                    _ => reject!(
                        "{name} is a list, which could mean all or any. For all, put the \
                         conditions in one object; for any, write {{\"$or\": [...]}}."
                    ),
                }
            }
            Some(other) => reject!(
                "{name} takes an object of field lookups, such as {{\"status\": \"paid\", \
                 \"total__gt\": 5}}, not {}.",
                excerpt(other)
            ),
        }
    }

    /// Names with their expressions. An expression without a name is its own.
    pub fn metrics(&mut self) -> Result<Vec<(String, String)>> {
        let wrong = |value: &Value| {
            ToolError(format!(
                "metrics takes names with expressions, such as {{\"n\": \"count()\", \"revenue\": \
                 \"sum(total)\"}}, not {}.",
                excerpt(value)
            ))
        };
        let items = match self.value("metrics") {
            None => Vec::new(),
            Some(Value::Array(items)) => items,
            Some(single) => vec![single],
        };
        let mut metrics = Vec::new();
        for item in &items {
            match item {
                Value::String(expression) => metrics.push((expression.clone(), expression.clone())),
                Value::Object(named) => {
                    for (name, expression) in named {
                        metrics.push(metric(name, expression.as_str().ok_or_else(|| wrong(item))?));
                    }
                }
                other => return Err(wrong(other)),
            }
        }
        Ok(metrics)
    }
}

fn directed_terms(order: &Value) -> Option<Vec<String>> {
    let term = |field: &str, direction: &Value| {
        let direction = direction.as_str()?;
        let is_direction = ["asc", "desc"].contains(&direction.to_lowercase().as_str());
        is_direction.then(|| format!("{field} {direction}"))
    };
    let terms_of = |item: &Value| match item {
        Value::Object(pairs) => pairs.iter().map(|(field, way)| term(field, way)).collect(),
        Value::Array(pair) if pair.len() == 2 => Some(vec![term(pair[0].as_str()?, &pair[1])?]),
        _ => None,
    };
    match order {
        Value::Array(items) => {
            Some(items.iter().map(terms_of).collect::<Option<Vec<_>>>()?.concat())
        }
        other => terms_of(other),
    }
}

/// `{"total": "sum"}` and `{"sum": "total"}` can each only mean `sum(total)`.
fn metric(name: &str, expression: &str) -> (String, String) {
    let is_function = |word: &str| ["sum", "avg", "min", "max", "count_distinct"].contains(&word);
    let is_field = |word: &str| !word.contains('(') && !is_function(word) && word != "count";
    let expression = match (name, expression) {
        (field, function) | (function, field) if is_function(function) && is_field(field) => {
            format!("{function}({field})")
        }
        _ => expression.to_owned(),
    };
    (name.to_owned(), expression)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn given(name: &str, value: Value) -> Arguments {
        Arguments(Map::from_iter([(name.to_owned(), value)]))
    }

    #[test]
    fn a_filter_is_read_in_any_plain_form_and_never_dropped() {
        for plain in
            [json!({"a": 1}), json!("{\"a\": 1}"), json!([{"a": 1}]), json!("[{\"a\": 1}]")]
        {
            assert_eq!(
                Value::Object(given("filter", plain).conditions("filter").unwrap()),
                json!({"a": 1})
            );
        }
        for unclear in [
            json!("[1]"),
            json!("a = 1"),
            json!("{\"a\": "),
            json!([{"a": 1}, {"a": 2}]),
            json!(0),
            json!(false),
        ] {
            assert!(given("filter", unclear.clone()).conditions("filter").is_err(), "{unclear}");
        }
    }

    #[test]
    fn numbers_and_lists_are_read_as_people_write_them() {
        assert_eq!(given("limit", json!(" 5")).whole_number("limit"), Ok(Some(5)));
        assert!(given("limit", json!(-1)).whole_number("limit").is_err());
        assert!(given("limit", json!("1,000")).whole_number("limit").is_err());
        assert_eq!(given("order_by", json!("-a, b")).order().unwrap(), ["-a", "b"]);
        assert_eq!(given("order_by", json!({"a": "DESC"})).order().unwrap(), ["a DESC"]);
        assert_eq!(
            given("metrics", json!({"total": "sum"})).metrics().unwrap(),
            [("total".into(), "sum(total)".into())]
        );
    }
}
