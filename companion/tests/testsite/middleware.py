"""Middleware of the kinds that a grant has to run through."""

from contextvars import ContextVar

from django.shortcuts import redirect

current_country = ContextVar("current_country", default=None)


def tenant(get_response):
    def middleware(request):
        own = request.user.last_name if request.user.is_authenticated else None
        token = current_country.set(request.session.get("country", own))
        try:
            return get_response(request)
        finally:
            current_country.reset(token)

    return middleware


def second_factor(get_response):
    def middleware(request):
        if request.user.is_authenticated and not request.session.get("verified"):
            return redirect("/verify/")
        return get_response(request)

    return middleware
