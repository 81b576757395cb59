//! Gives a metric's expression its fields and its type.

use sideman_site::{Kind, Link};

use super::figure::{Figure, Function, arithmetic, result};
use crate::context::Context;
use crate::error::{Result, excerpt, refuse, suggestion};
use crate::parse::expression::Expression;
use crate::parse::literal;
use crate::parse::lookup::{BUCKETS, Transform};
use crate::parse::operand::Operand;
use crate::parse::path::Column;
use crate::value::Value;

const FUNCTIONS: [(&str, Function); 6] = [
    ("count", Function::Count),
    ("count_distinct", Function::CountDistinct),
    ("sum", Function::Sum),
    ("avg", Function::Avg),
    ("min", Function::Min),
    ("max", Function::Max),
];

#[derive(Debug, Clone)]
pub(crate) struct Term<'a> {
    pub node: Node<'a>,
    pub figure: Figure,
}

#[derive(Debug, Clone)]
pub(crate) enum Node<'a> {
    Number(Value),
    Operand(Box<Operand<'a>>),
    /// By its position in the plan's aggregates.
    Aggregate(usize),
    Arithmetic(char, Box<Term<'a>>, Box<Term<'a>>),
}

#[derive(Debug)]
pub(crate) struct Aggregate<'a> {
    pub function: Function,
    pub argument: Option<Term<'a>>,
    pub figure: Figure,
    /// The steps to the rows that it adds up: up to its last to-many relation, so often none.
    pub grain: Vec<Link<'a>>,
}

/// A field, or a date bucket of one.
pub(crate) fn operand<'a>(context: &Context<'a>, expression: &Expression) -> Result<Operand<'a>> {
    match expression {
        Expression::Path(path) => Operand::resolve(context, &[], context.root, path),
        Expression::Call(name, Some(argument)) => {
            let Some(period) = bucket(name) else {
                refuse!("'{}' is not a period. {}", excerpt(name), suggestion(name, &BUCKETS));
            };
            let mut operand = operand(context, argument)?;
            let fits = operand.kind() == Kind::Datetime
                || operand.kind() == Kind::Date && period != "hour";
            if !fits || operand.bucket() == Some("hour") {
                let wanted = if period == "hour" { "datetime" } else { "date or datetime" };
                refuse!(
                    "{name}() takes a {wanted} field, not {} ({}).",
                    operand.path(),
                    operand.kind()
                );
            }
            operand.transform(Transform::Bucket(period))?;
            Ok(operand)
        }
        _ => refuse!("A group is a field, or a period of one such as month(created)."),
    }
}

fn bucket(name: &str) -> Option<&'static str> {
    BUCKETS.into_iter().find(|period| *period == name).or((name == "date").then_some("day"))
}

/// Plans a metric, and adds its aggregates to the list.
pub(crate) fn metric<'a>(
    context: &Context<'a>,
    expression: &Expression,
    aggregates: &mut Vec<Aggregate<'a>>,
) -> Result<Term<'a>> {
    term(expression, &mut |leaf| match leaf {
        Expression::Call(name, argument) if bucket(name).is_none() => {
            let aggregate = aggregate(context, name, argument.as_deref())?;
            let figure = aggregate.figure;
            aggregates.push(aggregate);
            Ok(Term { node: Node::Aggregate(aggregates.len() - 1), figure })
        }
        Expression::Path(name)
            if name.eq_ignore_ascii_case("count") && context.root.field(name).is_none() =>
        {
            metric(context, &Expression::Call("count".into(), None), aggregates)
        }
        Expression::Path(name) if FUNCTIONS.iter().any(|(known, _)| known == name) => {
            refuse!("{name} needs a field, as in {name}(field_name).")
        }
        other => {
            let path = operand(context, other)?.path();
            refuse!(
                "In a metric, {path} must be inside a function, as in sum({path}) or max({path}). \
                 To split by it, put it in group_by."
            )
        }
    })
}

