"""`make rehearse`: the real `make deploy`, release build and SAM CLI included, against moto.

It takes too long for `make test`, which does not collect this file.
"""

import io
import json
import os
import subprocess
import sys
import time
import zipfile

import pytest
from gateway import BINARIES
from harness import CHECKOUT

pytestmark = pytest.mark.timeout(0)

FIRST = """
SIDEMAN_SITE_URL=https://example.com/sideman/
SIDEMAN_MODEL=bedrock/eu.amazon.nova-pro-v1:0
SIDEMAN_ALLOWED_ORIGINS=https://a.example.com, https://b.example.com
DATABASE_URL=postgres://agent:db-password@db.example.com/shop
"""


@pytest.fixture(autouse=True)
def sam_stays_local(tmp_path, monkeypatch):
    """The SAM CLI looks for a newer version of itself unless it has done so this week."""
    (tmp_path / "metadata.json").write_text(json.dumps({"lastVersionCheck": time.time()}))
    monkeypatch.setenv("__SAM_CLI_APP_DIR", str(tmp_path))


def test_deploying_twice_and_running_what_was_uploaded(aws, tmp_path):
    def make(target, text):
        config = tmp_path / "deploy.env"
        config.write_text(f"AWS_REGION={aws.session.region_name}\n{text}")
        command = ["make", "--no-print-directory", target, f"CONFIG={config}"]
        done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        print(done.stdout, done.stderr)
        return done.stdout + done.stderr

    output = make("deploy", FIRST)
    shared = make("secret", "").split()[0]
    assert f'"URL": "{aws.outputs("sideman")["Url"]}"' in output
    assert "db-password" not in output and shared.partition("=")[2] not in output

    make("deploy", "SIDEMAN_MODEL=openai/gpt-4o-mini")
    assert make("secret", "").split()[0] == shared
    variables = aws.properties("sideman", "SyncFunction")["Environment"]["Variables"]
    assert variables["SIDEMAN_MODEL"] == "openai/gpt-4o-mini"
    assert variables["SIDEMAN_ALLOWED_ORIGINS"] == "https://a.example.com,https://b.example.com"

    s3 = aws.client("s3")
    bucket = aws.outputs("sideman")["ComponentBucket"]
    assert (
        b"ag-ui-chat" in s3.get_object(Bucket=bucket, Key="cfg/mcp/static/loader.js")["Body"].read()
    )

    for resource, name in BINARIES.items():
        code = aws.properties("sideman", resource)["Code"]
        body = s3.get_object(Bucket=code["S3Bucket"], Key=code["S3Key"])["Body"].read()
        archive = zipfile.ZipFile(io.BytesIO(body))
        (tmp_path / name).write_bytes(archive.read("bootstrap"))
        (tmp_path / name).chmod(archive.getinfo("bootstrap").external_attr >> 16)
    tests = [sys.executable, "-m", "pytest", "-q", "tests/deploy", "-k", "lambda or tls"]
    subprocess.run(
        tests, cwd=CHECKOUT, env=os.environ | {"SIDEMAN_BIN_DIR": str(tmp_path)}, check=True
    )
