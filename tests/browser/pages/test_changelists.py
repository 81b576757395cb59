from urllib.parse import parse_qs, urlsplit

from .tools import changes


def query(result):
    return parse_qs(urlsplit(result["url"]).query)


def ids(state):
    return [row[0] for row in state["rows"]]


def test_filters_by_field_or_title(tools, orm):
    tools.open("shop/order/?p=2")
    second = tools.follow("apply_filter", filter_name="express", value="Yes")
    assert query(second) == {"express__exact": ["1"]}
    both = tools.follow("apply_filter", filter_name="By delivery", value="late")
    late = "Order.objects.filter(express=True, shipped__gt=F('due')).count()"
    assert both["count"] == orm(late)
    assert both["filters"]["express"] == {"current": "Yes", "choices": ["All", "Yes", "No"]}
    assert "current" not in both["filters"]["gift"]
    cleared = tools.follow("apply_filter", filter_name="express", value="all")
    assert query(cleared) == {"delivery": ["late"]}
    assert "Valid: status" in tools.error("apply_filter", filter_name="stauts", value="paid")
    assert "unpaid" in tools.error("apply_filter", filter_name="status", value="owing")


def test_filter_values_as_a_model_writes_them(tools):
    tools.open("shop/order/?_facets=True")
    for name, value, shown in [
        ("gift", False, "gift: No"),
        ("status__exact", "unpaid", "status: Unpaid"),
        ("tags", "urgent", "tags: urgent"),
        ("created", "past 7 days", "created: Past 7 days"),
    ]:
        assert shown in tools.card("apply_filter", filter_name=name, value=value)["message"]


def test_filters_that_unfold_draws_as_fields(tools, orm, shop):
    tools.open("shop/product/?active__exact=1")
    state = tools.follow("apply_filter", filter_name="category", value="Garden")
    assert state["count"] == orm("Product.objects.filter(category='garden', active=True).count()")
    assert state["filters"]["category"]["current"] == "Garden"
    if shop.site.env["DEMO_ADMIN"] == "unfold":
        tools.open("workshop/machine/")
        assert ids(tools.follow("apply_filter", filter_name="power_from", value=10)) == ["2"]


def test_search_sort_and_page(tools, orm):
    tools.open("shop/order/")
    state = tools.follow("browse_changelist", sort="-total,id", page=2)
    expected = orm("[str(o.pk) for o in Order.objects.order_by('-total', 'id')[50:100]]")
    assert ids(state) == expected[:10]
    assert (state["page"], state["count"]) == (2, orm("Order.objects.count()"))
    assert state["sorted"] == ["id", "-total"]
    assert ids(tools.call("get_changelist_state", offset=10)) == expected[10:]
    assert f"to {state['pages']}" in tools.error("browse_changelist", page=99)
    assert "Valid: total" in tools.error("browse_changelist", sort="totals")
    found = tools.follow("browse_changelist", search="123")
    assert (ids(found), found["count"], found["search"]) == (["123"], 1, "123")


def test_a_selection_replaces_the_last(tools):
    tools.open("shop/order/?id__in=1,2,3")
    assert "No rows are selected" in tools.error("run_admin_action", action_name="add_tag")
    tools.call("select_changelist_rows", row_ids=[1, 2])
    assert tools.call("select_changelist_rows", row_ids=["3"]) == {"selected": ["3"], "count": 1}
    assert "Not on this page: 4" in tools.error("select_changelist_rows", row_ids=[1, 4])
    ticked = tools.page.locator(".action-select:checked")
    assert ticked.evaluate_all("boxes => boxes.map((box) => box.value)") == ["3"]
    assert '"selected":"3"' in tools.plugin("context")[0]["value"]


def test_an_action_on_every_page_with_an_intermediate_form(tools, orm):
    tools.open("shop/order/?status__exact=shipped")
    count = orm("Order.objects.filter(status='shipped').count()")
    assert tools.call("select_changelist_rows", row_ids=["*"])["count"] == count
    first = ids(tools.call("get_changelist_state"))[0]
    assert tools.call("select_changelist_rows", row_ids=[first])["selected"] == [first]
    tools.call("select_changelist_rows", row_ids=["*"])
    card = tools.card("run_admin_action", action_name="Add a tag")
    assert f"({count} selected)" in card["message"]

    asked = tools.follow("run_admin_action", action_name="Add a tag")
    assert f"added to the {count} selected orders?" in asked["question"]
    assert "did not submit" in tools.error("submit_form")
    tools.call("select_option", field_name="tag", value="eco")
    card = tools.card("submit_form")
    assert f"the {count} selected orders" in card["message"]
    assert changes(card) == {"Tag": (None, "eco")}
    assert tools.save()["messages"] == [f"Orders tagged eco: {count}."]
    assert orm("Order.objects.filter(status='shipped', tags__name='eco').count()") == count


def test_deleting_asks_the_admins_question(tools, orm, order):
    tools.open(f"shop/order/?id={order}")
    tools.call("select_changelist_rows", row_ids=[order])
    assert (
        "Are you sure"
        in tools.follow("run_admin_action", action_name="delete_selected")["question"]
    )
    assert f"Order {order}" in tools.card("submit_form")["message"]
    tools.save()
    assert not orm(f"Order.objects.filter(pk={order}).exists()")


def test_list_editable(tools, orm):
    orm("Product.objects.filter(pk='x_y/z').update(stock=3, active=True)")
    tools.open("shop/product/?q=gift")
    state = tools.call("get_changelist_state")
    assert state["editable"] == ["form-N-price", "form-N-stock", "form-N-active"]
    row = next(row[-1] for row in state["rows"] if row[0] == "x_y/z")
    tools.fill({f"{row}-stock": -1, f"{row}-active": False})
    assert list(tools.follow("submit_form")["errors"]) == [f"{row}-stock"]
    tools.fill({f"{row}-stock": 7})
    assert changes(tools.card("submit_form")) == {
        "x_y/z: Stock": ("3", "7"),
        "x_y/z: Active": ("Yes", "No"),
    }
    tools.save()
    assert orm("Product.objects.values_list('stock', 'active').get(pk='x_y/z')") == [7, False]


def test_an_action_on_a_records_own_page(tools, orm, shop):
    tools.open("workshop/machine/2/change/")
    if shop.site.env["DEMO_ADMIN"] == "unfold":  # its template has no place for them
        assert "run_admin_action" not in [tool["name"] for tool in tools.plugin("tools")]
        return
    card = tools.card("run_admin_action", action_name="double_power")
    assert card["message"] == "Run “Double the power” on Press?"
    tools.follow("run_admin_action", action_name="double_power")
    assert orm("[machine.power for machine in Machine.objects.order_by('pk')]") == [5, 100]


def test_an_admin_in_french(tools, orm, order):
    tools.page.set_extra_http_headers({"Accept-Language": "fr"})
    tools.open("shop/order/")
    state = tools.follow("apply_filter", filter_name="gift", value="no")
    assert state["filters"]["gift"]["current"] == "Non"
    assert state["count"] == orm("Order.objects.filter(gift=False).count()")
    tools.follow("open_changeform", model="order", pk=order)
    tools.fill({"due": "2026-05-04", "lines-0-price": "1.50"})
    tools.save()
    saved = orm(f"Order.objects.values_list('due', 'total').get(pk={order})")
    assert saved == ["2026-05-04", "1.50"]