fn term<'a>(
    expression: &Expression,
    leaf: &mut dyn FnMut(&Expression) -> Result<Term<'a>>,
) -> Result<Term<'a>> {
    match expression {
        Expression::Number(number) => {
            let scale = u32::try_from(number.fractional_digit_count()).unwrap_or(0);
            let value = if scale == 0 {
                literal::integer(number.clone())
            } else {
                Value::Decimal(number.clone())
            };
            let kind =
                if matches!(value, Value::Integer(_)) { Kind::Integer } else { Kind::Decimal };
            Ok(Term {
                node: Node::Number(value),
                figure: Figure { kind, scale: Some(scale), inexact: false },
            })
        }
        Expression::Arithmetic(operator, left, right) => {
            let (left, right) = (term(left, leaf)?, term(right, leaf)?);
            let figure = arithmetic(*operator, left.figure, right.figure)?;
            Ok(Term { node: Node::Arithmetic(*operator, Box::new(left), Box::new(right)), figure })
        }
        other => leaf(other),
    }
}

fn aggregate<'a>(
    context: &Context<'a>,
    name: &str,
    argument: Option<&Expression>,
) -> Result<Aggregate<'a>> {
    let Some(&(_, function)) =
        FUNCTIONS.iter().find(|(known, _)| *known == name || (name, *known) == ("average", "avg"))
    else {
        refuse!(
            "'{}' is not a function. {}",
            excerpt(name),
            suggestion(name, &FUNCTIONS.map(|(name, _)| name))
        );
    };
    let counts = matches!(function, Function::Count | Function::CountDistinct);
    let Some(expression) = argument else {
        if function != Function::Count {
            refuse!("{name} needs a field, as in {name}(field_name).");
        }
        return Ok(Aggregate {
            function,
            argument: None,
            figure: Figure::of(Kind::Integer),
            grain: Vec::new(),
        });
    };
    let alone = !matches!(expression, Expression::Arithmetic(..));
    let mut grain = Vec::new();
    let argument = term(expression, &mut |leaf| {
        if matches!(leaf, Expression::Call(inner, _) if FUNCTIONS.iter().any(|(known, _)| known == inner))
        {
            refuse!(
                "One aggregate cannot hold another. Divide them instead, as in sum(total) / \
                 count_distinct(customer)."
            );
        }
        let operand = operand(context, leaf)?;
        if function != Function::Count || !alone {
            operand.require_sortable()?;
        }
        if operand.bucket() == Some("hour") && !(counts && alone) {
            refuse!("hour() can be grouped by or counted, but not used in {name}().");
        }
        if let Some(column) = operand.column() {
            deepen(&mut grain, column)?;
        }
        let figure = match operand.kind() {
            Kind::Json if !(counts && alone) => Figure::of(Kind::Float),
            Kind::Decimal => {
                Figure { scale: operand.value_type.scale, ..Figure::of(Kind::Decimal) }
            }
            kind => Figure::of(kind),
        };
        Ok(Term { node: Node::Operand(Box::new(operand)), figure })
    })?;
    let Some(figure) = result(function, argument.figure) else {
        let subject = match &argument.node {
            Node::Operand(operand) => operand.path(),
            _ => "this value".into(),
        };
        refuse!(
            "{name}() does not apply to {subject} ({}). To count rows, use count() with a filter \
             or group_by.",
            argument.figure.kind
        );
    };
    Ok(Aggregate { function, argument: Some(argument), figure, grain })
}

/// Extends `grain` to the column's to-many steps. Two branches have no rows in common to work on.
fn deepen<'a>(grain: &mut Vec<Link<'a>>, column: &Column<'a>) -> Result<()> {
    let own =
        &column.steps[..column.steps.iter().rposition(Link::is_many).map_or(0, |last| last + 1)];
    if grain.iter().zip(own).any(|(known, step)| known.name != step.name) {
        refuse!(
            "One function cannot mix {} with another to-many relation. Give each its own, as in \
             sum(a__x) + sum(b__y).",
            column.path()
        );
    }
    if own.len() > grain.len() {
        *grain = own.to_vec();
    }
    Ok(())
}
