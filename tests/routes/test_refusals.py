"""Who is turned away, and which requests are. None of them reaches the model."""

import time

import pytest
from harness import SECRET, Events, access_key
from harness.clients import (
    AG_UI,
    AGENT,
    AUDIT,
    EXPORT,
    HISTORY,
    MCP,
    STREAM,
    THREADS,
    http_client,
    run_input,
)

from .scripts import assert_refused

HELLO = {"message": "Hello"}
BROWSER_ROUTES = {
    STREAM: HELLO,
    AG_UI: run_input("thread", "Hello"),
    HISTORY: {"session_id": "thread"},
    THREADS: {"action": "list"},
    AUDIT: {},
    EXPORT: {"name": "query_model", "arguments": {"model": "Tag"}},
}
each_browser_route = pytest.mark.parametrize(("path", "body"), BROWSER_ROUTES.items())


@pytest.fixture(autouse=True)
def the_model_is_never_asked(model):
    yield
    assert model.requests == []


@pytest.fixture
def stranger(stack):
    return http_client(stack.url)


@pytest.fixture(scope="module")
def strict(module_launch, session_model):
    """Superusers only, which is the default, and grants that last two seconds."""
    settings = 'del SIDEMAN["USERS"]; SIDEMAN["GRANT_SECONDS"] = 2'
    return module_launch.stack(session_model, settings=settings)


def with_grant(path, body, grant):
    return body | ({"forwardedProps": {"grant": grant}} if path == AG_UI else {"grant": grant})


def refusal(response):
    """The status, once the body is seen to have its route's shape."""
    path = response.request.url.path
    if path == STREAM:
        assert assert_refused(Events(response), response.status_code)
    elif path == AG_UI:
        assert Events(response).one("RUN_ERROR")["message"]
    else:
        assert response.json()["error"]
    assert SECRET not in response.text and "Traceback" not in response.text
    return response.status_code


@each_browser_route
def test_nobody_is_logged_in(stranger, path, body):
    assert refusal(stranger.post(path, json=body)) == 401


@each_browser_route
@pytest.mark.parametrize("token", [None, "x" * 32])
def test_a_cookie_needs_its_csrf_token(stranger, admin, path, body, token):
    stranger.cookies = admin.cookies
    headers = {"X-CSRFToken": token} if token else {}
    assert refusal(stranger.post(path, json=body, headers=headers)) == 403


def test_a_good_login_does_not_vouch_for_a_request_from_another_origin(admin):
    own = {"Origin": str(admin.http.base_url).rstrip("/")}
    assert admin.http.post(THREADS, json={"action": "list"}, headers=own).is_success
    for headers in (
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "http://rebound.example", "Host": "rebound.example"},
    ):
        headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in admin.cookies.items())
        assert refusal(admin.http.post(STREAM, json=HELLO, headers=headers)) == 403


@each_browser_route
def test_a_grant_that_was_altered(stranger, admin, path, body):
    grant = admin.grant()
    altered = grant[:40] + ("A" if grant[40] != "A" else "B") + grant[41:]
    assert refusal(stranger.post(path, json=with_grant(path, body, altered))) == 401


def test_a_logged_in_customer(stack, site):
    customer = stack.user("clerk")
    site.orm("User.objects.filter(username='clerk').update(is_staff=False)")
    try:
        assert refusal(customer.http.post(STREAM, json=HELLO)) == 403
        assert refusal(customer.http.get(HISTORY)) == 403
    finally:
        site.orm("User.objects.filter(username='clerk').update(is_staff=True)")


def test_staff_are_not_enough_by_default(strict):
    assert refusal(strict.user("rep").http.post(STREAM, json=HELLO)) == 403
    assert refusal(strict.key("rep").ask("Hello")) == 403
    assert strict.key("rep").mcp("tools/list").status_code == 403


def test_a_grant_expires_and_a_logout_takes_effect_within_its_life(strict):
    user, anyone = strict.user("admin"), http_client(strict.url)
    body = {"action": "list", "grant": user.grant()}
    assert user.threads("list") == {"threads": []}
    strict.site.orm("Session.objects.all().delete()")
    time.sleep(2.1)
    assert refusal(anyone.post(THREADS, json=body)) == 401
    assert refusal(user.http.post(STREAM, json=HELLO)) == 401


def test_a_grant_from_another_site_with_the_same_secret(stranger, extended):
    grant = extended.user("admin").grant()
    assert refusal(stranger.post(STREAM, json=HELLO | {"grant": grant})) == 401


@pytest.mark.parametrize("path", [AGENT, HISTORY, MCP])
@pytest.mark.parametrize("wrong", ["", "wrong", access_key("admin")[:-1], SECRET])
def test_a_wrong_key(stranger, path, wrong):
    assert refusal(stranger.post(path, json=HELLO, headers={"X-MCP-Access-Key": wrong})) == 401


@pytest.mark.parametrize("path", [AGENT, MCP])
def test_key_routes_take_no_cookie_and_no_grant(admin, path):
    assert refusal(admin.http.post(path, json=HELLO | {"grant": admin.grant()})) == 401


@pytest.mark.parametrize("path", [STREAM, AG_UI])
def test_streaming_routes_take_no_key(key, path):
    assert refusal(key.http.post(path, json=BROWSER_ROUTES[path])) == 401


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{not json",
        b"[]",
        b"{}",
        b'{"message": 7}',
        b'{"message": "  "}',
        b'{"message": "\xff"}',
        b'{"message": "Hello", "session_id": ["a"]}',
        b'{"message": "Hello", "session_id": "%s"}' % (b"x" * 5000),
        b"[" * 100_000,
    ],
    ids=lambda body: repr(body[:40]),
)
def test_a_bad_body(admin, key, body):
    headers = {"Content-Type": "application/json"}
    assert refusal(admin.http.post(STREAM, content=body, headers=headers)) == 400
    assert refusal(admin.http.post(AG_UI, content=body, headers=headers)) == 400
    assert refusal(key.http.post(AGENT, content=body, headers=headers)) == 400


def test_a_message_over_100_kb(admin, key):
    message = "é" * 52_000
    assert "100 KB" in assert_refused(admin.stream(message), 413)
    assert admin.run("thread", message).one("RUN_ERROR")["code"] == "too_large"
    assert refusal(key.ask(message)) == 413


def test_a_body_over_1_mb(admin, key):
    padding = "x" * 1_100_000
    assert "1 MB" in assert_refused(admin.stream("Hello", padding=padding), 413)
    assert refusal(key.ask("Hello", padding=padding)) == 413


def test_django_is_down(launch, model):
    stack = launch.stack(model)
    user = stack.user("admin")
    stack.site.stop()
    assert refusal(user.http.post(STREAM, json=HELLO)) == 503
    assert refusal(stack.key("admin").ask("Hello")) == 503
