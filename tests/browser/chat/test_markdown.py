from harness import Gate
from playwright.sync_api import expect


def test_markdown_is_drawn(visit, stock, model):
    model.reply(
        "---\n## Sales\nOf order_line_total, **3** are `a<b` & 2 * 3 * 4.\n\n3. one\n4. two\n\n"
        "| Name | Total |\n|---|--:|\n| Ann | 5 |\n\n[Orders](/admin/shop/order/)"
    )
    chat = visit(stock)
    chat.ask("Report")
    answer = chat.part("assistant")
    expect(answer.get_by_role("link")).to_have_attribute("href", f"{stock.url}/admin/shop/order/")
    expect(answer.get_by_role("heading")).to_have_text("Sales")
    expect(answer.locator("p").first).to_have_text("Of order_line_total, 3 are a<b & 2 * 3 * 4.")
    expect(answer.locator("ol")).to_have_attribute("start", "3")
    expect(answer.get_by_role("cell", name="5")).to_have_css("text-align", "end")


def test_signs_that_are_not_markup_are_kept(visit, stock, model):
    lines = [
        "2*3*4 and price * quantity * 2",
        "count(*) and count(*)",
        "about ~5 to ~10",
        "cards ****1234 and ****5678",
        "customer__name and order__id, a_b_c",
        "-5 and +3, $4 and $5, [1] and <b>x</b>",
        r"C:\new\table",
    ]
    model.reply("\n\n".join([*lines, "*one* **two** ~~three~~ _four_"]))
    chat = visit(stock)
    chat.ask("Report")
    expect(chat.part("assistant").locator("p")).to_have_text([*lines, "one two three four"])


def test_a_models_text_makes_no_request_and_runs_nothing(visit, stock, model):
    gate = Gate()
    leak = f"{stock.url}/leak"
    model.reply(
        f"![chart]({leak}.png) <img src='{leak}.gif' onerror='window.hit = 1'>\n\n",
        f"<style>p {{ background: url({leak}.css) }}</style><video poster={leak}.jpg>\n\n",
        f"[click](javascript:window.hit=1) <iframe src={leak}></iframe> <img src={leak}.webp",
        gate,
        "> [our docs](https://elsewhere.example/?data=1) End",
    )
    chat = visit(stock)
    requested = []
    chat.page.on("request", lambda request: requested.append(request.url))
    chat.ask("Read that row")
    answer = chat.part("assistant")
    expect(answer).to_contain_text(".webp")
    gate.open()
    expect(answer).to_contain_text("our docs (elsewhere.example) End")
    assert answer.locator("img, style, video, iframe").count() == 0
    expect(answer.get_by_role("link")).to_have_text(["our docs"])
    assert [url for url in requested if "leak" in url] == []
    assert chat.page.evaluate("window.hit") is None


def test_copy_gives_the_markdown(visit, stock, model):
    model.reply("**Five** orders")
    chat = visit(stock, permissions=["clipboard-read", "clipboard-write"])
    chat.ask("How many?")
    chat.part("copy").click()
    expect(chat.element.get_by_role("status")).to_have_text("Copied")
    assert chat.page.evaluate("navigator.clipboard.readText()") == "**Five** orders"
