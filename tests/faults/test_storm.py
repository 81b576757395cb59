"""STORM_TURNS=10000 STORM_SEED=2 pytest -s tests/faults/test_storm.py"""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.clients import AUDIT, json_of

from .storm import Lane
from .storm_faults import FAULTS
from .table import on_dynoxide

TURNS = int(os.environ.get("STORM_TURNS", 300))
SEED = os.environ.get("STORM_SEED", "1")
LANES = 5


@pytest.mark.timeout(300 + TURNS)
def test_nothing_is_lost_or_stuck(launch, postgres_site):
    table = on_dynoxide(launch)
    lanes = [Lane(launch, postgres_site, table, f"{SEED}/{number}") for number in range(LANES)]
    with ThreadPoolExecutor(LANES) as pool:
        list(pool.map(lambda lane: lane.run(TURNS // LANES), lanes))
    tally = sum((lane.tally for lane in lanes), Counter())
    print(*(f"{count:6} {name}" for name, count in tally.most_common()), sep="\n")
    assert all(tally[fault.__name__] for fault in FAULTS)
    assert tally["ended well on a retry"] and tally["abandoned after a fault"]
    audited = audited_questions(lanes[0].rig.users[0])
    for lane in lanes:
        assert not set(lane.acknowledged) - audited
        for container in lane.rig.containers:
            assert "panic" not in container.output() and "Question " not in container.output()


def audited_questions(user):
    query, questions = {}, set()
    while True:
        page = json_of(user.http.post(AUDIT, json=query))
        questions |= {record["question"] for record in page["records"]}
        if "cursor" not in page:
            return questions
        query["cursor"] = page["cursor"]
