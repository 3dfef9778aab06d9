from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from nightbench.pages.weekly import send_weekly
from nightbench.run.remarks import read_remarks
from nightbench.steps.judging.notify import post_to_webhook
from nightbench.suite.cases import Selection
from tests.rigs.chat import chat_server
from tests.rigs.nights import Nights, measured, seed, webhook
from tests.rigs.runs import Bench, local_target

pytestmark = pytest.mark.slow

MONDAY = datetime(2026, 3, 2, 12, tzinfo=UTC)


@pytest.fixture
def nights(database, tmp_path):
    return Nights(Bench(tmp_path, local_target(tmp_path)), database)


def test_each_channel_gets_the_suites_own_digest_once_in_each_of_its_weeks(nights, database):
    seed(database, "another", [measured(1)], nights=1)
    run, first, second = nights.made_up(measured(1), timezone="Asia/Tokyo"), [], []
    for hours in (0, 0, 24, 6 * 24):
        send_weekly(run, database, {"a": first.append}, MONDAY + timedelta(hours=hours))
    [message] = first
    assert (message.event, message.title) == ("digest", "suite: nothing wrong in the stored results")
    assert "From 2026-02-23 12:00 UTC to 2026-03-02 12:00 UTC" in message.text
    assert "another" not in message.text
    both = {"a": first.append, "b": second.append}
    send_weekly(run, database, both, MONDAY + timedelta(days=6, hours=2))
    assert (len(first), len(second)) == (1, 1)
    send_weekly(run, database, both, MONDAY + timedelta(days=6, hours=4))  # Monday has begun in Tokyo.
    assert (len(first), len(second)) == (2, 2)
    send_weekly(run, database, both, MONDAY + timedelta(days=30))
    assert "From 2026-03-08 16:00 UTC" in first[-1].text


def test_one_that_cannot_be_sent_is_noted_and_sent_by_the_next_run_that_is_no_experiment(nights, database):
    run, others = nights.made_up(measured(1)), []
    experiment = nights.made_up(measured(1), selection=Selection(variables={"n": "2"}), variables={"n": "1"})
    with webhook() as hook:
        channels = {"Variable hook": partial(post_to_webhook, hook.url), "other": others.append}
        hook.status = 500
        send_weekly(run, database, channels, MONDAY)
        assert (
            "The Variable hook got no digest: the webhook answered with status 500"
            in read_remarks(run.folder)[0]
        )
        hook.status = 200
        send_weekly(experiment, database, channels, MONDAY)
        assert hook.texts == []
        send_weekly(run, database, channels, MONDAY)
    assert (len(hook.texts), len(others), read_remarks(run.folder)) == (1, 1, [])

    with chat_server() as chat:
        post_to_webhook(f"{chat.address}/api/webhooks/1/t", replace(others[0], text="`a_b`\nlink"))
    assert chat.posts[0][1]["content"] == "`a_b`\nlink"


def test_losing_the_database_costs_no_run(nights, database):
    run = nights.made_up(measured(1))
    database.close()
    send_weekly(run, database, {"a": pytest.fail}, MONDAY)
    assert "got no digest: InterfaceError" in read_remarks(run.folder)[0]
