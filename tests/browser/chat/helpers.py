import json


def ran(chat):
    """The arguments of every run of a tool from site_tools.js."""
    return json.loads(chat.page.evaluate("localStorage.ran ?? '[]'"))


def runs_of(page):
    """A list that grows with the body of each AG-UI run that the page starts."""
    runs = []

    def note(request):
        if request.url.endswith("/ag-ui/") and request.method == "POST":
            runs.append(request.post_data_json)

    page.on("request", note)
    return runs


def wait_for(page, event):
    """Waits for a threading.Event while Playwright goes on handling the page's requests."""
    for _ in range(400):
        if event.is_set():
            return
        page.wait_for_timeout(50)
    raise AssertionError("The scripted model never got there.")
