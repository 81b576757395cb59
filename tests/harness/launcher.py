"""Starts servers, and stops them all together."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .clients import KeyHolder, User
from .model import ScriptedModel
from .processes import Process, free_port
from .servers import DynamoDB, Sideman
from .site import Site, todays_seed

Variables = Mapping[str, str | None] | None


@dataclass(frozen=True)
class Stack:
    site: Site
    sideman: Sideman

    @property
    def url(self) -> str:
        return self.sideman.url

    def user(self, username: str) -> User:
        return self.sideman.user(username)

    def key(self, username: str) -> KeyHolder:
        return self.sideman.key(username)


class Launcher(ExitStack[None]):
    def folder(self) -> Path:
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="sideman-")))

    def start[Server: Process](self, server: Server) -> Server:
        self.callback(server.stop)
        server.start()
        return server

    def model(self) -> ScriptedModel:
        model = ScriptedModel()
        self.callback(model.stop)
        return model

    def site(
        self,
        env: Variables = None,
        settings: str = "",
        python_path: Sequence[Path] = (),
        threads: int = 4,
    ) -> Site:
        site = Site(self.folder(), env, settings, python_path, threads)
        if "DATABASE_URL" not in (env or {}):
            shutil.copy(todays_seed(), site.database_file)
            if python_path:
                site.manage("migrate", "--run-syncdb")
        return self.start(site)

    def sideman(
        self,
        site: Site,
        model: ScriptedModel | None = None,
        env: Variables = None,
        port: int | None = None,
    ) -> Sideman:
        return self.start(Sideman(self.folder(), site, model, env, port))

    def dynamodb(self) -> DynamoDB:
        return self.start(DynamoDB(self.folder()))

    def stack(
        self,
        model: ScriptedModel | None = None,
        env: Variables = None,
        site_env: Variables = None,
        cross_origin: bool = False,
        **site_options: Any,
    ) -> Stack:
        port = free_port()
        url = f"http://127.0.0.1:{port}" if cross_origin else ""
        site = self.site({"SIDEMAN_URL": url, **(site_env or {})}, **site_options)
        return Stack(site, self.sideman(site, model, env, port))
