"""`nightbench post`."""

import json

import pytest

from tests.forges.fakes import HEAD, TOKEN, FakeGitHub, serving
from tests.forges.gates import gate


def changed(**fields):
    return json.dumps(json.loads(gate(HEAD).to_json()) | fields).encode()


def test_a_verdict_is_posted_once_the_forge_is_back(post, github, tmp_path):
    (tmp_path / "gate.json").write_bytes(gate(HEAD, "slower").to_json())
    with serving(FakeGitHub()) as stopped:
        pass
    code, said = post(TOKEN, tmp_path, "--pull", stopped.url)
    assert (code, "does not answer" in said) == (2, True)
    assert post(TOKEN, tmp_path, "--pull", github.url, "--link", "https://ci.example/1")[0] == 0
    assert github.statuses == [
        {
            "sha": HEAD,
            "context": "nightbench/kernels",
            "state": "failure",
            "description": "failed: 1 slower",
            "target_url": "https://ci.example/1",
        }
    ]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (None, "has no verdict in gate.json"),
        (f"TOKEN={TOKEN}".encode(), "gate.json is damaged"),
        (json.dumps([TOKEN]).encode(), "gate.json is damaged"),
        (b"\xff\xfe\xfd", "gate.json is damaged"),
        (b"[" * 100_000, "gate.json is damaged"),
        (changed(exit_code=-1), "exit_code is not 0, 1 or 2"),
        (changed(verdict="fine"), "damaged (verdict: "),
        (changed(suite="a --> <b>"), "is not a name"),
        (gate("../../user").to_json(), "is not a commit"),
    ],
    ids=range(9),
)
def test_a_damaged_folder_posts_nothing(post, github, tmp_path, content, said):
    if content:
        (tmp_path / "gate.json").write_bytes(content)
    code, error = post(TOKEN, tmp_path, "--pull", github.url)
    assert (code, said in error, TOKEN in error) == (2, True, False), error
    assert (github.comments, github.statuses) == ([], [])
