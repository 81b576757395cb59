"""The server tools as the demo's three logins see them. tests/differential has queries in depth."""

import json

import pytest
from harness import SECRET, access_key

FOR_SUPERUSERS = ["list_urls", "list_signals", "get_settings_summary", "execute_command"]
ORDER = {"app_label": "shop", "model": "Order"}


@pytest.fixture(scope="module")
def clerk(stack):
    return stack.key("clerk")


def test_a_rep_sees_only_their_own_orders(stack, site):
    rep, own = stack.key("rep"), "Order.objects.filter(rep__username='rep')"
    assert rep.call("count_model", **ORDER) == site.orm(f"{own}.count()")
    others = site.orm("Order.objects.exclude(rep__username='rep').first().pk")
    assert rep.call("get_model_instance", pk=others, **ORDER) is None
    metrics = {"n": "count(orders)"}
    assert rep.call("aggregate_model", model="Customer", metrics=metrics) == [
        {"n": site.orm(f"{own}.filter(customer__deleted_at=None).count()")}
    ]


def test_a_clerk_cannot_reach_customers(clerk):
    assert clerk.call("query_model", fields=["id", "customer"], **ORDER)
    assert clerk.refusal("query_model", fields=["customer__email"], **ORDER)
    assert clerk.refusal("count_model", app_label="shop", model="Customer")


def test_secrets_are_hidden_from_a_superuser_too(key):
    customer = key.call("get_model_instance", model="Customer", pk=1)
    assert customer["email"] and "tax_id" not in customer
    assert "partner-" not in json.dumps(customer["preferences"])
    assert "password" not in key.call("get_model_instance", model="User", pk=1)
    assert key.refusal("count_model", model="Customer", filter={"tax_id__startswith": "TAX1"})
    assert "tax_id" not in json.dumps(key.call("inspect_model_schema", model="Customer"))


def test_a_text_key_and_soft_deleted_rows(key, site):
    assert key.call("get_model_instance", model="Product", pk="x_y/z")["price"] == "0.10"
    live, every = site.orm("[Customer.objects.count(), Customer.with_deleted.count()]")
    assert key.call("count_model", model="Customer") == live < every


def test_inspect_model_schema(key):
    schema = key.call("inspect_model_schema", app="shop", model="order")
    assert schema["db_table"] == "shop_order"
    text = json.dumps(schema)
    for fact in ("DecimalField", "The sum of the lines.", "By phone", "-created", "lines", "null"):
        assert fact in text
    assert "order_status_created" in text or '["status", "created"]' in text


def test_listings_hold_only_what_the_user_may_view(key, clerk):
    for tool in ("list_models", "list_admin_models"):
        assert "shop_customer" in repr(key.call(tool)) or "/shop/customer/" in repr(key.call(tool))
        listing = repr(clerk.call(tool))
        assert "Order" in listing
        assert not any(name in listing for name in ("Customer", "Product", "auth"))
    assert [app["label"] for app in clerk.call("list_installed_apps")] == ["shop"]
    for tool in ("inspect_model_schema", "inspect_modeladmin"):
        assert "email" not in clerk.refusal(tool, app_label="shop", model="Customer")
    assert "Customer" not in clerk.refusal("count_model", model="Custome")


def test_list_installed_apps(key):
    [shop] = [app for app in key.call("list_installed_apps") if app["label"] == "shop"]
    assert shop["path"].endswith("infra/demo/shop")
    assert (shop["module"], shop["model_count"]) == ("shop", 6)


def test_list_models_of_one_app(key):
    listing = repr(key.call("list_models", app_label="shop"))
    assert "shop_orderline" in listing and "auth_user" not in listing
    assert "shop" in key.refusal("list_models", app_label="shpo")


def test_list_urls(key):
    urls = key.call("list_urls", prefix="shop/order/")
    assert all("shop/order/" in url["pattern"] and url["view"] for url in urls)
    assert "shop_order_changelist" in repr([url["name"] for url in urls])


def test_list_signals(key):
    assert "update_last_login" in repr(key.call("list_signals"))


def test_the_settings_summary_holds_no_secret(extended):
    summary = extended.key("admin").call("get_settings_summary")
    assert summary["TIME_ZONE"] == "Europe/Paris"
    assert summary["DATABASES"]["default"]["ENGINE"] == "django.db.backends.sqlite3"
    for secret in ("hunter2", SECRET, access_key("admin"), "demo-django-secret-key"):
        assert secret not in repr(summary)


def test_the_admins_options(key):
    [orders] = [each for each in key.call("list_admin_models") if "/shop/order/" in repr(each)]
    assert orders["changelist_url"] == "/admin/shop/order/"
    assert orders["add_url"] == "/admin/shop/order/add/"
    assert orders["search_fields"] == ["=id", "customer__name"]
    assert "total" in orders["list_display"] and "gift" in orders["list_filter"]
    options = json.dumps(key.call("inspect_modeladmin", **ORDER))
    for option in ('"list_fullwidth": true', '"compressed_fields": true', '"filter_horizontal"'):
        assert option in options


@pytest.mark.parametrize("tool", FOR_SUPERUSERS)
def test_internals_are_for_superusers(stack, key, tool):
    rep = stack.key("rep")
    assert tool in key.tools() and tool not in rep.tools()
    assert rep.refusal(tool, **({"command": "check"} if tool == "execute_command" else {}))


def test_an_unknown_argument_is_never_ignored(key):
    for tool in key.tools():
        assert "nonsense" in key.refusal(tool, nonsense=1), tool


def test_a_site_can_leave_families_out(launch):
    key = launch.stack(settings='SIDEMAN["FAMILIES"] = ["shell"]').key("admin")
    tools = key.tools()
    assert "count_model" in tools
    for left_out in ("list_urls", "list_admin_models", "execute_command", "low_stock"):
        assert left_out not in tools
        assert key.refusal(left_out)
