"""The harness as fixtures. Its package docstring shows their use."""

import pytest
from harness import Launcher, Stack


@pytest.fixture(scope="session")
def session_launch():
    with Launcher() as launcher:
        yield launcher


@pytest.fixture(scope="module")
def module_launch():
    with Launcher() as launcher:
        yield launcher


@pytest.fixture
def launch():
    with Launcher() as launcher:
        yield launcher


@pytest.fixture(scope="session")
def session_model(session_launch):
    """For fixtures that outlast a test. Tests take `model`."""
    return session_launch.model()


@pytest.fixture
def model(session_model):
    """The scripted model, with nothing queued or recorded."""
    session_model.reset()
    return session_model


@pytest.fixture(scope="session")
def site(session_launch):
    """The demo site that tests share, so a test puts back whatever others rely on."""
    return session_launch.site()


@pytest.fixture(scope="session")
def stack(session_launch, site, session_model):
    """`site` behind `sideman serve`, which asks the scripted model."""
    return Stack(site, session_launch.sideman(site, session_model))
