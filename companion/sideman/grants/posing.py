"""Some admins narrow their queryset only on their own URLs, so a grant asks from there."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.http import HttpRequest, QueryDict
from django.urls import get_urlconf
from django.utils.translation import get_language

from sideman.conf import per_process
from sideman.labels import overrides
from sideman.sites import model_url, resolved


def changelist_queryset(admin: Any, request: HttpRequest) -> Any:
    if not overrides(admin, "get_queryset"):
        return admin.get_queryset(request)
    with _changed(request, _changelist(admin.model, get_language(), get_urlconf())):
        return admin.get_queryset(request)


@per_process
def _changelist(model: Any, _language: str | None, _urlconf: str | None) -> dict[str, Any]:
    if not (url := model_url(model, "changelist")):
        return {}
    path_info, match = resolved(url)
    address = {"path": url, "path_info": path_info, "resolver_match": match}
    return {"method": "GET", "GET": QueryDict(), **address}


@contextmanager
def _changed(request: HttpRequest, attributes: dict[str, Any]) -> Iterator[None]:
    """In place, since middleware may have kept this very request for managers to find."""
    before = {name: getattr(request, name) for name in attributes}
    vars(request).update(attributes)
    try:
        yield
    finally:
        vars(request).update(before)
