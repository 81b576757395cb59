"""The rows that `aggregate_model` should give.

Django finds the joined rows, and the database ranks their values, so that its collation decides
what is equal and what comes first. The arithmetic is done here, exactly.
"""

import ast
import operator
from collections import defaultdict
from datetime import timedelta
from decimal import Decimal
from functools import reduce

from django.db import connections
from django.db.models import DateField, F, ForeignKey, Window
from django.db.models.functions import DenseRank, Round, Trunc, TruncDate

from . import access
from .orm import follow, is_to_many, kind, matching_rows, stored
from .rows import encode

ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
COMPARISONS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


class Equals(list):
    """Values that the database holds equal, such as "a" and "A" on MariaDB. Any may be given."""


def aggregate(user, model, arguments):
    rows = matching_rows(user, model, arguments).order_by()
    names = arguments.get("group_by", [])
    keys = [group_key(user, model, name) for name in names]
    groups = defaultdict(lambda: {name: Equals() for name in names})
    if keys:
        for ranks, values in ranked(rows, keys, keys):
            for name, value in zip(names, values, strict=True):
                groups[ranks][name].append(value)
    else:
        groups[()] = {}

    for name, text in arguments["metrics"].items():
        tree = ast.parse(text, mode="eval").body
        calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
        figures = {call: by_group(rows, keys, call, groups) for call in calls}
        for ranks, group in groups.items():
            group[name] = evaluate(tree, lambda call: figures[call][ranks])  # noqa: B023
            group[name, "rounded"] = "/" in text or "avg(" in text

    having = arguments.get("having", {})
    kept = [(ranks, groups[ranks]) for ranks in sorted(groups) if satisfies(groups[ranks], having)]
    nulls_last = connections[rows.db].features.nulls_order_largest
    for term in reversed(arguments.get("order_by", [])):
        kept.sort(key=sort_key(term.lstrip("-"), names, nulls_last), reverse=term[0] == "-")
    shown = [*names, *arguments["metrics"]]
    return [
        {name: expected(group[name], group.get((name, "rounded"))) for name in shown}
        for _, group in kept[: arguments.get("limit")]
    ]


def group_key(user, model, name):
    unit, _, path = name.rstrip(")").rpartition("(")
    if unit == "week" and kind(follow(model, path)[0][-1]) == "DateTimeField":
        # On MySQL, Django's week of a datetime would keep the time of day.
        return Trunc(TruncDate(path), unit)
    if unit:
        return Trunc(path, unit, output_field=None if unit == "hour" else DateField())
    field = follow(model, path)[0][-1]
    if isinstance(field, ForeignKey) and field.related_model in access.models_of(user):
        # Rows whose related row is out of scope group under null.
        return F(f"{path}__{field.target_field.attname}")
    return F(path)


def ranked(rows, keys, values):
    """Each joined row, as the ranks of its keys and then its values."""
    ranks = [Window(DenseRank(), order_by=as_shown(rows, key).asc()) for key in keys]
    # Django would give two equal expressions one column, unless each has a name.
    named = {f"column{n}": column for n, column in enumerate([*ranks, *values])}
    found = rows.annotate(**named).values_list(*named)
    return [(row[: len(keys)], row[len(keys) :]) for row in found]


def as_shown(rows, key):
    """A known difference: on SQLite, Django tells 0.10 * 3 from 0.30."""
    if isinstance(key, F) and connections[rows.db].vendor == "sqlite":
        field = follow(rows.model, key.name)[0][-1]
        if kind(field) == "DecimalField":
            return Round(key, stored(field).decimal_places)
    return key


def by_group(rows, keys, call, groups):
    """One aggregate's figure for each group, in which each of its own rows counts once."""
    [argument] = call.args or [ast.Constant(1)]
    paths = [node.id for node in ast.walk(argument) if isinstance(node, ast.Name)]
    identity = sorted({key for path in ["pk", *paths] for key in row_keys(rows.model, path)})
    collated = [F(argument.id)] if isinstance(argument, ast.Name) else []
    columns = [F(path) for path in paths]
    if len(paths) == 2 and kind(follow(rows.model, paths[0])[0][-1]) == "DateTimeField":
        # Without USE_TZ, only the database knows whether the clocks changed between the two.
        argument, paths, columns = ast.Name("span"), ["span"], [columns[0] - columns[1]]
    own_rows = defaultdict(dict)
    for ranks, values in ranked(rows, keys + collated, columns + [F(key) for key in identity]):
        row = dict(zip(paths, values, strict=False))
        value = evaluate(argument, lambda name: row[name.id])  # noqa: B023
        if value is not None:
            rank = ranks[-1] if collated else value
            own_rows[ranks[: len(keys)]][values[len(paths) :]] = (rank, value)
    return {ranks: figure(call.func.id, list(own_rows[ranks].values())) for ranks in groups}


def row_keys(model, path):
    """The paths of the keys that tell one joined row from another."""
    keys, prefix = [field.attname for field in model._meta.pk_fields], ""
    for field in follow(model, path)[0]:
        if is_to_many(field):
            keys += [
                f"{prefix}{field.name}__{k.attname}" for k in field.related_model._meta.pk_fields
            ]
        prefix += f"{field.name}__"
    return keys


def figure(function, rows):
    ranks, values = [rank for rank, _ in rows], [value for _, value in rows]
    if function.startswith("count"):
        return len(set(ranks) if function == "count_distinct" else rows)
    if not rows:
        return None
    if function in ("min", "max"):
        best = min(ranks) if function == "min" else max(ranks)
        equals = Equals(value for rank, value in rows if rank == best)
        return equals if isinstance(equals[0], str) else equals[0]
    total = reduce(operator.add, values)
    return total if function == "sum" else total / len(rows)


def evaluate(node, leaf):
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, int) else Decimal(str(node.value))
    if not isinstance(node, ast.BinOp):
        return leaf(node)
    left, right = evaluate(node.left, leaf), evaluate(node.right, leaf)
    if left is None or right is None:
        return None
    if isinstance(left, float) or isinstance(right, float):
        left, right = float(left), float(right)
    if isinstance(node.op, ast.Div):
        return left / right if right else None
    return ARITHMETIC[type(node.op)](left, right)


def satisfies(group, having):
    def holds(lookup, bound):
        name, _, comparison = lookup.partition("__")
        if comparison == "isnull":
            return (group[name] is None) == bound
        return group[name] is not None and COMPARISONS.get(comparison, operator.eq)(
            Decimal(group[name]), Decimal(bound)
        )

    return all(holds(lookup, bound) for lookup, bound in having.items())


def sort_key(name, group_names, nulls_last):
    if name in group_names:
        return lambda item: item[0][group_names.index(name)]
    return lambda item: ((item[1][name] is None) == nulls_last, item[1][name] or 0)


def expected(value, rounded):
    """The value as JSON, or a pattern that `matching.py` knows."""
    if isinstance(value, Equals):
        choices = [encode(item) for item in value]
        return {"$any": choices} if choices.count(choices[0]) < len(choices) else choices[0]
    if isinstance(value, Decimal):
        # A quotient is rounded, to at least four places. SQLite computes with fifteen digits.
        error = Decimal("0.000051") if rounded else 0
        if connections["default"].vendor == "sqlite" and len(value.as_tuple().digits) > 15:
            error += abs(value).scaleb(-14)
        return {"$near": f"{value:f}", "$within": f"{error:f}"} if error else f"{value + 0:f}"
    if isinstance(value, timedelta) and rounded:
        return {"$any": [encode(value + timedelta(microseconds=n)) for n in (0, -1, 1)]}
    return encode(value)
