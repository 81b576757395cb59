"""The functions' use of Secrets Manager, and a rotation with traffic at every stage of it."""

import json
import time
from datetime import timedelta

import pytest
from gateway import start_function
from harness import SECRET, Call, Events, access_key, new_id
from harness.clients import AGENT, STREAM, THREADS, http_client
from moto.core import enable_iam_authentication

from infra.deploy import DeployError, rotation
from infra.deploy.secret import Secret

REFRESH = 0.05
KEY = {"X-MCP-Access-Key": access_key("admin")}
SETTINGS = 'SIDEMAN["SECRET_FALLBACKS"] = os.environ.get("SIDEMAN_SECRET_FALLBACK", "").split()'


def refreshed():
    time.sleep(2 * REFRESH)


def test_requests_succeed_at_every_stage_of_a_rotation(aws, deploy_site, launch, monkeypatch):
    monkeypatch.setattr(rotation, "FUNCTIONS_REFRESH", timedelta())
    monkeypatch.setattr(rotation, "GRANT_LIFE", timedelta())
    site = launch.site(settings=SETTINGS)
    api = deploy_site(site, SIDEMAN_SECRET_REFRESH_SECONDS=str(REFRESH))
    admin = api.user("admin")
    first_grant = admin.grant()

    def list_threads(grant):
        return http_client(api.url).post(THREADS, json={"action": "list", "grant": grant})

    def check_both_directions():
        assert list_threads(admin.grant()).is_success
        assert api.key("admin").call("list_installed_apps")
        assert "no issues" in str(api.key("admin").call("execute_command", command="check"))

    for step in "123":
        secret = Secret(aws.session, api.stack)
        rotation.take_step(secret, step)
        refreshed()
        check_both_directions()
        site.env.update(line.split("=") for line in secret.site_variables().splitlines())
        site.restart()
        check_both_directions()
    assert SECRET not in Secret(aws.session, api.stack).values.values()
    assert list_threads(first_grant).status_code == 401


def test_steps_cannot_be_skipped_hurried_or_taken_twice(aws):
    stack = new_id()
    Secret(aws.session, stack).update({"DATABASE_URL": "postgres://db/shop"})

    def take(step):
        rotation.take_step(Secret(aws.session, stack), step)
        return Secret(aws.session, stack).shared()

    with pytest.raises(DeployError, match="next step is `make rotate STEP=1`"):
        take("2")
    accepted = take("1")
    assert take("1") == accepted
    with pytest.raises(DeployError, match="Wait 5 min"):
        take("2")
    with pytest.raises(DeployError, match="STEP=2"):
        take("3")
    current, fallback = take("now")
    assert current not in accepted and fallback == ""
    assert Secret(aws.session, stack).values["DATABASE_URL"] == "postgres://db/shop"


def test_a_new_key_is_picked_up_and_a_spoilt_secret_is_outlived(aws, deploy_site, site, model):
    api = deploy_site(site, SIDEMAN_SECRET_REFRESH_SECONDS=str(REFRESH))
    model.respond = lambda request: [request.headers["authorization"]]

    def key_in_use():
        refreshed()
        return api.key("admin").ask("Hi").json()["response"]

    assert key_in_use() == "Bearer scripted-key"
    secret = Secret(aws.session, api.stack)
    secret.update({"OPENAI_API_KEY": "second-key"})
    assert key_in_use() == "Bearer second-key"
    aws.client("secretsmanager").put_secret_value(SecretId=secret.arn, SecretString="third-key")
    assert key_in_use() == "Bearer second-key"
    assert any("JSON object" in str(line) for line in api.logs() if line["level"] == "ERROR")
    assert "-key" not in api.output()


def test_a_function_with_no_readable_secret_says_so_and_recovers(aws, api, model):
    name = f"not-yet-{new_id()}"
    with start_function(aws, api.stack, "SyncFunction", SIDEMAN_SECRET_ID=name) as function:
        refusal = function.http.post(AGENT, headers=KEY, json={"message": "Hi"})
        assert refusal.is_server_error
        assert "ResourceNotFoundException" in refusal.text + function.output()
        aws.store_secret(name, Secret(aws.session, api.stack).values)
        model.reply("Hello.")
        assert function.http.post(AGENT, headers=KEY, json={"message": "Hi"}).is_success


def test_the_templates_role_is_enough_for_a_turn(aws, api, model):
    """Here moto checks each request's signature, and its action against the role's policy."""
    declared = aws.properties(api.stack, "FunctionRole")
    # moto cannot tell which table or secret a request names. test_template.py checks those.
    allowed = [
        statement | {"Resource": "*"}
        for statement in declared["Policies"][0]["PolicyDocument"]["Statement"]
        if statement["Effect"] == "Allow"
    ]
    iam, trust = aws.client("iam"), json.dumps(declared["AssumeRolePolicyDocument"])
    role = iam.create_role(RoleName="function", AssumeRolePolicyDocument=trust)["Role"]["Arn"]
    policy = json.dumps({"Version": "2012-10-17", "Statement": allowed})
    iam.put_role_policy(RoleName="function", PolicyName="function", PolicyDocument=policy)
    given = aws.client("sts").assume_role(RoleArn=role, RoleSessionName="function")["Credentials"]
    credentials = {
        "AWS_ACCESS_KEY_ID": given["AccessKeyId"],
        "AWS_SECRET_ACCESS_KEY": given["SecretAccessKey"],
        "AWS_SESSION_TOKEN": given["SessionToken"],
    }
    grant, thread = api.user("admin").grant(), new_id()
    model.reply(Call("count_model", model="Order"))
    model.reply("300.")
    with (
        enable_iam_authentication(),
        start_function(aws, api.stack, "StreamFunction", **credentials) as stream,
        start_function(aws, api.stack, "SyncFunction", **credentials) as sync,
        start_function(aws, api.stack, "SyncFunction") as without_the_role,
    ):
        turn = {"message": "How many?", "session_id": thread, "grant": grant}
        assert Events(stream.http.post(STREAM, json=turn)).names[-2:] == ["text", "done"]
        for action in ("list", "get", "rename", "stop", "delete"):
            body = {"action": action, "id": thread, "title": "Orders", "grant": grant}
            assert sync.http.post(THREADS, json=body).is_success, action
        assert without_the_role.http.post(THREADS, json=body).is_server_error
        assert '"ERROR"' not in stream.output() + sync.output()
