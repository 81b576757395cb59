"""The demo shop with the agent that AGENT names: sideman, peer or none."""

import os
from pathlib import Path

from demosite.settings import *  # noqa: F403
from demosite.settings import DATABASES, INSTALLED_APPS, MIDDLEWARE, TEMPLATES

AGENT = os.environ["AGENT"]
ROOT_URLCONF = "variant.urls"
# WhiteNoise is synchronous, and would cost an ASGI server a thread switch on each request.
MIDDLEWARE = [name for name in MIDDLEWARE if not name.startswith("whitenoise")]

if AGENT != "sideman":
    INSTALLED_APPS.remove("sideman")
if AGENT == "peer":
    INSTALLED_APPS.append("django_admin_agent")
    TEMPLATES[0]["DIRS"] = [Path(__file__).with_name("templates")]
    DATABASES["default"]["CONN_MAX_AGE"] = 0  # as Django advises under ASGI
