"""The demo shop's own promises, which other suites and the evaluation rely on."""

from decimal import Decimal

import pytest
from harness import Site, User, databases

FIGURES = """
[
    Order.objects.count(),
    OrderLine.objects.count(),
    sum(Order.objects.values_list("total", flat=True)),
    sum(line.price * line.quantity for line in OrderLine.objects.all()),
    Order.objects.filter(tags__name="urgent", customer__country="France", gift=False).count(),
    Order.objects.filter(created__gt=timezone.now()).count(),
    Order.objects.filter(created__lt=F("customer__created")).count(),
]
"""


@pytest.mark.parametrize("start_server", [databases.postgresql, databases.mariadb])
def test_the_seed_is_the_same_on_every_database(launch, on_sqlite, start_server):
    with start_server() as server:
        site = Site(launch.folder(), {"DATABASE_URL": server.create_database("shop")})
        launch.callback(site.kill)
        site.seed()
        assert site.orm(FIGURES) == on_sqlite
        assert site.orm("Order.objects.create(customer_id=1).pk") == 301
        site.kill()


@pytest.fixture(scope="module")
def shop(module_launch):
    return module_launch.site()


@pytest.fixture(scope="module")
def on_sqlite(shop):
    return shop.orm(FIGURES)


def test_the_seed_adds_up(on_sqlite):
    orders, _, totals, line_totals, _, in_the_future, before_their_customer = on_sqlite
    assert (orders, in_the_future, before_their_customer) == (300, 0, 0)
    assert Decimal(totals) == Decimal(line_totals) > 0


def test_a_database_with_users_is_not_seeded(shop):
    with pytest.raises(AssertionError, match="already has users"):
        shop.seed()


def test_the_migration_matches_the_models(shop):
    assert "No changes" in shop.manage("makemigrations", "--check", "--dry-run")


def test_an_action_with_an_intermediate_page(shop, on_sqlite):
    http = User(shop.url, shop.url, "admin").http
    chosen = {"action": "add_tag", "_selected_action": [1, 2]}
    assert "2 selected orders?" in http.post("/admin/shop/order/", data=chosen).text
    tag = shop.orm("Tag.objects.create(name='new').pk")
    http.post("/admin/shop/order/", data={**chosen, "tag": tag, "apply": "1"})
    assert shop.orm(f"Order.objects.filter(tags={tag}).values_list('pk', flat=True)") == [2, 1]
