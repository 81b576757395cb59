"""Database set-ups that another connection would misread."""

from typing import Any

from django.conf import settings
from django.db import connections

from sideman.conf import per_process
from sideman.grants.conditions import Unreadable
from sideman.manifest import SUPPORTED_VENDORS
from sideman.manifest.models import home_connection

# pg_settings is slow to read, so it is asked only about an unusual path.
_SEARCH_PATH_WAS_SET = """
    SELECT CASE WHEN current_setting('search_path') = '"$user", public' THEN false
    ELSE (SELECT source = 'session' FROM pg_settings WHERE name = 'search_path') END
"""


class Databases:
    """Asks about each database once for a grant."""

    def __init__(self) -> None:
        self._problems: dict[str, str] = {}

    def require_readable(self, model: Any, alias: str) -> None:
        if alias not in self._problems:
            self._problems[alias] = _problem(alias)
        if problem := self._problems[alias]:
            raise Unreadable(problem)
        vendor, protected = _facts(alias)
        if vendor != _home_vendor(model):
            raise Unreadable(f"its queryset uses {alias!r}, another kind of database than its own")
        if protected and any(
            table._meta.db_table in protected for table in [model, *model._meta.get_parent_list()]
        ):
            raise Unreadable("its table has row-level security, which depends on the connection")


def _problem(alias: str) -> str:
    connection = connections[alias]
    if alias not in settings.DATABASES or connection.vendor not in SUPPORTED_VENDORS:
        return f"its database {alias!r} is not a configured PostgreSQL, MySQL or SQLite"
    if hasattr(connection, "schema_name"):
        return "its database has a schema for each tenant"
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(_SEARCH_PATH_WAS_SET)
            if cursor.fetchone()[0]:
                return "the site sets search_path on its own connection"
    return ""


@per_process
def _home_vendor(model: Any) -> str:
    return home_connection(model).vendor


@per_process
def _facts(alias: str) -> tuple[str, frozenset[str]]:
    """A database's vendor, and its tables that have row-level security."""
    connection = connections[alias]
    if connection.vendor != "postgresql":
        return connection.vendor, frozenset()
    with connection.cursor() as cursor:
        cursor.execute("SELECT relname FROM pg_class WHERE relrowsecurity")
        return connection.vendor, frozenset(name for (name,) in cursor.fetchall())
