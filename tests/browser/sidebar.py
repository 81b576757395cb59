"""One `<ag-ui-chat>`, worked as a person would, through its public parts."""

from playwright.sync_api import expect


class Sidebar:
    def __init__(self, page, selector="ag-ui-chat"):
        self.page = page
        self.element = page.locator(selector).first

    def part(self, name):
        return self.element.locator(f"[part~={name}]")

    def log_in(self, stack, username):
        cookies = stack.user(username).cookies.items()
        self.page.context.add_cookies(
            [{"name": name, "value": value, "url": stack.url} for name, value in cookies]
        )

    def open(self):
        self.part("launcher").click()
        expect(self.part("input")).to_be_focused()

    def ask(self, text):
        expect(self.part("messages")).to_have_attribute("aria-busy", "false")
        self.part("input").fill(text)
        self.part("input").press("Enter")

    def expect_answer(self, text):
        """Waits, across any page loads, until the turn has ended with this text."""
        expect(self.part("assistant").last).to_have_text(text)
        self.expect_idle()

    def expect_idle(self):
        expect(self.part("messages")).to_have_attribute("aria-busy", "false")

    def decide(self, button, wording=""):
        """Presses `confirm`, `allow-edits` or `decline` on the card that has this wording."""
        card = self.part("confirmation").filter(has_text=wording)
        card.locator(f"[part~={button}]").click()
