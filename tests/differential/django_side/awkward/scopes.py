"""Scopes of samples, each for a user of its own: every type of value, and Django's functions."""

from datetime import timedelta
from decimal import Decimal

from django.db import connection
from django.db.models import F, Q
from django.db.models.functions import Length, Now, Upper
from django.db.models.lookups import Exact, GreaterThan

from . import values

CONDITIONS = [
    Q(address__in=values.ADDRESSES[:4:3]),
    Q(big=2**53 + 1) | Q(positive=2**53 + 1),
    Q(blob=b"twelve\0bytes"),
    Q(date__lt=values.DATES[3]),
    Q(date__week_day=1) | Q(moment__month=2) | Q(time__hour=9),
    Q(moment__date__gte=values.DATES[4]),
    Q(exact__gt=Decimal("0.2")),
    Q(length__gte=timedelta(hours=1)),
    Q(moment__lt=values.MOMENTS[0] - F("length")),
    Q(ratio__lte=0.25),
    Q(document__gift=True) | Q(document__note="Ab") | Q(document__size__gt=9),
    Q(document__has_key="items"),
    Q(document={"gift": True}),
    Q(GreaterThan(Length("title"), 2)),
    Q(Exact(F("id") % 2, 0)),
    Q(moment__gte=values.MOMENTS[2]),
    Q(moment__lt=Now() + timedelta(days=36500)),
    Q(flag=None),
    Q(title__icontains="A") | Q(body__endswith="%") | Q(body__contains="\\"),
    Q(title__iregex="^a"),
    Q(time__gt=values.TIMES[1]),
    Q(Exact(Upper("slug"), "A")),
    Q(uuid__in=values.UUIDS[:3]),
    Q(numbers__overlap=[1, 2]) if connection.vendor == "postgresql" else Q(small=1),
]
SCOPES = {f"sampler{n}": condition for n, condition in enumerate(CONDITIONS)}


def describe():
    return {user: str(condition) for user, condition in SCOPES.items()}
