"""Reads `text/event-stream` answers, and insists on the framing that the routes promise."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import httpx


class Event(NamedTuple):
    name: str  # on the AG-UI route, its `type`
    data: Any


def read_events(chunks: Iterable[bytes]) -> Iterator[Event]:
    """Yields events as they arrive. Comments, which are heartbeats, are skipped."""
    unread = b""
    for chunk in chunks:
        *frames, unread = (unread + chunk).split(b"\n\n")
        for frame in frames:
            assert b"\r" not in frame, f"lines must end in LF alone: {frame!r}"
            lines = [line for line in frame.decode().split("\n") if not line.startswith(":")]
            match [line.split(": ", 1) for line in lines]:
                case []:
                    pass
                case [["event", name], ["data", text]]:
                    yield Event(name, json.loads(text))
                case [["data", text]]:
                    data = json.loads(text)
                    yield Event(data["type"], data)
                case _:
                    raise AssertionError(f"not an event: {frame!r}")
    assert not unread, f"the stream ended inside an event: {unread!r}"


class Events(list[Event]):
    """A whole stream."""

    def __init__(self, response: httpx.Response) -> None:
        super().__init__(read_events([response.content]))
        self.response = response
        self.status = response.status_code

    @property
    def names(self) -> list[str]:
        return [event.name for event in self]

    def all(self, name: str) -> list[Any]:
        return [event.data for event in self if event.name == name]

    def one(self, name: str) -> Any:
        found = self.all(name)
        assert len(found) == 1, f"expected one {name} in {self}"
        return found[0]

    def results(self) -> list[Any]:
        """What the server tools gave, parsed, on either route."""
        texts = [data["result"] for data in self.all("tool_result")]
        texts += [data["content"] for data in self.all("TOOL_CALL_RESULT")]
        return [json.loads(text) for text in texts]

    def result(self) -> Any:
        results = self.results()
        assert len(results) == 1, f"expected one result in {self}"
        return results[0]
