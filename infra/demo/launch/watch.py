"""`make watch`: both Lambda functions under `cargo lambda watch`, rebuilt as their code changes."""

import os
import sys

from . import shop
from .supervisor import Supervisor, free_port


def main() -> None:
    with Supervisor(shop.DATA / "logs") as supervisor:
        sideman = shop.build_sideman()
        site = shop.start_site(supervisor)
        model, about_model = shop.start_model(supervisor)
        env = {**os.environ, **model, **site, **start_dynamodb(supervisor, sideman)}
        port = free_port(int(os.environ.get("DEMO_PORT", 9000)))
        command = ["cargo", "lambda", "watch", "--invoke-address=127.0.0.1"]
        # The functions answer CORS themselves, and a thread is stopped while its turn runs.
        command += [f"--invoke-port={port}", "--disable-cors", "--concurrency=4", *sys.argv[1:]]
        supervisor.start("cargo lambda watch", command, port, env, show_output=True)
        shop.announce(
            {
                "Routes": f"http://127.0.0.1:{port}/cfg/mcp/",
                "Key": "X-MCP-Access-Key: demo-key-for-admin-not-for-production",
                "Site": site["SIDEMAN_SITE_URL"].replace("/sideman/", "/admin/"),
                "Model": about_model,
            }
        )
        supervisor.wait()


def start_dynamodb(supervisor: Supervisor, sideman: object) -> dict[str, str]:
    port = free_port()
    env = {"SIDEMAN_HISTORY_TABLE": "sideman", "AWS_EC2_METADATA_DISABLED": "true"}
    command = [sideman, "dynamodb", "--port", port, "--data-dir", shop.DATA / "watch-history"]
    supervisor.start("dynamodb", command, port, env)
    # The embedded DynamoDB takes any credentials. Real ones are kept, as Bedrock would need them.
    stand_ins = {
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "local",
        "AWS_SECRET_ACCESS_KEY": "local",
    }
    env |= {name: value for name, value in stand_ins.items() if name not in os.environ}
    return {**env, "AWS_ENDPOINT_URL_DYNAMODB": f"http://127.0.0.1:{port}"}


if __name__ == "__main__":
    main()
