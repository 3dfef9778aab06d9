"""Against stand-ins for GitHub and GitLab."""

import dataclasses
import logging
import threading
import time
import traceback

import pytest

from nightbench.actions.posting import PullRequest
from nightbench.errors import NightbenchError
from nightbench.run.gates import GateSeries
from tests.forges.fakes import BASE, HEAD, MERGE, OLD, OLD_MERGE, STRANGER, TOKEN, FakeGitHub, serving
from tests.forges.gates import gate


def pull(forge):
    return PullRequest(forge.url, TOKEN)


def states(forge):
    """In GitLab's words, which are fewer."""
    words = {"failure": "failed", "error": "failed"}
    return [(each["sha"], words.get(each["state"], each["state"])) for each in forge.statuses]


def test_its_own_comment_is_found_on_a_later_page_and_edited(forge):
    pull(forge).post(gate(HEAD, "slower"))
    copied = forge.comments.pop()["body"]
    for _ in range(120):
        forge.say(copied, STRANGER)
    forge.say(f"Someone wrote:\n{copied}")
    forge.say(copied)
    pull(forge).post(gate(HEAD, hour=2))
    *others, own = (each["body"] for each in forge.comments)
    assert others == [*[copied] * 120, f"Someone wrote:\n{copied}"]
    assert "kernels passed: 1 same" in own
    assert states(forge) == [(HEAD, "failed"), (HEAD, "success")]
    assert "GET /elsewhere" not in forge.requests


@pytest.mark.parametrize(
    ("measured", "marked", "said"),
    [
        (MERGE, [HEAD], "-->\n\n### nightbench"),
        (OLD_MERGE, [OLD], "has moved on"),
        (BASE, [], "is not a commit of this pull request"),
        ("f" * 40, [], "is not a commit of this pull request"),
        (None, [], "measured no commit"),
    ],
)
def test_the_status_goes_on_the_commit_that_was_measured_or_merged(forge, measured, marked, said):
    pull(forge).mark_pending("kernels", measured, None)
    pull(forge).post(gate(measured))
    assert states(forge) == [(commit, state) for state in ("pending", "success") for commit in marked]
    assert said in forge.bodies()[0]


def test_an_earlier_gate_that_ends_later_leaves_the_later_verdict(forge, caplog):
    pull(forge).post(gate(HEAD, "slower", hour=2))
    bodies = forge.bodies()
    pull(forge).mark_pending("kernels", HEAD, None)
    pull(forge).post(gate(MERGE, hour=1))
    assert (forge.bodies(), forge.statuses[-1]) == (bodies, forge.statuses[0])
    assert "left to another gate" in caplog.text


def test_a_gate_dated_in_the_future_does_not_hold_the_comment(github):
    for run_id, verdict in (("29990101T000000Z-1", "same"), ("not dated", "slower")):
        pull(github).post(dataclasses.replace(gate(HEAD, verdict), run_id=run_id))
    assert ["kernels failed" in body for body in github.bodies()] == [True]


def test_an_error_replaces_only_a_verdict_of_another_commit(forge):
    pull(forge).post(gate(OLD))
    pull(forge).mark_error(
        "kernels", HEAD, f"/close\n/merge \U0001f4a5 {'x' * 500}", f"https://h/{'x' * 300}"
    )
    (body,) = forge.bodies()
    assert "has no verdict" in body
    assert [line for line in body.splitlines() if line.startswith("/")] == []
    assert forge.statuses[-1]["description"].startswith("no verdict: /close /merge")

    pull(forge).post(gate(HEAD))
    pull(forge).mark_error("kernels", HEAD, "cancelled", None)
    assert ["kernels passed" in body for body in forge.bodies()] == [True]
    assert states(forge) == [(OLD, "success"), (HEAD, "failed"), (HEAD, "success"), (HEAD, "failed")]


def test_an_error_with_no_commit_is_told_in_the_comment(github):
    pull(github).mark_error("kernels", None, "no such ref", None)
    assert (["no such ref" in body for body in github.bodies()], github.statuses) == ([True], [])


def test_a_huge_gate_fits_in_a_comment(github):
    series = [
        GateSeries("rig", "", f"{'[' * 200}{n}", "time", {}, verdict, note=f"{'*' * 3000}{n}")
        for n in range(200)
        for verdict in ("slower", "same")
    ]
    pull(github).post(gate(HEAD, "slower", series=tuple(series)))
    assert "more, in gate.json" in github.bodies()[0]


