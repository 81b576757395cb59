import pytest
from gateway import Gateway
from harness import SECRET, free_port, new_id
from local_aws import local_aws


@pytest.fixture(scope="module")
def aws():
    with local_aws() as aws:
        yield aws


@pytest.fixture(scope="module")
def deploy_site(aws, module_launch, session_model):
    """Makes a stack for a site in moto, and runs its functions behind its API."""

    def deploy(site, port=0, stored=None, parameters=None, **variables):
        stack = f"s{new_id()[:8]}"
        values = {
            "SIDEMAN_SECRET": SECRET,
            "DATABASE_URL": site.database_url,
            "OPENAI_BASE_URL": session_model.url,
            "OPENAI_API_KEY": "scripted-key",
            "SIDEMAN_TURNS_PER_MINUTE": "1000",
            **(stored or {}),
        }
        required = {
            "SiteUrl": f"{site.url}/sideman/",
            "Model": "scripted",
            "SecretArn": aws.store_secret(f"sideman/{stack}/settings", values),
        }
        aws.apply(stack, required | (parameters or {}))
        return module_launch.enter_context(Gateway(aws, stack, site, port, **variables))

    return deploy


@pytest.fixture(scope="module")
def api(deploy_site, module_launch):
    port = free_port()
    site = module_launch.site({"SIDEMAN_URL": f"http://127.0.0.1:{port}"})
    return deploy_site(site, port, parameters={"AllowedOrigins": "https://admin.example.com"})
