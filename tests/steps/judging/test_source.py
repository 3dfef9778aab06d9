import io
import tarfile

import pytest

from nightbench.errors import NightbenchError, SuiteError
from nightbench.run.record import source_file
from nightbench.steps.source import Repository
from nightbench.suite.cases import Selection
from nightbench.suite.loader import load_suite

ANY = {"bench": {"command": "true"}}


@pytest.fixture
def source(bench, repository):
    return Repository("the code", bench.folder / "suite.yaml")


def test_every_kind_of_ref_is_resolved_as_it_is_now(source, repository):
    first, second = repository.commit("First"), repository.commit("Second")
    repository.git("tag", "-a", "v1", "-m", "One", first)
    repository.git("update-ref", "refs/pull/7/head", first)
    assert [source.resolve(ref) for ref in ("HEAD~1", "v1", first[:8], "refs/pull/7/head")] == [first] * 4
    assert source.resolve("HEAD") == second
    assert repository.commit("Third") == source.resolve("main") == source.resolve("HEAD")


@pytest.mark.parametrize(
    ("ref", "message"), [("nope", 'no branch, tag or commit "nope"'), ("--all", "is not a ref")]
)
def test_a_bad_ref_is_named(source, repository, ref, message):
    repository.commit("First")
    with pytest.raises(NightbenchError, match=message):
        source.resolve(ref)


def test_an_error_holds_no_password(bench, tmp_path):
    with pytest.raises(NightbenchError, match=r"check source\.git") as raised:
        Repository(f"file://ada:hunter2@{tmp_path}/missing", tmp_path / "suite.yaml").resolve("main")
    assert "hunter2" not in str(raised.value)


def test_the_tree_is_whole_and_a_merged_branch_is_one_commit(source, repository):
    first = repository.commit("First", **{".gitattributes": "bench.py export-ignore\n", "bench.py": ""})
    repository.git("switch", "--quiet", "-c", "side")
    repository.commit("Aside", side="")
    repository.git("switch", "--quiet", "main")
    repository.git("merge", "--quiet", "--no-ff", "-m", "Merge", "side")
    assert list(source.commits(first, source.resolve("main")).values()) == ["Merge"]
    with tarfile.open(fileobj=io.BytesIO(source.archive(first))) as tree:
        assert f"sources/{first}/bench.py" in tree.getnames()


@pytest.mark.slow
@pytest.mark.parametrize(("ref", "baseline"), [(None, True), ("main", True), ("main~1", False)])
def test_a_run_records_its_commit_and_another_ref_makes_it_an_experiment(bench, repository, ref, baseline):
    commits = repository.commit("First"), repository.commit("Second")
    repository.git("tag", "-a", "v1", "-m", "One", commits[0])
    run = bench.open(ANY, Selection(ref=ref), source={"git": "the code", "ref": "main"})
    assert run.info.revision_tag == (None if baseline else "v1")
    assert (run.info.revision, run.info.baseline) == (commits[baseline], baseline)
    assert run.folder.exists(source_file(run.info.revision))


def test_a_ref_needs_a_source(bench):
    with pytest.raises(SuiteError, match="has no source"):
        bench.open(ANY, Selection(ref="main"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bisect": True}, "there are no commits to bisect"),
        ({"bisect": "often", "source": {"git": "."}}, "expected true or false"),
        ({"confirm": {"budget": "soon"}}, "is not a duration"),
        ({"notify": {"connection": "https://chat.invalid/secret"}}, "a webhook's URL is a secret"),
        ({"notify": [{"connection": "a", "variable": "b"}]}, "exactly one of"),
        ({"notify": [{"notifier": "Mail"}]}, "not the path of a class"),
    ],
)
def test_wrong_settings_are_refused(bench, settings, message):
    with pytest.raises(SuiteError, match=message):
        load_suite(bench.write(ANY, **settings))
