"""A Django site and `sideman serve`, running together."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.harness.databases import free_port

ROOT = Path(__file__).parents[2]
DJANGO_SIDE = Path(__file__).parent / "django_side"
SECRET = "a secret that is only for the differential tests"


class Refused(Exception):
    """A tool's error."""


@dataclass
class Django:
    process: subprocess.Popen
    port: int

    def run(self, function, *arguments):
        """Call a function of `django_side`, by its dotted name, inside the site."""
        print(json.dumps([function, *arguments]), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline())
        assert "error" not in reply, reply["error"]
        return reply["result"]


@dataclass
class Sideman:
    client: httpx.Client
    pid: int

    def reply(self, user, tool, arguments):
        """All that an MCP client is told: `result` or `error`, and `meta`."""
        call = {"name": tool, "arguments": arguments}
        response = self.client.post(
            "/cfg/mcp/",
            json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
            headers={"X-MCP-Access-Key": f"{user}-key-for-the-differential-tests"},
        )
        assert response.status_code == 200 and "result" in response.json(), response.text
        result = response.json()["result"]
        content = json.loads(result["content"][0]["text"])
        meta = result.get("_meta", {}).get("sideman", {})
        return (content if result.get("isError") else {"result": content}) | {"meta": meta}

    def call(self, tool, model=None, user="boss", **arguments):
        reply = self.reply(user, tool, ({"model": model} if model else {}) | arguments)
        if "error" in reply:
            raise Refused(reply["error"])
        return reply["result"]

    def refusal(self, tool, model=None, user="boss", **arguments):
        reply = self.reply(user, tool, ({"model": model} if model else {}) | arguments)
        assert "error" in reply, reply
        return reply["error"]

    def keys(self, model, **arguments):
        return [row["pk"] for row in self.call("query_model", model, fields=["pk"], **arguments)]


@contextmanager
def django(settings, python=(sys.executable,), **environment):
    environment |= {
        "DJANGO_SETTINGS_MODULE": settings,
        "PYTHONPATH": str(ROOT / "companion"),
        "SIDEMAN_SECRET": SECRET,
    }
    with started([*python, DJANGO_SIDE / "worker.py"], environment, subprocess.PIPE) as process:
        yield Django(process, int(process.stdout.readline()))


@contextmanager
def sideman(site, folder, **environment):
    binary = Path(os.environ.get("SIDEMAN_BIN_DIR", ROOT / "target/debug"), "sideman")
    environment |= {
        "SIDEMAN_SITE_URL": f"http://127.0.0.1:{site.port}/sideman/",
        "SIDEMAN_SECRET": SECRET,
        "SIDEMAN_TURNS_PER_MINUTE": "1000000",
        "TZ": "Pacific/Kiritimati",  # The process's own zone must change nothing.
    }
    port, log = free_port(), folder / "sideman.log"
    command = [binary, "serve", "--port", str(port), "--data-dir", folder / "data"]
    with log.open("w") as output, started(command, environment, output) as process:
        while "listening on" not in log.read_text():
            assert process.poll() is None, log.read_text()
            time.sleep(0.02)
        accept = {"Accept": "application/json, text/event-stream"}
        with httpx.Client(
            base_url=f"http://127.0.0.1:{port}", headers=accept, timeout=60
        ) as client:
            yield Sideman(client, process.pid)


@contextmanager
def started(command, environment, output):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    with subprocess.Popen(
        command, env=inherited | environment, stdin=subprocess.PIPE, stdout=output, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()
