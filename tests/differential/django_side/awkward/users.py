from django.conf import settings
from django.contrib.auth.models import Permission, User
from django.utils import timezone

from .scopes import SCOPES

BOSS, REP, CLERK, JANITOR = 1, 2, 3, 4
# Lord Howe's clocks change by half an hour, and Kathmandu is 5:45 ahead of UTC.
ZONES = {"rep": "Australia/Lord_Howe", "clerk": "Asia/Kathmandu"}
REP_MODELS = "region tag customer vip profile order line product club membership place"
VIEWABLE = {
    "boss": [],
    "rep": [*REP_MODELS.split(), "restaurant", "review", "comment", "invoice"],
    "clerk": ["order"],
    "janitor": ["trash", "restaurant"],
    **dict.fromkeys(SCOPES, ["sample"]),
}


def create_users():
    for pk, (name, models) in enumerate(VIEWABLE.items(), BOSS):
        user = User.objects.create(pk=pk, username=name, is_staff=True, is_superuser=pk == BOSS)
        codenames = [f"view_{model}" for model in models]
        user.user_permissions.set(Permission.objects.filter(codename__in=codenames))


def zone_of(username):
    return timezone.override(ZONES.get(username) if settings.USE_TZ else None)


def time_zone_middleware(get_response):
    def middleware(request):
        with zone_of(request.user.get_username()):
            return get_response(request)

    return middleware
