/// Why a query gave no answer, worded so that a model can correct its call.
/// It never holds row data, a connection string, or a name that the user may not see.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct QueryError(pub String);

pub(crate) type Result<T> = std::result::Result<T, QueryError>;

macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::QueryError(format!($($message)*))) };
}
pub(crate) use refuse;

const LONGEST_QUOTE: usize = 80;
pub(crate) const CHOOSE_FROM: &str = "Choose from";
const LISTED_NAMES: usize = 40;

/// Input as an error repeats it: short, however long it was.
pub fn excerpt(input: impl std::fmt::Display) -> String {
    let text = input.to_string();
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// Up to three of `names` that resemble `wrong`, the likeliest first.
pub fn nearest<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let wrong = excerpt(wrong).to_lowercase();
    let likeness = |name: &str| {
        let name = excerpt(name).to_lowercase();
        let (short, long) =
            if name.len() < wrong.len() { (&name, &wrong) } else { (&wrong, &name) };
        let edits = strsim::normalized_damerau_levenshtein(&name, &wrong);
        if short.len() >= 3 && long.contains(short.as_str()) {
            edits.max(0.6 + edits / 4.0)
        } else {
            edits
        }
    };
    let mut scored: Vec<_> = names
        .into_iter()
        .map(|name| (likeness(name), name))
        .filter(|(score, _)| *score >= 0.55)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(3).map(|(_, name)| name).collect()
}

/// A sentence that offers the names nearest to `wrong`, or else lists the valid ones.
pub fn suggestion(wrong: &str, names: &[&str]) -> String {
    let near = nearest(wrong, names.iter().copied());
    if !near.is_empty() {
        return format!("Did you mean {}?", near.join(" or "));
    }
    match names.len() {
        0 => "There are none to choose from.".into(),
        1..=LISTED_NAMES => format!("{CHOOSE_FROM}: {}.", names.join(", ")),
        count => format!(
            "{CHOOSE_FROM}: {}, and {} more.",
            names[..LISTED_NAMES].join(", "),
            count - LISTED_NAMES
        ),
    }
}
