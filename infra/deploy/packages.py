"""Builds what is shipped."""

import re
import shutil
import tempfile
import zipfile
from pathlib import Path

from . import CHECKOUT, DeployError, run

DIST = CHECKOUT / "dist"
SAM_BUILD = CHECKOUT / ".aws-sam" / "build"
FUNCTIONS = {"sideman-stream": "StreamFunction", "sideman-sync": "SyncFunction"}
LAMBDA_GLIBC_MINOR = 34  # provided.al2023 has glibc 2.34


def build_component(output: Path) -> None:
    """Builds in a copy, so that a developer's node_modules is neither used nor changed."""
    with tempfile.TemporaryDirectory() as folder:
        built = shutil.ignore_patterns("node_modules", "dist")
        shutil.copytree(CHECKOUT / "static", folder, ignore=built, dirs_exist_ok=True)
        run("npm", "ci", "--omit=dev", "--prefix", folder)
        run("node", Path(folder, "build.mjs"), output)


def build_functions(architecture: str) -> None:
    run("sam", "build", "--parameter-overrides", f"Architecture={architecture}")
    for name, resource in FUNCTIONS.items():
        check_glibc(name, (SAM_BUILD / resource / "bootstrap").read_bytes())


def check_glibc(name: str, executable: bytes) -> None:
    """Otherwise the stack would deploy, and every request would fail."""
    needed = max(map(int, re.findall(rb"\0GLIBC_2\.([0-9]+)", executable)), default=0)
    if needed > LAMBDA_GLIBC_MINOR:
        raise DeployError(f"{name} needs glibc 2.{needed}; Lambda has 2.{LAMBDA_GLIBC_MINOR}.")


def build_zips(architecture: str) -> None:
    build_functions(architecture)
    DIST.mkdir(exist_ok=True)
    for name, resource in FUNCTIONS.items():
        # Its date is fixed, so the same binary gives the same zip.
        entry = zipfile.ZipInfo("bootstrap")
        entry.external_attr = 0o100755 << 16
        entry.compress_type = zipfile.ZIP_DEFLATED
        with zipfile.ZipFile(DIST / f"{name}-{architecture}.zip", "w") as archive:
            archive.writestr(entry, (SAM_BUILD / resource / "bootstrap").read_bytes())
