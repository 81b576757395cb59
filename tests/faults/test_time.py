"""The function binaries under a Lambda runtime: deadlines, heartbeats, a client that leaves."""

import pytest
from harness import Call, Delay, Events, Gate, binary
from harness.clients import AGENT, STREAM
from harness.lambda_runtime import LambdaFunction
from harness.servers import function_env
from harness.site import access_key
from routes.scripts import assert_calls_are_paired, count_orders

from .rig import Rig, said

HEARTBEAT = b": keep-alive\n\n"


@pytest.fixture(scope="module")
def shared_rig(module_launch, site, session_model, dynoxide):
    return Rig(module_launch, site, session_model, dynoxide)


@pytest.fixture
def function(launch, rig):
    def start(name, **env):
        variables = {**function_env(rig.site, rig.model), **rig.env, **env}
        return launch.enter_context(LambdaFunction(binary(name), variables))

    return start


@pytest.fixture
def question(rig, thread):
    return {"message": "How many?", "session_id": thread, "grant": rig.users[0].grant()}


def test_ahead_of_the_deadline_a_turn_stores_its_work_and_says_why(rig, model, function, question):
    stream = function("sideman-stream")
    stream.timeout = 8
    model.reply(count_orders())
    model.reply("There are", gate := Gate())
    events = Events(stream.http.post(STREAM, json=question))
    assert events.names == ["tool_start", "tool_result", "delta", "error", "done"]
    assert "ran out of time" in events.one("error")["message"] and gate.abandoned.wait(30)
    # The function is frozen now, so none of this was left for later.
    stored = rig.users[1].threads("get", id=question["session_id"])
    assert (stored["running"], stored["ended"]["code"]) == (False, "deadline")
    assert [each["content"] for each in stored["messages"]][2:] == ["300", "There are"]
    model.reply("300.")
    assert Events(stream.http.post(STREAM, json=question | {"message": "Go on"})).one("text")
    assert said(model.requests[2].messages[1:]) == ["How many?", "There are", "Go on"]


def test_a_deadline_in_the_middle_of_a_tool_closes_every_call(rig, model, function, thread):
    stuck = Gate()

    def hold_calls(exchange):
        if exchange.path.endswith("/call/"):
            return stuck.opened.wait(60) and None
        return exchange.forward()

    rig.django.rule = hold_calls
    model.reply(Call("low_stock"), Call("low_stock", below=3))
    response = function("sideman-sync", SIDEMAN_SYNC_SECONDS="4").http.post(
        AGENT,
        json={"message": "What is low?", "session_id": thread},
        headers={"X-MCP-Access-Key": access_key("admin")},
    )
    stuck.open()
    assert response.status_code == 504 and "ran out of time" in response.json()["error"]
    model.reply("Sorry.")
    rig.users[1].stream("Well?", session_id=thread)
    assert_calls_are_paired(model.requests[-1])
    assert ["not completed" in each["error"] for each in model.requests[-1].results] == [True] * 2


def test_heartbeats_come_while_a_tool_runs_and_while_a_model_is_silent(
    rig, model, function, question
):
    stream = function("sideman-stream", SIDEMAN_HEARTBEAT_SECONDS="0.05")
    in_model, in_tool, body = Gate(), Gate(), b""
    rig.django.rule = lambda each: (
        each.path.endswith("/call/") and in_tool.opened.wait(60),
        each.forward(),
    )[1]
    model.reply(in_model, Call("low_stock"))
    model.reply("So.")
    with stream.http.stream("POST", STREAM, json=question) as response:
        for chunk in response.iter_bytes():
            body += chunk
            if body.endswith(HEARTBEAT * 3):
                (in_tool if b"tool_start" in body else in_model).open()
    assert in_tool.opened.is_set() and body.endswith(b"event: done\ndata: {}\n\n")


def test_a_client_that_leaves_finds_the_whole_answer_later(rig, model, function, question):
    model.reply("There are ", Delay(0.3), "300.")
    with function("sideman-stream").http.stream("POST", STREAM, json=question) as response:
        next(chunk for chunk in response.iter_bytes() if chunk)
    stored = rig.users[1].threads("get", id=question["session_id"])
    assert (stored["running"], said(stored["messages"])) == (False, ["How many?", "There are 300."])
