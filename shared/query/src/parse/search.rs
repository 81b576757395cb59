//! The admin's search box: every word must be found in one of `search_fields`.

use serde_json::Value as Json;

use super::arguments;
use super::filter::Condition;
use super::lookup::Lookup;
use super::operand::Operand;
use super::path;
use crate::context::Context;
use crate::error::{Result, refuse};

const MOST_WORDS: usize = 16;

pub(crate) fn parse_search<'a>(context: &Context<'a>, query: &str) -> Result<Condition<'a>> {
    let fields: Vec<_> = context
        .root
        .search_fields()
        .filter_map(|(spec, table)| search_field(context, spec, table))
        .collect();
    if fields.is_empty() {
        refuse!(
            "{} has no search_fields that you can use. Use query_model with a filter such as \
             name__icontains.",
            context.root.name()
        );
    }
    let words = words(query);
    if words.is_empty() || words.len() > MOST_WORDS {
        refuse!("A search takes 1 to {MOST_WORDS} words.");
    }
    let anywhere = |word: &str| {
        let word = Json::from(word);
        // A field that cannot hold the word, such as a number's, does not match it.
        let test = |(operand, lookup): &(Operand<'a>, Lookup)| {
            arguments::test(
                context,
                &|_| refuse!("A search names no field."),
                operand.clone(),
                *lookup,
                &word,
            )
            .ok()
        };
        Condition::Any(fields.iter().filter_map(test).map(Condition::from).collect())
    };
    Ok(Condition::All(words.into_iter().map(anywhere).collect()))
}

/// `None` for a path through a model that the user may not read.
fn search_field<'a>(
    context: &Context<'a>,
    spec: &str,
    table: sideman_site::Table<'a>,
) -> Option<(Operand<'a>, Lookup)> {
    let (column, mut rest) =
        path::resolve(context, &[], table, spec.trim_start_matches(['^', '=', '@'])).ok()?;
    if !rest.last().is_some_and(|last| Lookup::is_name(last)) {
        rest.push(match spec.chars().next()? {
            '^' => "istartswith",
            '=' => "iexact",
            _ => "icontains",
        });
    }
    Operand::from(column).with_lookup(context, &rest).ok()
}

/// Splits at spaces, but keeps a quoted phrase whole.
fn words(query: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = query.trim();
    while !rest.is_empty() {
        let phrase =
            ['"', '\''].into_iter().find_map(|quote| rest.strip_prefix(quote)?.split_once(quote));
        let (word, later) =
            phrase.or_else(|| rest.split_once(char::is_whitespace)).unwrap_or((rest, ""));
        words.extend((!word.is_empty()).then_some(word));
        rest = later.trim_start();
    }
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn phrases_stay_whole() {
        assert_eq!(super::words(r#" o'neil "New York"  x "" "#), ["o'neil", "New York", "x"]);
    }
}
