"""Stands between the function and a service, to count round trips and to make them slower."""

import queue
import socket
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit


class Relay:
    """A round trip is a new connection, or bytes from the caller that follow an answer."""

    def __init__(self, url):
        parts = urlsplit(url)
        self.target = (parts.hostname, parts.port)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f":{parts.port}", f":{self.listener.getsockname()[1]}")
        self.delay = 0
        self.round_trips = 0
        in_background(self._accept)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def _accept(self):
        while True:
            caller, _ = self.listener.accept()
            Link(self, caller, socket.create_connection(self.target))


class Link:
    def __init__(self, relay, caller, service):
        self.relay, self.caller, self.service = relay, caller, service
        for end in (caller, service):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        relay.round_trips += 1
        self.connected = time.perf_counter() + relay.delay
        self.is_answered = True
        self.in_flight = queue.SimpleQueue()
        for work in (self._take_requests, self._deliver_requests, self._pass_answers):
            in_background(work)

    def _take_requests(self):
        with suppress(OSError):
            while data := self.caller.recv(1 << 18):
                now = time.perf_counter()
                if self.is_answered:
                    self.is_answered = False
                    self.relay.round_trips += 1
                self.in_flight.put((max(now, self.connected) + self.relay.delay, data))
        self.in_flight.put(None)

    def _deliver_requests(self):
        for due, data in iter(self.in_flight.get, None):
            if (wait := due - time.perf_counter()) > 0:
                time.sleep(wait)
            self.service.sendall(data)
        self.service.shutdown(socket.SHUT_RDWR)

    def _pass_answers(self):
        with self.caller, self.service:
            while data := self.service.recv(1 << 18):
                self.is_answered = True
                self.caller.sendall(data)


def in_background(work):
    def run():
        with suppress(OSError):  # either end may hang up at any moment
            work()

    threading.Thread(target=run, daemon=True).start()
