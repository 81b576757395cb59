from pathlib import Path

import pytest
from harness import new_id

EXTRAS = """
INSTALLED_APPS += ["extras"]
SIDEMAN["COMMANDS"]["echo"] = {}
SIDEMAN["INSTRUCTIONS"] = "Amounts are in euros."
SIDEMAN["EXCLUDE_MODELS"] = ["shop.Address"]
DATABASES["default"]["PASSWORD"] = "hunter2"
EMAIL_HOST_PASSWORD = "hunter2"
"""


@pytest.fixture(scope="session")
def admin(stack):
    return stack.user("admin")


@pytest.fixture(scope="session")
def rep(stack):
    return stack.user("rep")


@pytest.fixture(scope="session")
def key(stack):
    return stack.key("admin")


@pytest.fixture
def thread():
    return new_id()


@pytest.fixture(scope="session")
def extended(session_launch, session_model):
    """The shop with the commands and tools of apps/extras."""
    apps = Path(__file__).with_name("apps")
    return session_launch.stack(session_model, settings=EXTRAS, python_path=[apps])


@pytest.fixture
def containers(launch, site, model):
    """Starts two processes that share one DynamoDB, as Lambda's containers do."""

    def start(**env):
        env |= launch.dynamodb().client_env
        return launch.sideman(site, model, env), launch.sideman(site, model, env)

    return start
