"""Runs the real demo site and the real binaries for tests, with a scripted model.

The fixtures are in tests/conftest.py. Most tests share one stack for the session:

    def test_counting(model, stack):
        model.reply(Call("count_model", app_label="shop", model="Order"))   # one reply a call
        model.reply("There are ", "300.")                                   # text, in pieces
        events = stack.user("admin").stream("How many orders?")             # or rep, clerk
        assert events.result() == stack.site.orm("Order.objects.count()")
        assert model.requests[1].results == [300]

    stack.url                  one origin for the admin (/admin/) and the agent
    stack.user("rep")          a `User`, logged in: stream, history, threads, grant, cookies, http
    stack.key("rep")           a `KeyHolder`: ask, history, mcp, call (a tool through MCP), tools
    stack.site.orm(code)       runs Python in the site's Django; gives the last expression, as JSON
    stack.sideman.restart()    also stop(), kill(), start(), logs()

A test that needs other settings starts its own, and they stop with it. `module_launch` and
`session_launch` last longer; outside pytest, use `with Launcher() as launch`.

    stack = launch.stack(
        model,
        site_env={"DEMO_ADMIN": "unfold"},               # see infra/demo/demosite/settings.py
        settings='SIDEMAN["AUTO_CONFIRM"] = True',       # Python, appended to the demo's settings
        python_path=[folder_of_your_own_apps],           # their tables are made too
        env={"SIDEMAN_MAX_TOOL_CALLS": "2"},             # for `sideman serve`
        cross_origin=True,                               # the admin is then at stack.site.url
    )
    other = launch.sideman(stack.site, model)            # a second process for the same site
    other.key("admin").call("count_model", model="Order")

Each site has its own copy of a SQLite seed of 300 orders, unless `site_env` names a DATABASE_URL
(which `site.seed()` fills). Passwords are the user names. Binaries are in SIDEMAN_BIN_DIR, by
default target/debug. `harness.model` lists what a reply may hold.
"""

from .clients import KeyHolder, ToolResult, User, new_id
from .launcher import Launcher, Stack
from .model import Call, Cut, Delay, Gate, ModelRequest, Raw, ScriptedModel, Status, Usage
from .processes import CHECKOUT, Process, binary, free_port, wait_until
from .servers import LOCAL_AWS, DynamoDB, Sideman
from .site import SECRET, Site, access_key
from .sse import Event, Events, read_events

__all__ = [
    "CHECKOUT",
    "LOCAL_AWS",
    "SECRET",
    "Call",
    "Cut",
    "Delay",
    "DynamoDB",
    "Event",
    "Events",
    "Gate",
    "KeyHolder",
    "Launcher",
    "ModelRequest",
    "Process",
    "Raw",
    "ScriptedModel",
    "Sideman",
    "Site",
    "Stack",
    "Status",
    "ToolResult",
    "Usage",
    "User",
    "access_key",
    "binary",
    "free_port",
    "new_id",
    "read_events",
    "wait_until",
]
