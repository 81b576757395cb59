//! The user's models for the prompt, in as much detail as a fixed number of bytes allows.

use sideman_site::{Access, Field, Table};
use sideman_tools::browsable;

const LISTED_CHOICES: usize = 8;
/// Django's own bookkeeping, which is seldom what a question is about.
const PLUMBING: [&str; 5] = [
    "admin.logentry",
    "auth.permission",
    "auth.group",
    "contenttypes.contenttype",
    "sessions.session",
];

pub(crate) fn site_index(access: &Access, bytes: usize) -> String {
    let mut tables: Vec<_> = browsable(access).collect();
    tables.sort_by_cached_key(|table| {
        let rank = (
            !PLUMBING.contains(&table.label()),
            table.model().notes.is_some(),
            table.links().count(),
        );
        std::cmp::Reverse(rank)
    });
    let names: Vec<_> = tables.iter().map(Table::name).collect();
    let mut room = bytes.saturating_sub(names.iter().map(|name| name.len() + 2).sum());
    let (mut lines, mut rest) = (Vec::new(), Vec::new());
    for (table, name) in tables.iter().zip(&names) {
        let detail = if room == 0 || PLUMBING.contains(&table.label()) {
            String::new()
        } else {
            detail(*table)
        };
        match room.checked_sub(detail.len()).filter(|_| !detail.is_empty()) {
            Some(left) => {
                room = left;
                lines.push(format!("{name}{detail}"));
            }
            None => rest.push(name.as_str()),
        }
    }
    let mut length = 0;
    let fitting = rest.iter().take_while(|name| {
        length += name.len() + 2;
        length <= bytes
    });
    let fitting = fitting.count();
    if fitting > 0 {
        lines.push(format!("Others (see inspect_model_schema): {}", rest[..fitting].join(", ")));
    }
    if fitting < rest.len() {
        lines.push(format!("{} more: use find_models.", rest.len() - fitting));
    }
    if lines.is_empty() { "None.".into() } else { lines.join("\n") }
}

fn detail(table: Table) -> String {
    let arrow = |name: &str| {
        table.link(name).map(|link| {
            format!("{name}{}>{}", if link.is_many() { "[]" } else { "" }, link.target.model().name)
        })
    };
    let fields = table
        .fields()
        .map(|(name, field)| arrow(name).unwrap_or_else(|| format!("{name}{}", choices(field))));
    let links = table.links().filter(|link| {
        table.field(link.name).is_none() && !PLUMBING.contains(&link.target.label())
    });
    let names: Vec<_> = fields.chain(links.filter_map(|link| arrow(link.name))).collect();
    let notes =
        table.model().notes.as_deref().map(|notes| format!(". Note: {notes}")).unwrap_or_default();
    format!(": {}{notes}", names.join(", "))
}

fn choices(field: &Field) -> String {
    if field.choices.is_empty() || field.choices.len() > LISTED_CHOICES {
        return String::new();
    }
    // A label is accepted for its value, and says more than a number does.
    let values: Vec<_> = field
        .choices
        .iter()
        .map(|(value, label)| value.as_str().filter(|value| value.len() > 2).unwrap_or(label))
        .collect();
    format!("({})", values.join("|"))
}
