"""Changes what a user may not see, and nothing that they may."""

from contextlib import contextmanager
from random import Random

from awkward import models as site
from awkward.rows import pool, tables
from awkward.values import TEXTS
from django.db import connection, transaction

from . import access

# Changing one of these could bring a row into view.
DECIDING = {
    site.Club: {"name"},
    site.Comment: {"private"},
    site.Customer: {"deleted", "rep"},
    site.Invoice: {"rep_number"},
    site.Line: {"order"},
    site.Membership: {"club", "customer"},
    site.Order: {"rep", "status"},
    site.Place: {"closed"},
    site.Product: {"discontinued"},
    site.Profile: {"score"},
    site.Restaurant: {"seats"},
    site.Review: {"stars"},
    site.Tag: {"internal"},
}


@contextmanager
def keeping_in_view(user):
    def view():
        return [access.visible_keys(user, model) for model in tables()]

    before = view()
    with connection.constraint_checks_disabled(), transaction.atomic():
        if connection.vendor == "postgresql":
            connection.cursor().execute("SET LOCAL session_replication_role = replica")
        yield
    assert view() == before


def change_hidden_values(user, seed):
    """Every column of hidden rows; hidden columns and secret JSON keys of all rows."""
    random = Random(seed)
    with keeping_in_view(user):
        for model, hidden in access.hidden_rows(user).items():
            hidden = set(hidden.values_list("pk", flat=True))
            fields = [
                field
                for field in model._meta.local_concrete_fields
                if not (field.unique or field.generated or field in model._meta.pk_fields)
                and field.name not in DECIDING.get(model, ())
                and not model._meta.auto_created
            ]
            pools = {field: pool(field) for field in fields}
            for row in model._base_manager.all():
                changes = {}
                for field in fields:
                    if row.pk in hidden or not access.may_read(user, field):
                        changes[field.attname] = random.choice(pools[field])
                    elif field.get_internal_type() == "JSONField":
                        changes[field.attname] = other_secrets(getattr(row, field.name), random)
                model._base_manager.filter(pk=row.pk).update(**changes)


def other_secrets(document, random):
    if isinstance(document, dict):
        return {
            key: random.choice(TEXTS) if key in access.SECRET_KEYS else other_secrets(value, random)
            for key, value in document.items()
        }
    if isinstance(document, list):
        return [other_secrets(item, random) for item in document]
    return document


def link_hidden_rows(user):
    """Joins every hidden row to every other row, in each many-to-many table."""
    with keeping_in_view(user):
        for model, parents in access.PARENTS.items():
            if len(parents) == 2:
                link(user, model, *map(model._meta.get_field, parents))


def link(user, model, left, right):
    def keys(field):
        rows = access.visible(user, field.related_model)
        return set(rows.values_list(field.target_field.name, flat=True))

    seen_left, seen_right = keys(left), keys(right)
    extra = {"since": "2026-01-01"} if model is site.Membership else {}
    pairs = [
        model(**{left.attname: a, right.attname: b}, **extra)
        for a in pool(left)
        for b in pool(right)
        if a not in seen_left or b not in seen_right
    ]
    for pk, pair in enumerate(pairs, 100_000):
        pair.pk = pk
    model._base_manager.bulk_create(pairs, ignore_conflicts=True)


def delete_hidden_rows(user):
    with keeping_in_view(user):
        access.delete_hidden_rows(user)
