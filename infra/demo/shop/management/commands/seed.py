from collections.abc import Iterable, Sequence
from datetime import date, datetime
from itertools import batched
from typing import Any

from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone

from shop.models import Order, OrderLine
from shop.sample_data import LINE_COLUMNS, ORDER_COLUMNS, TAGGING_COLUMNS, Row, SampleShop


class Command(BaseCommand):
    help = "Migrate an empty database and fill it with two years of a made-up shop, up to now."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--orders", type=int, default=100_000)

    def handle(self, *args: Any, orders: int, **options: Any) -> None:
        if orders < 0:
            raise CommandError("--orders cannot be negative.")
        # Checked before migrating: DATABASE_URL may be left over from another project.
        if "auth_user" in connection.introspection.table_names() and User.objects.exists():
            raise CommandError("The database already has users. Seed an empty one.")
        call_command("migrate", verbosity=0)
        with transaction.atomic():
            shop = SampleShop(orders, timezone.now().replace(microsecond=0))
            for batch in batched(shop.orders(), 25_000):
                lines = (row for each in batch for row in each.lines)
                taggings = (row for each in batch for row in each.taggings)
                insert(Order, ORDER_COLUMNS, (each.order for each in batch))
                insert(OrderLine, LINE_COLUMNS, lines)
                insert(Order.tags.through, TAGGING_COLUMNS, taggings)
                self.stdout.write(f"{batch[-1].order[0]:,} of {orders:,} orders")
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), [Order]):
                cursor.execute(statement)
            if connection.vendor != "mysql":
                cursor.execute("ANALYZE")


def insert(model: type[Model], columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Saves rows many times faster than `bulk_create`, which builds an object for each."""
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            values = ", ".join(["%s"] * len(columns))
            stored = [[as_stored(value) for value in row] for row in rows]
            cursor.executemany(f"INSERT INTO {target} VALUES ({values})", stored)


def as_stored(value: Any) -> Any:
    """SQLite and MySQL keep times in UTC, with no zone."""
    if isinstance(value, datetime):
        return str(value.replace(tzinfo=None))
    return str(value) if isinstance(value, date) else value
