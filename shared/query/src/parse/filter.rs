//! Reads a filter object into a tree of conditions.

use serde_json::{Map, Value as Json};
use sideman_site::Kind;

use super::arguments::{self, Argument};
use super::literal::as_list;
use super::lookup::{EXACT, Lookup};
use super::operand::Operand;
use super::path::{self, Column};
use super::repair::likely_keys;
use crate::context::Context;
use crate::error::{QueryError, Result, excerpt, refuse};

#[derive(Debug, Clone)]
pub(crate) enum Condition<'a> {
    All(Vec<Condition<'a>>),
    Any(Vec<Condition<'a>>),
    Test(Box<Test<'a>>),
}

#[derive(Debug, Clone)]
pub(crate) struct Test<'a> {
    pub operand: Operand<'a>,
    pub lookup: Lookup,
    pub arguments: Vec<Argument<'a>>,
    /// The value as it was given, for descriptions.
    pub given: Json,
}

/// Finds what a key of the filter starts with, and gives the names that follow it.
pub(crate) type Resolver<'r, 'a> =
    &'r dyn for<'k> Fn(&'k str) -> Result<(Operand<'a>, Vec<&'k str>)>;

impl<'a> Condition<'a> {
    pub fn tests(&self) -> Vec<&Test<'a>> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::tests).collect(),
            Self::Test(test) => vec![test],
        }
    }

    /// The conditions that must each hold.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            other => vec![other],
        }
    }

    pub fn is_empty(&self) -> bool {
        self.conjuncts().is_empty()
    }
}

impl<'a> From<Test<'a>> for Condition<'a> {
    fn from(test: Test<'a>) -> Self {
        Self::Test(Box::new(test))
    }
}

impl<'a> Test<'a> {
    pub fn columns(&self) -> impl Iterator<Item = &Column<'a>> {
        let fields = self.arguments.iter().filter_map(|argument| match argument {
            Argument::Field(operand) => operand.column(),
            Argument::Value(_) => None,
        });
        self.operand.column().into_iter().chain(fields)
    }

    /// For `isnull`, what it was given.
    pub fn wants_null(&self) -> Option<bool> {
        (self.lookup == Lookup::IsNull).then(|| {
            matches!(self.arguments[..], [Argument::Value(crate::value::Value::Boolean(true))])
        })
    }
}

/// A filter on the fields of the query's own model.
pub(crate) fn parse_filter<'a>(
    context: &Context<'a>,
    filter: &Map<String, Json>,
) -> Result<Condition<'a>> {
    parse(context, filter, &|key| {
        let (column, rest) = path::resolve(context, &[], context.root, key)?;
        Ok((column.into(), rest))
    })
}

pub(crate) fn parse<'a>(
    context: &Context<'a>,
    filter: &Map<String, Json>,
    resolve: Resolver<'_, 'a>,
) -> Result<Condition<'a>> {
    Parser { context, resolve, tests: 0 }.object(filter, 1)
}

struct Parser<'r, 'a> {
    context: &'r Context<'a>,
    resolve: Resolver<'r, 'a>,
    tests: usize,
}

