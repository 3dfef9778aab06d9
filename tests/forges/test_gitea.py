"""Against a real Gitea."""

import pytest

from nightbench.actions.posting import PullRequest
from nightbench.errors import NightbenchError
from nightbench.run.gates import GateSeries
from tests.forges.gates import gate

pytestmark = pytest.mark.slow

CONTEXT = "nightbench/kernels"


@pytest.fixture
def pull(gitea, tmp_path):
    return gitea.pull_request(tmp_path / "clone")


def states(pull, commit=None):
    return {context: each["status"] for context, each in pull.statuses(commit).items()}


def test_each_suite_has_one_comment_and_one_status_whoever_copies_the_marker(gitea, pull):
    request = PullRequest(f"{pull.url}/files", gitea.token, forge_url=gitea.url)
    request.mark_pending("kernels", pull.head, "https://airflow.example.org/run")
    assert (states(pull), pull.comments()) == ({CONTEXT: "pending"}, [])
    request.post(gate(pull.head, "slower", url="https://airflow.example.org/run"))
    (first,) = pull.comments()
    status = pull.statuses()[CONTEXT]
    assert (status["status"], status["description"], status["target_url"]) == (
        "failure",
        "failed: 1 slower",
        "https://airflow.example.org/run",
    )

    copied = first["body"].replace("20200101", "29990101")
    pull.say(copied, gitea.user("stranger"))
    request.post(gate(pull.head, "undecided", hour=2))
    request.post(gate(pull.head, "broken", suite="kernels-2"))
    edited, strangers, other = pull.comments()
    assert (edited["id"], strangers["body"]) == (first["id"], copied)
    assert "kernels undecided" in edited["body"]
    assert "kernels-2 nothing could be compared" in other["body"]
    assert states(pull) == {CONTEXT: "success", f"{CONTEXT}-2": "error"}
    assert pull.statuses()[CONTEXT]["description"] == "undecided: 1 undecided"


def test_only_a_measured_commit_of_the_pull_request_gets_a_status(gitea, pull):
    request, old = PullRequest(pull.url, gitea.token), pull.head
    new = pull.push(change="2")
    request.post(gate(old, hour=3))
    assert (states(pull, old), states(pull, new)) == ({CONTEXT: "success"}, {})
    assert f"has moved on to {new[:10]}" in pull.comments()[0]["body"]

    request.post(gate(new, "slower", hour=2))
    comments = pull.comments()
    for late in (gate(old, hour=4), gate(pull.base, hour=5), gate("f" * 40, hour=6)):
        request.post(late)
    assert pull.comments() == comments
    assert "kernels failed" in comments[0]["body"]
    assert (states(pull, pull.base), states(pull, new)) == ({}, {CONTEXT: "failure"})


def test_a_refusal_names_its_remedy_and_not_the_token(gitea, pull):
    for token, url, remedy in [
        ("f00d" * 10, pull.url, "has not expired"),
        (gitea.token, f"{pull.url}7", "check the pull request's address"),
        (gitea.user("narrow", "write:issue,write:repository"), pull.url, "read:user"),
        (gitea.user("reader"), pull.url, "a user who may write"),
    ]:
        with pytest.raises(NightbenchError, match=remedy) as refused:
            PullRequest(url, token).post(gate(pull.head))
        assert token not in str(refused.value)
    assert states(pull) == {}


def test_a_posted_folder_shows_a_targets_text_as_text(gitea, pull, post, tmp_path, chromium):
    hostile = [
        "<img src=x onerror=alert(1)></table></details><!--",
        "[click](https://example.org) ![](https://example.org/x.png)",
        "@owner | **bold** `code` $x$",
        "one\n/close\n# two",
    ]
    series = [
        GateSeries("rig", "", text, None, {}, verdict, note=text)
        for text in hostile
        for verdict in ("broken", "same")
    ]
    made = gate(pull.head, "slower", series=tuple(series), url="https://example.org/forged")
    (tmp_path / "gate.json").write_bytes(made.to_json())
    (tmp_path / "gate.md").write_text("forged")
    assert post(gitea.token, tmp_path, "--pull", pull.url, "--link", f"{gitea.url}/job?a=(1)")[0] == 0

    page = chromium.new_page()
    page.goto(pull.url)
    comment = page.locator(".comment .render-content").last
    comment.locator("summary").click()
    cells = comment.locator("td:nth-child(2)").all_inner_texts()
    assert [each.replace("\u200b", "") for each in cells] == [each.replace("\n", " ") for each in hostile] * 2
    assert comment.locator("img, td code, li code, strong, h1").count() == 0
    links = comment.locator("a:not(.anchor)").evaluate_all("links => links.map(each => each.href)")
    assert links == [f"{pull.git_url.removesuffix('.git')}/commit/{pull.head[:10]}", f"{gitea.url}/job?a=(1)"]
    assert comment.inner_text().startswith("nightbench: kernels failed: 4 broken, 4 same")
    assert "forged" not in pull.comments()[0]["body"]
    assert page.get_by_text(CONTEXT).count() > 0
