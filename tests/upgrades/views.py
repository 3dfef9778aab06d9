"""What the public views show."""

import json


def view_names(connection):
    with connection, connection.cursor() as cursor:
        cursor.execute("SELECT viewname FROM pg_views WHERE schemaname = 'nightbench' ORDER BY 1")
        return [name for (name,) in cursor.fetchall()]


def rows_of(connection, view):
    with connection, connection.cursor() as cursor:
        cursor.execute(f"SET LOCAL timezone = 'UTC'; SELECT to_jsonb(v) FROM nightbench.{view} v")
        return [row for (row,) in cursor.fetchall()]


def comparable(rows, columns):
    """Rows have no order, and a later version may add columns."""
    return sorted(json.dumps({name: row[name] for name in columns}, sort_keys=True) for row in rows)
