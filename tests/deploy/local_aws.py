"""moto on loopback, and the template as a stack in it."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import boto3
from harness import CHECKOUT
from harness.lambda_runtime import AWS_VARIABLES
from moto.cloudformation.models import cloudformation_backends
from moto.core import DEFAULT_ACCOUNT_ID
from moto.moto_api._internal import moto_api_backend
from moto.server import ThreadedMotoServer
from moto_gaps import gaps_filled, resolve
from samtranslator.yaml_helper import yaml_parse

REGION = AWS_VARIABLES["AWS_REGION"]
CODE_BUCKET = "code"


def source_template() -> dict[str, Any]:
    """As `sam deploy` would send it, after uploading the code."""
    template: dict[str, Any] = yaml_parse((CHECKOUT / "template.yaml").read_text())
    for resource in template["Resources"].values():
        if "CodeUri" in resource["Properties"]:
            resource["Properties"]["CodeUri"] = f"s3://{CODE_BUCKET}/function.zip"
    return template


class LocalAws:
    def __init__(self, url: str) -> None:
        self.url = url
        self.session = boto3.Session(region_name=REGION)

    def client(self, service: Any) -> Any:
        return self.session.client(service)

    def upload_code(self) -> None:
        """An empty zip: moto runs no function, and the tests start the binaries themselves."""
        s3 = self.client("s3")
        location = {"LocationConstraint": REGION}
        s3.create_bucket(Bucket=CODE_BUCKET, CreateBucketConfiguration=location)
        s3.put_object(Bucket=CODE_BUCKET, Key="function.zip", Body=b"PK\5\6" + bytes(18))

    def apply(self, stack: str, parameters: dict[str, str]) -> None:
        """Creates or updates a stack as `sam deploy` does, through a change set."""
        client = self.client("cloudformation")
        exists = any(found["StackName"] == stack for found in client.describe_stacks()["Stacks"])
        template = source_template()
        defaults = {name: str(p.get("Default")) for name, p in template["Parameters"].items()}
        change = client.create_change_set(
            StackName=stack,
            ChangeSetName="deploy",
            ChangeSetType="UPDATE" if exists else "CREATE",
            TemplateBody=json.dumps(template),
            Parameters=[
                {"ParameterKey": name, "ParameterValue": value}
                for name, value in (defaults | parameters).items()
            ],
        )
        client.execute_change_set(ChangeSetName=change["Id"], StackName=stack)

    def properties(self, stack: str, resource: str) -> Any:
        """A resource's properties with references worked out, whether or not moto makes it."""
        found = cloudformation_backends[DEFAULT_ACCOUNT_ID][REGION].get_stack(stack)
        definition = found.template_dict["Resources"][resource]
        condition = definition.get("Condition")
        if condition and not found.resource_map.lazy_condition_map[condition]:
            return None
        return resolve(definition["Properties"], found.resource_map)

    def outputs(self, stack: str) -> dict[str, str]:
        (found,) = self.client("cloudformation").describe_stacks(StackName=stack)["Stacks"]
        return {output["OutputKey"]: output["OutputValue"] for output in found["Outputs"]}

    def store_secret(self, name: str, values: dict[str, str]) -> str:
        secrets = self.client("secretsmanager")
        return str(secrets.create_secret(Name=name, SecretString=json.dumps(values))["ARN"])


@contextmanager
def local_aws() -> Iterator[LocalAws]:
    """Meanwhile this process and its children have no other endpoint, profile or credentials."""
    for chatty in ("werkzeug", "moto", "samtranslator"):
        logging.getLogger(chatty).setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    # Only under this name does moto find the bucket in a template's URL.
    url = f"http://localhost:{server.get_host_and_port()[1]}"
    variables = {
        **{name: value for name, value in os.environ.items() if not name.startswith("AWS_")},
        **AWS_VARIABLES,
        "AWS_ENDPOINT_URL": url,
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "SAM_CLI_TELEMETRY": "0",
    }
    try:
        with patch.dict(os.environ, variables, clear=True), gaps_filled():
            aws = LocalAws(url)
            aws.upload_code()
            yield aws
    finally:
        server.stop()
        moto_api_backend.reset()
