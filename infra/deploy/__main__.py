import argparse
import sys
from pathlib import Path

import boto3
from botocore.exceptions import BotoCoreError, ClientError

from . import DeployError, packages, rotation
from .config import read_config
from .secret import Secret
from .stack import Stack


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m infra.deploy")
    parser.add_argument("command", choices=["deploy", "secret", "rotate", "zips"])
    parser.add_argument("--config", type=Path, default=Path("deploy.env"))
    parser.add_argument("--step", default="", help="for rotate: 1, 2, 3 or now")
    parser.add_argument("--architecture", default="x86_64", choices=["x86_64", "arm64"])
    options = parser.parse_args(arguments)
    if options.command == "zips":
        packages.build_zips(options.architecture)
        return

    config = read_config(options.config)
    session = boto3.Session(region_name=config.region)
    secret = Secret(session, config.stack)
    if options.command == "deploy":
        outputs = Stack(session, config.stack).deploy(config, secret)
        print_settings(outputs["Url"], secret)
        if "cloudfront.net" not in outputs["Url"]:
            print(f"Point your domain at {outputs['DistributionDomain']} with a CNAME record.")
        return
    if options.command == "rotate":
        rotation.take_step(secret, options.step)
        print("Give the site these values, and restart it.", file=sys.stderr)
    print(secret.site_variables())


def print_settings(url: str, secret: Secret) -> None:
    # What is not a terminal may well be a CI job's log.
    variables = secret.site_variables() if sys.stdout.isatty() else "(`make secret` prints them)"
    print(f"""
Deployed. Put this in the site's settings, after `import os`:

SIDEMAN = {{
    "URL": "{url}",
    "SECRET": os.environ["SIDEMAN_SECRET"],
    "SECRET_FALLBACKS": os.environ.get("SIDEMAN_SECRET_FALLBACK", "").split(),
}}

Put these in the site's environment:

{variables}

Restart the site, and run `python manage.py sideman_doctor` there.""")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (DeployError, BotoCoreError, ClientError) as error:
        sys.exit(f"error: {error}")
