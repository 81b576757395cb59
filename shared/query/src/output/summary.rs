//! Which rows a result is about, for the person who checks it and the model that may have erred.

use serde_json::Value as Json;
use sideman_site::Kind;

use super::admin_url::admin_url;
use crate::context::Context;
use crate::error::excerpt;
use crate::parse::arguments::Argument;
use crate::parse::filter::{Condition, Test};
use crate::parse::lookup::{Comparison, EXACT, Lookup, Pattern};
use crate::plan::Selection;
use crate::value::Value;

const LISTED_VALUES: usize = 8;

#[derive(Debug, Clone, Default)]
pub struct Summary {
    /// The filter in plain words; empty if there is none.
    pub words: String,
    pub admin_url: Option<String>,
    /// Where the filter may not mean what its writer thought.
    pub warnings: Vec<String>,
    pub probes: Vec<Probe>,
}

/// A field whose stored values may explain why a filter found nothing.
#[derive(Debug, Clone)]
pub struct Probe {
    /// The label of the field's own model.
    pub table: String,
    pub field: String,
    /// The text that was looked for, or `None` for a date.
    pub tried: Option<String>,
}

pub(crate) fn summarize(context: &Context, selection: &Selection, search: Option<&str>) -> Summary {
    let mut phrases: Vec<String> = selection.filter.conjuncts().into_iter().map(words).collect();
    phrases.extend(search.map(|query| format!("found by a search for “{}”", excerpt(query))));
    if !selection.exclude.is_empty() {
        let excluded: Vec<_> = selection.exclude.conjuncts().into_iter().map(words).collect();
        phrases.push(format!("not ({})", excluded.join(" and ")));
    }
    let tests = selection.filter.tests();
    Summary {
        words: capitalized(&phrases.join(" and ")),
        admin_url: admin_url(context, selection),
        warnings: tests
            .iter()
            .chain(&selection.exclude.tests())
            .filter_map(|test| midnight_warning(test))
            .take(2)
            .collect(),
        probes: tests.into_iter().filter_map(probe).collect(),
    }
}

pub(crate) fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

fn words(condition: &Condition) -> String {
    let (parts, separator) = match condition {
        Condition::Test(test) => return test_words(test),
        Condition::All(parts) => (parts, " and "),
        Condition::Any(parts) => (parts, " or "),
    };
    let joined = parts.iter().map(words).collect::<Vec<_>>().join(separator);
    if parts.len() > 1 { format!("({joined})") } else { joined }
}

fn test_words(test: &Test) -> String {
    let label = test.operand.label();
    if let Some(wants_null) = test.wants_null() {
        return format!("{label} is {}empty", if wants_null { "" } else { "not " });
    }
    let given = match test.lookup {
        Lookup::In | Lookup::Range | Lookup::HasKeys | Lookup::HasAnyKeys => {
            crate::parse::literal::as_list(&test.given)
        }
        _ => std::slice::from_ref(&test.given),
    };
    let given = given.iter().filter(|given| test.lookup != Lookup::In || !given.is_null());
    let mut values: Vec<_> = test
        .arguments
        .iter()
        .zip(given)
        .take(LISTED_VALUES)
        .map(|(argument, given)| argument_words(test, argument, given))
        .collect();
    if test.arguments.len() > LISTED_VALUES {
        values.push(format!("and {} more", test.arguments.len() - LISTED_VALUES));
    }
    let wording = match (test.operand.kind(), test.lookup) {
        (Kind::Date | Kind::Datetime, Lookup::Compare(Comparison::Gt)) => "is after",
        (Kind::Date | Kind::Datetime, Lookup::Compare(Comparison::Gte)) => "is on or after",
        (Kind::Date | Kind::Datetime, Lookup::Compare(Comparison::Lt)) => "is before",
        (Kind::Date | Kind::Datetime, Lookup::Compare(Comparison::Lte)) => "is on or before",
        (_, lookup) => lookup.wording(),
    };
    format!(
        "{label} {wording} {}",
        values.join(if test.lookup == Lookup::Range { " and " } else { ", " })
    )
}

fn argument_words(test: &Test, argument: &Argument, given: &Json) -> String {
    let value = match argument {
        Argument::Field(other) => return other.label(),
        Argument::Value(value) => value,
    };
    let is_this =
        |choice: &Json| crate::parse::literal::scalar_text(choice) == Some(value.to_string());
    match (test.operand.choices().iter().find(|(choice, _)| is_this(choice)), value) {
        (Some((_, label)), _) if matches!(test.lookup, EXACT | Lookup::In) => label.clone(),
        (_, Value::Boolean(flag)) => if *flag { "yes" } else { "no" }.into(),
        (_, Value::Text(text)) => format!("“{}”", excerpt(text)),
        (_, Value::Datetime(_)) if is_bare_date(given) => {
            format!("{} 00:00", given.as_str().unwrap_or_default())
        }
        _ => excerpt(given.as_str().map_or_else(|| given.to_string(), str::to_owned)),
    }
}

fn is_bare_date(given: &Json) -> bool {
    given.as_str().is_some_and(|text| !text.contains(':'))
}

/// `created__lte: "2026-03-31"` is Django's midnight, and leaves out the day that was meant.
fn midnight_warning(test: &Test) -> Option<String> {
    let cuts_the_day = matches!(
        test.lookup,
        EXACT | Lookup::Range | Lookup::Compare(Comparison::Lte | Comparison::Gt)
    );
    let last = crate::parse::literal::as_list(&test.given).last()?;
    (test.operand.kind() == Kind::Datetime && cuts_the_day && is_bare_date(last)).then(|| {
        let path = test.operand.path();
        format!(
            "{path} holds times, so {last} meant 00:00 on that day. For whole days use \
            {path}__date__{}.",
            test.lookup.name()
        )
    })
}

fn probe(test: &Test) -> Option<Probe> {
    let column = test
        .operand
        .column()
        .filter(|column| !column.field.transformed && test.lookup != Lookup::IsNull)?;
    let tried = match (column.field.value_type.kind, test.arguments.first()?) {
        (Kind::Date | Kind::Datetime, _) => None,
        (Kind::Text, Argument::Value(Value::Text(text))) => {
            let looks_for_text = matches!(test.lookup, EXACT | Lookup::In)
                || matches!(test.lookup, Lookup::Match { pattern, .. } if pattern != Pattern::Regex);
            Some(looks_for_text.then(|| text.clone())?)
        }
        _ => return None,
    };
    Some(Probe { table: column.owner.label().to_owned(), field: column.name.to_owned(), tried })
}
