"""A site's tools, and who may call anything."""

import time

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from sideman.tools import Tool
from support import browser, grant_for, manifest, signed, staff, superuser
from testsite.shop.models import Tag

pytestmark = pytest.mark.django_db


def sealed(client):
    return client.post("/agent/grant/").json()["grant"]


def call(grant, name, arguments=None, **more):
    body = {"grant": grant, "kind": "tool", "name": name, "arguments": arguments, **more}
    response = signed("call", body)
    return response.status_code, next(iter(response.json().values()))


def test_a_tool_is_described_by_its_docstring_and_annotations():
    assert manifest()["tools"]["echo"] == {
        "description": "Give the arguments back.",
        "writes": False,
        "parameters": {
            "type": "object",
            "properties": {
                "count": {"type": "integer", "description": "How many"},
                "price": {"type": "string"},
                "at": {"type": "string", "format": "date-time"},
                "sizes": {"type": "array", "items": {"type": "string", "enum": ["s", "m"]}},
                "urgent": {"type": "boolean"},
            },
            "required": ["count"],
            "additionalProperties": False,
        },
    }


def test_tools_that_cannot_be_described():
    def undocumented(count: int): ...

    def untyped(count):
        """Has no annotation."""

    def unsupported(user: User):
        """Takes a model."""

    for function in (undocumented, untyped, unsupported):
        with pytest.raises(ImproperlyConfigured, match=function.__name__):
            Tool(function, None, False).describe()


def test_arguments_become_their_types():
    given = {"count": " 9007199254740993", "price": 0.1, "at": "2026-05-04 10:30", "sizes": "m"}
    expected = [2**53 + 1, "0.1", "2026-05-04T10:30:00-04:00", ["m"], False]
    assert call(sealed(browser(staff())), "echo", given | {"urgent": None}) == (200, expected)


@pytest.mark.parametrize(
    "arguments, error",
    [
        ({}, "Missing argument: count."),
        ([1], "must be an object"),
        ({"count": 1, "request": 1}, "Unknown argument 'request'"),
        ({"count": "1,234"}, "count must be a whole number such as 1234, not '1,234'."),
        ({"count": 1.5}, "whole number"),
        ({"count": True}, "whole number"),
        ({"count": None}, "whole number"),
        ({"count": 1, "price": "NaN"}, "price must be a number"),
        ({"count": 1, "at": "03/04/2026"}, "YYYY-MM-DD HH:MM"),
        ({"count": 1, "at": "2026-03-08 02:30"}, "at must be"),
        ({"count": 1, "sizes": ["xl"]}, "one of s, m"),
        ({"count": 1, "urgent": "maybe"}, "true or false"),
    ],
)
def test_bad_arguments_are_named(arguments, error):
    status, message = call(sealed(browser(staff())), "echo", arguments)
    assert status == 400 and error in message


def test_permission_is_checked_in_the_grant_and_again_in_the_call():
    user = staff("add_tag")
    grant = sealed(browser(user))
    assert "add_tag" in grant_for(user)["tools"]
    user.user_permissions.clear()
    assert "add_tag" not in grant_for(user)["tools"]
    assert call(grant, "add_tag", {"code": "x"}, confirmed=True)[0] == 400
    assert not Tag.objects.exists()


def test_writing_needs_a_confirmation():
    grant = sealed(browser(superuser()))
    for confirmed in (None, False, "true", 1):
        assert "once confirmed" in call(grant, "add_tag", {"code": "x"}, confirmed=confirmed)[1]
    assert not Tag.objects.exists()
    assert call(grant, "add_tag", {"code": "x"}, confirmed=True) == (200, "x")
    assert Tag.objects.get().code == "x"


@pytest.mark.parametrize(
    "code, error",
    [
        ("taken", "That code is taken."),
        ("crash", "add_tag failed with RuntimeError. See the site's log."),
        ("instance", "add_tag failed with TypeError. See the site's log."),
    ],
)
def test_a_failed_write_is_rolled_back(code, error):
    grant = sealed(browser(superuser()))
    assert call(grant, "add_tag", {"code": code}, confirmed=True) == (400, error)
    assert not Tag.objects.exists()


def test_a_call_has_the_browsers_session_until_it_logs_out(settings, shop):
    extra = ["testsite.middleware.second_factor", "testsite.middleware.tenant"]
    settings.MIDDLEWARE = settings.MIDDLEWARE + extra
    client = browser(staff(last_name="DE"))
    session = client.session
    session.update({"verified": True, "country": "FR"})
    session.save()
    grant = sealed(client)
    assert call(grant, "my_customers") == (200, ["clerk", ["Ann"]])
    client.logout()
    assert call(grant, "my_customers")[0] == 401


def test_a_call_has_the_keys_user_until_the_key_is_withdrawn(settings, configure, shop):
    settings.MIDDLEWARE = [*settings.MIDDLEWARE, "testsite.middleware.tenant"]
    configure(ACCESS_KEYS={"key": staff(last_name="FR").username})
    grant = signed("grant", {"access_key": "key"}).json()["grant"]
    assert call(grant, "my_customers") == (200, ["clerk", ["Ann"]])
    configure(ACCESS_KEYS={})
    assert call(grant, "my_customers")[0] == 401


def test_a_grant_covers_its_turn_and_no_more(monkeypatch):
    grant, now = sealed(browser(staff())), time.time()
    monkeypatch.setattr(time, "time", lambda: now + 15 * 60)
    assert call(grant, "my_customers")[0] == 200
    monkeypatch.setattr(time, "time", lambda: now + 17 * 60)
    assert call(grant, "my_customers")[0] == 401


def test_bad_grants_and_lost_standing(settings):
    grant = sealed(browser(staff()))
    for bad in (None, "", "v1.", "v1.é", grant[:-4], grant.replace("v1.", "v2.")):
        assert call(bad, "my_customers")[0] == 401
    User.objects.update(is_staff=False)
    assert call(grant, "my_customers")[0] == 403
    settings.SECRET_KEY = "another site with the same shared secret"
    assert call(grant, "my_customers") == (401, "The grant is not from this site.")


def test_a_family_that_is_off_is_gone(configure):
    configure(FAMILIES=["shell"], COMMANDS={"check": {}})
    grant = sealed(browser(superuser()))
    assert manifest()["tools"] == manifest()["commands"] == {}
    assert call(grant, "my_customers")[0] == call(grant, "check", kind="command")[0] == 400
    assert signed("internals", method="GET").status_code == 403
