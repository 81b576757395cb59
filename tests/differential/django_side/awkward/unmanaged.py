"""The database views behind the unmanaged models."""

from django.db import connection

COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {})"
ADD_CLUB = "INSERT INTO awkward_club (id, name) VALUES (99, 'trap')"
STATEMENTS = {
    "postgresql": [
        "CREATE VIEW awkward_slow AS SELECT 1 AS id FROM pg_sleep(100)",
        "CREATE VIEW awkward_filler AS "
        "SELECT id, repeat('x', 10000) AS body FROM generate_series(1, 1001) id",
        f"CREATE FUNCTION add_club() RETURNS int LANGUAGE sql AS $${ADD_CLUB}; SELECT 1$$",
        "CREATE VIEW awkward_trap AS SELECT add_club() AS id",
    ],
    "mysql": [
        "CREATE VIEW awkward_slow AS SELECT seq AS id FROM seq_1_to_900000000 WHERE MD5(seq) = ''",
        "CREATE VIEW awkward_filler AS "
        "SELECT seq AS id, REPEAT('x', 10000) AS body FROM seq_1_to_1001",
        f"CREATE FUNCTION add_club() RETURNS int BEGIN {ADD_CLUB}; RETURN 1; END",
        "CREATE VIEW awkward_trap AS SELECT add_club() AS id",
    ],
    "sqlite": [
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
