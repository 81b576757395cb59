import oscar
from awkward import settings as awkward
from oscar.defaults import *  # noqa: F403

SECRET_KEY = awkward.SECRET_KEY
ALLOWED_HOSTS = awkward.ALLOWED_HOSTS
DATABASES = awkward.DATABASES
LOGGING = awkward.LOGGING
MIDDLEWARE = [name for name in awkward.MIDDLEWARE if name.startswith("django.")]
TEMPLATES = awkward.TEMPLATES
SIDEMAN = awkward.SIDEMAN | {"HIDDEN_FIELDS": []}

HAYSTACK_CONNECTIONS = {"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}}
INSTALLED_APPS = ["sideman", *oscar.INSTALLED_APPS, "sorl.thumbnail"]
ROOT_URLCONF = "awkward.urls"
SITE_ID = 1
STATIC_URL = "/static/"
