"""What `make demo` and `make watch` run, from their first line of output to Ctrl-C."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from harness import CHECKOUT, LOCAL_AWS, Gate, KeyHolder, User, binary, wait_until
from harness.clients import STREAM
from harness.processes import environment
from harness.site import DEMO

from .scripts import count_orders

# With other build settings than the tests' own, cargo would compile everything again.
BUILD_SETTINGS = {
    name: value for name, value in os.environ.items() if name.startswith(("CARGO_", "RUST"))
}


@contextmanager
def launched(module, folder, env, *arguments):
    """Yields the launcher's output. Afterwards sends Ctrl-C, and checks that nothing is left."""
    variables = {
        **LOCAL_AWS,
        **BUILD_SETTINGS,
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONPATH": f"{DEMO}:{CHECKOUT / 'companion'}",
        "SIDEMAN_BIN_DIR": str(binary("sideman").parent),
        "DEMO_DIR": str(folder),
        "DEMO_ORDERS": "40",
        "DEMO_PORT": "0",
        "DEMO_LOCAL_MODEL": "no",
    }
    log = folder / "output"
    with log.open("w") as output:
        command = [sys.executable, "-m", module, *arguments]
        launcher = subprocess.Popen(
            command, env=environment(variables | env), cwd=CHECKOUT, stdout=output, stderr=output
        )
    try:
        wait_until(lambda: "Ctrl-C" in log.read_text() or launcher.poll() is not None, 120)
        assert launcher.poll() is None, log.read_text()
        yield log.read_text()
        started = descendants(launcher.pid)
    finally:
        launcher.send_signal(signal.SIGINT)
        launcher.wait(30)
    assert launcher.returncode == 0 and "Traceback" not in log.read_text()
    assert started
    wait_until(lambda: not started & living().keys())


def living():
    """Each process's parent."""
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    rows = map(str.split, table.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def descendants(ancestor):
    children = {pid for pid, parent in living().items() if parent == ancestor}
    return children.union(*map(descendants, children))


def origin(label, output):
    return re.search(rf"{label} +(http://[\d.:]+)", output)[1]


def test_the_demo_uses_the_provider_in_the_environment_but_not_its_database(tmp_path, model):
    leftover = tmp_path / "another-project.sqlite3"
    env = {**model.env, "DATABASE_URL": f"sqlite:///{leftover}"}
    with launched("launch.demo", tmp_path, env) as output:
        url = origin("Open", output)
        user = User(url, url, "admin")
        user.http.headers["Origin"] = url
        model.reply(count_orders())
        model.reply("Forty.")
        assert user.stream("How many orders?").result() == 40
        assert user.http.get("/cfg/mcp/static/loader.js").status_code == 200
    assert not leftover.exists()


def test_with_no_ollama_the_admin_still_opens(tmp_path):
    env = {"DEMO_LOCAL_MODEL": None, "PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    with launched("launch.demo", tmp_path, env) as output:
        assert "Ollama is not installed" in output
        url = origin("Open", output)
        user = User(url, url, "admin")
        assert user.http.get("/admin/").status_code == 200
        assert user.threads("list")["notice"]


def test_under_cargo_lambda_watch_events_arrive_before_the_turn_ends(tmp_path, model, thread):
    with launched("launch.watch", tmp_path, model.env, "--ignore-changes") as output:
        url = origin("Routes", output)
        user, key = User(url, origin("Site", output), "admin"), KeyHolder(url, "admin")
        user.http.timeout = key.http.timeout = 240  # the first request waits for `cargo run`
        model.reply(count_orders())
        model.reply("Forty", gate := Gate(), " orders.")
        with user.live(STREAM, {"message": "How many?", "session_id": thread}) as events:
            assert next(events).name == "tool_start"
            assert next(events).data["result"] == "40"
            assert next(events) == ("delta", {"content": "Forty"})
            gate.open()
            assert [event.name for event in events] == ["delta", "text", "done"]
        assert key.history(thread)[-1]["content"] == "Forty orders."
        assert key.call("count_model", model="Order") == 40
