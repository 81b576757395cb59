"""The database views behind the unmanaged models."""

from django.db import connection

COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {})"
ADD_CLUB = "INSERT INTO awkward_club (id, name) VALUES (99, 'trap')"
EXOTIC = "CREATE VIEW awkward_exotic AS SELECT 1 AS id, 'cba' AS sealed"
STATEMENTS = {
    "postgresql": [
        "CREATE VIEW awkward_slow AS SELECT 1 AS id FROM pg_sleep(100)",
        "CREATE VIEW awkward_filler AS "
        "SELECT id, repeat('x', 10000) AS body FROM generate_series(1, 1001) id",
        f"CREATE FUNCTION add_club() RETURNS int LANGUAGE sql AS $${ADD_CLUB}; SELECT 1$$",
        "CREATE VIEW awkward_trap AS SELECT add_club() AS id",
        "CREATE EXTENSION hstore",
        "CREATE TYPE mood AS ENUM ('calm')",
        """CREATE VIEW awkward_exotic AS SELECT 1 AS id, 'cba' AS sealed, 'calm'::mood AS mood,
            int4range(1, 5) AS span, 'token => hunter2'::hstore AS pairs,
            '{2026-03-01T03:30Z, NULL}'::timestamptz[] AS moments,
            '{1 day 00:00:01.5, -00:01}'::interval[] AS lengths,
            '{{1, 0.1}, {2, NULL}}'::numeric(12, 2)[][] AS grid,
            ARRAY['{"a": [1], "token": "hunter2"}'::jsonb] AS documents""",
    ],
    "mysql": [
        EXOTIC,
        f"CREATE TABLE numbers AS {COUNTING.format(999)} SELECT i FROM n UNION SELECT i + 2 FROM n",
        "CREATE VIEW awkward_slow AS SELECT a.i AS id FROM numbers a, numbers b, numbers c "
        "WHERE HEX(a.i + b.i + c.i) = ''",
        "CREATE VIEW awkward_filler AS SELECT i AS id, REPEAT('x', 10000) AS body FROM numbers",
        f"CREATE FUNCTION add_club() RETURNS int BEGIN {ADD_CLUB}; RETURN 1; END",
        "CREATE VIEW awkward_trap AS SELECT add_club() AS id",
    ],
    "sqlite": [
        EXOTIC,
        f"CREATE VIEW awkward_slow AS {COUNTING.format(1e9)} SELECT i AS id FROM n WHERE i < 0",
        f"CREATE VIEW awkward_filler AS {COUNTING.format(1001)} "
        "SELECT i AS id, hex(zeroblob(5000)) AS body FROM n",
    ],
}


def create_views():
    quote = connection.ops.quote_name
    legacy = (
        f"CREATE VIEW awkward_legacy AS SELECT id, name AS {quote('order')}, "
        f"region_id AS {quote('where?')} FROM awkward_customer WHERE NOT deleted"
    )
    with connection.cursor() as cursor:
        for statement in [legacy, *STATEMENTS[connection.vendor]]:
            cursor.execute(statement)
