"""MCP, through the official client and the official conformance suite."""

import asyncio
import json
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2
import pytest
from harness import access_key
from harness.clients import MCP, http_client
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

CONFORMANCE = Path(__file__).with_name("node") / "node_modules" / ".bin" / "conformance"
DEPLOYED_HOST = "abc123.execute-api.eu-west-1.amazonaws.com"

# The others need sessions, resources, prompts, logging, sampling or tools that return media.
SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "tools-call-simple-text",
    "tools-call-error",
]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize(
    "headers",
    [
        {"X-MCP-Access-Key": access_key("rep")},
        {"Authorization": f"Bearer {access_key('rep')}", "Host": DEPLOYED_HOST},
    ],
    ids=["key", "bearer under a deployed host"],
)
def test_the_official_client_lists_and_calls_tools(stack, site, headers, mode):
    async def session():
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(stack.url + MCP, http_client=http), mode=mode) as client,
        ):
            return (
                await client.list_tools(),
                await client.call_tool("count_model", {"app_label": "shop", "model": "Order"}),
                await client.call_tool("count_model", {"app_label": "auth", "model": "User"}),
            )

    listing, counted, refused = asyncio.run(session())
    tools = {tool.name: tool for tool in listing.tools}
    assert tools["count_model"].annotations.read_only_hint is True
    own = site.orm("Order.objects.filter(rep__username='rep').count()")
    assert (json.loads(counted.content[0].text), counted.is_error) == (own, False)
    assert "shop_order" in counted.meta["sideman"]["sql"]
    assert refused.is_error


def test_only_what_is_known_to_read_is_hinted_as_read_only(key):
    hints = {name: tool["annotations"]["readOnlyHint"] for name, tool in key.tools().items()}
    assert hints["query_model"] and hints["list_urls"]
    assert not hints.get("refund_order")


def test_it_keeps_no_session(key):
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    response = key.mcp("initialize", hello)
    assert response.json()["result"]["protocolVersion"] == "2025-06-18"
    assert "Mcp-Session-Id" not in response.headers
    assert key.http.get(MCP, headers={"Accept": "text/event-stream"}).status_code == 405


def test_a_refusal_names_the_scheme(stack):
    response = http_client(stack.url).post(MCP, json={})
    assert response.status_code == 401
    assert response.headers["WWW-Authenticate"].startswith("Bearer")


@contextmanager
def relay(url, added):
    """The suite cannot send headers of ours, so this adds them on the way to `url`."""
    upstream = http_client(url)

    class Relay(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {name.lower(): value for name, value in self.headers.items()} | added
            response = upstream.request(self.command, self.path, content=body, headers=headers)
            self.send_response_only(response.status_code)
            self.send_header("Content-Type", response.headers.get("Content-Type", "text/plain"))
            self.end_headers()
            self.wfile.write(response.content)

        do_GET = do_POST = do_DELETE = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("scenario", "host"),
    [
        *((scenario, host) for scenario in SCENARIOS for host in (None, DEPLOYED_HOST)),
        ("dns-rebinding-protection", None),
    ],
)
def test_conformance(extended, tmp_path, scenario, host):
    headers = {"x-mcp-access-key": access_key("admin")} | ({"host": host} if host else {})
    with relay(extended.url, headers) as url:
        command = [CONFORMANCE, "server", "--url", url + MCP, "--scenario", scenario]
        run = subprocess.run([*command, "-o", tmp_path], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    [report] = tmp_path.rglob("checks.json")
    statuses = {check["status"] for check in json.loads(report.read_text())}
    assert "SUCCESS" in statuses and "FAILURE" not in statuses, run.stdout
