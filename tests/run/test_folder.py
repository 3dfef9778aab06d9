"""A run folder behaves the same on a disk and in a real object store."""

import multiprocessing
import random
import socket
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from nightbench.errors import NightbenchError
from nightbench.run.folder import RunFolder

AWKWARD = ["a b", "x[1]", "x1", "*", "what?", "100%", "a%20b", "größe", "a+b", "#1", "a::b"]


@pytest.fixture(params=["disk", pytest.param("s3", marks=pytest.mark.slow)])
def folder(request, tmp_path):
    root = tmp_path if request.param == "disk" else request.getfixturevalue("s3").new_url()
    return RunFolder(f"{root}/my runs [1]")


def test_what_is_missing_is_not_there(folder):
    folder.write("round/file", "x")
    assert [folder.exists(name) for name in ("round", "round/file", "roun", "round/fil")] == [True] * 2 + [
        False
    ] * 2
    assert (folder.read_json("none.json"), folder.names("none"), folder.names("round/file")) == (None, [], [])
    for span in ((), (0, 5), (-5,), (3, 3)):
        with pytest.raises(FileNotFoundError):
            folder.read("none", *span)
    folder.remove("none")
    folder.write_all({})
    folder.take({})


def test_another_reader_sees_each_change_at_once(folder):
    other = RunFolder(folder.url)
    assert (other.names(), other.exists("a.json"), other.read_json("a.json")) == ([], False, None)
    for value in ([1], [1, 2, 3]):
        folder.write_json("a.json", value)
        assert (other.names(), other.exists("a.json"), other.read_json("a.json")) == (["a.json"], True, value)
    folder.remove("a.json")
    assert (other.names(), other.exists("a.json")) == ([], False)


@pytest.mark.parametrize("content", [b"", b"0123456789"])
def test_a_range_reads_like_a_slice(folder, content):
    folder.write("file", content)
    spans = [
        (None, None),
        (0, None),
        (0, 0),
        (0, 4),
        (3, 3),
        (7, 3),
        (4, 99),
        (10, None),
        (20, 30),
        (-3, None),
    ]
    for start, end in [*spans, (-99, None), (None, 4)]:
        assert folder.read("file", start, end) == content[start:end], (start, end)


def test_of_many_creators_exactly_one_wins(folder):
    with ThreadPoolExecutor(8) as pool:
        for name in ("one/run.json", "two/run.json", "three/run.json"):
            won = list(pool.map(folder.create, [name] * 8, [b"%d" % number for number in range(8)]))
            assert won.count(True) == 1
            assert folder.read(name) == b"%d" % won.index(True)
    assert folder.names("one") == ["run.json"]


def test_names_are_never_patterns(folder, tmp_path):
    folder.write_all({f"{name}/{name}": name for name in AWKWARD})
    assert folder.names() == sorted(AWKWARD)
    folder.copy_to(tmp_path / "copy")
    for number, name in enumerate(AWKWARD):
        assert (
            folder.child(name).read(name) == (tmp_path / "copy" / name / name).read_bytes() == name.encode()
        )
        folder.remove(name)
        assert [folder.exists(f"{each}/{each}") for each in AWKWARD].count(True) == len(AWKWARD) - number - 1


def test_a_folder_is_removed_without_its_namesakes(folder):
    folder.write_all({"run/a": "", "run/deep/b": "", "run2/a": "", "run.json": ""})
    folder.child("run").remove()
    assert [folder.exists(name) for name in ("run/a", "run/deep/b", "run2/a", "run.json")] == [0, 0, 1, 1]


def test_files_are_moved_in_whatever_their_size_and_name(folder, tmp_path):
    contents = {"empty": b"", "x[1].log": b"text", "large": random.Random(1).randbytes(20_000_000)}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    folder.write("case/empty", "from an earlier try")
    folder.take({f"case/{name}": tmp_path / name for name in contents})
    assert {name: folder.read(f"case/{name}") for name in folder.names("case")} == contents
    assert not any((tmp_path / name).exists() for name in contents)


def test_a_listing_goes_beyond_one_page(folder):
    names = [f"{number:04}" for number in range(1010)]
    folder.write_all(dict.fromkeys(names, ""))
    assert folder.names() == names


def test_many_reads_come_back_in_order_and_a_fault_is_not_swallowed(folder):
    contents = {f"case-{number}": b"%d" % number for number in range(20)}
    folder.write_all(contents)
    assert list(folder.map(folder.read, contents)) == list(contents.values())
    with pytest.raises(FileNotFoundError):
        list(folder.map(folder.read, ["case-1", "gone", *contents]))


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_worker_can_use_its_parents_folder(folder):
    folder.write("parent", "1")
    child = multiprocessing.get_context("fork").Process(target=folder.write, args=("child", "2"), daemon=True)
    child.start()
    child.join(60)
    assert (child.exitcode, folder.names()) == (0, ["child", "parent"])


@pytest.mark.parametrize("name", ["../other", "/etc/passwd", "a/../../b", "a\0"])
def test_no_name_leads_outside(folder, name):
    for use in (folder.read, folder.remove, folder.child, lambda name: folder.write(name, "")):
        with pytest.raises(FileNotFoundError, match="outside the run folder"):
            use(name)


def test_an_unknown_kind_of_store_is_refused():
    with pytest.raises(NightbenchError, match=r"cannot open nosuch://runs.*check NIGHTBENCH_RUNS"):
        RunFolder("nosuch://runs")


@pytest.mark.slow
def test_a_wrong_key_is_not_taken_for_a_missing_file(s3):
    with s3.in_use(AWS_SECRET_ACCESS_KEY="wrong"):
        folder = RunFolder(s3.new_url())
        for use in (folder.read_json, folder.exists, folder.names, lambda name: folder.create(name, b"")):
            with pytest.raises(ConnectionError, match=f"cannot use {folder.url}: .*credentials"):
                use("run.json")


@pytest.mark.slow
def test_a_store_that_is_down_is_worth_a_retry(s3, monkeypatch):
    """A `NightbenchError` would fail a task for good."""
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with s3.in_use(AWS_ENDPOINT_URL=f"http://127.0.0.1:{closed.getsockname()[1]}", AWS_MAX_ATTEMPTS="1"):
            folder = RunFolder(s3.new_url())
            for use in (folder.read_json, lambda name: folder.write(name, "")):
                with pytest.raises(ConnectionError, match=f"cannot use {folder.url}: Could not connect"):
                    use("run.json")


@pytest.mark.slow
def test_the_test_server_listens_on_loopback_alone(s3):
    listening = [each for each in psutil.Process(s3.pid).net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}


@pytest.mark.slow
def test_a_missing_bucket_is_named_at_the_first_write(s3):
    with pytest.raises(ConnectionError, match=r"cannot use s3://mistyped/runs: .*bucket exists"):
        RunFolder("s3://mistyped/runs").create("run.json", b"{}")
