"""The sidebar on another origin: it carries a grant, and CORS lets only the site read."""

import pytest
from harness import Events
from harness.clients import AG_UI, EXPORT, HISTORY, STREAM, THREADS, http_client


def preflight(url, path, origin):
    headers = {
        "Origin": origin,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "content-type",
    }
    return http_client(url).options(path, headers=headers)


def test_a_grant_is_enough_with_no_cookie(stack, rep, model, thread):
    browser = http_client(stack.url, headers={"Origin": stack.site.url})
    body = {"session_id": thread, "grant": rep.grant()}
    model.reply("Hello, rep.")
    response = browser.post(STREAM, json={"message": "Hello", **body})
    assert Events(response).one("text") == {"content": "Hello, rep."}
    assert response.headers["Access-Control-Allow-Origin"] == stack.site.url
    assert browser.post(HISTORY, json=body).json()["messages"] == rep.history(thread) != []


@pytest.mark.parametrize("path", [STREAM, AG_UI, HISTORY, THREADS, EXPORT])
def test_only_the_sites_origin_is_allowed(stack, path):
    allowed = preflight(stack.url, path, stack.site.url)
    assert allowed.is_success
    assert allowed.headers["Access-Control-Allow-Origin"] == stack.site.url
    for other in ("https://elsewhere.example", f"{stack.site.url}0", "null"):
        assert "Access-Control-Allow-Origin" not in preflight(stack.url, path, other).headers


def test_a_site_on_this_machine_may_be_opened_as_localhost(stack):
    origin = stack.site.url.replace("127.0.0.1", "localhost")
    assert preflight(stack.url, AG_UI, origin).headers["Access-Control-Allow-Origin"] == origin


def test_the_site_can_read_a_refusal(stack):
    response = http_client(stack.url).post(THREADS, json={}, headers={"Origin": stack.site.url})
    assert response.is_client_error
    assert response.headers["Access-Control-Allow-Origin"] == stack.site.url


def test_more_origins_can_be_allowed(launch, site):
    origin = "https://admin.example"
    sideman = launch.sideman(site, env={"SIDEMAN_ALLOWED_ORIGINS": f"https://a.example, {origin}/"})
    assert preflight(sideman.url, AG_UI, origin).headers["Access-Control-Allow-Origin"] == origin


def test_the_admin_names_a_loader_that_the_site_may_import(stack, admin):
    assert "/cfg/mcp/static/loader.js" in admin.http.get("/admin/").text
    headers = {"Origin": stack.site.url}
    loader = http_client(stack.url).get("/cfg/mcp/static/loader.js", headers=headers)
    assert "javascript" in loader.headers["Content-Type"]
    assert loader.headers["Access-Control-Allow-Origin"] in ("*", stack.site.url)
