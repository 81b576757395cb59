"""The reference client against the route. It sends the whole conversation with every run."""

import json
import subprocess
from pathlib import Path

import pytest
from harness import Call, Cut
from harness.clients import AG_UI

from .scripts import FILL_FIELD, count_orders, fill_notes, new_paid_order, status_of

SCRIPT = Path(__file__).with_name("node") / "converse.mjs"


@pytest.fixture
def converse(extended, thread):
    def run(*say):
        grant = extended.user("admin").grant()
        plan = {"url": extended.url + AG_UI, "grant": grant, "threadId": thread, "say": say}
        text = json.dumps({**plan, "tools": [FILL_FIELD]})
        done = subprocess.run(["node", SCRIPT], input=text, capture_output=True, text=True)
        # The client warns of what it has to repair or drop.
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    return run


def test_every_kind_of_event_passes_verification(converse, extended, model, thread):
    order = new_paid_order(extended.site)
    model.reply({"reasoning": "Count first."}, "Counting. ", count_orders(), fill_notes())
    model.reply(Call("refund_order", order_id=order))
    model.reply("All ", "done.")
    model.reply("You are welcome.")

    seen = converse("Count, note and refund", "Thanks")

    assert [ending["type"] for ending in seen["endings"]] == ["RUN_FINISHED"] * 4
    assert status_of(extended.site, order) == "refunded"
    stored = extended.user("admin").threads("get", id=thread)["messages"]

    def spoken(messages):
        roles = ("user", "assistant", "tool")
        return [
            (each["role"], each.get("content") or "") for each in messages if each["role"] in roles
        ]

    assert spoken(seen["messages"]) == spoken(stored)
    assert spoken(stored)[-2:] == [("user", "Thanks"), ("assistant", "You are welcome.")]


def test_a_failure_in_mid_sentence_passes_verification(converse, model):
    model.reply("The total is", Cut())
    model.reply("Twelve.")
    seen = converse("Total?", "Try again")
    assert [ending["type"] for ending in seen["endings"]] == ["RUN_ERROR", "RUN_FINISHED"]
    assert model.requests[-1].contents("user") == ["Total?", "Try again"]
