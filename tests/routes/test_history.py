"""The synchronous route, and what is remembered between turns."""

import pytest
from harness import Call, Events, Status
from harness.clients import AGENT, STREAM

from .scripts import assert_calls_are_paired, count_orders


def said(history):
    return [(message["role"], message["content"]) for message in history]


def test_the_synchronous_route(key, model, thread):
    model.reply(count_orders(), count_orders())
    model.reply("Many ", "orders.")
    response = key.ask("How many?", session_id=thread)
    assert response.json() == {"response": "Many orders.", "tool_calls": 2, "session_id": thread}


def test_a_synchronous_turn_that_fails(key, model):
    model.reply(Status(400))
    response = key.ask("Hello")
    assert (response.status_code, list(response.json())) == (502, ["error"])

    model.respond = lambda request: [count_orders()]
    response = key.ask("Count for ever")
    assert response.is_error
    assert response.json() == {"error": "Max tool calls reached"}


def test_the_default_thread_is_shared_by_a_users_key_and_cookie(stack, model):
    user, key = stack.user("clerk"), stack.key("clerk")
    model.respond = lambda request: ["Noted."]
    assert key.http.post(AGENT, json={"message": "One"}).json()["session_id"] == "agent-session"
    assert Events(user.http.post(STREAM, json={"message": "Two"})).names[-2] == "text"
    expected = [("user", "One"), ("assistant", "Noted."), ("user", "Two"), ("assistant", "Noted.")]
    assert said(user.history("agent-session")) == said(key.history("agent-session")) == expected


def test_history_with_calls_and_results_survives_a_kill(launch, site, model, thread):
    sideman = launch.sideman(site, model)
    user = sideman.user("admin")
    model.reply(count_orders())
    model.reply("Many.")
    count = user.stream("How many orders?", session_id=thread).result()
    sideman.kill()
    sideman.start()

    model.reply("As I said.")
    user.stream("Are you sure?", session_id=thread)
    request = model.requests[-1]
    roles = [message["role"] for message in request.messages]
    assert roles == ["system", "user", "assistant", "tool", "assistant", "user"]
    assert request.results == [count]
    assert_calls_are_paired(request)
    assert said(user.history(thread))[-2:] == [
        ("user", "Are you sure?"),
        ("assistant", "As I said."),
    ]


def test_one_user_never_sees_anothers(admin, rep, model, thread):
    model.respond = lambda request: ["Noted."]
    admin.stream("The code word is quince", session_id=thread)
    assert rep.history(thread) == []
    rep.stream("What is the code word?", session_id=thread)
    assert "quince" not in repr(model.requests[-1])
    assert len(admin.history(thread)) == 2


@pytest.mark.parametrize("suffix", [":1", "#", " é/?&=", "X"])
def test_threads_with_similar_ids_stay_apart(admin, model, thread, suffix):
    model.respond = lambda request: ["Noted."]
    admin.stream("Short", session_id=thread)
    admin.stream("Long", session_id=thread + suffix)
    assert said(admin.history(thread)) == [("user", "Short"), ("assistant", "Noted.")]
    assert said(admin.history(thread + suffix)) == [("user", "Long"), ("assistant", "Noted.")]


def test_a_retry_with_the_same_message_id_stores_nothing_twice(key, model, thread):
    model.reply(Status(400))
    assert key.ask("Hello", session_id=thread, message_id="m1").is_error
    model.respond = lambda request: ["Hello."]
    for _ in range(2):
        assert key.ask("Hello", session_id=thread, message_id="m1").json()["response"] == "Hello."
    assert said(key.history(thread)) == [("user", "Hello"), ("assistant", "Hello.")]


def test_long_history_is_trimmed_only_at_a_users_message(launch, site, model, thread):
    user = launch.sideman(site, model, {"SIDEMAN_MODEL_HISTORY_BYTES": "3000"}).user("admin")
    for turn in range(8):
        model.reply(count_orders(), Call("query_model", model="Order", limit=1 + turn % 3))
        model.reply("Here.")
        assert user.stream(f"Question {turn}", session_id=thread).names[-2] == "text"
    for request in model.requests:
        assert [message["role"] for message in request.messages[:2]] == ["system", "user"]
        assert_calls_are_paired(request)
    assert "Question 0" not in repr(model.requests[-1])
    assert "Question 6" in repr(model.requests[-1])
    assert user.history(thread)[0]["content"] == "Question 0"


def test_a_stored_result_is_withheld_once_its_model_may_not_be_viewed(launch, model, thread):
    stack = launch.stack(model)
    model.reply(Call("query_model", model="Customer", fields=["email"], limit=1))
    model.respond = lambda request: ["Here."]
    [row] = stack.user("rep").stream("Name a customer", session_id=thread).result()
    stack.site.orm("Permission.objects.get(codename='view_customer').group_set.clear()")

    user = stack.user("rep")
    user.stream("Again?", session_id=thread)
    assert len(model.requests[-1].results) == 1
    for view in (model.requests[-1], user.history(thread), user.threads("get", id=thread)):
        assert row["email"] not in repr(view)
