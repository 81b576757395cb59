"""The stack's secret. It is made outside CloudFormation, which so never sees a value."""

import json
from collections.abc import Mapping
from datetime import datetime
from secrets import token_urlsafe

import boto3

from . import DeployError


def new_shared_secret() -> str:
    return token_urlsafe(48)


class Secret:
    def __init__(self, session: boto3.Session, stack: str) -> None:
        self._client = session.client("secretsmanager")
        self.name = f"sideman/{stack}/settings"
        self.arn = ""
        self.values: dict[str, str] = {}
        self.changed: datetime | None = None
        try:
            stored = self._client.get_secret_value(SecretId=self.name)
        except self._client.exceptions.ResourceNotFoundException:
            return
        self.arn, self.changed = stored["ARN"], stored["CreatedDate"]
        try:
            self.values = dict(json.loads(stored["SecretString"]))
        except (KeyError, TypeError, ValueError):
            raise DeployError(f"The secret {self.name} does not hold a JSON object.") from None

    def with_changes(self, changes: Mapping[str, str]) -> dict[str, str]:
        """A blank value removes its variable."""
        return {name: value for name, value in {**self.values, **changes}.items() if value != ""}

    def update(self, changes: Mapping[str, str]) -> None:
        values = self.with_changes(changes)
        values.setdefault("SIDEMAN_SECRET", new_shared_secret())
        text = json.dumps(values, indent=2, sort_keys=True)
        if not self.arn:
            self.arn = self._client.create_secret(Name=self.name, SecretString=text)["ARN"]
        elif values != self.values:
            self._client.put_secret_value(SecretId=self.arn, SecretString=text)
        self.values = values

    def shared(self) -> tuple[str, str]:
        """The secret that both sides sign with, and the one that they accept as well."""
        if "SIDEMAN_SECRET" not in self.values:
            raise DeployError(f"There is no secret in {self.name}. Run `make deploy` first.")
        return self.values["SIDEMAN_SECRET"], self.values.get("SIDEMAN_SECRET_FALLBACK", "")

    def site_variables(self) -> str:
        return "SIDEMAN_SECRET={}\nSIDEMAN_SECRET_FALLBACK={}".format(*self.shared())
