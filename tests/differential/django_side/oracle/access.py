"""Who may see what, written out by hand from the site's admin."""

from functools import cache

from awkward import models as site
from awkward.rows import tables
from awkward.users import REP, VIEWABLE
from django.apps import apps
from django.db.models import Q

SECRET_FIELDS = {"tax_id", "api_key", "door_token"}
SECRET_KEYS = {"token", "apiKey", "password"}
NOT_FOR_STAFF = {
    site.Customer: {"remarks", "deleted"},
    site.Order: {"margin"},
    site.Product: {"cost"},
}
SPECIAL_PURPOSE = {site.Trash, site.Exotic, site.Filler, site.Slow, site.Trap}

SCOPES = {
    "boss": {site.Customer: Q(deleted=False), site.Vip: Q(deleted=False, important=True)},
    "clerk": {site.Order: ~Q(status="refunded")},
    "rep": {
        site.Comment: Q(private=False),
        site.Club: ~Q(name="50% off"),
        site.Customer: (mine := Q(deleted=False) & (Q(rep=REP) | Q(rep=None))),
        site.Invoice: Q(rep_number=REP),
        site.Order: Q(rep=REP),
        site.Place: Q(closed=False),
        site.Product: Q(discontinued=False),
        site.Profile: Q(score__gt=0),
        site.Restaurant: Q(closed=False, seats__gt=0),
        site.Review: ~Q(stars=4),
        site.Tag: Q(internal=False),
        site.Vip: mine & Q(important=True),
    },
}
# Inlines and many-to-many tables have only the rows whose parents are in scope.
PARENTS = {
    site.Line: ["order"],
    site.Membership: ["club", "customer"],
    site.Customer.tags.through: ["customer", "tag"],
    site.Customer.friends.through: ["from_customer", "to_customer"],
}


@cache
def models_of(user):
    """The models that generated calls cover. The rest have cases of their own."""
    every = apps.get_app_config("awkward").get_models()
    if user == "boss":
        return [model for model in every if model not in SPECIAL_PURPOSE]
    return [model for model in every if model._meta.model_name in VIEWABLE[user]]


def may_read(user, field):
    if field.auto_created and not field.concrete:
        return field.related_model in models_of(user) and may_read(user, field.field)
    hidden = set() if user == "boss" else NOT_FOR_STAFF.get(field.model, set())
    return field.name not in SECRET_FIELDS | hidden


@cache
def columns(user, model):
    return [field for field in model._meta.concrete_fields if may_read(user, field)]


@cache
def relations(user, model):
    return [
        field
        for field in model._meta.get_fields()
        if field.related_model in models_of(user) and may_read(user, field) and field.name != "+"
    ]


def visible(user, model):
    rows = model._base_manager.filter(SCOPES[user].get(model, Q()))
    for name in PARENTS.get(model, []):
        parent = model._meta.get_field(name).related_model
        rows = rows.filter(**{f"{name}__pk__in": visible_keys(user, parent)})
    return rows if model._meta.auto_created or model in models_of(user) else rows.none()


def visible_keys(user, model):
    return list(visible(user, model).order_by("pk").values_list("pk", flat=True))


def hidden_rows(user):
    """For each table, a queryset that stays the same while other tables change."""
    return {
        model: model._base_manager.exclude(pk__in=visible_keys(user, model)) for model in tables()
    }


def delete_hidden_rows(user):
    for rows in hidden_rows(user).values():
        rows._raw_delete(rows.db)


def without_secrets(document):
    if isinstance(document, dict):
        kept = (key for key in document if key not in SECRET_KEYS)
        return {key: without_secrets(document[key]) for key in kept}
    if isinstance(document, list):
        return [without_secrets(item) for item in document]
    return document
