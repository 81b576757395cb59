"""Runs each line of input, a JSON string of Python, and prints its last expression as JSON.

It is a process of its own because one process can hold only one Django configuration.
"""

import ast
import json
import sys
import traceback
from contextlib import redirect_stdout
from typing import Any

import django
from django.apps import apps
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import QuerySet

IMPORTS = """
from datetime import date, datetime, timedelta
from decimal import Decimal
from django.db.models import *
from django.utils import timezone
"""


class Encoder(DjangoJSONEncoder):
    def default(self, o: Any) -> Any:
        return list(o) if isinstance(o, QuerySet) else super().default(o)


def evaluate(code: str, names: dict[str, Any]) -> Any:
    *statements, last = ast.parse(code).body
    exec(compile(ast.Module(statements, []), "<orm>", "exec"), names)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), "<orm>", "eval"), names)
    return exec(compile(ast.Module([last], []), "<orm>", "exec"), names)


def main() -> None:
    django.setup()
    names: dict[str, Any] = {}
    exec(IMPORTS, names)
    names |= {model.__name__: model for model in apps.get_models()}
    for line in sys.stdin:
        try:
            with redirect_stdout(sys.stderr):
                answer = json.dumps({"value": evaluate(json.loads(line), names)}, cls=Encoder)
        except Exception:
            answer = json.dumps({"error": traceback.format_exc()})
        print(answer, flush=True)


if __name__ == "__main__":
    main()
