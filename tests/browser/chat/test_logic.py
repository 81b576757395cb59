"""The parts with no screen of their own, run in Chromium on tables of cases."""

import json
import random
import subprocess

import pytest
from harness import CHECKOUT

MODULES = ["chat/json", "commands/parse", "results/values", "results/series"]
PRELUDE = r"""
    const t = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
    const wording = { locale: "en-US", timeZone: "America/New_York", t };
"""


@pytest.fixture(scope="module")
def evaluate(browser):
    """Evaluates an expression of `input`. Both travel as JSON text, so integers stay exact."""
    static = CHECKOUT / "static"
    bundle = subprocess.check_output(
        [static / "node_modules/.bin/esbuild", "--bundle", "--global-name=logic"],
        input="".join(f'export * from "./src/{name}";' for name in MODULES),
        cwd=static,
        text=True,
    )
    with browser.new_context(timezone_id="Asia/Tokyo") as context:
        page = context.new_page()
        page.add_script_tag(content=f"{bundle}; Object.assign(window, logic); {PRELUDE}")

        def evaluate(expression, given):
            code = f"(text) => ((input) => stringifyExact({expression}))(parseExact(text))"
            return json.loads(page.evaluate(code, json.dumps(given)))

        yield evaluate


def test_json_keeps_every_integer_and_leaves_text_alone(evaluate):
    dice = random.Random(4)
    for _ in range(50):
        large = dice.choice([1, -1]) * (2**53 + dice.randrange(-2, 2**20))
        text = "".join(dice.choices(['"', "\\", str(large), " ", ":", "é"], k=6))
        value = {text: [large, text, 0.1234567890123456, 1e300, {"n": -large}]}
        assert evaluate("input", value) == value


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("/count M", {}),
        ("/COUNT  M  status = paid ", {"filter": {"status": "paid"}}),
        (
            "/count M id=9007199254740993 zip=007",
            {"filter": {"id": 9007199254740993, "zip": "007"}},
        ),
        ("/count M total >= 0.10 total<5", {"filter": {"total__gte": "0.10", "total__lt": 5}}),
        (
            "/count M gift=True due=null a='true'",
            {"filter": {"gift": True, "due": None, "a": "true"}},
        ),
        ("/count M name=“Ann = B, C”", {"filter": {"name": "Ann = B, C"}}),
        ("/count M a=O'Neil b=D'Arcy", {"filter": {"a": "O'Neil", "b": "D'Arcy"}}),
        ('/count M a__in=1, "x,y",z b=""', {"filter": {"a__in": [1, "x,y", "z"], "b": ""}}),
        ("/count M a!=1 b!=2", {"exclude": {"$or": [{"a": 1}, {"b": 2}]}}),
        ("/count M limit=3", {"filter": {"limit": 3}}),
        (
            "/query M fields=a,b order_by=-a limit=3",
            {"fields": ["a", "b"], "order_by": ["-a"], "limit": 3},
        ),
        (
            "/aggregate M by a, month(b)",
            {"metrics": {"count": "count()"}, "group_by": ["a", "month(b)"]},
        ),
        (
            "/aggregate M sum(a * (b + 1)) n=count() c=x",
            {"metrics": {"sum_a_b_1": "sum(a * (b + 1))", "n": "count()"}, "filter": {"c": "x"}},
        ),
        ("/search M a=b c", {"query": "a=b c"}),
    ],
)
def test_commands_are_read(evaluate, text, arguments):
    assert evaluate("parseCommand(input, t).arguments", text) == {"model": "M", **arguments}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("/constructor M", "no command"),
        ("/count", "Name a model"),
        ("/count status=paid", "Name a model"),
        ("/count M name=Ann Lee", "“Lee” was not understood"),
        ('/count M name="Ann', "not closed"),
        ("/count M a=1 a=2", "a__in"),
        ("/count M a=", "no value"),
        ("/count M a=1,b=2", "unclear"),
        ("/count M a= b=2", "unclear"),
        ("/aggregate M count() by", "group by"),
        ("/search M", "search for"),
        ("/schema M a=1", "not understood"),
    ],
)
def test_unclear_commands_are_refused(evaluate, text, complaint):
    attempt = "(() => { try { parseCommand(input, t) } catch (error) { return error.message } })()"
    assert complaint in evaluate(attempt, text)


