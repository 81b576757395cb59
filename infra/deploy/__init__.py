"""What `make deploy`, `make secret`, `make rotate` and `make dist` run. See docs/deploy.md."""

import os
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


class DeployError(Exception):
    """Something for the operator to put right. Its text never holds a secret."""


def run(*command: str | Path) -> None:
    """Runs a tool in the checkout, with its output left on the terminal."""
    try:
        variables = os.environ | {"SAM_CLI_TELEMETRY": "0"}
        subprocess.run(command, cwd=CHECKOUT, env=variables, check=True)
    except FileNotFoundError:
        raise DeployError(f"`{command[0]}` is not installed.") from None
    except subprocess.CalledProcessError:
        raise DeployError(f"`{command[0]} {command[1]}` failed; its output is above.") from None
