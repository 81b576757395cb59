"""Times Sideman against Django's ORM on the demo shop in PostgreSQL, and watches its memory.

    PYTHONPATH=tests SIDEMAN_BIN_DIR=target/release python tests/bench/queries.py

Sideman's time is a whole MCP call over loopback, with its login, limits and audit record. Django's
is the queryset and the JSON for the same answer, in its own process, on an open connection.
"""

import argparse
import re
import statistics
import time
from pathlib import Path

from harness import Launcher
from harness.databases import postgresql

ORM_SETUP = """
import json, time
from django.contrib import admin
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models.functions import TruncMonth
from django.test import RequestFactory

def timed(username, answer):
    request = RequestFactory().get("/")
    request.user = User.objects.get(username=username)
    orders = admin.site.get_model_admin(Order).get_queryset(request)
    start = time.perf_counter()
    text = json.dumps(answer(orders), cls=DjangoJSONEncoder)
    return [time.perf_counter() - start, json.loads(text)]
"""
FIELDS = ["id", "customer", "status", "total", "created"]
PAGE = {"status": "refunded", "total__gt": 500}
QUESTIONS = {
    "count": ("count_model", {}, "orders.count()"),
    "filtered page, by an index": (
        "query_model",
        {"filter": PAGE, "fields": FIELDS},
        f"list(orders.filter(**{PAGE}).order_by('-created', 'pk').values(*{FIELDS})[:50])",
    ),
    "filtered page, sorted": (
        "query_model",
        {"filter": {"gift": True}, "fields": FIELDS, "order_by": ["-total"]},
        f"list(orders.filter(gift=True).order_by('-total', 'pk').values(*{FIELDS})[:50])",
    ),
    "monthly sum": (
        "aggregate_model",
        {"metrics": {"sum": "sum(total)"}, "group_by": ["month(created)"]},
        "[{'month(created)': month.date(), 'sum': total} for month, total in orders"
        ".values_list(TruncMonth('created')).annotate(Sum('total')).order_by(TruncMonth('created'))]",
    ),
    "no rows: a call's fixed cost": (
        "count_model",
        {"filter": {"pk": 0}},
        "orders.filter(pk=0).count()",
    ),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--orders", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()
    with postgresql(shared_buffers="512MB") as server, Launcher() as launch:
        site = launch.site({"DATABASE_URL": server.create_database("shop")})
        site.seed(options.orders)
        server.execute("VACUUM ANALYZE", "shop")
        site.orm(ORM_SETUP)
        sideman = launch.sideman(site)
        sideman.key("admin").call("query_model", model="shop.Order", limit=1)
        before = peak_mebibytes(sideman.pid)
        print("| Question | User | Django, ms | Sideman, ms | Ratio |\n|---|---|--:|--:|--:|")
        for name, question in QUESTIONS.items():
            for user in ("admin", "rep"):
                orm, ours = medians(site, sideman.key(user), user, question, options.rounds)
                print(
                    f"| {name} | {user} | {orm:.1f} | {ours:.1f} | {ours / orm:.2f} |", flush=True
                )
        after = peak_mebibytes(sideman.pid)
        print(f"\nPeak memory: {before:.0f} MiB after reading one row, {after:.0f} MiB at the end")


def medians(site, key, user, question, rounds):
    """Milliseconds for each side. They take turns, so that a busy machine slows both alike."""
    tool, arguments, expression = question
    orm_times, our_times = [], []
    for _ in range(rounds):
        seconds, expected = site.orm(f"timed({user!r}, lambda orders: {expression})")
        orm_times.append(seconds)
        start = time.perf_counter()
        answer = key.call(tool, model="shop.Order", **arguments)
        our_times.append(time.perf_counter() - start)
        assert answer == expected, (answer, expected)
    return 1000 * statistics.median(orm_times), 1000 * statistics.median(our_times)


def peak_mebibytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


if __name__ == "__main__":
    main()
