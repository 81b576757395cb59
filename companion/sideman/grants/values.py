"""A query parameter as a typed value of the protocol."""

import base64
import datetime
import decimal
import enum
import ipaddress
import json
import math
import uuid
from typing import Any

from sideman.grants.conditions import Unreadable


def typed(value: Any) -> dict[str, Any]:
    match value:
        case None:
            return {"null": True}
        case enum.Enum():
            return typed(value.value)
        case bool():
            return {"boolean": value}
        case int() if -(2**63) <= value < 2**63:
            return {"integer": int(value)}
        case int():
            return {"decimal": str(int(value))}
        case float() if math.isfinite(value):
            return {"float": float(value)}
        case decimal.Decimal() if value.is_finite():
            return {"decimal": format(value, "f")}
        case str():
            return {"text": value}
        case bytes() | bytearray() | memoryview():
            return {"bytes": base64.b64encode(value).decode()}
        case datetime.datetime():
            return {"datetime": value.isoformat()}
        case datetime.date():
            return {"date": value.isoformat()}
        case datetime.time():
            return {"time": value.isoformat()}
        case datetime.timedelta():
            return {"duration": value // datetime.timedelta(microseconds=1)}
        case uuid.UUID():
            return {"uuid": str(value)}
        case ipaddress.IPv4Address() | ipaddress.IPv6Address():
            return {"ip": str(value)}
        case list():
            return {"array": [typed(item) for item in value]}
    return _unwrapped(value)


def _unwrapped(value: Any) -> dict[str, Any]:
    """The wrappers of psycopg 3 and 2, known by name so that neither has to be installed."""
    name = type(value).__name__
    inner = getattr(value, "obj", getattr(value, "adapted", None))
    if name in ("Json", "Jsonb"):
        return {"json": (value.dumps or json.dumps)(inner)}
    if name == "Binary":
        return typed(inner)
    if name == "Inet":
        return {"ip": value.addr}
    raise Unreadable(f"its queryset has a value of type {name}")