def test_a_comment_whose_answer_was_lost_is_not_made_twice(forge):
    lost = [(502, "<html>Bad gateway</html>")]
    forge.after = lambda method, _: lost.pop() if lost and forge.comments else None
    pull(forge).post(gate(HEAD))
    assert (len(forge.bodies()), states(forge), lost) == (1, [(HEAD, "success")], [])
    assert [each for each in forge.requests if each.startswith("DELETE")] == []


def test_two_gates_that_comment_at_once_leave_one_comment_of_the_later(forge):
    def overtake(method, path):
        if method == "POST" and path.endswith(("comments", "notes")):
            forge.before = lambda *_: None
            pull(forge).post(gate(HEAD, "slower", hour=2))

    forge.before = overtake
    pull(forge).post(gate(HEAD, hour=1))
    assert ["kernels failed" in body for body in forge.bodies()] == [True]
    assert states(forge)[-1] == (HEAD, "failed")


def test_a_locked_conversation_still_gets_the_status(github):
    locked = (403, {"message": "Unable to create comment because issue is locked."})
    github.before = lambda method, path: method == "POST" and path.endswith("comments") and locked
    with pytest.raises(NightbenchError, match="is locked"):
        pull(github).post(gate(HEAD, "broken"))
    assert [each["state"] for each in github.statuses] == ["error"]


@pytest.mark.parametrize(
    ("answer", "error", "said", "requests"),
    [
        ((503, "<html>"), ConnectionError, "status 503", 3),
        ((429, "Retry later", {"Retry-After": "0"}), ConnectionError, "limits requests", 3),
        ((429, "Retry later", {"Retry-After": "600"}), ConnectionError, "limits requests", 1),
        ((403, {}, {"X-RateLimit-Remaining": "0"}), ConnectionError, "limits requests", 1),
        (
            (403, {"message": "You have exceeded a secondary rate limit"}),
            ConnectionError,
            "limits requests",
            1,
        ),
        ((403, {"message": f"no {TOKEN}"}), NightbenchError, "write access to pull requests", 1),
        ((200, f"<html>Sign in {TOKEN}"), NightbenchError, "no login page", 1),
    ],
)
def test_a_fault_is_told_from_a_refusal_and_neither_shows_the_token(
    github, caplog, answer, error, said, requests
):
    caplog.set_level(logging.DEBUG)
    github.before = lambda *_: answer
    with pytest.raises(error, match=said) as raised:
        pull(github).post(gate(HEAD))
    assert len(github.requests) == requests
    assert TOKEN not in caplog.text + "".join(traceback.format_exception(raised.value))


def test_a_forge_that_hangs_is_given_up(github, monkeypatch):
    monkeypatch.setattr("nightbench.forges.api._PATIENCE_S", 0.05)
    release, began = threading.Event(), time.monotonic()
    github.before = lambda *_: release.wait(30) and (204, "")
    with pytest.raises(ConnectionError, match="does not answer"):
        pull(github).mark_pending("kernels", HEAD, None)
    release.set()
    assert time.monotonic() - began < 10


def test_a_redirect_is_not_followed(github):
    with serving(FakeGitHub()) as other:
        github.before = lambda _, path: (307, "", {"Location": other.origin + path})
        with pytest.raises(NightbenchError, match="a redirect is not followed"):
            pull(github).post(gate(HEAD))
    assert other.requests == []


def test_on_gitlab_the_status_joins_the_pipeline_of_its_commit(gitlab):
    merged = "refs/merge-requests/7/merge"

    def last():
        return tuple(map(gitlab.statuses[-1].get, ("project", "sha", "ref", "pipeline_id")))

    gitlab.pipelines = [{"id": 8, "project_id": 3, "sha": OLD_MERGE, "ref": merged}]
    pull(gitlab).post(gate(HEAD))
    assert last() == (4, HEAD, "change", None)
    gitlab.pipelines.insert(0, {"id": 9, "project_id": 3, "sha": MERGE, "ref": merged})
    for measured, joined in (
        (HEAD, (MERGE, merged, 9)),
        (MERGE, (MERGE, merged, 9)),
        (OLD, (OLD_MERGE, merged, 8)),
    ):
        pull(gitlab).post(gate(measured))
        assert last() == (3, *joined)


def test_gitlab_may_be_under_a_sub_path_and_pending_twice(gitlab):
    gitlab.root = "/lab"
    request = PullRequest(f"{gitlab.origin}/lab{gitlab.page}", TOKEN, forge_url=f"{gitlab.origin}/lab/")
    for _ in range(2):
        request.mark_pending("kernels", HEAD, None)
    assert states(gitlab) == [(HEAD, "pending")]
