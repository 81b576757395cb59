"""A site that we did not write: every model's schema reads, and its rows equal Django's."""

import json

import pytest
from harness import databases

from . import django_site

REQUIREMENTS = django_site.DJANGO_SIDE / "oscar_site" / "requirements.txt"
OWN_PYTHON = ["uv", "run", "--quiet", "--isolated", "--no-project", "--python", "3.12"]
OWN_PYTHON += ["--with-requirements", REQUIREMENTS, "python"]
SECRET_MODELS = {"sessions.Session", "thumbnail.KVStore"}
SECRET_COLUMNS = {
    "address.UserAddress": {"hash"},
    "auth.User": {"password"},
    "customer.ProductAlert": {"key"},
    "wishlists.WishList": {"key"},
}


@pytest.fixture(scope="module")
def oscar(tmp_path_factory):
    with databases.postgresql() as server:
        urls = {"default": server.create_database("oscar")}
        with django_site.django("oscar_site", urls, python=OWN_PYTHON) as django:
            models = django.run("oscar_site.rows.describe")
            with django_site.sideman(django, tmp_path_factory.mktemp("oscar")) as sideman:
                yield sideman, {name: models[name] for name in models.keys() - SECRET_MODELS}


def test_every_schema_reads(oscar):
    sideman, models = oscar
    assert len(models) > 60
    missing = {}
    for name, model in models.items():
        schema = json.dumps(sideman.call("inspect_model_schema", name))
        words = [model["table"], *model["columns"]]
        missing[name] = {word for word in words if f'"{word}"' not in schema}
    assert {name: words for name, words in missing.items() if words} == SECRET_COLUMNS


def test_rows_and_counts_are_djangos(oscar):
    sideman, models = oscar
    expected, actual = {}, {}
    for name, model in models.items():
        shown = set(model["columns"]) - SECRET_COLUMNS.get(name, set())
        rows = [{column: row[column] for column in shown} for row in model["rows"]]
        assert rows, f"{name} has no rows to compare"
        expected[name] = rows, len(rows)
        found = sideman.call("query_model", name, limit=1000)
        actual[name] = found, sideman.call("count_model", name)
    assert actual == expected


def test_every_relation_joins_as_djangos_does(oscar):
    sideman, models = oscar
    expected = {(name, key): n for name in models for key, n in models[name]["having"].items()}
    actual = {
        (name, key): sideman.call("count_model", name, filter={f"{key}__isnull": False})
        for name, key in expected
    }
    assert actual == expected
