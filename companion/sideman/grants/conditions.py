"""Scopes: SQL conditions on one row, as lists of text, values and ROW, and how they combine."""

from collections.abc import Iterable
from typing import Any

from sideman.manifest.fields import kind_of, parent_path

Sql = list[Any]
#: None stands for every row.
Scope = Sql | None

ROW = {"row": True}
NO_ROWS: Sql = ["1 = 0"]


class Unreadable(Exception):
    """A model's rows cannot be stated as SQL for another connection. The text says why."""


def all_of(scopes: Iterable[Scope]) -> Scope:
    conditions = [scope for scope in scopes if scope is not None]
    if NO_ROWS in conditions:
        return NO_ROWS
    return _joined(conditions, " AND ") if conditions else None


def any_of(scopes: Iterable[Scope]) -> Scope:
    conditions = []
    for scope in scopes:
        if scope is None:
            return None
        if scope != NO_ROWS:
            conditions.append(scope)
    return _joined(conditions, " OR ") if conditions else NO_ROWS


def negated(scope: Scope) -> Scope:
    return NO_ROWS if scope is None else ["(", *scope, ") IS NOT TRUE"]


def column(field: Any, connection: Any) -> Sql:
    return [ROW, f".{connection.ops.quote_name(field.column)}"]


def value_of(model: Any, field: Any, connection: Any) -> Sql:
    """A field's value for the row, fetched from an ancestor's table if that is where it lives."""
    path = parent_path(model, field)
    if not path:
        return column(field, connection)
    link, parent = path[0].join_field, path[0].to_opts
    alias = f"sideman_up{len(path)}"
    return [
        "(SELECT ",
        *_aliased(value_of(parent.model, field, connection), alias),
        f" FROM {connection.ops.quote_name(parent.db_table)} {alias} WHERE ",
        *_aliased(column(link.target_field, connection), alias),
        " = ",
        *column(link, connection),
        ")",
    ]


def refers_to(value: Sql, model: Any, field: Any, scope: Scope, connection: Any) -> Sql:
    """`value` is the `field` of one of a model's rows in scope."""
    if scope == NO_ROWS:
        return NO_ROWS
    # The subquery never mentions the outer row, so nested ones can share an alias.
    alias = "sideman_parent"
    selected = _aliased(value_of(model, field, connection), alias)
    where = [] if scope is None else [" WHERE ", *_aliased(scope, alias)]
    table = connection.ops.quote_name(model._meta.db_table)
    return [*value, " IN (SELECT ", *selected, f" FROM {table} {alias}", *where, ")"]


def names_row(value: Sql, value_field: Any, model: Any, scope: Scope, connection: Any) -> Sql:
    """Like refers_to, for a generic key, which may hold any model's key as text."""
    key = model._meta.pk
    if key.column is None or scope == NO_ROWS:
        return NO_ROWS
    if kind_of(value_field) != kind_of(key):
        if kind_of(value_field) != "text" or kind_of(key) not in ("integer", "uuid"):
            return NO_ROWS
        value = _parsed(value, key, connection)
    # Under CASE or OR, PostgreSQL would rescan an IN list for each row; this is one index probe.
    alias = "sideman_object"
    match = [*_aliased(column(key, connection), alias), " = ", *value]
    where = [] if scope is None else [" AND (", *_aliased(scope, alias), ")"]
    table = connection.ops.quote_name(model._meta.db_table)
    return [f"EXISTS (SELECT 1 FROM {table} {alias} WHERE ", *match, *where, ")"]


def compact(scope: Sql) -> Sql:
    """The same SQL with neighbouring texts merged."""
    parts: Sql = []
    for part in scope:
        if isinstance(part, str) and parts and isinstance(parts[-1], str):
            parts[-1] += part
        elif part != "":
            parts.append(part)
    return parts


def _parsed(text: Sql, key: Any, connection: Any) -> Sql:
    """Text as an integer or UUID key. On PostgreSQL a failed cast would end the query."""
    is_uuid = kind_of(key) == "uuid"
    if connection.vendor == "postgresql":
        uuid = "^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$"
        shape, cast = (uuid, "uuid") if is_uuid else ("^-?[0-9]{1,18}$", "bigint")
        return ["CASE WHEN ", *text, f" ~ '{shape}' THEN CAST(", *text, f" AS {cast}) END"]
    if is_uuid:
        return ["REPLACE(", *text, ", '-', '')"]
    # SQLite compares by the key's affinity; MySQL would compare as inexact doubles.
    return ["CAST(", *text, " AS DECIMAL(20))"] if connection.vendor == "mysql" else text


def _aliased(sql: Sql, alias: str) -> Sql:
    return [alias if part == ROW else part for part in sql]


def _joined(conditions: list[Sql], operator: str) -> Sql:
    if len(conditions) == 1:
        return conditions[0]
    joined: Sql = []
    for condition in conditions:
        joined += [operator if joined else "(", "(", *condition, ")"]
    return [*joined, ")"]
