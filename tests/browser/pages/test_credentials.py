"""The grant that the sidebar carries: kept while fresh, renewed, and never another user's."""

import pytest
from playwright.sync_api import Error

GRANT = "async () => (await document.querySelector('ag-ui-chat').credentials({})).grant"


def test_a_grant_is_reused_until_it_nears_its_expiry(visit, stock):
    chat = visit(stock)
    first = chat.page.evaluate(GRANT)
    assert chat.page.evaluate(GRANT) == first
    chat.page.evaluate("{ const now = Date.now(); Date.now = () => now + 120_000; } 0")
    assert chat.page.evaluate(GRANT) != first


@pytest.mark.parametrize("readable", [True, False])
def test_a_new_csrf_token_is_picked_up(visit, stock, readable):
    chat = visit(stock)
    if not readable:  # as under CSRF_USE_SESSIONS
        chat.element.evaluate("chat => chat.removeAttribute('data-csrf-cookie')")
    chat.log_in(stock, "admin")
    refreshed = GRANT.replace("{}", "{ refresh: true }")
    assert chat.page.evaluate(refreshed).startswith("v1.")


def test_another_user_or_none_gets_no_grant_for_this_chat(visit, stock):
    chat = visit(stock)
    chat.page.evaluate(GRANT)
    chat.page.context.clear_cookies()
    with pytest.raises(Error, match="logged out"):
        chat.page.evaluate(GRANT)
    chat.log_in(stock, "clerk")
    with pytest.raises(Error, match="Another user"):
        chat.page.evaluate(GRANT)
