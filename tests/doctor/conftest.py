import pytest
from harness import databases


@pytest.fixture(scope="package", params=["postgresql", "mariadb"])
def server(request):
    with getattr(databases, request.param)() as running:
        yield running
