//! The type of a figure, and what arithmetic and functions make of it.

use sideman_site::{Kind, ValueType};

use crate::error::{Result, refuse};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Function {
    Count,
    CountDistinct,
    Sum,
    Avg,
    Min,
    Max,
}

/// A term's type. A duration is a number of microseconds here, on every database.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Figure {
    pub kind: Kind,
    pub scale: Option<u32>,
    pub inexact: bool,
}

impl Figure {
    pub fn of(kind: Kind) -> Self {
        Self { kind, scale: (kind == Kind::Integer).then_some(0), inexact: false }
    }

    pub fn value_type(self) -> ValueType {
        ValueType { scale: self.scale, ..self.kind.into() }
    }

    fn is_number(self) -> bool {
        matches!(self.kind, Kind::Integer | Kind::Float | Kind::Decimal)
    }
}

pub(super) fn arithmetic(operator: char, left: Figure, right: Figure) -> Result<Figure> {
    use Kind::{Date, Datetime, Decimal, Duration, Float, Integer};
    let kind = match (left.kind, operator, right.kind) {
        (Datetime, '-', Datetime) | (Date, '-', Date) | (Duration, '+' | '-', Duration) => Duration,
        (Duration, '*' | '/', _) if right.is_number() => Duration,
        (_, '*', Duration) if left.is_number() => Duration,
        (Duration, '/', Duration) => Float,
        _ if !left.is_number() || !right.is_number() => refuse!(
            "{} {operator} {} has no meaning. Arithmetic takes numbers, durations, or one date \
             minus another.",
            left.kind,
            right.kind
        ),
        (Float, _, _) | (_, _, Float) | (Integer, '/', Integer) => Float,
        (Integer, _, Integer) => Integer,
        _ => Decimal,
    };
    let scale = left
        .scale
        .zip(right.scale)
        .map(|(left, right)| if operator == '*' { left + right } else { left.max(right) });
    Ok(Figure { kind, scale, inexact: left.inexact || right.inexact || operator == '/' })
}

/// `None` if the function does not apply.
pub(super) fn result(function: Function, of: Figure) -> Option<Figure> {
    let adds_up = of.is_number() || of.kind == Kind::Duration;
    Some(match function {
        Function::Count | Function::CountDistinct => Figure::of(Kind::Integer),
        Function::Avg if of.kind == Kind::Integer => Figure::of(Kind::Float),
        Function::Avg if adds_up => Figure { inexact: true, ..of },
        _ if adds_up => of,
        Function::Min | Function::Max
            if matches!(of.kind, Kind::Text | Kind::Date | Kind::Datetime | Kind::Time) =>
        {
            of
        }
        _ => return None,
    })
}
