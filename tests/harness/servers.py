"""The `sideman` binary's servers."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .clients import KeyHolder, User
from .model import ScriptedModel
from .processes import CHECKOUT, Process, binary, free_port
from .site import SECRET, Site

LOCAL_AWS = {
    "AWS_REGION": "us-east-1",
    "AWS_ACCESS_KEY_ID": "local",
    "AWS_SECRET_ACCESS_KEY": "local",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def function_env(site: Site, model: ScriptedModel | None) -> dict[str, str]:
    """What a function needs to know, apart from where DynamoDB is."""
    return {
        **LOCAL_AWS,
        **(model.env if model else {}),
        "SIDEMAN_SITE_URL": f"{site.url}/sideman/",
        "SIDEMAN_SECRET": SECRET,
        "DATABASE_URL": site.database_url,
        "SIDEMAN_TURNS_PER_MINUTE": "1000000",
    }


class Sideman(Process):
    """`sideman serve`, which also forwards to the site."""

    def __init__(
        self,
        folder: Path,
        site: Site,
        model: ScriptedModel | None,
        env: Mapping[str, str | None] | None = None,
        port: int | None = None,
    ) -> None:
        port = port or free_port()
        command = [binary("sideman"), "serve", "--port", port, "--data-dir", folder / "data"]
        command += ["--proxy", site.url]
        # A browser test then sees the component as last built, without a new binary.
        if (component := CHECKOUT / "static" / "dist").exists():
            command += ["--component-dir", component]
        variables = {**function_env(site, model), **(env or {})}
        super().__init__(command, port, folder / "sideman.log", variables)
        self.site = site

    def user(self, username: str) -> User:
        return User(self.url, self.site.url, username)

    def key(self, username: str) -> KeyHolder:
        return KeyHolder(self.url, username)

    def logs(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.output().splitlines() if line.startswith("{")]


class DynamoDB(Process):
    """`sideman dynamodb`. Processes that are given `client_env` share it."""

    def __init__(self, folder: Path) -> None:
        port = free_port()
        command = [binary("sideman"), "dynamodb", "--port", port, "--data-dir", folder / "data"]
        super().__init__(command, port, folder / "dynamodb.log", LOCAL_AWS)
        self.client_env = {
            **LOCAL_AWS,
            "AWS_ENDPOINT_URL_DYNAMODB": self.url,
            "SIDEMAN_HISTORY_TABLE": "sideman",
        }
