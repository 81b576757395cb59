"""Real Chromium on the demo shop's admin, with the scripted model behind the sidebar.

    def test_counting(visit, stock, model):
        model.reply("There are 300.")
        chat = visit(stock, "/admin/shop/order/")      # logged in as admin, with the chat open
        chat.ask("How many orders?")
        chat.expect_answer("There are 300.")

The sites are `stock`, `unfold`, `each_admin` (both in turn) and `strict`. Tests share them, and
their data. A test fails if a script throws.
"""

import shutil
import subprocess

import pytest
from harness import CHECKOUT, Launcher
from playwright.sync_api import expect, sync_playwright

from .sidebar import Sidebar

PATIENCE_MS = 30_000
# The first is the same engine without the browser's own windows, which cost most of a test's time.
BROWSERS = ["chromium-headless-shell", "chromium", "google-chrome"]
# Neither Chromium's own services nor a page under test can reach past this machine.
LOOPBACK_ONLY = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@pytest.fixture(scope="package")
def component():
    """The folder of the built component, which `sideman serve` is given."""
    subprocess.run(["node", "build.mjs"], cwd=CHECKOUT / "static", check=True)
    return CHECKOUT / "static" / "dist"


# Not for the session: Playwright holds this thread's event loop, which other suites need.
@pytest.fixture(scope="package")
def browser(component):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        # With none on PATH, this is the one from `playwright install chromium`.
        path = next(filter(None, map(shutil.which, BROWSERS)), None)
        yield playwright.chromium.launch(executable_path=path, args=LOOPBACK_ONLY)


@pytest.fixture(scope="package")
def sites(component):
    with Launcher() as launcher:
        yield launcher


@pytest.fixture(scope="package")
def stock(sites, session_model):
    return sites.stack(session_model)


@pytest.fixture(scope="package")
def unfold(sites, session_model):
    return sites.stack(session_model, site_env={"DEMO_ADMIN": "unfold"})


@pytest.fixture(scope="package")
def strict(sites, session_model):
    """The stock admin under a CSP without unsafe-inline, with the agent on another origin."""
    return sites.stack(session_model, site_env={"DEMO_CSP": "strict"}, cross_origin=True)


@pytest.fixture(params=["stock", "unfold"])
def each_admin(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def visit(browser, model):
    """Opens a page in a new profile. `options` are those of Playwright's `new_context`."""
    contexts, errors = [], []

    def visit(stack, path="/admin/", user="admin", open=True, **options):
        origin = stack.site.url if stack.site.env["SIDEMAN_URL"] else stack.url
        defaults = {"viewport": {"width": 1440, "height": 900}, "reduced_motion": "reduce"}
        context = browser.new_context(base_url=origin, **{**defaults, **options})
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda thrown: errors.append(thrown.error.stack or thrown.error))
        chat = Sidebar(context.new_page())
        chat.log_in(stack, user)
        chat.page.goto(path)
        if open:
            chat.open()
        return chat

    yield visit
    for context in contexts:
        context.close()
    assert errors == []
