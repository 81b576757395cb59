"""The template's parameters, checked here so that a slip does not cost a build."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import yaml

from . import CHECKOUT, DeployError

# Each of these is of no use without the other.
PAIRS = [("SubnetIds", "SecurityGroupIds"), ("DomainName", "CertificateArn")]


@cache
def declared() -> dict[str, Any]:
    """Those that an operator sets. SecretArn is that of the secret made for the stack."""
    template = yaml.load((CHECKOUT / "template.yaml").read_text(), yaml.BaseLoader)
    return {name: rules for name, rules in template["Parameters"].items() if name != "SecretArn"}


def variable_name(parameter: str) -> str:
    return "SIDEMAN" + re.sub("(?=[A-Z])", "_", parameter).upper()


def resolve(given: Mapping[str, str], deployed: Mapping[str, str]) -> dict[str, str]:
    """Every parameter's value. One that is left out stays as deployed; a blank one is reset."""
    values = {}
    for name, rules in declared().items():
        value = given.get(name, deployed.get(name)) or rules.get("Default")
        if value is None:
            raise DeployError(f"{variable_name(name)} is not set.")
        values[name] = tidy(name, value)
        check(name, values[name], rules)
    for first, second in PAIRS:
        if bool(values[first]) != bool(values[second]):
            raise DeployError(f"{variable_name(first)} and {variable_name(second)} go together.")
    if re.match(r"https?://(localhost|127\.[0-9.]+)[:/]", values["SiteUrl"]):
        raise DeployError("SIDEMAN_SITE_URL names this machine, which Lambda cannot reach.")
    return values


def tidy(name: str, value: str) -> str:
    items = value.replace(",", " ").split()
    if name == "SiteUrl":
        url = re.sub(r"^\w+://[^/]*", lambda origin: as_browsers_send(origin[0]), value)
        return url.rstrip("/") + "/"
    if name == "AllowedOrigins":
        return ",".join(map(as_browsers_send, items))
    if name == "DomainName":
        return value.lower()
    return ",".join(items) if declared()[name]["Type"] == "CommaDelimitedList" else value


def as_browsers_send(origin: str) -> str:
    """CloudFront and API Gateway take an origin letter for letter."""
    origin = origin.lower().rstrip("/")
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")


def check(name: str, value: str, rules: Mapping[str, Any]) -> None:
    if "AllowedValues" in rules:
        valid = value in rules["AllowedValues"]
        wanted = f"must be one of {', '.join(rules['AllowedValues'])}"
    else:
        items = value.split(",") if rules["Type"] == "CommaDelimitedList" else [value]
        valid = all(re.fullmatch(rules["AllowedPattern"], item) for item in items)
        wanted = rules["ConstraintDescription"]
    if not valid:
        raise DeployError(f"{variable_name(name)} {wanted}.")
