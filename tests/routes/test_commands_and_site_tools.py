"""Management commands and a site's own tools, which run in Django."""

import pytest
from harness import Call, Events, binary
from harness.clients import STREAM
from harness.lambda_runtime import LambdaFunction
from harness.servers import function_env

from .scripts import decision, interrupt, new_paid_order, status_of


@pytest.fixture(scope="module")
def superuser(extended):
    return extended.key("admin")


def test_the_model_sees_each_commands_help_and_arguments(superuser):
    description = repr(superuser.tools()["execute_command"])
    assert "Print words back" in description
    described = superuser.call("execute_command", command="echo", options={"help": True})
    assert "How often to print them." in repr(described["arguments"])


def test_arguments_reach_a_command_as_text(superuser):
    words = ["a b", "$(whoami)", "; true", "é"]
    result = superuser.call("execute_command", command="echo", args=words, options={"times": 2})
    assert result["output"] == "a b|$(whoami)|; true|é" * 2 + "\n"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"command": "shell"}, "echo"),
        ({"command": "check --deploy"}, "check"),
        ({"command": "echo", "options": {"settings": "other"}}, "settings"),
        ({"command": "echo", "options": {"pythonpath": "elsewhere"}}, "pythonpath"),
        ({"command": "echo", "args": ["--settings=other"]}, "--settings"),
    ],
    ids=str,
)
def test_only_listed_commands_and_their_own_options_run(superuser, arguments, named):
    assert named in superuser.refusal("execute_command", **arguments)


def test_output_is_capped(superuser):
    result = superuser.call("execute_command", command="echo", args=["x"], options={"times": 10**6})
    assert (len(result["output"]), result["truncated"]) == (100_000, True)


def test_a_command_may_outlast_the_sites_usual_time_but_not_its_own(launch, extended):
    key = launch.sideman(extended.site, env={"SIDEMAN_SITE_SECONDS": "2"}).key("admin")
    result = key.call("execute_command", command="echo", args=["late"], options={"pause": 2})
    assert result["output"] == "late\n"

    hasty = launch.stack(settings='SIDEMAN["COMMAND_SECONDS"] = 0.01').key("admin")
    assert "0.01 s" in hasty.refusal("execute_command", command="check")


def test_a_tool_is_described_by_its_docstring_and_annotations(key):
    tool = key.tools()["low_stock"]
    assert tool["description"].startswith("List the active products")
    assert list(tool["inputSchema"]["properties"]) == ["below"]
    assert tool["inputSchema"]["properties"]["below"]["type"] == "integer"


def test_a_tool_runs_in_a_turn(rep, model, site):
    model.reply(Call("low_stock", below=20))
    model.reply("These.")
    low = "Product.objects.filter(active=True, stock__lt=20).order_by('stock', 'sku')"
    expected = site.orm(f"{low}.values('sku', 'name', 'stock')")
    assert rep.stream("What is running out?").result() == expected != []


def test_a_tool_runs_as_the_user(extended, model):
    assert extended.key("clerk").call("whoami") == "clerk"
    model.reply(Call("whoami"))
    model.reply("You.")
    assert extended.user("rep").stream("Who am I?").result() == "rep"


def test_a_tool_needs_its_permission(stack):
    clerk = stack.key("clerk")
    assert "low_stock" not in clerk.tools()
    assert clerk.refusal("low_stock")


def test_a_tools_failures(superuser):
    assert "below" in superuser.refusal("low_stock", below="a few")
    assert superuser.refusal("test_error_handling") == "Failed on purpose."
    assert "hunter2" not in superuser.refusal("crash")


def test_the_demos_refund_keeps_a_rep_to_their_own_orders(extended, model, thread):
    rep, order = extended.user("rep"), new_paid_order(extended.site, rep="rep-north")
    model.reply(Call("refund_order", order_id=order))
    model.reply("It is not yours.")
    resume = decision(interrupt(rep.run(thread, "Refund it"))["id"])
    assert str(order) in rep.run(thread, resume=resume).result()["error"]
    assert status_of(extended.site, order) == "paid"


def test_a_rust_program_registers_a_tool_of_its_own(launch, site, admin, model):
    variables = function_env(site, model) | launch.dynamodb().client_env
    model.reply(Call("count_words", text="one two three"))
    model.reply("Three.")
    with LambdaFunction(binary("examples/own_tool"), variables) as function:
        body = {"message": "How many words?", "grant": admin.grant()}
        assert Events(function.http.post(STREAM, json=body)).result() == 3
    assert {"count_words", "count_model"} <= model.requests[0].tools.keys()
