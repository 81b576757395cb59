"""The oracle adds scopes and exact sums to Django's ORM. Where neither matters, they agree."""

import pytest

from .matching import matches


@pytest.fixture
def django(awkward_sites):
    return awkward_sites("sqlite", use_tz=True).django


def test_it_finds_the_rows_that_a_plain_queryset_finds(django):
    calls = django.run("oracle.generator.generate", 0, 300, "boss")
    pairs = django.run("oracle.plain.keys_both_ways", calls)
    assert sum(bool(plain) for _, plain in pairs) > 100
    assert [ours for ours, _ in pairs] == [plain for _, plain in pairs]


@pytest.mark.parametrize(
    ("model", "group", "path", "lookups"),
    [
        ("Order", "status", "priority", {}),
        ("Order", "customer__name", "lines__quantity", {"lines__price__gt": 1}),
        ("Order", "lines__product__name", "lines__quantity", {}),
        ("Customer", "important", "tags__weight", {}),
        ("Customer", "tags__name", "number", {"tags__internal": False}),
    ],
)
def test_it_sums_as_annotate_does(django, model, group, path, lookups):
    ours, plain = django.run("oracle.plain.sums_both_ways", model, group, path, lookups)
    assert len(plain) > 1 and ours == plain


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (1, True),
        (1, 1.0),
        ("0.30", "0.3"),
        ([1], [1, 1]),
        ({"a": None}, {}),
        ({"$any": ["a", "A"]}, "b"),
        ({"$near": "0.333333", "$within": "0.000051"}, "0.33"),
    ],
)
def test_near_misses_do_not_match(expected, actual):
    assert not matches(expected, actual)
