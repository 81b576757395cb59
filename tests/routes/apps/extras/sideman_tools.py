"""Tools that only tests need. The two `test_` names are what the MCP conformance suite calls."""

import sideman
from django.http import HttpRequest


@sideman.tool
def whoami(request: HttpRequest) -> str:
    """Name the user."""
    return request.user.get_username()


@sideman.tool
def crash() -> None:
    """Fail with a message that must stay in the site's log."""
    raise RuntimeError("postgres://shop:hunter2@db/shop")


@sideman.tool
def test_simple_text() -> str:
    """Give a line of text."""
    return "A line of text."


@sideman.tool
def test_error_handling() -> None:
    """Fail on purpose."""
    raise sideman.ToolError("Failed on purpose.")
