"""`source.git` as a CI job has it: a clone of depth 1, with a detached HEAD."""

import io
import shutil
import tarfile
from types import SimpleNamespace

import pytest

from nightbench.errors import NightbenchError
from nightbench.steps.source import Repository
from tests.rigs.nights import GitRepository


@pytest.fixture(scope="module")
def forge(tmp_path_factory):
    """Six commits on main, and a pull request from the third with the merge commit that GitHub makes for it."""
    origin = GitRepository(tmp_path_factory.mktemp("forge") / "origin")
    main = [origin.commit(f"Main {n}", level=str(n)) for n in range(6)]
    origin.git("tag", "-a", "v1", "-m", "One", main[1])
    origin.git("switch", "--quiet", "--detach", main[2])
    head = origin.commit("Proposed", proposed="")
    origin.git("switch", "--quiet", "--detach", "main")
    origin.git("merge", "--quiet", "--no-ff", "-m", "Merge", head)
    origin.git("update-ref", "refs/pull/7/head", head)
    origin.git("update-ref", "refs/pull/7/merge", "HEAD")
    merge = origin.git("rev-parse", "HEAD")
    origin.git("switch", "--quiet", "main")
    return SimpleNamespace(url=origin.path.as_uri(), main=main, head=head, merge=merge)


@pytest.fixture
def clone(forge, tmp_path, monkeypatch):
    monkeypatch.setenv("NIGHTBENCH_HOME", str(tmp_path / "home"))
    made = GitRepository(tmp_path / "job")
    made.git("remote", "add", "origin", forge.url)
    made.git(
        "fetch", "--quiet", "--no-tags", "--depth=1", "origin", "+refs/pull/7/merge:refs/remotes/pull/7/merge"
    )
    made.git("switch", "--quiet", "--detach", "refs/remotes/pull/7/merge")
    return made


@pytest.fixture
def source(clone):
    return Repository(".", clone.path / "suite.yaml")


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_way_to_name_a_side_works_and_leaves_the_clone_alone(forge, clone, source, tmp_path):
    before, main = files_of(clone.path), forge.main
    refs = {"HEAD": forge.merge, forge.merge[:8]: forge.merge, "HEAD^2": forge.head, "HEAD^2~2": main[1]}
    refs |= {"FETCH_HEAD^2": forge.head, "@": forge.merge}
    refs |= dict.fromkeys(("main", "origin/main", "refs/remotes/origin/main", "HEAD~1", "HEAD^1"), main[5])
    refs |= {main[3]: main[3], "origin/main~3": main[2], "v1": main[1], "refs/pull/7/head": forge.head}
    for ref, commit in refs.items():
        shutil.rmtree(tmp_path / "home", ignore_errors=True)
        assert source.resolve(ref) == commit, ref
        with tarfile.open(fileobj=io.BytesIO(source.archive(commit))) as tree:
            assert f"sources/{commit}/level" in tree.getnames()
    assert {ref: source.resolve(ref) for ref in refs} == refs
    assert files_of(clone.path) == before


def test_only_the_commit_that_is_asked_for_is_fetched(forge, clone, source, tmp_path):
    source.resolve("main")
    [copy] = (tmp_path / "home/sources").iterdir()
    assert clone.git("--git-dir", copy, "rev-list", forge.main[5]).split() == [forge.main[5]]


def test_a_commit_that_only_the_clone_has_leads_to_its_remote(forge, clone, source):
    own = clone.commit("Made by the job")
    assert [source.resolve(ref) for ref in ("HEAD", "HEAD~2")] == [own, forge.main[5]]
    assert list(source.commits(forge.main[4], own).values()) == ["Main 5", "Merge", "Made by the job"]


def test_the_clones_own_access_is_used_and_not_stored(forge, clone, source, tmp_path):
    access = tmp_path / "access"
    clone.git("remote", "set-url", "origin", f"file://job:hunter2@{tmp_path}/private")
    clone.git(
        "config", "--file", access, f"url.{forge.url}.insteadOf", f"file://job:hunter2@{tmp_path}/private"
    )
    clone.git("config", f"includeIf.gitdir:{clone.path}/.git.path", access)
    assert source.resolve("main") == forge.main[5]
    assert not any(b"hunter2" in content for content in files_of(tmp_path / "home").values())


def test_commits_are_never_cut_short(forge, source):
    assert list(source.commits(source.resolve("v1"), source.resolve("HEAD"))) == [
        *forge.main[2:],
        forge.merge,
    ]
    assert [each.revision for each in source.history([forge.merge])] == [*forge.main, forge.merge]
    assert source.tags("v*") == {forge.main[1]: "v1"}


def test_commits_since_a_side_branch_begin_where_it_left(forge, source):
    source.history([source.resolve("main")])
    assert list(source.commits(source.resolve("refs/pull/7/head"), forge.main[5])) == forge.main[3:]


def test_with_no_remote_a_shallow_history_is_refused(forge, clone, source):
    clone.git("fetch", "--quiet", "--depth=1", "origin", "tag", "v1")
    clone.git("remote", "remove", "origin")
    with pytest.raises(NightbenchError, match=r"is shallow, and the commits before \w+ cannot be fetched"):
        source.commits(source.resolve("v1"), source.resolve("HEAD"))


@pytest.mark.parametrize(
    ("ref", "message"),
    [
        ("nope", 'nor its remote has a branch, tag or commit "nope"; check the ref'),
        ("origin/nope~1", 'commit "origin/nope"'),
        ("1" * 40, "check the ref"),
        ("1234567", "needs its full hash"),
        ("HEAD^3", "has no such parent"),
        ("main~6", "has no such parent"),
    ],
)
def test_a_ref_that_does_not_exist_is_named(source, ref, message):
    with pytest.raises(NightbenchError, match=message):
        source.resolve(ref)


def test_without_its_remote_a_branch_is_taken_as_the_clone_last_saw_it(
    forge, clone, source, tmp_path, caplog
):
    clone.git("fetch", "--quiet", "--depth=1", "origin", "main")
    clone.git("remote", "set-url", "origin", f"file://{tmp_path}/gone")
    assert source.resolve("main") == forge.main[5]
    assert "Taking origin/main as the clone has it" in caplog.text


def test_a_remote_that_is_out_of_reach_is_not_taken_for_a_missing_ref(clone, source, tmp_path):
    clone.git("remote", "set-url", "origin", f"file://job:hunter2@{tmp_path}/gone")
    with pytest.raises(NightbenchError, match="check that `git fetch origin` works in") as raised:
        source.resolve("main")
    assert "hunter2" not in str(raised.value)
