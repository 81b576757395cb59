"""Child processes that listen on loopback."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]

# Nothing else is passed on, so that a developer's own keys and databases are never used.
INHERITED = ("PATH", "HOME", "LANG", "TMPDIR", "PYTHONPATH", "LD_LIBRARY_PATH")


def binary(name: str) -> Path:
    target = Path(os.environ.get("CARGO_TARGET_DIR") or CHECKOUT / "target")
    path = Path(os.environ.get("SIDEMAN_BIN_DIR") or target / "debug") / name
    if not path.exists():
        raise FileNotFoundError(f"No {path}: run `cargo build --workspace` or set SIDEMAN_BIN_DIR")
    return path.resolve()


def environment(variables: Mapping[str, str | None]) -> dict[str, str]:
    """A child's whole environment. A variable that is None is left unset."""
    merged = {**{name: os.environ.get(name) for name in INHERITED}, **variables}
    return {name: value for name, value in merged.items() if value is not None}


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition: Callable[[], object], seconds: float = 30) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still not true after {seconds} s: {condition}")
        time.sleep(0.02)


class Process:
    """A server in a process group of its own, with its output appended to `log`."""

    def __init__(
        self,
        command: Sequence[object],
        port: int,
        log: Path,
        env: Mapping[str, str | None] | None = None,
        cwd: Path = CHECKOUT,
    ) -> None:
        self.command = [str(word) for word in command]
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.log = log
        self.env = dict(env or {})
        self.cwd = cwd
        self.child: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int:
        assert self.child, "not running"
        return self.child.pid

    def start(self, seconds: float = 120) -> None:
        with self.log.open("ab") as log:
            child = self.child = subprocess.Popen(
                self.command,
                env=environment(self.env),
                cwd=self.cwd,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        wait_until(lambda: child.poll() is not None or is_listening(self.port), seconds)
        if child.poll() is not None:
            raise RuntimeError(f"{self.command[0]} ended with {child.returncode}:\n{self.output()}")

    def stop(self) -> None:
        if self.child:
            self.child.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.child.wait(3)
        self.kill()

    def kill(self) -> None:
        if self.child:
            with suppress(ProcessLookupError):
                os.killpg(self.child.pid, signal.SIGKILL)
            self.child.wait()
            self.child = None

    def restart(self) -> None:
        self.stop()
        self.start()

    def output(self) -> str:
        return self.log.read_text(errors="replace")
