//! Keys that a refused condition may have meant. They are only offered, never used in its place.

use serde_json::Value as Json;
use sideman_site::{Kind, Table};

use super::path::{names_in, one_step_away};
use super::period::date_fields_for;
use crate::error::nearest;

/// The likeliest first. Not all of them are valid.
pub(super) fn likely_keys(root: Table, key: &str, given: &Json) -> Vec<String> {
    let names: Vec<&str> = key.split("__").collect();
    let (mut table, mut known) = (root, 0);
    while let Some(link) = names.get(known).and_then(|name| table.link(name)) {
        (table, known) = (link.target, known + 1);
    }
    let with_name = |new: &str| [&names[..known], &[new], &names[known + 1..]].concat().join("__");
    match names.get(known) {
        Some(name) if table.field(name).is_none() => {
            let near = nearest(name, names_in(table)).into_iter().map(with_name);
            let further = one_step_away(table, name).into_iter().map(|path| with_name(&path));
            let dates = date_fields_for(table, given).into_iter().map(with_name);
            near.chain(further).chain(dates).collect()
        }
        _ if given.is_array() => vec![format!("{key}__in")],
        None if given.is_string() => table
            .fields()
            .filter(|(_, field)| field.value_type.kind == Kind::Text)
            .map(|(name, _)| format!("{key}__{name}"))
            .take(1)
            .collect(),
        _ => Vec::new(),
    }
}
