"""Values on which databases, drivers and time zones disagree."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

from django.conf import settings
from django.utils.timezone import make_naive

TEXTS = ["", "a", "A", "Ab", "ab ", "b", "50%", "a_b", "axb", "back\\slash", "O'Neil", 'say "hi"']
TEXTS += ["Émile", "émile", "Straße", "日本", "😀", "null", "10", "9", "two\nlines", "$1 ? %s"]
MONEY = [Decimal(cents).scaleb(-2) for cents in (0, 10, 20, 30, 100, 555, 1000, -307, 123456789)]
INTEGERS = [0, 1, 2, 3, 7, 10, -4]
# Each is exact in binary, so that a sum does not depend on the order of its rows.
FLOATS = [0.0, 0.25, 1.0, 2.5, -1.75, 10.0, 1048576.5]
UUIDS = [UUID(int=n * 0x1F3D5B79A0C2E4861357924680ACEBDF % 2**128, version=4) for n in range(1, 8)]
ADDRESSES = ["10.0.0.1", "10.0.0.12", "9.1.1.1", "2001:db8::1", "::ffff:10.0.0.1"]
TIMES = [time(0), time(9, 30), time(9, 30, 0, 500), time(12, 0, 59, 999999), time(23, 59, 59)]
DURATIONS = [timedelta(seconds=s) for s in (0, 0.000001, 1.5, 3600, 86400, 90061, -60, 40 * 86400)]

# Ends of months, ISO weeks that belong to another year, a leap day, Sundays and Mondays.
DATES = "2020-12-31 2021-01-03 2024-02-29 2024-12-30 2026-01-01 2026-03-01 2026-03-02 1969-12-31"
DATES = [date.fromisoformat(text) for text in DATES.split()]

UTC_MOMENTS = [
    "2026-03-01T03:30",  # still February in New York
    "2026-03-08T06:59:59.999999",  # either side of New York's lost hour
    "2026-03-08T07:00",
    "2025-11-02T05:30",  # 01:30 twice in New York
    "2025-11-02T06:30",
    "2026-04-04T14:45",  # 01:45 twice on Lord Howe
    "2026-04-04T15:15",
    "2025-10-04T15:30",  # Lord Howe's lost half hour
    "2025-12-31T18:15",  # the new year in Kathmandu, and then in New York
    "2026-01-01T04:59:59.5",
    "2026-01-01T05:00",
    "2021-01-03T23:00:07.123456",
    "2024-02-29T12:00",
    "2024-12-30T04:00",
    "2026-07-01T03:59:59",
]
MOMENTS = [datetime.fromisoformat(text).replace(tzinfo=UTC) for text in UTC_MOMENTS]
if not settings.USE_TZ:
    MOMENTS = [make_naive(moment).replace(fold=0) for moment in MOMENTS]

DOCUMENTS = [
    {},
    {"gift": None},
    {"gift": True},
    {"gift": False, "size": 10, "note": "Ab"},
    {"gift": "yes", "size": 9, "note": "50% a_b", "token": "hunter2"},
    {"size": 2.5, "note": "émile", "é.*": 1, "items": [1, "a", {"sku": "A"}]},
    {"size": -1, "note": "", "items": [], "ship to": {"city": "Paris", "apiKey": "hunter2"}},
    {"note": 'say "hi"', "items": ["a", "b"], "ship to": {"city": "paris", "floor": 3}},
    {"size": "9", "note": "10", "gift": 1, "items": [{"sku": "b", "password": "hunter2"}]},
    [1, 2, {"gift": True}],
    ["gift"],
    "gift",
    7,
]
