"""A function and a private PostgreSQL whose certificates come from an authority made here."""

import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from gateway import Gateway
from harness import wait_until
from harness.databases import UNPRIVILEGED, postgresql

from infra.deploy.secret import Secret

# It reaches this machine, but is not a loopback address, so it is treated as a remote server.
REMOTE = "0.0.0.0"
ORDERS = 5


class Authority:
    def __init__(self, name):
        self.name = x509.Name.from_rfc4514_string(f"CN={name}")
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.pem = self.sign(self.name, self.key, x509.BasicConstraints(True, None))

    def sign(self, subject, key, extension, days=1):
        now = datetime.now(UTC)
        builder = x509.CertificateBuilder(
            self.name,
            subject,
            key.public_key(),
            x509.random_serial_number(),
            now - timedelta(days=2),
            now + timedelta(days=days),
        )
        certificate = builder.add_extension(extension, False).sign(self.key, hashes.SHA256())
        return certificate.public_bytes(serialization.Encoding.PEM).decode()

    def issue(self, address, days=1):
        """A server's certificate, followed by its key."""
        key = ec.generate_private_key(ec.SECP256R1())
        names = x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))])
        secret = key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        subject = x509.Name.from_rfc4514_string("CN=database")
        return self.sign(subject, key, names, days) + secret.decode()


OURS, OTHER = Authority("ours"), Authority("other")


@pytest.fixture(scope="module")
def server():
    with postgresql() as server:
        yield server


@pytest.fixture(scope="module")
def shop(server, module_launch):
    site = module_launch.site({"DATABASE_URL": server.create_database("shop")})
    site.seed(ORDERS)
    return site


@pytest.fixture
def present(server):
    """Makes the server present a certificate, or offer no TLS."""

    def present(pem):
        file = Path(folder, "server.pem")
        file.write_text(pem or "")
        file.chmod(0o600)
        for path in (folder, file) if UNPRIVILEGED else ():
            shutil.chown(path, **UNPRIVILEGED)
        for name, value in {"ssl_cert_file": file, "ssl_key_file": file, "ssl": bool(pem)}.items():
            server.execute(f"ALTER SYSTEM SET {name} = '{value}'")
        ((loaded,),) = server.execute("SELECT pg_conf_load_time()")
        server.execute("SELECT pg_reload_conf()")
        wait_until(lambda: server.execute("SELECT pg_conf_load_time()") != [(loaded,)])
        assert server.execute("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()") == [
            (bool(pem),)
        ]

    with tempfile.TemporaryDirectory() as folder:
        yield present


@pytest.fixture(scope="module")
def count_orders(aws, deploy_site, shop):
    stack = deploy_site(shop).stack

    def count_orders(trusted, query=""):
        url = shop.database_url.replace("127.0.0.1", REMOTE) + query
        authority = trusted.pem if trusted else ""
        Secret(aws.session, stack).update({"DATABASE_URL": url, "SIDEMAN_CA_FILE": authority})
        with Gateway(aws, stack, shop, 0) as api:
            return api.key("admin").attempt("count_model", model="Order")

    return count_orders


def test_a_trusted_certificate_is_accepted(present, count_orders):
    present(OURS.issue(REMOTE))
    assert count_orders(OURS)[:2] == (ORDERS, None)


@pytest.mark.parametrize(
    ("certificate", "trusted"),
    [
        pytest.param(OURS.issue(REMOTE), None, id="authority not configured"),
        pytest.param(OTHER.issue(REMOTE), OURS, id="another authority"),
        pytest.param(OURS.issue("192.0.2.1"), OURS, id="another host"),
        pytest.param(OURS.issue(REMOTE, days=-1), OURS, id="expired"),
        pytest.param(None, OURS, id="no TLS"),
    ],
)
def test_anything_else_is_refused_with_its_cause(present, count_orders, certificate, trusted):
    present(certificate)
    error = count_orders(trusted).error
    assert error and ("certificate" in error or "TLS" in error)


def test_require_verifies_too(present, count_orders):
    present(OTHER.issue(REMOTE))
    assert "certificate" in count_orders(OURS, "?sslmode=require").error


def test_a_url_may_choose_its_own_mode(present, count_orders):
    present(None)
    assert count_orders(None, "?sslmode=disable").value == ORDERS
