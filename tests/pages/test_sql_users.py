"""docs/sql.md against a real database, as the read-only role."""

import contextlib
import re

import psycopg2
import pytest

from nightbench.locations import shipped
from nightbench.store.migrations import migrate

MANUAL = (shipped() / "docs/sql.md").read_text()
ROLE = (shipped() / "include/sql/reader_role.sql").read_text()
EXAMPLES = re.findall(r"^### ([^\n]*)\n[^#]*?```sql\n(.*?)```", MANUAL, re.MULTILINE | re.DOTALL)
# What Grafana makes of its macro.
TIME_FILTER = r"\1 BETWEEN now() - interval '30 days' AND now()"


@pytest.fixture(scope="module")
def reader(history):
    with contextlib.closing(psycopg2.connect(history[0])) as connection, connection.cursor() as cursor:
        connection.autocommit = True
        for _ in range(2):
            cursor.execute(ROLE)
        cursor.execute("SET ROLE nightbench_reader")
        yield cursor


def test_the_manual_names_every_column_of_every_view(reader):
    reader.execute(
        "SELECT table_name, array_agg(column_name::text) FROM information_schema.columns "
        "WHERE table_schema = 'nightbench' GROUP BY 1"
    )
    rows = re.findall(r"^\| `(\w+)` \|[^|]*\|(.*)\|$", MANUAL, re.MULTILINE)
    documented = {view: set(re.findall(r"`(\w+)`", columns)) for view, columns in rows}
    actual = {view: {re.sub("_(min|max)$", "", name) for name in names} for view, names in reader}
    assert documented == actual


def test_every_example_gives_its_answer(reader):
    answers = {}
    for title, query in EXAMPLES:
        reader.execute(re.sub(r"\$__timeFilter\((\w+)\)", TIME_FILTER, query).replace("gpu-nightly", "gpus"))
        answers[title] = reader.fetchall()
    trend, findings, broken, versions, hosts, throttled, power = answers.values()
    assert len(trend) == 14 * 6
    assert [(row[0], row[1]) for row in findings] == [("fleet", "outlier"), ("gpus", "regression")]
    assert ("fleet", "unreachable", 2) in broken
    assert [(row[1], round(row[2], -2)) for row in versions if row[0] == "rig"] == [
        ("570.86", 500),
        ("575.51", 400),
    ]
    assert (hosts[0][0], round(hosts[0][-1], 2)) == ("gpu03", pytest.approx(0.75, abs=0.02))
    assert {row[3] for row in throttled} == {30}
    assert {row[1:] for row in power} == {("node GPU 0", 300), ("node GPU 1", 310)}


@pytest.mark.parametrize(
    "statement",
    ["DELETE FROM nightbench.runs", "SELECT FROM nightbench_data.runs", "CREATE TABLE nightbench.mine ()"],
)
def test_the_role_reads_the_views_and_nothing_more(reader, statement):
    with pytest.raises(psycopg2.errors.InsufficientPrivilege):
        reader.execute(statement)


def test_the_role_reads_a_view_that_a_later_migration_adds(database):
    with database.cursor() as cursor:
        with pytest.raises(psycopg2.Error, match="has no schema nightbench"):
            cursor.execute(ROLE)
        database.rollback()
        migrate(database)
        cursor.execute(ROLE)
        cursor.execute("CREATE VIEW nightbench.later AS SELECT 7; SET ROLE nightbench_reader")
        cursor.execute("SELECT * FROM nightbench.later")
        assert cursor.fetchall() == [(7,)]
