"""Past a limit, the answer is a refusal that names it. The database enforces two of them."""

import time

import pytest

STILL_RUNNING = {
    "postgresql": "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'",
    "mariadb": "SELECT 1 FROM information_schema.processlist "
    "WHERE info LIKE '%awkward_slow%' AND id <> CONNECTION_ID()",
}
STILL_RUNNING["mysql"] = STILL_RUNNING["mariadb"]


def nested(depth):
    return {"pk": 1} if depth == 1 else {"$or": [nested(depth - 1), {"pk": 0}]}


@pytest.mark.parametrize(
    ("limit", "lookups"),
    [
        (16, nested),
        (200, lambda size: {"$or": [{"pk": 1 - n} for n in range(size)]}),
        (8, lambda size: {"$or": [{"pk": 1}, {"referrer__" * size + "name": "nobody"}]}),
        (5000, lambda size: {"pk__in": [1 - n for n in range(size)]}),
    ],
    ids=["depth", "conditions", "relations", "values"],
)
def test_a_filter_works_up_to_its_limit(sideman, limit, lookups):
    assert sideman.keys("Customer", filter=lookups(limit)) == [1]
    error = sideman.refusal("count_model", "Customer", filter=lookups(limit + 1))
    assert str(limit) in error.replace(",", "")


def test_limit_is_cut_to_a_thousand(sideman):
    reply = sideman.reply(
        "boss", "query_model", {"model": "Filler", "fields": ["id"], "limit": 9999}
    )
    assert (len(reply.value), reply.meta["truncated"]) == (1000, True)


def test_a_result_past_five_megabytes_is_refused(sideman):
    assert len(sideman.call("query_model", "Filler", limit=400)) == 400
    assert "5 MB" in sideman.refusal("query_model", "Filler", limit=600)


def test_a_slow_query_is_cancelled_in_the_database(site, serve):
    with serve(site, SIDEMAN_QUERY_SECONDS="0.5", SIDEMAN_DB_CONNECTIONS="1") as sideman:
        assert "0.5" in sideman.refusal("count_model", "Slow")
        deadline = time.monotonic() + 10
        while site.server and site.server.execute(STILL_RUNNING[site.vendor]):
            assert time.monotonic() < deadline
        assert sideman.keys("Customer", filter={"pk": 1}) == [1]


@pytest.mark.parametrize("vendor", ["postgresql", "mariadb"])
def test_a_query_cannot_write(awkward_sites, serve, vendor):
    site = awkward_sites(vendor, use_tz=True)
    with serve(site) as sideman:
        error = sideman.refusal("query_model", "Trap")
        assert "read only" in error.lower().replace("-", " ")
        assert sideman.keys("Club", filter={"name": "trap"}) == []
