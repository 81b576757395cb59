"""What the sidebar adds to each call of the model, as the model's server receives it."""

import json


def size(value):
    return len(json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode())


def fixed_part(request):
    return size(request.body["tools"]) + size(request.contents("system")[0])


def test_no_page_makes_the_prompt_large(visit, each_admin, model):
    model.respond = lambda request: ["Hello."]
    each_admin.user("admin").stream("Hello")
    without_a_page = fixed_part(model.requests[-1])
    chat, totals = visit(each_admin), {}
    for path in ("order/", "product/", "order/1/change/", "customer/1/change/"):
        chat.page.goto(f"/admin/shop/{path}")
        chat.part("new-chat").click()
        chat.ask(path)
        chat.expect_answer("Hello.")
        assert "navigate_to" in model.requests[-1].tools
        totals[path] = fixed_part(model.requests[-1])
    assert without_a_page < 8_000
    assert max(totals.values()) - without_a_page <= 4_000, totals
