from itertools import groupby

from awkward.users import zone_of
from django.apps import apps
from django.db import DatabaseError, transaction
from django.test import Client

from . import aggregates, rows
from .orm import as_user

TOOLS = {
    "query_model": rows.query,
    "count_model": rows.count,
    "aggregate_model": aggregates.aggregate,
}


def answer(calls):
    """For each call, `{"result"}`, or `{"error"}` where Django cannot run it on this database."""
    answers = []
    for user, own_calls in groupby(calls, key=lambda call: call[0]):
        with as_user(user):
            answers += [answer_one(*call) for call in own_calls]
    return answers


def answer_one(user, tool, arguments):
    model = apps.get_model("awkward", arguments["model"])
    try:
        with transaction.atomic():
            return {"result": TOOLS[tool](user, model, arguments)}
    except DatabaseError as error:
        return {"error": str(error)}


def changelist_keys(user, url):
    """The keys of the rows that the admin lists at this URL; None if it does not open."""
    client = Client()
    client.force_login(apps.get_model("auth.User").objects.get(username=user))
    response = client.get(url)
    if response.status_code != 200:
        return None
    with zone_of(user):
        return [rows.encode(row.pk) for row in response.context_data["cl"].queryset]
