from testsite import settings as base

globals().update({name: value for name, value in vars(base).items() if name.isupper()})
INSTALLED_APPS = [*base.INSTALLED_APPS[:-1], "othersite"]
MIDDLEWARE = [*base.MIDDLEWARE, "django.middleware.locale.LocaleMiddleware"]
SIDEMAN = base.SIDEMAN | {"HIDDEN_FIELDS": [], "ACCESS_KEYS": {"key": "rep@example.com"}}
AUTH_USER_MODEL = "othersite.Member"
ROOT_URLCONF = "othersite.urls"
ALLOWED_HOSTS = ["testserver"]
LANGUAGE_CODE = "en"
USE_TZ = False
