"""Puts a question to a running Sideman, and marks the answer."""

import time
from dataclasses import dataclass

from harness import new_id
from harness.clients import AUDIT, json_of

from .marking import Declined
from .questions import Question


@dataclass(frozen=True)
class Outcome:
    """The calls, tokens and seconds are those of the marked turn."""

    question: Question
    expected: object
    is_right: bool
    text: str
    calls: list[dict]
    tokens: dict[str, int]
    seconds: float


def ask(user, site, question):
    expected = site.orm(question.answer.orm)
    session_id = new_id()
    for message in question.turns:
        started = time.monotonic()
        events = user.stream(message, session_id=session_id)
        seconds = time.monotonic() - started
        assert events.status == 200, events.one("error")["message"]
    calls = [
        {**start, "result": end["result"], "hint": end["meta"].get("hint")}
        for start, end in zip(events.all("tool_start"), events.all("tool_result"), strict=True)
    ]
    errors = [error["message"] for error in events.all("error")]
    text = errors[0] if errors else events.one("text")["content"]
    # A lucky guess is not an answer: a figure must follow a call that worked.
    is_founded = isinstance(question.answer, Declined) or any(
        not (isinstance(result, dict) and "error" in result) for result in events.results()
    )
    is_right = not errors and is_founded and question.answer.accepts(text, expected)
    record = json_of(user.http.post(AUDIT, json={}))["records"][0]
    assert record["session_id"] == session_id, record
    return Outcome(question, expected, is_right, text, calls, record["tokens"], seconds)