impl<'a> Parser<'_, 'a> {
    fn object(&mut self, filter: &Map<String, Json>, depth: usize) -> Result<Condition<'a>> {
        if depth > self.context.limits.filter_depth {
            refuse!("A filter may be at most {} levels deep.", self.context.limits.filter_depth);
        }
        let parts = filter.iter().map(|(key, value)| match key.as_str() {
            "$or" => self.branches(key, value, depth).map(Condition::Any),
            "$and" => self.branches(key, value, depth).map(Condition::All),
            "$not" | "$nor" => {
                refuse!("There is no {key}. To leave rows out, put the condition in exclude.")
            }
            _ => self.entry(key, value).map_err(|error| self.with_repair(error, key, value)),
        });
        Ok(Condition::All(parts.collect::<Result<_>>()?))
    }

    fn branches(&mut self, key: &str, value: &Json, depth: usize) -> Result<Vec<Condition<'a>>> {
        let branches = value.as_array().filter(|branches| !branches.is_empty());
        let objects = branches.and_then(|branches| {
            branches
                .iter()
                .map(|branch| branch.as_object().filter(|object| !object.is_empty()))
                .collect::<Option<Vec<_>>>()
        });
        let Some(objects) = objects else {
            refuse!(
                "{key} takes a list of filters, none of them empty, as in {{\"{key}\": [{{\"a\": \
                 1}}, {{\"b\": 2}}]}}."
            );
        };
        objects.into_iter().map(|branch| self.object(branch, depth + 1)).collect()
    }

    fn entry(&mut self, key: &str, value: &Json) -> Result<Condition<'a>> {
        let (operand, rest) = (self.resolve)(key)
            .map_err(|error| super::period::suggest_dates(self.context, key, value, error))?;
        let (operand, lookup) = operand.with_lookup(self.context, &rest)?;
        match value {
            // {"total": {"gt": 5}} can only mean total__gt.
            Json::Object(lookups)
                if lookup == EXACT
                    && operand.kind() != Kind::Json
                    && !lookups.is_empty()
                    && !lookups.contains_key("$field") =>
            {
                let parts = lookups.iter().map(|(name, value)| {
                    let name = name.trim_start_matches(['$', '_']);
                    let names: Vec<_> =
                        if name == "eq" { vec!["exact"] } else { name.split("__").collect() };
                    let (operand, lookup) = operand.clone().with_lookup(self.context, &names)?;
                    self.test(operand, lookup, value)
                });
                Ok(Condition::All(parts.collect::<Result<_>>()?))
            }
            _ => self.test(operand, lookup, value),
        }
    }

    /// Ends an error with a condition that would be accepted. Models copy better than they reason.
    fn with_repair(&self, error: QueryError, key: &str, value: &Json) -> QueryError {
        let is_valid = |key: &String| Parser { tests: 0, ..*self }.entry(key, value).is_ok();
        let repair = likely_keys(self.context.root, key, value).into_iter().find(is_valid);
        match repair.map(|key| format!("{{{}: {value}}}", Json::String(key))) {
            Some(condition) if excerpt(&condition) == condition => {
                QueryError(format!("{error} Try {condition}"))
            }
            _ => error,
        }
    }

    fn test(
        &mut self,
        operand: Operand<'a>,
        lookup: Lookup,
        value: &Json,
    ) -> Result<Condition<'a>> {
        self.tests += 1;
        if self.tests > self.context.limits.conditions {
            refuse!(
                "A filter may hold at most {} conditions. Use __in for a list of values.",
                self.context.limits.conditions
            );
        }
        match operand.bare_column() {
            Some(column)
                if column.stands_for_composite_key()
                    && !value.is_null()
                    && matches!(lookup, EXACT | Lookup::In) =>
            {
                let keys =
                    if lookup == EXACT { std::slice::from_ref(value) } else { as_list(value) };
                keys.iter()
                    .map(|key| self.composite_key(column, key))
                    .collect::<Result<_>>()
                    .map(Condition::Any)
            }
            _ => arguments::test(self.context, self.resolve, operand, lookup, value)
                .map(Condition::from),
        }
    }

    fn composite_key(&mut self, column: &Column<'a>, key: &Json) -> Result<Condition<'a>> {
        let columns = Column::key(&column.steps, column.owner)?;
        let Some(values) = key.as_array().filter(|values| values.len() == columns.len()) else {
            refuse!(
                "{} is not a key of {}, which is a list: [{}].",
                excerpt(key),
                column.owner.name(),
                column.owner.model().key.join(", ")
            );
        };
        let parts = columns
            .into_iter()
            .zip(values)
            .map(|(column, value)| self.test(column.into(), EXACT, value));
        Ok(Condition::All(parts.collect::<Result<_>>()?))
    }
}