@pytest.mark.parametrize(
    ("value", "column", "shown"),
    [
        ("12345678901234567.80", {"kind": "decimal"}, "12,345,678,901,234,567.80"),
        (9007199254740993, {"kind": "integer", "role": "metric"}, "9,007,199,254,740,993"),
        (2026, {"kind": "integer"}, "2026"),
        (0.00001234, {"kind": "float"}, "0.00001234"),
        (None, {"kind": "text"}, "—"),
        (False, {"kind": "boolean"}, "No"),
        (2, {"kind": "integer", "choices": [[2, "High"]]}, "High"),
        ("2026-03-01", {"kind": "date"}, "Mar 1, 2026"),
        ("2026-03-01T03:30:00Z", {"kind": "datetime"}, "Feb 28, 2026, 10:30 PM"),
        ("2026-03-01T03:30:00", {"kind": "datetime"}, "Mar 1, 2026, 3:30 AM"),
        ("2026-04-01", {"kind": "date", "bucket": "quarter"}, "Q2 2026"),
        ({"id": 9007199254740993}, {"kind": "json"}, '{"id":9007199254740993}'),
    ],
)
def test_values_are_shown(evaluate, value, column, shown):
    assert (
        evaluate("formatValue(...input, wording)", [value, column]).replace("\u202f", " ") == shown
    )


@pytest.mark.parametrize(
    ("kind", "ordered"),
    [
        ("decimal", ["-10.00", "-9.50", "2.00", "10.00", None]),
        ("integer", [-(2**53) - 1, -(2**53), 2**53, 2**53 + 1]),
        ("text", ["apple", "Banana", "item 2", "item 10"]),
        ("datetime", ["2026-01-01T10:00:00Z", "2026-01-01T10:00:00.500Z"]),
        ("duration", ["-P1DT00H00M00S", "-P0DT01H00M00S", "P2DT00H00M00S", "P10DT00H00M00S"]),
    ],
)
def test_rows_are_sorted(evaluate, kind, ordered):
    given = [[{"v": value} for value in reversed(ordered)], {"key": "v", "kind": kind}]
    assert evaluate("sortRows(...input, 1, wording).map((row) => row.v)", given) == ordered


@pytest.mark.parametrize(
    ("bucket", "first", "last", "missing"),
    [
        ("hour", "2026-03-01T23:00:00+01:00", "2026-03-02T01:00:00+01:00", "Mar 2, 2026, 12 AM"),
        ("day", "2028-02-28", "2028-03-01", "Feb 29, 2028"),
        ("week", "2026-03-23", "2026-04-06", "Mar 30, 2026"),
        ("month", "2025-12-01", "2026-02-01", "Jan 2026"),
        ("quarter", "2025-10-01", "2026-04-01", "Q1 2026"),
        ("year", "2024-01-01", "2026-01-01", "2025"),
    ],
)
def test_a_period_with_no_rows_is_a_gap_and_not_a_zero(evaluate, bucket, first, last, missing):
    metric = {"key": "n", "label": "n", "kind": "integer", "role": "metric"}
    columns = [{"key": "at", "kind": "date", "role": "group", "bucket": bucket}, metric]
    rows = [{"at": last, "n": 2}, {"at": None, "n": 9}, {"at": first, "n": 1}]
    plot = evaluate("plotOf(...input, wording)", [rows, columns, metric])
    assert plot["series"] == [{"name": "n", "values": [1, None, 2]}]
    assert [plot["labels"][place].replace("\u202f", " ") for place in plot["gaps"]] == [missing]
