"""The bytes of instructions and tool definitions in each model call, from the real sidebars."""

import json
import shutil

from browser.conftest import LOOPBACK_ONLY
from harness.clients import STREAM
from playwright.sync_api import sync_playwright

from .contenders import Peer, Serve
from .figures import kilobytes, print_table
from .scene import ANSWER

PAGES = {
    "The admin's index": "/admin/",
    "A changelist": "/admin/shop/order/",
    "A change form": "/admin/shop/order/1/change/",
}


def measure(scene, options):
    serve = Serve(scene)
    contenders = [serve, *([Peer(scene)] if options.peer else [])]
    sizes = {label: [] for label in PAGES}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=LOOPBACK_ONLY
        )
        for contender in contenders:
            with contender.running():
                for label, path in PAGES.items():
                    ask_in_sidebar(browser, scene, f"http://127.0.0.1:{contender.port}", path)
                    sizes[label].append(kilobytes(scene.prompt_bytes()))
    with serve.running():
        sizes["The stream route"] = [kilobytes(stream_prompt_bytes(serve)), ""][: len(contenders)]
    head = ["KB", "Sideman", "Peer"][: len(contenders) + 1]
    print_table("Prompts", head, [[label, *cells] for label, cells in sizes.items()])


def stream_prompt_bytes(contender):
    scene = contender.scene
    body = json.dumps({"message": scene.count.text}).encode()
    _, content = contender.post(STREAM, scene.headers, body)
    assert "".join(ANSWER).encode() in content, content
    return scene.prompt_bytes()


def ask_in_sidebar(browser, scene, origin, path):
    with browser.new_context() as context:
        context.add_cookies(
            [{"name": name, "value": value, "url": origin} for name, value in scene.cookies.items()]
        )
        page = context.new_page()
        page.goto(origin + path)
        chat = page.locator("ag-ui-chat")
        chat.locator("[part~=launcher]").click()
        chat.locator("[part~=input]").fill(scene.count.text)
        chat.locator("[part~=input]").press("Enter")
        chat.get_by_text("".join(ANSWER)).first.wait_for()
