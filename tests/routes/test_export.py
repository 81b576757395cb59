"""A result as CSV, past the page that a tool gives."""

import csv
import io

from harness.clients import EXPORT


def export(user, name, **arguments):
    return user.http.post(EXPORT, json={"name": name, "arguments": arguments})


def rows_of(response):
    assert response.headers["Content-Type"].startswith("text/csv")
    return list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"))))[1:]


def test_it_is_whole_and_within_the_users_access(rep, site):
    response = export(rep, "query_model", model="Order", fields=["id", "total"], limit=2)
    own = site.orm("Order.objects.filter(rep__username='rep').values_list('id', 'total')")
    assert rows_of(response) == [[str(pk), total] for pk, total in own]
    assert export(rep, "query_model", model="auth.User").status_code == 400


def test_it_runs_over_several_pages_up_to_its_limit(launch):
    stack = launch.stack(env={"SIDEMAN_EXPORT_ROWS": "4500"})
    stack.site.orm("len(Tag.objects.bulk_create(Tag(name=f'bulk {n}') for n in range(4500)))")
    names = stack.site.orm(
        "Tag.objects.filter(name__startswith='bulk').order_by('name').values_list('name')"
    )
    admin, bulk = stack.user("admin"), {"model": "Tag", "filter": {"name__startswith": "bulk"}}
    assert rows_of(export(admin, "query_model", **bulk, fields=["name"], order_by="name")) == names
    groups = {"metrics": {"n": "count()"}, "group_by": ["name"]}
    counted = rows_of(export(admin, "aggregate_model", **bulk, **groups))
    assert counted == [[name, "1"] for [name] in names]

    for name, arguments in (("query_model", {}), ("aggregate_model", groups)):
        refused = export(admin, name, model="Tag", **arguments)
        assert refused.status_code == 400 and "at most 4500 rows" in refused.json()["error"]
