//! What a client needs to draw a result as a table.

use serde::Serialize;
use serde_json::Value as Json;
use sideman_site::Kind;

use crate::parse::operand::Operand;
use crate::parse::path::{Column, is_pointed_at};
use crate::plan::aggregate::AggregatePlan;
use crate::plan::rows::{Member, RowsPlan};

#[derive(Debug, Clone, Serialize)]
pub struct ColumnInfo {
    pub key: String,
    pub label: String,
    pub kind: Kind,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<(Json, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bucket: Option<&'static str>,
}

pub(crate) fn of_rows(plan: &RowsPlan) -> Vec<ColumnInfo> {
    let describe = |(key, member): &(String, Member)| match member {
        Member::Cell(cell) => of_operand(key, &plan.columns[*cell]),
        _ => plain(key, key.replace('_', " "), Kind::Json),
    };
    plan.shape.members.iter().map(describe).collect()
}

pub(crate) fn of_aggregate(plan: &AggregatePlan) -> Vec<ColumnInfo> {
    let describe = |(index, output): (usize, &Operand)| match plan.groups.get(index) {
        Some(group) => ColumnInfo {
            role: Some("group"),
            bucket: group.operand.bucket(),
            ..of_operand(&output.path(), &group.operand)
        },
        None => ColumnInfo {
            role: Some("metric"),
            ..plain(&output.path(), output.label(), output.kind())
        },
    };
    plan.outputs.iter().enumerate().map(describe).collect()
}

fn plain(key: &str, label: String, kind: Kind) -> ColumnInfo {
    ColumnInfo {
        key: key.to_owned(),
        label: super::summary::capitalized(&label),
        kind,
        choices: Vec::new(),
        link: None,
        role: None,
        bucket: None,
    }
}

fn of_operand(key: &str, operand: &Operand) -> ColumnInfo {
    let link = operand.bare_column().and_then(change_url).map(str::to_owned);
    ColumnInfo {
        choices: operand.choices().to_vec(),
        link,
        ..plain(key, operand.label(), operand.kind())
    }
}

/// The admin page of the row that the column's value is the key of.
fn change_url<'a>(column: &Column<'a>) -> Option<&'a str> {
    if column.field.transformed {
        return None;
    }
    if column.owner.model().key == [column.name] {
        return column.owner.change_url();
    }
    let link = column.link()?;
    let [key] = &link.target.model().key[..] else { return None };
    link.target
        .change_url()
        .filter(|_| link.target.field(key).is_some_and(|(_, field)| is_pointed_at(link, field)))
}
